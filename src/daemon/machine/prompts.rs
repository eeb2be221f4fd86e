//! The permission prompts of one session that its person can answer from elsewhere.
//!
//! Each is an open call, and an answer is that call's reply. So an answer reaches the prompt that it names and no
//! other, once. Only their ids are saved: a caller that loses its daemon offers the same prompt to the next.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::io::CallId;
use super::step::Step;
use crate::api::{MAX_TOLD, PermissionRequest, Verdict};
use crate::control::{OfferedPrompt, Reply};
use crate::model::Time;

/// How long a dialog that the harness has not yet spoken of is still expected to open.
const DIALOG_EXPECTED_FOR: Duration = Duration::from_secs(10);

/// How long a new daemon waits for the prompts that were open in the last one.
const OFFERED_AGAIN_WITHIN: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Prompts {
    open: Vec<OpenPrompt>,
    carried_over: Option<CarriedOver>,
}

/// The prompts that were open when the last daemon ended.
struct CarriedOver {
    not_yet_offered: Vec<String>,
    /// None until the first step of this daemon.
    deadline: Option<Time>,
}

impl From<Vec<String>> for Prompts {
    fn from(ids: Vec<String>) -> Prompts {
        Prompts { open: Vec::new(), carried_over: Some(CarriedOver { not_yet_offered: ids, deadline: None }) }
    }
}

impl Serialize for Prompts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ids())
    }
}

struct OpenPrompt {
    call: CallId,
    prompt: OfferedPrompt,
    offered_at: Time,
    /// The harness has said, since the offer, that it has a dialog open.
    is_confirmed: bool,
}

impl Prompts {
    fn ids(&self) -> impl Iterator<Item = &String> {
        let awaited = self.carried_over.iter().flat_map(|it| &it.not_yet_offered);
        self.iter().map(|prompt| &prompt.request.id).chain(awaited)
    }

    pub fn is_empty(&self) -> bool {
        self.ids().next().is_none()
    }

    /// While this holds, the list is incomplete. To report it would close requests that the person may be answering.
    pub fn is_catching_up(&self) -> bool {
        self.carried_over.is_some()
    }

    /// `is_dialog_seen` says that the session is known to wait for its person, without which no prompt is listed.
    pub fn catch_up(&mut self, is_dialog_seen: bool, step: &mut Step) {
        let Some(carried_over) = &mut self.carried_over else { return };
        let deadline = *carried_over.deadline.get_or_insert(step.now + OFFERED_AGAIN_WITHIN);
        let is_complete = carried_over.not_yet_offered.is_empty() && (is_dialog_seen || self.open.is_empty());
        if is_complete || step.is_due(deadline) {
            self.carried_over = None;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &OfferedPrompt> {
        self.open.iter().map(|open| &open.prompt)
    }

    pub fn requests(&self) -> Vec<PermissionRequest> {
        self.iter().take(MAX_TOLD).map(|prompt| prompt.request.clone()).collect()
    }

    /// Whether one is open whose caller would have hung up if its dialog had closed.
    pub fn is_any_certain(&self) -> bool {
        self.iter().any(|prompt| !prompt.outlives_dialog)
    }

    pub fn add(&mut self, call: CallId, prompt: OfferedPrompt, step: &mut Step) {
        let is_replaced =
            |earlier: &OfferedPrompt| earlier.request.id == prompt.request.id || earlier.is_serial || prompt.is_serial;
        self.withdraw(|open| is_replaced(&open.prompt), step);
        if let Some(carried_over) = &mut self.carried_over {
            carried_over.not_yet_offered.retain(|id| *id != prompt.request.id);
        }
        self.open.push(OpenPrompt { call, prompt, offered_at: step.now, is_confirmed: false });
    }

    /// Returns the request, or None if no open prompt has that id.
    pub fn answer(&mut self, verdict: &Verdict, step: &mut Step) -> Option<PermissionRequest> {
        let position = self.open.iter().position(|open| open.prompt.request.id == verdict.request)?;
        let OpenPrompt { call, prompt, .. } = self.open.remove(position);
        step.reply(call, Reply::Verdict(verdict.clone()));
        step.log(if verdict.allow { "permission approved" } else { "permission denied" }, None, &[]);
        Some(prompt.request)
    }

    /// A server has seen only the summary, so it cannot approve a request whose summary hides something.
    pub fn may_come_from_server(&self, verdict: &Verdict) -> bool {
        self.iter().any(|prompt| prompt.request.id == verdict.request && (prompt.request.exact || !verdict.allow))
    }

    pub fn note_hangup(&mut self, call: CallId) {
        self.open.retain(|open| open.call != call);
    }

    pub fn note_dialog_confirmed(&mut self) {
        self.open.iter_mut().for_each(|open| open.is_confirmed = true);
    }

    /// While the session has no dialog open. Whoever was at its terminal has answered.
    pub fn withdraw_those_with_no_dialog(&mut self, step: &mut Step) {
        let now = step.now;
        let is_over = |open: &OpenPrompt| open.is_confirmed || now >= open.offered_at + DIALOG_EXPECTED_FOR;
        self.withdraw(|open| open.prompt.outlives_dialog && is_over(open), step);
        for open in &self.open {
            step.set_alarm(open.offered_at + DIALOG_EXPECTED_FOR);
        }
    }

    pub fn withdraw_all(&mut self, step: &mut Step) {
        self.withdraw(|_| true, step);
        self.carried_over = None;
    }

    fn withdraw(&mut self, which: impl Fn(&OpenPrompt) -> bool, step: &mut Step) {
        for open in self.open.extract_if(.., |open| which(open)) {
            step.reply(open.call, Reply::Done);
        }
    }
}
