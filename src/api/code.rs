//! The code that a task's report names, its diff, and merging it. The server only keeps what clients tell it of git.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Error;
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

/// The most bytes of a diff that are stored.
pub const MAX_DIFF: usize = 1024 * 1024;
/// The most paths in one of a report's lists, and the most bytes in a path or a branch's name.
pub const MAX_PATHS: usize = 200;
pub const MAX_PATH: usize = 300;

/// What git said in the reporter's checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskCode {
    /// Null if no branch was checked out.
    pub branch: Option<String>,
    pub commit: String,
    /// The branch that the work goes back to. Null if none was found.
    pub base: Option<String>,
    /// Where the work left that branch. The diff is from here to `commit`.
    pub base_commit: String,
    /// The first 200 of the paths that differ.
    pub files: Vec<String>,
    pub file_count: u32,
    pub insertions: u32,
    pub deletions: u32,
    /// How many paths had changes that are in no commit.
    pub uncommitted: u32,
    /// The paths that conflicted with the base at the time. Null if that could not be told.
    pub conflicts: Option<Vec<String>>,
}

impl TaskCode {
    /// The names in it, which the reporter chose.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.branch.iter().chain(&self.base).chain(&self.files).chain(self.conflicts.iter().flatten())
    }
}

/// Where a task's code has landed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Merged {
    /// The commit on the base that brought it in.
    pub commit: String,
    pub base: String,
    /// The commit that was reported.
    pub reported: String,
}

/// A report's diff, with its credentials masked.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TaskDiff {
    pub commit: String,
    /// As `git diff` prints it; at most 1 MiB.
    pub diff: String,
    /// The whole diff is longer.
    pub cut: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneDiff {
    /// Null if none is stored for the task's reported commit.
    pub stored: Option<TaskDiff>,
}

/// Asks the caller's own machine to merge a reported task and then accept it.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMergeRequest {
    /// The reported commit, as the caller saw it.
    pub commit: String,
    #[serde(default)]
    pub squash: bool,
}

/// It ends with any change to the task's state or report.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MergeRequest {
    pub by: Name,
    pub squash: bool,
    pub asked_at: Time,
    /// If no machine has started by then, none will.
    pub expires_at: Time,
    pub started_at: Option<Time>,
    /// Why the machine gave up. Only the person who asked is told more than its code.
    pub problem: Option<Error>,
}

/// From the machine that carries a request out: that it has started, or with `problem` that it has given up.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeProgress {
    pub problem: Option<Error>,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct MergesWanted {
    /// Seconds to wait while there is none; at most 60.
    pub wait: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct DueMerge {
    pub board: Name,
    pub task: TaskRef,
    /// The agent that reported it.
    pub agent: Name,
    pub squash: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DueMerges {
    pub merges: Vec<DueMerge>,
}
