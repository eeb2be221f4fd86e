//! What a session last said and was refused, which tells its person why it has stopped. None of it is saved.

use crate::api::{MAX_TOLD, MAX_WORDS};
use crate::control::{Hook, Signal};

#[derive(Default)]
pub struct Remarks {
    pub last_reply: Option<String>,
    pub question: Option<String>,
    /// Why its last model call failed.
    pub failure: Option<String>,
    /// In the running turn, or else in the last one.
    pub refused: Vec<String>,
}

impl Remarks {
    pub fn note_hook(&mut self, hook: &Hook) {
        match hook.signal {
            Some(Signal::Prompt { .. }) => self.refused.clear(),
            Some(Signal::Stop | Signal::StopAmidWork | Signal::Interrupted { .. }) => {
                self.last_reply.clone_from(&hook.words);
            }
            Some(Signal::Idle) if hook.words.is_some() => self.last_reply.clone_from(&hook.words),
            Some(Signal::Failed) => self.failure.clone_from(&hook.words),
            Some(Signal::Question) => self.question.clone_from(&hook.words),
            _ => {}
        }
        for action in &hook.refused {
            self.note_refusal(action);
        }
    }

    pub fn note_refusal(&mut self, action: &str) {
        let action = &action[..action.floor_char_boundary(MAX_WORDS)];
        if self.refused.len() < MAX_TOLD && self.refused.iter().all(|known| known != action) {
            self.refused.push(action.to_owned());
        }
    }
}
