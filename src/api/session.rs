//! Harnesses' own sessions, as devices report them.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::tolerant;
use crate::model::session::{SessionRef, SessionState, StateSource};
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

pub const SESSIONS_IN_A_REPORT: usize = 100;

/// All that discovery tells of a session. None of it is anybody's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionFacts {
    pub harness: Name,
    pub native_id: String,
    pub folder: String,
    /// As `host/path`.
    pub remote: Option<String>,
    /// The one that it began on.
    pub branch: Option<String>,
    /// By the device's clock, as is `active_at`.
    pub started_at: Option<Time>,
    pub active_at: Time,
    pub state: SessionState,
    pub state_source: Option<StateSource>,
    /// It is open where a person can see it.
    pub attended: bool,
    /// Its transcript is no longer under the device's roots.
    pub gone: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Session {
    pub id: SessionRef,
    pub harness: Name,
    pub native_id: String,
    pub person: Name,
    pub host: String,
    /// Null for one that was added by hand.
    pub device: Option<Name>,
    /// When the server last heard from that device. All else here is as of then.
    pub last_report_at: Option<Time>,
    pub fresh: bool,
    /// Its owner's name for it, else its git remote, else its folder.
    pub project: String,
    pub folder: String,
    pub branch: Option<String>,
    pub started_at: Option<Time>,
    /// When its transcript last changed.
    pub active_at: Time,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: SessionState,
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub state_source: Option<StateSource>,
    /// When the server learnt of that state.
    pub state_at: Time,
    /// Its device no longer lists it.
    pub gone: bool,
    /// The seat that it holds or last held, on `board`.
    pub agent: Option<Name>,
    pub board: Option<Name>,
    pub tasks: Vec<SessionTask>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionTask {
    pub board: Name,
    #[serde(rename = "ref")]
    pub task: TaskRef,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSession {
    pub harness: Name,
    pub native_id: String,
    #[serde(default)]
    pub host: String,
    pub project: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionChange {
    /// Empty goes back to the remote or the folder.
    pub project: String,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct SessionFilter {
    pub device: Option<Name>,
    pub harness: Option<Name>,
    pub project: Option<String>,
    /// Those that have gone too.
    pub all: Option<bool>,
    /// The last session of the page before.
    pub after: Option<SessionRef>,
    /// 50 by default; at most 1,000.
    pub limit: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneSession {
    pub session: Session,
}

/// The most recently active come first.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Sessions {
    pub sessions: Vec<Session>,
    /// There is another page.
    pub more: bool,
}
