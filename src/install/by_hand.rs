//! What the person adds themselves to settings that aboard cannot write, as when Nix generates them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::add::{ALLOW, InstallRequest};
use super::document::Document;
use super::{disk, hooks, mcp, sandbox};
use crate::api::{Error, Result};
use crate::harness::setup::{Content, Mcp};

/// Gives a refusal to write a hint that holds what each read-only settings file needs.
pub fn explain(refusal: Error, requests: &[InstallRequest]) -> Result<Error> {
    let mut additions = BTreeMap::new();
    for request in requests {
        collect(request, &mut additions)?;
    }
    if additions.is_empty() {
        return Ok(refusal);
    }
    let mut hint =
        "Make it writable. Or, if a tool such as Nix generates it, add the following there, in place of any \
                    entries of aboard's. Then run this command again, for the rest."
            .to_owned();
    for (path, text) in additions {
        hint += &format!("\n\nIn {}:\n{}", path.display(), text.trim_end());
    }
    Ok(Error { hint, ..refusal })
}

fn collect(request: &InstallRequest, additions: &mut BTreeMap<PathBuf, String>) -> Result<()> {
    let InstallRequest { harness, site, allow_commands, .. } = *request;
    for item in harness.items(&site)?.iter().filter(|item| is_read_only(&item.path)) {
        let so_far = additions.get(&item.path).cloned().unwrap_or_default();
        let mut document = Document::parse(&item.path, so_far, Default::default())?;
        match &item.content {
            Content::Hooks(wanted) => drop(hooks::reconcile(&mut document, harness.name(), site.aboard, wanted)?),
            Content::Rule { rule, .. } if allow_commands => document.push(&ALLOW, rule)?,
            Content::SandboxException(Some(pattern)) if allow_commands => {
                document.push(&sandbox::EXCEPTIONS, pattern)?
            }
            _ => continue,
        }
        additions.insert(item.path.clone(), document.text);
    }
    if request.mcp
        && let Mcp::Toml(path) = harness.mcp(&site)?
        && is_read_only(&path)
    {
        additions.insert(path, mcp::table(site.aboard, allow_commands));
    }
    Ok(())
}

fn is_read_only(path: &Path) -> bool {
    disk::resolve(path).is_ok_and(|target| disk::check_writable(&target).is_err())
}
