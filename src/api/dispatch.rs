//! Dispatches, as their askers see them and as their devices do.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::tolerant;
use crate::model::dispatch::{DispatchRef, DispatchState, PromptRoute};
use crate::model::session::SessionRef;
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Dispatch {
    pub id: DispatchRef,
    pub board: Name,
    pub device: Name,
    /// Whether that device is reporting. If not, `state` is only the last that was heard.
    pub fresh: bool,
    pub harness: Name,
    pub project: String,
    pub by: Name,
    /// A rule of that person's made it.
    pub by_rule: bool,
    /// The seat of its session.
    pub agent: Option<Name>,
    pub task: Option<TaskRef>,
    pub prompt: String,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: DispatchState,
    pub state_at: Time,
    /// Until when its device may claim it.
    pub expires_at: Time,
    pub session: Option<SessionRef>,
    pub native_id: Option<String>,
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub route: Option<PromptRoute>,
    /// The model's last words in the turn that the prompt began.
    pub reply: Option<String>,
    /// What went wrong, or what to check.
    pub problem: Option<String>,
    pub permission: Option<PermissionPrompt>,
    /// The answer to that prompt, on its way to the device.
    pub answer: Option<bool>,
    /// Its session is seated, and takes a turn for each message.
    pub seated: bool,
    /// Its device has yet to act on a request to cancel or to reconcile.
    pub pending: bool,
    /// In millionths of a US dollar, where the harness reports it.
    pub cost_micros: Option<u32>,
    pub receipts: DispatchReceipts,
}

/// Four separate facts. None is inferred from another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DispatchReceipts {
    /// The server recorded and authorised it.
    pub accepted: Option<ReceiptEvidence>,
    /// The harness has the prompt in a session.
    pub created: Option<ReceiptEvidence>,
    pub replied: Option<ReceiptEvidence>,
    /// That session was open where a person can see it.
    pub opened: Option<ReceiptEvidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Proof)]
pub struct ReceiptEvidence {
    /// When the server learnt of it.
    pub at: Time,
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PermissionPrompt {
    /// Counts this dispatch's prompts, so that no answer reaches another than it was meant for.
    pub number: u32,
    /// The exact command, or else the tool and its input, with any credential masked.
    pub action: String,
    /// Whether the device takes an answer from another machine.
    pub remote: bool,
}

/// Names either a device, a harness and a project, or a session.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDispatch {
    pub device: Option<Name>,
    pub harness: Option<Name>,
    /// A folder on the device, or the last part of one.
    pub project: Option<String>,
    pub task: Option<TaskRef>,
    /// The prompt is also written as a handoff of the task, which the new session alone may take.
    #[serde(default)]
    pub handoff: bool,
    /// The session works in a git worktree of the project, on a branch of its own. The device must allow that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    /// To message, in place of all the above.
    pub session: Option<SessionRef>,
    pub prompt: String,
    /// The same caller's same key always gives the same dispatch.
    pub key: Option<String>,
    /// How long the device has to claim it. An hour by default; at most a week.
    pub ttl_seconds: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum DispatchStep {
    /// Also takes one that has ended badly off the `attention` list.
    Cancel {},
    /// Has the device look its session up again.
    Reconcile {},
    /// For the device's owner alone.
    Answer { number: u32, allow: bool },
    /// The owner has seen the session open.
    Opened {},
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct DispatchFilter {
    pub board: Option<Name>,
    /// Needs `board`, from a person.
    pub task: Option<TaskRef>,
    /// The last dispatch of the page before.
    pub after: Option<DispatchRef>,
    /// 50 by default; at most 1,000.
    pub limit: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct OneDispatch {
    pub dispatch: Dispatch,
}

/// The newest come first.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Dispatches {
    pub dispatches: Vec<Dispatch>,
    /// There is another page.
    pub more: bool,
}

/// A dispatch as its device is told of it. It carries no argument, variable or permission mode.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Order)]
pub struct DispatchOrder {
    pub id: DispatchRef,
    /// Random. It names this dispatch even after a restore has reused its `id`.
    #[serde(rename = "mark")]
    pub unique_id: String,
    pub board: Name,
    pub agent: Option<Name>,
    pub harness: Name,
    pub project: String,
    /// The session to message.
    pub native_id: Option<String>,
    /// What the session is to be told. Null once the dispatch is claimed.
    pub brief: Option<DispatchBrief>,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: DispatchState,
    /// The `claim` of the last report that the server took. `step` is that report's too.
    pub claim: Option<String>,
    pub step: u32,
    /// False once the server takes no more reports.
    pub open: bool,
    pub cancel: bool,
    /// Its task is finished, so its session need not wait for more.
    pub retire: bool,
    /// How often the device has been asked to look the session up.
    pub looks: u32,
    /// The latest of those look-ups has yet to be done.
    pub reconcile: bool,
    pub answer: Option<PermissionAnswer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Brief)]
pub struct DispatchBrief {
    pub prompt: String,
    /// The agent that wrote it. Null for the device's owner or a rule of theirs.
    pub from: Option<Name>,
    pub task: Option<TaskRef>,
    /// That task has a handoff to take.
    pub handoff: bool,
    /// The session is to have a git worktree of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PermissionAnswer {
    pub number: u32,
    pub allow: bool,
}

/// A device's report of a dispatch's whole state. The first report claims the dispatch. A repeated or late one changes
/// nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Progress)]
pub struct DispatchProgress {
    /// Random. Once one claim is taken, reports under any other are not.
    pub claim: String,
    /// A sequence number, which rises with each change.
    pub step: u32,
    pub state: DispatchState,
    /// The folder, as the device resolved it.
    pub project: Option<String>,
    pub native_id: Option<String>,
    pub route: Option<PromptRoute>,
    /// The evidence for each of these two receipts.
    pub created: Option<String>,
    pub replied: Option<String>,
    pub reply: Option<String>,
    pub problem: Option<String>,
    pub permission: Option<PermissionPrompt>,
    /// The last answer that the harness was given.
    pub answered: Option<PermissionAnswer>,
    pub seated: bool,
    pub cost_micros: Option<u32>,
    /// How many of the look-ups that were asked for have been done.
    pub looks: u32,
}

impl DispatchProgress {
    pub fn new(claim: String, step: u32, state: DispatchState) -> DispatchProgress {
        DispatchProgress {
            claim,
            step,
            state,
            project: None,
            native_id: None,
            route: None,
            created: None,
            replied: None,
            reply: None,
            problem: None,
            permission: None,
            answered: None,
            seated: false,
            cost_micros: None,
            looks: 0,
        }
    }

    /// Whether the device has more to report.
    pub fn is_open(&self) -> bool {
        self.seated || !self.state.is_settled()
    }

    pub fn end(&mut self, state: DispatchState, problem: Option<String>) {
        self.state = state;
        self.problem = problem;
        self.permission = None;
        self.seated = false;
    }
}
