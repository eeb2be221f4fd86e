//! A hook that our own script or runner keeps waiting, and whose output it starts a turn with.
//!
//! Every turn is reported, and its end twice: as that code parks, or as the harness goes idle. So it is never asked.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Profile, Slot, Waker};
use crate::control::{Park, Reply};
use crate::daemon::machine::io::HookCall;
use crate::daemon::machine::outbox::{Handover, Route};
use crate::daemon::machine::step::Step;
use crate::envelope::WAKE_BYTES;
use crate::model::Time;

#[derive(Default, Serialize, Deserialize)]
pub struct ParkedHook {
    #[serde(skip)]
    slot: Slot,
}

impl Waker for ParkedHook {
    fn profile(&self) -> Profile {
        Profile { room: WAKE_BYTES, needs_idle_status: false, may_miss_turn_end: false }
    }

    fn start_timeout(&self, _harness_says_idle: bool) -> Duration {
        Duration::from_secs(10)
    }

    fn is_ready(&self, _now: Time) -> bool {
        self.slot.is_filled()
    }

    fn send(&mut self, text: String, step: &mut Step) -> Option<Handover> {
        self.slot.wake(text, Route::ParkedHook, step)
    }

    fn park(&mut self, hook: HookCall, park: Park, step: &mut Step) {
        if park.holds_up_turn() {
            return step.reply(hook.call, Reply::Done);
        }
        self.slot.fill(hook, step.now, step);
    }

    fn slots(&mut self) -> Vec<&mut Slot> {
        vec![&mut self.slot]
    }
}
