//! Agents, their presence, and the caller.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Board, SessionDetail, tolerant};
pub use crate::model::id::MemberId;
use crate::model::policy::{Others, PersonRole};
use crate::model::wake::{Midturn, Mode, Presence};
use crate::model::{Name, Time};

/// A seat on one board. It outlives the session that holds it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: MemberId,
    pub board: Name,
    pub name: Name,
    pub role: Name,
    pub harness: Option<Name>,
    pub owner: Name,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub presence: Presence,
    /// When the presence last changed.
    pub presence_at: Time,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub mode: Mode,
    /// The policy in force: the agent's override, else its owner's default.
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub midturn: Midturn,
    pub midturn_inherited: bool,
    /// Nothing has used it for days. Messages to all reach it only once it is used again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    /// Refused if it is taken.
    pub name: Option<Name>,
    /// With no `name`, the agent is called this, or this with `-2`, `-3` and so on. `member` by default.
    pub name_stem: Option<Name>,
    pub role: Option<Name>,
    pub harness: Option<Name>,
    /// A join code for this board. It decides the role.
    pub code: Option<String>,
    /// An agent is asking with its person's key, so reserved roles are refused.
    #[serde(default)]
    pub for_agent: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Joined {
    pub board: Board,
    pub agent: Agent,
    /// The agent's credential. The server keeps only its hash.
    pub token: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneAgent {
    pub agent: Agent,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Agents {
    pub agents: Vec<Agent>,
    pub people: Vec<Name>,
    /// The loop brakes that are on now.
    pub brakes: Vec<Brake>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Brake {
    pub from: Name,
    pub to: Name,
    pub until: Time,
}

impl Brake {
    pub fn is_about(&self, agent: &Name) -> bool {
        self.from == *agent || self.to == *agent
    }
}

/// Fields that are left out stay as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub midturn: Option<Midturn>,
    /// Clears the agent's own mid-turn policy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inherit_midturn: bool,
}

/// The person behind a credential.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Me {
    pub handle: Name,
    /// An agent's token has a member's rights at most.
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub role: PersonRole,
    /// The name of the key. Null for an agent's token, and for a browser.
    pub key: Option<Name>,
    /// Whether this is a team's server, to which people can be invited.
    pub team: bool,
    /// The default for this person's agents.
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub midturn: Midturn,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub others: Others,
    /// Set when the credential is an agent's.
    pub agent: Option<Agent>,
}

/// Fields that are left out stay as they are.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MeChange {
    pub midturn: Option<Midturn>,
    pub others: Option<Others>,
}

/// What a daemon knows of its sessions. It lapses after a minute, so a daemon repeats it as a heartbeat.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PresenceReport {
    pub seats: Vec<SeatPresence>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeatPresence {
    pub agent: MemberId,
    pub generation: i64,
    pub presence: Presence,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<SessionDetail>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PresenceNoted {
    /// The agents whose seats have passed to another session, or are gone.
    pub lost: Vec<MemberId>,
}
