//! The git worktrees that aboard makes for agents.
//!
//! [`Settings`] is the `worktrees` section of `aboard.yaml`, which says what a new worktree needs. [`Made`] is the
//! record of one worktree, kept in aboard's own folder, where no agent's branch can change it.

mod made;
mod prepare;
mod settings;
mod submodules;

use std::path::{Path, PathBuf};

pub use made::Made;
pub use settings::{Section, Settings};

use crate::model::chain::sha256;

/// At the top of the person's checkout, since harnesses trust what is under a folder that they trust.
const FOLDER: &str = ".aboard-worktrees";

/// The file in one of aboard's folders that is about this path.
fn file_about(folder: &Path, path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    folder.join(&sha256(path.as_os_str().as_encoded_bytes())[..24]).with_extension("json")
}

/// The first few of a list, for a line that a person reads.
fn some_of(paths: &[PathBuf]) -> String {
    const MAX_NAMED: usize = 5;
    let named: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| path.to_string_lossy()).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}
