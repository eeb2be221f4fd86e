//! Permission prompts on offer, and the promise that each gets its person's own answer or none.

use std::collections::BTreeMap;

use super::conversation::Move;
use super::promises::WORDS;
use super::world::World;
use crate::api::PermissionRequest;
use crate::control::{OfferedPrompt, Reply, Request};
use crate::daemon::machine::CallId;

#[derive(Default)]
pub struct Prompts {
    /// Of every prompt so far.
    pub ids: Vec<String>,
    /// The answers that have reached a harness.
    pub delivered: Vec<(String, bool)>,
    /// The answers that the server took from the person.
    given: Vec<(String, bool)>,
    open: BTreeMap<CallId, OfferedPrompt>,
}

impl Prompts {
    pub fn note_call(&mut self, call: CallId, prompt: &OfferedPrompt) {
        self.open.insert(call, prompt.clone());
    }

    pub fn note_reply(&mut self, call: CallId, reply: &Reply) -> Result<(), String> {
        let prompt = self.open.remove(&call);
        let Reply::Verdict(verdict) = reply else { return Ok(()) };
        let request = prompt.ok_or("an answer went to what is no open prompt")?.request;
        let answer = (request.id, verdict.allow);
        if verdict.request != answer.0 || !self.given.contains(&answer) || (verdict.allow && !request.exact) {
            return Err(format!("{answer:?} is not what the person answered to what they saw"));
        }
        self.delivered.push(answer);
        Ok(())
    }

    /// Their daemon has died, so each must call the next.
    pub fn take_open(&mut self) -> Vec<OfferedPrompt> {
        std::mem::take(&mut self.open).into_values().collect()
    }

    pub fn count_open(&self) -> usize {
        self.open.len()
    }
}

impl World<'_, '_> {
    /// The session must be in a turn. Returns the request's id.
    pub fn offer(&mut self, index: usize, is_exact: bool, outlives_dialog: bool) -> String {
        self.sessions[index].play(Move::AskPermission);
        while self.run_hook() {}
        let id = format!("P-{}", self.prompts.ids.len());
        self.prompts.ids.push(id.clone());
        let request = PermissionRequest {
            id: id.clone(),
            tool: "Bash".into(),
            summary: WORDS.into(),
            exact: is_exact,
            takes_reason: true,
        };
        let session = self.sessions[index].info().key;
        self.call(
            index,
            Request::Offer(OfferedPrompt { session, request, action: WORDS.into(), outlives_dialog, is_serial: false }),
        );
        id
    }

    /// False if the server refuses it.
    pub fn answer(&mut self, id: &str, allow: bool) -> bool {
        let is_taken = self.server.answer_request(id, allow);
        if is_taken {
            self.prompts.given.push((id.to_owned(), allow));
        }
        is_taken
    }
}
