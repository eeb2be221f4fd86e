//! The git worktrees that aboard makes for agents.
//!
//! [`Settings`] is the `worktrees` section of `aboard.yaml`, which says what a new worktree needs. [`Made`] is the
//! record of one worktree, kept in aboard's own folder, where no agent's branch can change it.
//!
//! [`Wanted::plan`] gives a `Made` and changes nothing. [`Made::make`] brings it about, and [`Made::remove`] undoes
//! that if nothing would be lost. This module knows no harness, and asks the person nothing.

mod harness_needs;
mod made;
mod make;
mod plan;
mod prepare;
mod remove;
mod settings;
mod submodules;

use std::path::{Path, PathBuf};

pub use made::Made;
pub use plan::Wanted;
pub use remove::{Outcome, Removal};
pub use settings::{Section, Settings};

use crate::api::{Code, Error};
use crate::home::files;

/// At the top of the person's checkout, since harnesses trust what is under a folder that they trust.
const FOLDER: &str = ".aboard-worktrees";

/// For a folder in an agent's worktree, the same folder in the person's own checkout. Any other is returned as it is.
pub fn own_folder(dir: &Path) -> PathBuf {
    let real = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    let parts: Vec<_> = real.iter().collect();
    let Some(at) = parts.iter().position(|part| *part == FOLDER) else { return real };
    // The two parts after the folder are the board and the worktree's name.
    let below_top = parts.get(at + 3..).unwrap_or_default();
    let own: PathBuf = parts[..at].iter().chain(below_top).collect();
    own.ancestors().find(|folder| folder.is_dir()).unwrap_or(&own).to_owned()
}

/// The file in one of aboard's folders that is about this path.
fn file_about(folder: &Path, path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    folder.join(files::name_for(&path)).with_extension("json")
}

fn refusal(message: String, hint: impl Into<String>) -> Error {
    Error::new(Code::WorktreeFailed, message, hint)
}

/// A path as one word of a command.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}

fn commits(count: usize) -> String {
    format!("{count} commit{}", if count == 1 { "" } else { "s" })
}

/// The first few of a list, for a line that a person reads.
pub fn some_of(paths: &[impl AsRef<Path>]) -> String {
    const MAX_NAMED: usize = 10;
    let named: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| path.as_ref().to_string_lossy()).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}
