use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{AgentChange, BoardChange, Brake, DispatchEvent, Grant, Post, ResourceLock, TaskEvent};
use crate::model::chain::ChainEntry;
use crate::model::template::Template;
use crate::model::{Name, Seq};

/// One entry of a board's record.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    #[serde(flatten)]
    pub entry: ChainEntry,
    /// SHA-256 of the RFC 8785 form of `board`, `seq`, `at`, `kind`, `actor`, `digest` and `prev`.
    pub hash: String,
    /// Null whenever the payload is.
    pub salt: Option<String>,
    /// Kept as it was hashed, so that a client can verify kinds of event that it does not know.
    #[schema(value_type = Option<Object>)]
    pub payload: Option<serde_json::Value>,
    /// The board's policy keeps the payload from this reader.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
}

impl Event {
    /// None for a kind that is newer than this program.
    pub fn known_payload(&self) -> Option<EventPayload> {
        EventPayload::deserialize(self.payload.as_ref()?).ok()
    }
}

/// The payload of an event. Its `kind` is repeated in the event, where every reader sees it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventPayload {
    BoardCreated { title: String, template: Template, private: bool },
    BoardChanged(BoardChange),
    PersonJoined { handle: Name, owner: bool },
    PersonChanged { handle: Name, owner: bool },
    PersonRemoved { handle: Name },
    AgentJoined { name: Name, role: Name, harness: Option<Name>, owner: Name },
    AgentChanged { name: Name, change: AgentChange },
    AgentRemoved { name: Name },
    Message(Post),
    Reaction { message: Seq, emoji: String, removed: bool },
    Retraction { message: Seq },
    Brake(Brake),
    Task(TaskEvent),
    Granted(Grant),
    GrantSuspended { id: Seq },
    GrantConfirmed { id: Seq },
    GrantRevoked { id: Seq },
    Locked(ResourceLock),
    Unlocked(ResourceLock),
    Dispatch(DispatchEvent),
    RuleSet { device: Name, harness: Name },
    RuleEnded { device: Name },
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct EventPage {
    pub after: Option<Seq>,
    pub limit: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Events {
    pub events: Vec<Event>,
}
