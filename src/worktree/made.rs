//! What is remembered of each worktree that aboard made.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file_about;
use crate::api::Result;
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
    /// The ignored files and folders that it held once it was prepared. None until then.
    #[serde(default)]
    pub provided: Option<Vec<PathBuf>>,
}

impl Made {
    /// A record that cannot be read is passed over.
    pub fn all(home: &Home) -> Vec<Made> {
        let entries = home.worktrees().read_dir().into_iter().flatten().flatten();
        let mut all: Vec<Made> = entries.filter_map(|entry| files::read_json(&entry.path()).ok()?).collect();
        all.sort_by(|one, other| one.path.cmp(&other.path));
        all
    }

    pub fn containing(home: &Home, dir: &Path) -> Option<Made> {
        let dir = dir.canonicalize().ok()?;
        // In order of path, so the last is the innermost.
        Made::all(home).into_iter().rfind(|made| dir.starts_with(&made.path))
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        files::write_json(&file_about(&home.worktrees(), &self.path), self)
    }

    pub fn forget(&self, home: &Home) -> Result<()> {
        files::remove(&file_about(&home.worktrees(), &self.path))
    }
}
