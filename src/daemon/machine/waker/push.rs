//! Adding a wake to the harness's own queue of prompts, as Codex allows. No hook has to wait.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Profile, Waker};
use crate::daemon::machine::io::{HarnessRequest, RequestId};
use crate::daemon::machine::outbox::Handover;
use crate::daemon::machine::step::Step;
use crate::envelope::WAKE_BYTES;
use crate::model::Time;

/// A Codex terminal with no shared app-server looks at its queue only every ten seconds.
const START_TIMEOUT: Duration = Duration::from_secs(25);

#[derive(Serialize, Deserialize)]
pub struct Push;

impl Waker for Push {
    fn profile(&self) -> Profile {
        Profile { room: WAKE_BYTES, needs_idle_status: true, may_miss_turn_end: true }
    }

    fn start_timeout(&self, _harness_says_idle: bool) -> Duration {
        START_TIMEOUT
    }

    fn is_ready(&self, _now: Time) -> bool {
        true
    }

    fn send(&mut self, text: String, step: &mut Step) -> Option<Handover> {
        // With the time in it, a key differs from those of earlier daemons too.
        let RequestId(number) = step.new_request_id();
        let key = format!("aboard-{}-{number}", step.now.0);
        step.ask_harness(HarnessRequest::Push { key: key.clone(), text });
        Some(Handover::pushed(key))
    }
}
