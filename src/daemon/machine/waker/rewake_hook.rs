//! Claude Code's `asyncRewake` hook: it waits in the background, and Claude Code starts a turn with what it prints.
//!
//! Three things are particular to it. A wake uses its hook up, and a turn that ends in Esc parks no other, so a spare
//! is kept. A file that the session watches can be touched to make it run a new hook. And it caps quick wakes.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Nudge, Profile, Slot, Waker};
use crate::control::{Park, Reply};
use crate::daemon::machine::io::{HarnessRequest, HookCall};
use crate::daemon::machine::outbox::{Handover, Route};
use crate::daemon::machine::step::{Attempts, Step};
use crate::envelope::WAKE_BYTES;
use crate::model::Time;
use crate::model::backoff::Backoff;

/// Claude Code starts at most this many quick wakes in a row with no tool call between them, and later injects any
/// more as system text. We stop one short, so that other people's words never get that role.
const QUICK_WAKE_CAP: u32 = 8;
/// A wake is quick unless its hook has been parked for this long, or was run because we touched the watched file.
const NOT_QUICK_AFTER: Duration = Duration::from_secs(3);
const HOOK_REQUEST_BACKOFF: Backoff = Backoff { first: Duration::from_secs(2), longest: Duration::from_secs(30) };
/// A wake's prompt follows within this, unless Claude Code is holding the wake back.
const PROMPT_WITHIN: Duration = Duration::from_millis(400);
const NUDGE_BACKOFF: Backoff = Backoff { first: Duration::from_secs(6), longest: Duration::from_mins(10) };
/// Long, because a wake that is only held back would reach the conversation twice if it were sent again.
const START_TIMEOUT: Duration = Duration::from_mins(2);
/// Where Claude Code cannot be asked, a dialog may be open, behind which it queues every copy.
/// Nudges do the work there.
const UNCONFIRMED_START_TIMEOUT: Duration = Duration::from_hours(24);

#[derive(Default, Serialize, Deserialize)]
pub struct RewakeHook {
    /// Since the last tool call or typed prompt. A wake that is not quick is not counted, and clears nothing.
    quick_wakes: u32,
    #[serde(skip)]
    main: Slot,
    #[serde(skip)]
    spare: Slot,
    /// How often the watched file has been touched since the last wake.
    #[serde(skip)]
    hook_requests: Attempts,
}

impl RewakeHook {
    pub fn after_quick_wakes(quick_wakes: u32) -> RewakeHook {
        RewakeHook { quick_wakes, ..RewakeHook::default() }
    }

    fn is_near_cap(&self) -> bool {
        self.quick_wakes + 1 >= QUICK_WAKE_CAP
    }

    /// The spare does not count: while Claude Code holds a wake back, it starts no turn for a hook parked before it.
    fn has_slow_hook(&self, now: Time) -> bool {
        self.main.parked_since().is_some_and(|since| now >= since + NOT_QUICK_AFTER)
    }

    fn request_hook(&mut self, step: &mut Step) {
        if let Some(since) = self.main.parked_since() {
            // The hook that is there may become slow before a new one comes.
            step.set_alarm(since + NOT_QUICK_AFTER);
        }
        if step.is_due(self.hook_requests.next_at) {
            self.hook_requests.note_failure(HOOK_REQUEST_BACKOFF, step.now);
            step.ask_harness(HarnessRequest::RunHook);
            step.set_alarm(self.hook_requests.next_at);
        }
    }
}

impl Waker for RewakeHook {
    fn profile(&self) -> Profile {
        Profile { room: WAKE_BYTES, needs_idle_status: true, may_miss_turn_end: true }
    }

    fn start_timeout(&self, harness_says_idle: bool) -> Duration {
        if harness_says_idle { START_TIMEOUT } else { UNCONFIRMED_START_TIMEOUT }
    }

    fn is_ready(&self, now: Time) -> bool {
        if self.is_near_cap() { self.has_slow_hook(now) } else { self.main.is_filled() || self.spare.is_filled() }
    }

    fn get_ready(&mut self, step: &mut Step) {
        self.request_hook(step);
    }

    fn send(&mut self, text: String, step: &mut Step) -> Option<Handover> {
        if !self.is_ready(step.now) {
            return None;
        }
        let slot = if self.main.is_filled() { &mut self.main } else { &mut self.spare };
        if slot.parked_since().is_some_and(|since| step.now < since + NOT_QUICK_AFTER) {
            self.quick_wakes += 1;
        }
        self.hook_requests = Attempts::default();
        slot.wake(text, Route::ParkedHook, step)
    }

    /// Claude Code has the wake's text and shows it with the next turn, so all that is sent is a reason for one.
    fn nudge(&mut self, nudge: Nudge, step: &mut Step) -> bool {
        let wait = if nudge.earlier == 0 { PROMPT_WITHIN } else { NUDGE_BACKOFF.after(nudge.earlier) };
        if !step.is_due(nudge.waiting_since + wait) {
            return false;
        }
        if !self.has_slow_hook(step.now) {
            self.request_hook(step);
            return false;
        }
        self.quick_wakes = QUICK_WAKE_CAP;
        self.hook_requests = Attempts::default();
        self.main.wake(nudge.text, Route::ParkedHook, step).is_some()
    }

    fn park(&mut self, hook: HookCall, park: Park, step: &mut Step) {
        match park {
            Park::Opening | Park::Plain => self.main.fill(hook, step.now, step),
            Park::Requested => self.main.fill(hook, step.now - NOT_QUICK_AFTER, step),
            Park::Spare => self.spare.fill(hook, step.now, step),
            Park::TurnEnd | Park::NextPrompt => step.reply(hook.call, Reply::Done),
        }
    }

    fn slots(&mut self) -> Vec<&mut Slot> {
        vec![&mut self.main, &mut self.spare]
    }

    fn note_real_work(&mut self) {
        self.quick_wakes = 0;
    }
}
