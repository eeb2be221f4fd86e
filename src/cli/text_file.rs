//! Text that a command is given as a file or on standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Context;
use crate::api::{Code, Error, Result};
use crate::model::Invalid;
use crate::model::message::MAX_BODY;

/// The longest message, with a byte-order mark and CRLF line ends.
const MAX_BYTES: usize = 2 * MAX_BODY + 3;

/// Text that was typed, or else is in a file. A tool's standard input is its protocol, so there `-` is only a dash.
pub fn given(context: &Context, typed: &Option<String>, file: &Option<PathBuf>) -> Result<Option<String>> {
    match (typed.as_deref(), file) {
        (_, Some(path)) => read(context, path).map(Some),
        (Some("-"), None) if !context.is_tool() => read(context, "-".as_ref()).map(Some),
        _ => Ok(typed.clone()),
    }
}

/// `-` is standard input.
pub fn read(context: &Context, path: &Path) -> Result<String> {
    let source: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(permitted(context, path)?).map_err(Error::file(path))?),
    };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::file(path))?;
    if bytes.len() > MAX_BYTES {
        return Err(Invalid::BodyTooLong.into());
    }
    let text = String::from_utf8(bytes).map_err(|_| {
        let name = if path == Path::new("-") { "Standard input".into() } else { path.to_string_lossy() };
        Error::new(Code::InvalidText, format!("{name} is not text in UTF-8."), "Save it as UTF-8, or send its path.")
    })?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n"))
}

fn resolved(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

/// Gives the real path of a file that this command may read.
///
/// The allow rule lets aboard out of the sandbox unasked, so it must not read for an agent what the agent could not.
fn permitted(context: &Context, path: &Path) -> Result<PathBuf> {
    let refusal = |why: &str, hint| Err(Error::new(Code::FileNotAllowed, format!("{} {why}.", path.display()), hint));
    let file = match context.session {
        Some(_) => path.canonicalize().map_err(Error::file(path))?,
        None => resolved(path.to_owned()),
    };
    let own = [&context.home.config, &context.home.data, &context.home.state];
    if own.into_iter().any(|folder| file.starts_with(resolved(folder.clone()))) {
        return refusal("is one of aboard's own files, which hold its keys", "Send another file.");
    }
    if context.session.is_none() {
        return Ok(file);
    }
    // The folder that the session was opened in, since the agent chooses the current one.
    let is_in_project = context.seated()?.project.clone().is_some_and(|project| file.starts_with(resolved(project)));
    let home = context.env.user_home().ok().map(resolved).filter(|home| file.starts_with(home));
    let mut temporary = context.env.absolute_path("TMPDIR").into_iter().chain(["/tmp".into()]).map(resolved);
    let is_temporary = temporary
        .any(|folder| file.starts_with(&folder) && !home.as_ref().is_some_and(|home| home.starts_with(&folder)));
    if !is_in_project && !is_temporary {
        let hint = "Write the text to a file in the project or in /tmp.";
        return refusal("is outside this session's project and the temporary folders", hint);
    }
    if file.is_file() { Ok(file) } else { refusal("is not a plain file", "Write the text to a file.") }
}
