//! Handoffs: notes with which one agent takes a task over from another.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Evidence, Task, tolerant};
use crate::model::message::Sender;
use crate::model::task::{TaskRef, TaskState};
use crate::model::{Name, Seq, Time};

/// What was written, and how the task stood then. This is the part that the record holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HandoffNote {
    pub version: u32,
    pub text: String,
    /// The only agent that may take it. If null, any may.
    pub to: Option<Name>,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: TaskState,
    pub owner: Option<Name>,
    pub evidence: Vec<Evidence>,
    /// The task's messages that asked for a reply and had none.
    pub questions: Vec<Seq>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Handoff {
    pub task: TaskRef,
    pub seq: Seq,
    pub at: Time,
    pub by: Name,
    /// Who that is to the reader.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub sender: Option<Sender>,
    #[serde(flatten)]
    pub note: HandoffNote,
    pub taken_by: Option<Name>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHandoff {
    pub text: String,
    /// The successor, who is woken.
    pub to: Option<Name>,
}

/// One version in a task's chain of handoffs.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Succession)]
pub struct HandoffVersion {
    pub version: u32,
    pub at: Time,
    pub by: Name,
    pub taken_by: Option<Name>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneHandoff {
    pub handoff: Handoff,
    /// The newest 50 versions, oldest first.
    pub chain: Vec<HandoffVersion>,
    /// The task as it is now.
    pub task: Task,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct WhichHandoff {
    /// The latest by default.
    pub version: Option<u32>,
}
