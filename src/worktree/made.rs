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
use crate::model::Name;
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
    /// Its agent has since been started with no worktree, so its work is no longer done here.
    #[serde(default)]
    pub(super) is_set_aside: bool,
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
        Made { repository, path, branch, base, seat, task: None, prepared: None, lent: Vec::new(), is_set_aside: false }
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

    /// None if it has no base, or that branch is gone.
    pub(super) fn base_tip(&self) -> Result<Option<String>> {
        self.base_branch().map_or(Ok(None), |base| git::commit_of(&self.repository, &git::branch_ref(base)))
    }

    /// Where its base stands now. If that branch is gone, the person's own checkout stands in.
    pub(super) fn base_commit(&self) -> Result<String> {
        if let Some(tip) = self.base_tip()? {
            return Ok(tip);
        }
        let gone = || refusal(format!("The branch {} is gone.", self.base), "Check out a branch that has a commit.");
        git::commit_of(&self.repository, "HEAD")?.ok_or_else(gone)
    }

    /// The worktree in which this agent does this task: the one made for it, or else the one that the agent has.
    pub fn for_task(home: &Home, seat: &SeatRef, task: TaskRef) -> Option<Made> {
        let agents_own = Made::all(home).into_iter().filter(|made| made.seat == *seat && !made.is_set_aside);
        agents_own.min_by_key(|made| (!made.repository.exists(), made.task != Some(task), made.task.is_some()))
    }

    /// The worktree that was made for a task, whoever has that task now.
    pub fn made_for(home: &Home, server: &Name, board: &Name, task: TaskRef) -> Option<Made> {
        let is_it = |it: &Made| it.task == Some(task) && it.seat.board == *board && it.seat.server == *server;
        Made::all(home).into_iter().find(|made| is_it(made) && !made.is_set_aside && made.repository.exists())
    }

    /// For an agent that is started with no worktree. Those that it has stay, for `stop` to remove.
    pub fn set_aside_all(home: &Home, seat: &SeatRef) -> Result<()> {
        let mut agents_own = Made::all(home).into_iter().filter(|made| made.seat == *seat);
        agents_own.try_for_each(|made| Made { is_set_aside: true, ..made }.save(home))
    }

    /// For a worktree whose branch outlives it, and may get a worktree again.
    pub(super) fn remember_base(&self, home: &Home) -> Result<()> {
        files::write(&base_file(home, &self.path), self.base.as_bytes())
    }

    pub(super) fn remembered_base(home: &Home, path: &Path) -> Result<Option<String>> {
        files::read(&base_file(home, path))
    }

    pub(super) fn save(&self, home: &Home) -> Result<()> {
        files::write_json(&file_about(&home.worktrees(), &self.path), self)
    }

    pub(super) fn forget(&self, home: &Home) -> Result<()> {
        files::remove(&base_file(home, &self.path))?;
        files::remove(&file_about(&home.worktrees(), &self.path))
    }
}

fn base_file(home: &Home, worktree: &Path) -> PathBuf {
    file_about(&home.worktrees(), worktree).with_extension("base")
}
