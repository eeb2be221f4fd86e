//! Tasks, and the steps that change them.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Evidence, MergeRequest, Merged, TaskCode, tolerant};
use crate::model::message::Sender;
use crate::model::session::SessionRef;
use crate::model::task::{Priority, Stale, TaskRef, TaskState};
use crate::model::{Name, Seq, Time};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Task {
    #[serde(rename = "ref")]
    pub task: TaskRef,
    pub board: Name,
    pub title: String,
    pub goal: String,
    /// What must hold for it to be accepted.
    pub acceptance: Vec<String>,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: TaskState,
    /// Who has claimed it.
    pub owner: Option<Name>,
    /// Who may claim it. If there are none, anybody may.
    pub assignees: Vec<Name>,
    /// The sessions that are assigned to it.
    pub sessions: Vec<SessionRef>,
    /// The people whose rules may hand it to a device.
    pub approved_for: Vec<Name>,
    pub needs: Vec<TaskRef>,
    /// Those of `needs` that are not far enough yet.
    pub blocked_by: Vec<TaskRef>,
    /// Open, and not blocked.
    pub ready: bool,
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub stale: Option<Stale>,
    pub evidence: Vec<Evidence>,
    /// What its owner said with `done`, unless that has been rejected.
    pub report: Option<String>,
    /// What git said with its latest report. It stays after a rejection.
    #[serde(default)]
    pub code: Option<TaskCode>,
    #[serde(default)]
    pub merged: Option<Merged>,
    #[serde(default)]
    pub merge_request: Option<MergeRequest>,
    #[serde(default)]
    pub priority: Priority,
    /// The version of its latest handoff.
    pub handoff: Option<u32>,
    pub creator: Name,
    /// Who its creator is to the reader.
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub sender: Sender,
    /// Who else has changed its title, goal or criteria.
    #[serde(default)]
    pub editors: Vec<Editor>,
    /// Who the author of `report` is to the reader.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub report_sender: Option<Sender>,
    pub created_at: Time,
    pub updated_at: Time,
    /// Its newest event in the record.
    pub seq: Seq,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Editor {
    pub name: Name,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub sender: Sender,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    pub title: String,
    #[serde(default)]
    pub goal: String,
    #[serde(default)]
    pub acceptance: Vec<String>,
    #[serde(default)]
    pub needs: Vec<TaskRef>,
    /// An agent needs the scope `assign` on the whole board for this.
    #[serde(default)]
    pub assignees: Vec<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
}

/// Fields that are left out stay as they are. A list replaces the one before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acceptance: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Vec<TaskRef>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
}

/// Something that a member does to a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[schema(as = Step)]
pub enum TaskStep {
    Claim {},
    /// Replaces the assignees. An owner who is not among them loses the task.
    Assign {
        assignees: Vec<Name>,
    },
    Note {
        text: String,
    },
    /// Gives it up, so that it is open again.
    Drop {
        text: Option<String>,
    },
    Cancel {
        text: Option<String>,
    },
    /// Reports it, or replaces its report. That is not acceptance.
    Done {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        code: Option<TaskCode>,
    },
    Accept {
        text: Option<String>,
        /// From a person who has merged its reported commit.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        merged: Option<Merged>,
    },
    /// A person makes an accepted or cancelled task open again.
    Reopen {
        text: String,
    },
    /// Gives it back to its owner.
    Reject {
        text: String,
    },
    Link {
        url: String,
    },
    Unlink {
        url: String,
    },
    /// Assigns a session of the caller's to it, which everybody on the board can then see.
    Attach {
        session: SessionRef,
    },
    Detach {
        session: SessionRef,
    },
    /// Lets a rule of the caller's person hand it to a device, once.
    Approve {},
}

/// One line of a task's history.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TaskEntry {
    pub seq: Seq,
    pub at: Time,
    pub by: Name,
    /// Who that is to the reader.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub sender: Option<Sender>,
    /// A step's action, or `new`, `edit`, `observe`, `handoff`, `take`, `dispatch`, `recall`, `merge` or `retract`. It
    /// is `retracted` once the entry has been.
    pub action: String,
    /// What was said or changed. It may be empty.
    pub text: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneTask {
    pub task: Task,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RetractedEntry {
    pub task: Task,
    /// The task's other entries that hold some of the same text, and still do.
    pub copies: Vec<Seq>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TaskPage {
    pub task: Task,
    /// Its newest 50 entries, oldest first.
    pub log: Vec<TaskEntry>,
    /// The tasks that it needs.
    #[serde(default)]
    pub dependencies: Vec<TaskSummary>,
    /// The first 200 unfinished tasks that need it.
    #[serde(default)]
    pub dependants: Vec<TaskSummary>,
}

/// Enough of a task to name it beside something else.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TaskSummary {
    #[serde(rename = "ref")]
    pub task: TaskRef,
    pub title: String,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: TaskState,
    /// Open, and not blocked.
    pub ready: bool,
    /// Who its creator is to the reader.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub sender: Option<Sender>,
}

impl TaskSummary {
    pub fn of(task: &Task) -> TaskSummary {
        TaskSummary {
            task: task.task,
            title: task.title.clone(),
            state: task.state,
            ready: task.ready,
            sender: Some(task.sender),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Tasks {
    pub tasks: Vec<Task>,
    /// There is another page.
    pub more: bool,
}

/// With no filter: the tasks that are open, active or reported.
#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct TaskFilter {
    pub state: Option<TaskState>,
    /// Only those that are open and not blocked.
    pub ready: Option<bool>,
    /// Only those that the caller owns or is assigned.
    pub mine: Option<bool>,
    /// Accepted and cancelled ones too.
    pub all: Option<bool>,
    /// The highest numbers first.
    pub newest: Option<bool>,
    /// With `state` accepted or cancelled: the most recently finished first.
    pub last_finished: Option<bool>,
    /// Only those that this member owns or is assigned.
    pub member: Option<Name>,
    /// Every word must be in the task's number, title, goal or criteria, in any letter case.
    pub q: Option<String>,
    /// The last task of the page before.
    pub after: Option<TaskRef>,
    /// 50 by default; at most 1,000.
    pub limit: Option<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LogPage {
    /// Only entries before this number.
    pub before: Option<Seq>,
}

/// Keeps a step from applying to a task that is no longer as its caller read it.
#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct StepCondition {
    /// The task's `seq` when it was read. The step is refused if its report, state, owner, assignees or wording have
    /// changed since. Notes, handoffs and evidence count only for an approval.
    pub seen: Option<Seq>,
}

/// A task that an agent is on, without anybody's words.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HeldTask {
    #[serde(rename = "ref")]
    pub task: TaskRef,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: TaskState,
    /// The version of its latest handoff.
    pub handoff: Option<u32>,
}
