//! The payloads of events, as they are hashed and stored for good.
//!
//! These types are apart from the requests that cause the events, so that a change to a request cannot change the
//! record by accident. Each conversion from a request names every field, and stops compiling when one is added. A
//! field that is added here must be optional, since older events lack it.
//!
//! Some payloads are types that answers hold too, such as `Post` and `Grant`. A field that is added to one of those
//! goes into the record as well.

use serde::{Deserialize, Serialize};

use super::{AgentChange, BoardChange, Brake, Grant, HandoffNote, NewTask, Observation, Post, ResourceLock};
use super::{Merged, TaskChange, TaskCode, TaskStep, tolerant};
use crate::model::brake::BrakeLimits;
use crate::model::dispatch::DispatchRef;
use crate::model::policy::Policy;
use crate::model::session::SessionRef;
use crate::model::task::{Priority, ProceedAt, TaskRef, TaskState};
use crate::model::template::Template;
use crate::model::wake::{Midturn, Mode};
use crate::model::{Name, Seq, words};

/// What an event says. Its `kind` is repeated in the chain entry, where every reader sees it.
///
/// `service::record::readers_of` must say who may read each kind.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventPayload {
    BoardCreated {
        title: String,
        template: Template,
        private: bool,
    },
    BoardChanged(ChangedBoardSettings),
    PersonJoined {
        handle: Name,
        owner: bool,
    },
    PersonChanged {
        handle: Name,
        owner: bool,
    },
    PersonRemoved {
        handle: Name,
    },
    AgentJoined {
        name: Name,
        role: Name,
        harness: Option<Name>,
        owner: Name,
    },
    AgentChanged {
        name: Name,
        change: ChangedAgentSettings,
    },
    AgentRemoved {
        name: Name,
    },
    Message(Post),
    Reaction {
        message: Seq,
        emoji: String,
        removed: bool,
    },
    Retraction {
        message: Seq,
    },
    Brake(Brake),
    Task(TaskEvent),
    Granted(Grant),
    GrantSuspended {
        id: Seq,
    },
    GrantConfirmed {
        id: Seq,
    },
    GrantRevoked {
        id: Seq,
    },
    Locked(ResourceLock),
    Unlocked(ResourceLock),
    Dispatch(DispatchEvent),
    RuleSet {
        device: Name,
        harness: Name,
    },
    RuleEnded {
        device: Name,
    },
    /// A person answered a prompt of their agent's. What it asked for is not recorded.
    Permission {
        agent: Name,
        request: String,
        allow: bool,
    },
    /// The event's actor, a coordinator, was told that a task stands still. `what` is aboard's own wording.
    Stall {
        task: TaskRef,
        what: String,
    },
}

impl EventPayload {
    /// The earlier events whose payloads this one erased.
    pub fn retracts(&self) -> Vec<Seq> {
        match self {
            EventPayload::Retraction { message } => vec![*message],
            EventPayload::Task(TaskEvent { action: TaskAction::Retract(retraction), .. }) => retraction.events.clone(),
            _ => Vec::new(),
        }
    }
}

/// The new value of each of a board's settings that changed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedBoardSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brake: Option<BrakeLimits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broadcast: Option<Vec<Name>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urgent: Option<Vec<Name>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proceed_at: Option<ProceedAt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale_seconds: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_seconds: Option<u32>,
}

impl From<BoardChange> for ChangedBoardSettings {
    fn from(change: BoardChange) -> ChangedBoardSettings {
        let BoardChange {
            title,
            charter,
            archived,
            paused,
            brake,
            private,
            policy,
            broadcast,
            urgent,
            proceed_at,
            stale_seconds,
            idle_seconds,
        } = change;
        ChangedBoardSettings {
            title,
            charter,
            archived,
            paused,
            brake,
            private,
            policy,
            broadcast,
            urgent,
            proceed_at,
            stale_seconds,
            idle_seconds,
        }
    }
}

/// The new value of each of an agent's settings that changed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedAgentSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub midturn: Option<Midturn>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inherit_midturn: bool,
}

