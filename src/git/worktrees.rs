//! The checkouts that a repository knows of.

use std::path::{Path, PathBuf};

use super::run;
use crate::api::Result;

/// One entry of `git worktree list`. Its folder may be gone.
#[derive(Debug, Default)]
pub struct Registered {
    pub path: PathBuf,
    pub head: String,
    /// None if `HEAD` is detached.
    pub branch: Option<String>,
    /// The reason, which may be empty, if it is locked.
    pub locked: Option<String>,
}

pub fn worktrees(dir: &Path) -> Result<Vec<Registered>> {
    let listed = run(dir, &["worktree", "list", "--porcelain"])?;
    Ok(listed.split("\n\n").map(read_entry).collect())
}

fn read_entry(lines: &str) -> Registered {
    let mut entry = Registered::default();
    for line in lines.lines() {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("worktree", path) => entry.path = path.into(),
            ("HEAD", commit) => entry.head = commit.to_owned(),
            ("branch", name) => entry.branch = name.strip_prefix("refs/heads/").map(str::to_owned),
            ("locked", reason) => entry.locked = Some(reason.to_owned()),
            _ => {}
        }
    }
    entry
}
