//! Answering the hook at a turn's end, so that the turn goes on with the mail that came during it.
//!
//! It is for a session that cannot be woken once it is idle: Claude Code before 2.1.64, or Copilot CLI with no
//! extension. The hook holds up the person's terminal, so it is never kept for mail that has yet to come.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Profile, Slot, Waker};
use crate::control::Park;
use crate::daemon::machine::io::HookCall;
use crate::daemon::machine::outbox::{HOOK_TIMEOUT, Handover, Route};
use crate::daemon::machine::step::Step;
use crate::model::Time;

/// The most that such a hook's output is known to reach the model whole.
const ROOM: usize = 12_000;

#[derive(Default, Serialize, Deserialize)]
pub struct TurnEndAnswer {
    #[serde(skip)]
    slot: Slot,
    /// The harness submits the answer as a prompt, whose hook then tells that it has been taken.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    becomes_prompt: bool,
}

impl TurnEndAnswer {
    pub fn for_hook(park: Park) -> TurnEndAnswer {
        TurnEndAnswer { slot: Slot::default(), becomes_prompt: park == Park::NextPrompt }
    }
}

impl Waker for TurnEndAnswer {
    fn profile(&self) -> Profile {
        Profile { room: ROOM, needs_idle_status: false, may_miss_turn_end: true }
    }

    /// Only an answer that becomes a prompt has a start to wait for.
    fn start_timeout(&self, _harness_says_idle: bool) -> Duration {
        Duration::from_secs(10)
    }

    fn is_ready(&self, _now: Time) -> bool {
        self.slot.is_filled()
    }

    fn send(&mut self, text: String, step: &mut Step) -> Option<Handover> {
        self.slot.wake(text, if self.becomes_prompt { Route::ParkedHook } else { Route::TurnEnd }, step)
    }

    fn park(&mut self, hook: HookCall, _park: Park, step: &mut Step) {
        self.slot.fill(hook, step.now, step);
    }

    fn slots(&mut self) -> Vec<&mut Slot> {
        vec![&mut self.slot]
    }

    fn settle(&mut self, is_claiming: bool, step: &mut Step) {
        if self.slot.parked_since().is_some_and(|since| !is_claiming || step.is_due(since + HOOK_TIMEOUT)) {
            self.slot.dismiss(step);
        }
    }
}
