//! A session's permission prompts: taking their offers, and passing on the person's answers.

use super::Session;
use crate::api::Verdict;
use crate::control::OfferedPrompt;
use crate::daemon::machine::io::CallId;
use crate::daemon::machine::step::Step;
use crate::model::wake::Presence;

impl Session {
    pub fn note_offer(&mut self, call: CallId, prompt: OfferedPrompt, step: &mut Step) {
        self.prompts.add(call, prompt, step);
    }

    /// False if no open prompt has that id.
    pub fn answer_prompt(&mut self, verdict: &Verdict, step: &mut Step) -> bool {
        let Some(request) = self.prompts.answer(verdict, step) else { return false };
        if !verdict.allow {
            self.remarks.note_refusal(&request.summary);
        }
        // No hook tells that the dialog has closed, and the tool may run for long.
        if self.prompts.iter().next().is_none() {
            self.activity.note_dialog_answered(step.now);
        }
        true
    }

    pub(super) fn settle_prompts(&mut self, step: &mut Step) {
        if !self.is_open() || self.seats.is_empty() {
            return self.prompts.withdraw_all(step);
        }
        let snapshots = self.seats.iter().filter_map(|seat| seat.mailbox.snapshot());
        let verdicts: Vec<Verdict> = snapshots.flat_map(|snapshot| snapshot.verdicts.clone()).collect();
        for verdict in verdicts {
            if self.prompts.may_come_from_server(&verdict) {
                self.answer_prompt(&verdict, step);
            }
        }
        if self.activity.is_known_to_have_no_dialog() {
            self.prompts.withdraw_those_with_no_dialog(step);
        }
        self.prompts.catch_up(self.presence() == Presence::Waiting, step);
    }
}
