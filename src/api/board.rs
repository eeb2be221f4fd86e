//! Boards, their roles, and the join lines that seat agents on them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{PersonInvite, tolerant};
use crate::model::brake::BrakeLimits;
use crate::model::policy::Policy;
use crate::model::task::ProceedAt;
use crate::model::template::Template;
use crate::model::{Name, Seq, Time};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Board {
    pub name: Name,
    pub title: String,
    /// Standing instructions, shown to each agent as it joins.
    pub charter: String,
    /// The first goes to whoever pairs; the last is the default for whoever joins.
    pub roles: Vec<Role>,
    pub archived: bool,
    /// While a board is paused, nothing on it wakes an agent.
    pub paused: bool,
    /// To those who are not on it, a private board does not exist. Anybody on the server can read and join an open one.
    pub private: bool,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub policy: Policy,
    pub owners: Vec<Name>,
    /// Whether the caller is on it.
    pub joined: bool,
    pub brake: BrakeLimits,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub proceed_at: ProceedAt,
    /// How long a task's owner may be silent on it before it is flagged.
    pub stale_seconds: u32,
    /// How long a task may stand still before its person is told. Null from a server that tells nobody.
    #[serde(default)]
    pub idle_seconds: Option<u32>,
    /// The number of the newest event.
    pub head: Seq,
    pub active_at: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Role {
    pub name: Name,
    pub duty: String,
    /// An agent cannot pick a reserved role for itself, unless it is the board's first.
    pub reserved: bool,
    /// Whether it may write to all under the recommended policy.
    pub broadcast: bool,
    /// Whether it may be urgent under that policy.
    pub urgent: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBoard {
    pub name: Name,
    pub title: Option<String>,
    pub template: Option<Template>,
    /// True by default.
    pub private: Option<bool>,
}

impl NewBoard {
    pub fn called(name: Name) -> NewBoard {
        NewBoard { name, title: None, template: None, private: None }
    }
}

/// Fields that are left out stay as they are. Anybody on the board may change the title, its people may pause it,
/// and the rest is for its owners.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BoardChange {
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
    /// All the roles that may write to all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broadcast: Option<Vec<Name>>,
    /// All the roles that may be urgent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urgent: Option<Vec<Name>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proceed_at: Option<ProceedAt>,
    /// At least 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale_seconds: Option<u32>,
    /// At least 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_seconds: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneBoard {
    pub board: Board,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Boards {
    pub boards: Vec<Board>,
}

/// A code that seats its maker's own sessions on a board.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = Invite)]
pub struct JoinLine {
    pub code: String,
    /// The sentence to paste into another session.
    pub line: String,
    pub board: Name,
    pub role: Name,
    pub expires_at: Time,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewInvite)]
pub struct NewJoinLine {
    pub role: Option<Name>,
    /// One day by default; at most 30.
    pub ttl_seconds: Option<u32>,
    /// An agent is asking with its person's key, so reserved roles are refused.
    #[serde(default)]
    pub for_agent: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = OneInvite)]
pub struct OneJoinLine {
    pub join: JoinLine,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Invites {
    pub invites: Vec<JoinLine>,
    /// For an admin, everybody's unused invites for people.
    pub links: Vec<PersonInvite>,
}
