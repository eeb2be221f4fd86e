//! What is remembered of each worktree that aboard made.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::plan::NO_BRANCH;
use super::{file_about, refusal};
use crate::api::Result;
use crate::git;
use crate::home::credentials::SeatRef;
use crate::home::{Home, files};
use crate::model::task::TaskRef;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Made {
    /// The top of the person's own checkout, from which it was made.
    pub repository: PathBuf,
    pub path: PathBuf,
    pub branch: String,
    /// The branch that it was cut from, and that its work goes back to. `HEAD` if no branch was checked out.
    pub base: String,
    pub seat: SeatRef,
    /// The one task that it was made for. A swarm's agent has its worktree for any number of tasks.
    pub task: Option<TaskRef>,
    /// When files were copied into it and `setup` ran. None until that has succeeded.
    #[serde(default)]
    pub(super) prepared: Option<Span>,
    /// The harness's settings that were copied into it, from its top.
    #[serde(default)]
    pub(super) lent: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Span {
    from: SystemTime,
    to: SystemTime,
}

impl Span {
    pub fn since(began: SystemTime) -> Span {
        // A file is stamped by a coarser clock, which runs a few milliseconds behind.
        Span { from: began - Duration::from_millis(20), to: SystemTime::now() }
    }

    /// By the time of the change to its inode, which unlike that of its contents no program can set back.
    pub fn holds_last_change(self, file: &Metadata) -> bool {
        let since_epoch = Duration::new(file.ctime().try_into().unwrap_or(0), file.ctime_nsec() as u32);
        (self.from..=self.to).contains(&(SystemTime::UNIX_EPOCH + since_epoch))
    }
}

impl Made {
    /// One that the first release made, which kept no record of its base.
    pub fn unrecorded(repository: PathBuf, path: PathBuf, branch: String, seat: SeatRef) -> Made {
        let base = NO_BRANCH.to_owned();
        Made { repository, path, branch, base, seat, task: None, prepared: None, lent: Vec::new() }
    }

    /// A record that cannot be read is passed over.
    pub fn all(home: &Home) -> Vec<Made> {
        let entries = home.worktrees().read_dir().into_iter().flatten().flatten();
        let mut all: Vec<Made> = entries.filter_map(|entry| files::read_json(&entry.path()).ok()?).collect();
        all.sort_by(|one, other| one.path.cmp(&other.path));
        all
    }

    pub fn at(home: &Home, path: &Path) -> Option<Made> {
        files::read_json(&file_about(&home.worktrees(), path)).ok()?
    }

    pub fn containing(home: &Home, dir: &Path) -> Option<Made> {
        dir.canonicalize().ok()?.ancestors().find_map(|folder| Made::at(home, folder))
    }

    /// The name of its base, if that is a branch.
    pub fn base_branch(&self) -> Option<&str> {
        Some(&*self.base).filter(|base| *base != NO_BRANCH)
    }

    /// Where its base stands now. If that branch is gone, the person's own checkout stands in.
    pub(super) fn base_commit(&self) -> Result<String> {
        for revision in self.base_branch().map(git::branch_ref).into_iter().chain(["HEAD".to_owned()]) {
            if let Some(commit) = git::commit_of(&self.repository, &revision)? {
                return Ok(commit);
            }
        }
        Err(refusal(format!("The branch {} is gone.", self.base), "Check out a branch that has a commit."))
    }

    /// The worktree in which this agent does this task: the one made for it, or else the one that the agent has.
    pub fn for_task(home: &Home, seat: &SeatRef, task: TaskRef) -> Option<Made> {
        let agents_own = Made::all(home).into_iter().filter(|made| made.seat == *seat);
        agents_own.min_by_key(|made| (made.task != Some(task), made.task.is_some()))
    }

    pub(super) fn save(&self, home: &Home) -> Result<()> {
        files::write_json(&file_about(&home.worktrees(), &self.path), self)
    }

    pub(super) fn forget(&self, home: &Home) -> Result<()> {
        files::remove(&file_about(&home.worktrees(), &self.path))
    }
}
