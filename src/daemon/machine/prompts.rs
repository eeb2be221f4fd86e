//! The permission prompts of one session that its person can answer from elsewhere.
//!
//! Each is an open call, and an answer is that call's reply. So an answer reaches the prompt that it names and no
//! other, once. Nothing is saved: a caller that loses its daemon offers the same prompt to the next.

use std::time::Duration;

use super::io::CallId;
use super::step::Step;
use crate::api::{MAX_TOLD, PermissionRequest, Verdict};
use crate::control::{OfferedPrompt, Reply};
use crate::model::Time;

/// How long a dialog that the harness has not yet spoken of is still expected to open.
const DIALOG_EXPECTED_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Prompts(Vec<OpenPrompt>);

struct OpenPrompt {
    call: CallId,
    prompt: OfferedPrompt,
    offered_at: Time,
    /// The harness has said, since the offer, that it has a dialog open.
    is_confirmed: bool,
}

impl Prompts {
    pub fn iter(&self) -> impl Iterator<Item = &OfferedPrompt> {
        self.0.iter().map(|open| &open.prompt)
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
        self.0.push(OpenPrompt { call, prompt, offered_at: step.now, is_confirmed: false });
    }

    /// Returns the request, or None if no open prompt has that id.
    pub fn answer(&mut self, verdict: &Verdict, step: &mut Step) -> Option<PermissionRequest> {
        let position = self.0.iter().position(|open| open.prompt.request.id == verdict.request)?;
        let OpenPrompt { call, prompt, .. } = self.0.remove(position);
        step.reply(call, Reply::Verdict(verdict.clone()));
        step.log(if verdict.allow { "permission approved" } else { "permission denied" }, None, &[]);
        Some(prompt.request)
    }

    /// A server has seen only the summary, so it cannot approve a request whose summary hides something.
    pub fn may_come_from_server(&self, verdict: &Verdict) -> bool {
        self.iter().any(|prompt| prompt.request.id == verdict.request && (prompt.request.exact || !verdict.allow))
    }

    pub fn note_hangup(&mut self, call: CallId) {
        self.0.retain(|open| open.call != call);
    }

    pub fn note_dialog_confirmed(&mut self) {
        self.0.iter_mut().for_each(|open| open.is_confirmed = true);
    }

    /// While the session has no dialog open. Whoever was at its terminal has answered.
    pub fn withdraw_those_with_no_dialog(&mut self, step: &mut Step) {
        let now = step.now;
        let is_over = |open: &OpenPrompt| open.is_confirmed || now >= open.offered_at + DIALOG_EXPECTED_FOR;
        self.withdraw(|open| open.prompt.outlives_dialog && is_over(open), step);
        for open in &self.0 {
            step.set_alarm(open.offered_at + DIALOG_EXPECTED_FOR);
        }
    }

    pub fn withdraw_all(&mut self, step: &mut Step) {
        self.withdraw(|_| true, step);
    }

    fn withdraw(&mut self, which: impl Fn(&OpenPrompt) -> bool, step: &mut Step) {
        for open in self.0.extract_if(.., |open| which(open)) {
            step.reply(open.call, Reply::Done);
        }
    }
}