impl From<AgentChange> for ChangedAgentSettings {
    fn from(AgentChange { mode, midturn, inherit_midturn }: AgentChange) -> ChangedAgentSettings {
        ChangedAgentSettings { mode, midturn, inherit_midturn }
    }
}

/// A change to a task, with the state and the task owner that it left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskEvent {
    pub task: TaskRef,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: TaskState,
    pub owner: Option<Name>,
    #[serde(rename = "deed")]
    pub action: TaskAction,
}

/// What was done to a task. Those from `Claim` to `Approve` are what the [`TaskStep`] of the same name leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum TaskAction {
    New(CreatedTask),
    Edit(EditedTask),
    /// A forge said something new of one of the task's links.
    Observe {
        url: String,
        observed: Observation,
    },
    Handoff(HandoffNote),
    /// A successor took the task over, through this version of its handoff.
    Take {
        version: u32,
        from: Name,
    },
    /// The task was assigned to the agent that was made for a dispatch.
    Dispatch {
        dispatch: DispatchRef,
        agent: Name,
    },
    /// That dispatch has ended, so its agent no longer has the task.
    Recall {
        dispatch: DispatchRef,
    },
    Retract(TaskRetraction),
    /// A merge that a person asked of their machine has moved on. One that succeeds is recorded as an `Accept`.
    Merge {
        stage: MergeStage,
    },
    Claim {},
    Assign {
        assignees: Vec<Name>,
    },
    Note {
        text: String,
    },
    Drop {
        text: Option<String>,
    },
    Cancel {
        text: Option<String>,
    },
    Done {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        code: Option<TaskCode>,
    },
    Accept {
        text: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        merged: Option<Merged>,
    },
    Reopen {
        text: String,
    },
    Reject {
        text: String,
    },
    Link {
        url: String,
    },
    Unlink {
        url: String,
    },
    Attach {
        session: SessionRef,
    },
    Detach {
        session: SessionRef,
    },
    Approve {},
    /// Recorded by a newer server. This program never writes it.
    #[serde(untagged)]
    Unknown {
        action: String,
    },
}

impl TaskAction {
    /// Each piece of text in it that somebody chose freely, and that a reader of the task may be shown.
    ///
    /// This has no catch-all arm on purpose: approvals and retraction both depend on it.
    pub fn words(&self) -> Vec<&str> {
        let pieces: Vec<&String> = match self {
            TaskAction::New(new) => [&new.title, &new.goal].into_iter().chain(&new.acceptance).collect(),
            TaskAction::Edit(edit) => {
                edit.title.iter().chain(&edit.goal).chain(edit.acceptance.iter().flatten()).collect()
            }
            TaskAction::Observe { url, observed } => [url].into_iter().chain(&observed.title).collect(),
            TaskAction::Handoff(note) => note.evidence.iter().map(|link| &link.url).chain([&note.text]).collect(),
            TaskAction::Note { text } | TaskAction::Done { text, .. } => vec![text],
            TaskAction::Reject { text } | TaskAction::Reopen { text } => vec![text],
            TaskAction::Drop { text } | TaskAction::Cancel { text } | TaskAction::Accept { text, .. } => {
                text.iter().collect()
            }
            TaskAction::Link { url } | TaskAction::Unlink { url } => vec![url],
            TaskAction::Take { .. }
            | TaskAction::Dispatch { .. }
            | TaskAction::Recall { .. }
            | TaskAction::Retract(_)
            | TaskAction::Merge { .. }
            | TaskAction::Claim {}
            | TaskAction::Assign { .. }
            | TaskAction::Attach { .. }
            | TaskAction::Detach { .. }
            | TaskAction::Approve {}
            | TaskAction::Unknown { .. } => Vec::new(),
        };
        pieces.into_iter().map(String::as_str).filter(|piece| !piece.is_empty()).collect()
    }

    /// The word in the JSON field `action`.
    pub fn name(&self) -> String {
        let json = serde_json::to_value(self).unwrap_or_default();
        json["action"].as_str().unwrap_or_default().to_owned()
    }
}

