//! Restarting a turn whose model call failed, as one does at a usage limit.
//!
//! It does not matter whether the turn's messages were received by then. An agent that is cut off halfway through its
//! work has no mail left to wake it, and would otherwise stop for good.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::activity::{Ending, TurnEnd};
use super::seats::Seats;
use crate::control::RestartPlan;
use crate::home::credentials::SeatRef;
use crate::model::Time;
use crate::model::backoff::Backoff;

const RESTART_BACKOFF: Backoff = Backoff { first: Duration::from_mins(1), longest: Duration::from_mins(30) };
/// Counted from the first failure, or from the end of the limit if the harness names one.
const KEEP_TRYING_FOR: Duration = Duration::from_hours(24);
/// Holds even if each failure names a later end. The longest usage limit is a week's.
const LONGEST_OUTAGE: Duration = Duration::from_hours(9 * 24);
/// Allows for clocks that differ, and lets a harness that goes on by itself after a limit do so first.
const AFTER_RESET: Duration = Duration::from_secs(30);
/// A turn that worked for this long before it failed has met a new outage. A shorter one may fail in the same place
/// every time, so it is restarted less and less often, and not for ever.
const REAL_PROGRESS: Duration = Duration::from_mins(5);

#[derive(Default, Serialize, Deserialize)]
pub struct Recovery {
    /// The seats whose mail the session is working on.
    working_for: BTreeSet<SeatRef>,
    /// It is working on the prompt that a swarm launched it with.
    is_on_launch_prompt: bool,
    outage: Option<Outage>,
}

/// The time from a failed model call until a turn ends well.
#[derive(Serialize, Deserialize)]
struct Outage {
    began_at: Time,
    last_try_at: Time,
    restarts: u32,
    resets_at: Option<Time>,
}

impl Recovery {
    pub fn note_work_for(&mut self, seats: impl IntoIterator<Item = SeatRef>) {
        self.working_for.extend(seats);
    }

    pub fn note_launch_prompt(&mut self) {
        self.is_on_launch_prompt = true;
    }

    pub fn note_turn_end(&mut self, end: &TurnEnd, now: Time) {
        match end.ending {
            _ if !end.is_latest => {}
            Ending::Failed => {
                self.outage.take_if(|_| end.worked_for >= REAL_PROGRESS);
                self.note_failure(end.resets_at, now);
            }
            // Esc is the person's decision, and must not be undone.
            Ending::Stop | Ending::Interrupted { .. } => *self = Recovery::default(),
            // The work goes on in a later turn, when the background's result comes.
            Ending::StopAmidWork => self.outage = None,
            Ending::Silent if end.has_output => self.outage = None,
            Ending::Silent => {}
        }
    }

    pub fn note_failure(&mut self, resets_at: Option<Time>, now: Time) {
        let outage = self.outage.get_or_insert(Outage { began_at: now, last_try_at: now, restarts: 0, resets_at });
        outage.last_try_at = now;
        outage.resets_at = resets_at.or(outage.resets_at);
    }

    /// Returns which restart this is. It counts when it is sent, so that one that starts no turn also backs off.
    pub fn note_restart(&mut self, now: Time) -> u32 {
        let Some(outage) = &mut self.outage else { return 0 };
        outage.restarts += 1;
        outage.last_try_at = now;
        outage.restarts
    }

    pub fn outage_began_at(&self) -> Option<Time> {
        self.outage.as_ref().map(|outage| outage.began_at)
    }

    /// None if there is no outage. In a headless session every turn is the board's, as nobody is there to type one.
    pub fn plan(&self, seats: &Seats, is_headless: bool) -> Option<RestartPlan> {
        let outage = self.outage.as_ref()?;
        let concerns_all = is_headless || self.is_on_launch_prompt;
        let mut concerned = (seats.iter())
            .filter(|seat| concerns_all || self.working_for.contains(&seat.at) || seat.mailbox.has_active_task())
            .peekable();
        let next_try = outage.next_try();
        Some(if concerned.peek().is_none() {
            RestartPlan::NotOurs
        } else if next_try > outage.last_chance() {
            RestartPlan::GivenUp
        } else if concerned.any(|seat| seat.mailbox.allows_wakes()) {
            RestartPlan::At(next_try)
        } else {
            RestartPlan::Held
        })
    }
}

impl Outage {
    fn next_try(&self) -> Time {
        // A limit that is always about to end must not lead to a tight loop.
        match self.resets_at.filter(|at| *at >= self.last_try_at + RESTART_BACKOFF.first) {
            Some(resets_at) => resets_at + AFTER_RESET,
            None => self.last_try_at + RESTART_BACKOFF.after(self.restarts + 1),
        }
    }

    fn last_chance(&self) -> Time {
        let counted_from = self.began_at.max(self.resets_at.unwrap_or_default());
        (counted_from + KEEP_TRYING_FOR).min(self.began_at + LONGEST_OUTAGE)
    }
}
