//! Grants: what a person lets an agent do beyond its own work.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::tolerant;
use crate::model::session::SessionRef;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time, words};

/// A request with this header comes from a session that does not hold the agent's seat, and so has none of its grants.
/// Its value is the SHA-256 of that session's name, or `1` for a session that has none.
pub const BORROWED_HEADER: &str = "aboard-borrowed";

words! {
    Scope {
        /// Assign, edit, drop and cancel tasks.
        Assign = "assign",
        /// Accept and reject tasks that it did not work on.
        Accept = "accept",
        /// See its person's devices and sessions.
        Sessions = "sessions",
        /// Capture and read those sessions' history.
        History = "history",
        /// Start and message sessions on those devices, and approve tasks for their rules.
        Dispatch = "dispatch",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Grant {
    /// The number of the event that made it.
    pub id: Seq,
    pub board: Name,
    pub agent: Name,
    #[serde(deserialize_with = "tolerant::known_items")]
    pub scopes: Vec<Scope>,
    /// With no tasks and no sessions, it is for the whole board.
    pub tasks: Vec<TaskRef>,
    #[serde(default)]
    #[schema(required = true)]
    pub sessions: Vec<SessionRef>,
    pub expires_at: Option<Time>,
    /// False while it waits for the agent's person, as it does once another session takes the seat.
    pub confirmed: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    pub agent: Name,
    pub scopes: Vec<Scope>,
    #[serde(default)]
    pub tasks: Vec<TaskRef>,
    #[serde(default)]
    pub sessions: Vec<SessionRef>,
    /// One day by default; at most a year.
    pub ttl_seconds: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneGrant {
    pub grant: Grant,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Grants {
    pub grants: Vec<Grant>,
}