impl From<TaskStep> for TaskAction {
    fn from(step: TaskStep) -> TaskAction {
        match step {
            TaskStep::Claim {} => TaskAction::Claim {},
            TaskStep::Assign { assignees } => TaskAction::Assign { assignees },
            TaskStep::Note { text } => TaskAction::Note { text },
            TaskStep::Drop { text } => TaskAction::Drop { text },
            TaskStep::Cancel { text } => TaskAction::Cancel { text },
            TaskStep::Done { text, code } => TaskAction::Done { text, code },
            TaskStep::Accept { text, merged } => TaskAction::Accept { text, merged },
            TaskStep::Reopen { text } => TaskAction::Reopen { text },
            TaskStep::Reject { text } => TaskAction::Reject { text },
            TaskStep::Link { url } => TaskAction::Link { url },
            TaskStep::Unlink { url } => TaskAction::Unlink { url },
            TaskStep::Attach { session } => TaskAction::Attach { session },
            TaskStep::Detach { session } => TaskAction::Detach { session },
            TaskStep::Approve {} => TaskAction::Approve {},
        }
    }
}

/// Earlier events of the task lost their payloads. This says again what an audit would have learnt from them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRetraction {
    /// The last is the one that was asked for, and the others only repeated it.
    pub events: Vec<Seq>,
    /// The action of that event.
    pub was: String,
    /// The parts of the task that still held its words.
    pub erased: Vec<TaskPart>,
    pub needs: Vec<TaskRef>,
    pub has_report: bool,
}

words! {
    MergeStage { Asked = "asked", Started = "started", Stopped = "stopped" }
}

words! {
    TaskPart { Title = "title", Goal = "goal", Criteria = "criteria", Report = "report" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CreatedTask {
    pub title: String,
    pub goal: String,
    pub acceptance: Vec<String>,
    pub needs: Vec<TaskRef>,
    pub assignees: Vec<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
}

impl From<NewTask> for TaskAction {
    fn from(NewTask { title, goal, acceptance, needs, assignees, priority }: NewTask) -> TaskAction {
        TaskAction::New(CreatedTask { title, goal, acceptance, needs, assignees, priority })
    }
}

/// The new value of each of a task's fields that changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditedTask {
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

impl From<TaskChange> for TaskAction {
    fn from(TaskChange { title, goal, acceptance, needs, priority }: TaskChange) -> TaskAction {
        TaskAction::Edit(EditedTask { title, goal, acceptance, needs, priority })
    }
}

/// A change to a dispatch. Everybody on the board reads it, so it holds no prompt, reply or path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispatchEvent {
    pub dispatch: DispatchRef,
    /// A state, a receipt, `approved` or `denied`.
    pub what: String,
    pub device: Name,
    pub harness: Name,
    pub agent: Option<Name>,
    pub task: Option<TaskRef>,
    pub session: Option<SessionRef>,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn recorded<Request: serde::de::DeserializeOwned, Stored: From<Request> + Serialize>(request: &Value) -> Value {
        serde_json::to_value(Stored::from(Request::deserialize(request).unwrap())).unwrap()
    }

    /// The first release hashed the requests themselves.
    #[test]
    fn a_request_is_recorded_as_the_first_release_recorded_it() {
        for step in [json!({"action": "claim"}), json!({"action": "drop", "text": null})] {
            assert_eq!(recorded::<TaskStep, TaskAction>(&step), step);
        }
        assert_eq!(
            recorded::<NewTask, TaskAction>(&json!({"title": "A"})),
            json!({"action": "new", "title": "A", "goal": "", "acceptance": [], "needs": [], "assignees": []})
        );
        assert_eq!(recorded::<TaskChange, TaskAction>(&json!({"goal": "B"})), json!({"action": "edit", "goal": "B"}));
        let paused = json!({"paused": false});
        assert_eq!(recorded::<BoardChange, ChangedBoardSettings>(&paused), paused);
        let mode = json!({"mode": "off"});
        assert_eq!(recorded::<AgentChange, ChangedAgentSettings>(&mode), mode);
    }
}
