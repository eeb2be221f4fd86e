//! An agent's own checkout and branch.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::api::{Code, Error, Result};
use crate::home::files;
use crate::home::program;
use crate::model::Name;

/// Inside the repository, since harnesses trust what is under a folder that they trust.
const FOLDER: &str = ".aboard-worktrees";

#[derive(Clone, Serialize, Deserialize)]
pub struct Worktree {
    repository: PathBuf,
    pub path: PathBuf,
    branch: String,
}

fn git<S: AsRef<OsStr>>(dir: &Path, arguments: &[S]) -> Result<String> {
    let printed = program::run(Command::new("git").current_dir(dir).args(arguments), "", Duration::from_mins(10));
    printed.map(|text| text.trim_end_matches('\n').to_owned()).map_err(|why| {
        let hint = "`worktree` needs git, and a `dir` in a repository that has a commit.";
        Error::new(Code::WorktreeFailed, format!("git failed in {}: {why}", dir.display()), hint)
    })
}

impl Worktree {
    /// Where an agent's worktree goes, and the folder in it that matches `dir`. Nothing is made yet.
    pub fn locate(dir: &Path, board: &Name, agent: &Name) -> Result<(Worktree, PathBuf)> {
        let repository = PathBuf::from(git(dir, &["rev-parse", "--show-toplevel"])?);
        git(dir, &["rev-parse", "--verify", "HEAD"])?;
        let path = repository.join(FOLDER).join(&**board).join(&**agent);
        let inside = path.join(git(dir, &["rev-parse", "--show-prefix"])?).components().collect();
        Ok((Worktree { repository, path, branch: format!("aboard/{board}/{agent}") }, inside))
    }

    pub fn make(&self) -> Result<()> {
        if self.path.join(".git").exists() {
            return Ok(());
        }
        files::write(&self.repository.join(FOLDER).join(".gitignore"), b"*\n")?;
        let path = self.path.as_os_str();
        let branch = OsStr::new(&self.branch);
        if !self.path.exists() {
            // git still lists one whose folder was deleted by hand. If it lists none, this fails.
            let _ = git(&self.repository, &["worktree".as_ref(), "remove".as_ref(), path]);
        }
        let has_branch =
            git(&self.repository, &["show-ref", "--verify", &format!("refs/heads/{}", self.branch)]).is_ok();
        if has_branch {
            git(&self.repository, &["worktree".as_ref(), "add".as_ref(), path, branch])?;
        } else {
            git(&self.repository, &["worktree".as_ref(), "add".as_ref(), "-b".as_ref(), branch, path])?;
        }
        Ok(())
    }

    /// Removes it only if nothing at all would be lost: no edit, no new or ignored file, no commit that the
    /// repository's own checkout lacks. True if it is gone.
    pub fn remove_if_unchanged(&self) -> bool {
        let status = ["status", "--porcelain", "--ignored", "--untracked-files=normal"];
        let is_merged =
            |commit: String| git(&self.repository, &["merge-base", "--is-ancestor", &commit, "HEAD"]).is_ok();
        if git(&self.path, &status).is_ok_and(|changes| changes.is_empty())
            && git(&self.path, &["rev-parse", "HEAD"]).is_ok_and(is_merged)
            && git(&self.repository, &["worktree".as_ref(), "remove".as_ref(), self.path.as_os_str()]).is_ok()
        {
            // Refused if the branch holds commits of its own.
            let _ = git(&self.repository, &["branch", "--delete", &self.branch]);
        }
        !self.path.exists()
    }
}
