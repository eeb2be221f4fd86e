//! The entry under `sandbox.excludedCommands`, in a settings file of the person's, that lets aboard out of a sandbox.

use super::document::Document;
use super::manifest::Share;
use crate::api::Result;

pub const EXCEPTIONS: [&str; 2] = ["sandbox", "excludedCommands"];

/// Adds the pattern unless it is there already. Returns a line for each change.
pub fn add(document: &mut Document, share: &mut Share, pattern: &str) -> Result<Vec<String>> {
    share.is_sandbox_exception_suspended = false;
    if document.index_of_last(&EXCEPTIONS, &[pattern])?.is_some() {
        return Ok(Vec::new());
    }
    document.push(&EXCEPTIONS, &pattern)?;
    share.sandbox_exception = Some(pattern.to_owned());
    Ok(vec![format!("if the sandbox is on, run `{pattern}` outside it, but not with any other command on its line")])
}

/// Takes the pattern out, if it was we who added it. Returns a line for each change.
pub fn remove(document: &mut Document, share: &mut Share) -> Result<Vec<String>> {
    let Some(pattern) = share.sandbox_exception.take() else { return Ok(Vec::new()) };
    let Some(index) = document.index_of_last(&EXCEPTIONS, &[&pattern])? else { return Ok(Vec::new()) };
    share.is_sandbox_exception_suspended = true;
    document.remove(&[EXCEPTIONS[0], EXCEPTIONS[1], &index])?;
    Ok(vec![format!("remove the sandbox's exception for `{pattern}`")])
}
