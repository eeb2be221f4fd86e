//! Answering the hook at a turn's end, so that the turn goes on with the mail that came during it.
//!
//! It is for a harness that cannot be woken once it is idle, as Claude Code before 2.1.64 cannot. The hook holds up the
//! person's terminal, so it is never kept for mail that has yet to come.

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
}

impl Waker for TurnEndAnswer {
    fn profile(&self) -> Profile {
        Profile { room: ROOM, needs_idle_status: false, may_miss_turn_end: true }
    }

    /// The answer is in the turn at once, so there is no start to wait for.
    fn start_timeout(&self, _harness_says_idle: bool) -> Duration {
        Duration::ZERO
    }

    fn is_ready(&self, _now: Time) -> bool {
        self.slot.is_filled()
    }

    fn send(&mut self, text: String, step: &mut Step) -> Option<Handover> {
        self.slot.wake(text, Route::TurnEnd, step)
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
