//! Restarting a turn whose model call failed, as one does at a usage limit.
//!
//! It does not matter whether the turn's messages were received by then. An agent that is cut off halfway through its
//! work has no mail left to wake it, and would otherwise stop for good.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::activity::{Ending, TurnEnd};
use super::seats::{Seat, Seats};
use crate::control::RestartPlan;
use crate::home::credentials::SeatRef;
use crate::model::Time;
use crate::model::backoff::Backoff;

const RESTART_BACKOFF: Backoff = Backoff { first: Duration::from_mins(1), longest: Duration::from_mins(30) };
/// Counted from the failure that called for restarts, or from the end of the limit if the harness names one.
const KEEP_TRYING_FOR: Duration = Duration::from_hours(24);
/// Holds even if each failure names a later end. The longest usage limit is a week's.
const LONGEST_TRYING: Duration = Duration::from_hours(9 * 24);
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
    /// When a turn last failed that was not itself a restart. New work gets its own day of restarts.
    trying_since: Time,
    last_try_at: Time,
    restarts: u32,
    /// The last turn was begun by a restart.
    is_restarting: bool,
    /// When the limit ends, as the last failure said; and the latest end that any has named.
    resets_at: Option<Time>,
    latest_reset: Time,
}

impl Recovery {
    pub fn note_work_for(&mut self, seats: impl IntoIterator<Item = SeatRef>) {
        self.working_for.extend(seats);
    }

    /// A wake or a nudge has started a turn after its delivery was settled. Nobody typed that turn, so nobody else will
    /// restart it. Which seat it was for is no longer known.
    pub fn note_late_wake(&mut self, seats: &Seats) {
        if self.working_for.is_empty() {
            self.note_work_for(seats.iter().map(|seat| seat.at.clone()));
        }
    }

    pub fn note_launch_prompt(&mut self) {
        self.is_on_launch_prompt = true;
    }

    pub fn note_turn_end(&mut self, end: &TurnEnd, now: Time) {
        match end.ending {
            _ if !end.is_latest => {}
            Ending::Failed => self.note_failed_turn(end, now),
            // Esc is the person's decision, and must not be undone.
            Ending::Stop | Ending::Interrupted { .. } => *self = Recovery::default(),
            // The work goes on in a later turn, when the background's result comes.
            Ending::StopAmidWork => self.outage = None,
            Ending::Silent if end.has_output => self.outage = None,
            Ending::Silent => {}
        }
    }

    fn note_failed_turn(&mut self, end: &TurnEnd, now: Time) {
        // A harness that retries a call by itself tells of each failure, though the turn is counted once.
        if let Some(outage) = self.outage.as_mut().filter(|outage| !end.was_running && !outage.is_restarting) {
            return outage.note_try(end.resets_at.or(outage.resets_at), now);
        }
        let has_recovered = |outage: &mut Outage| match outage.is_restarting {
            true => end.worked_for >= REAL_PROGRESS,
            false => end.has_output,
        };
        self.outage.take_if(has_recovered);
        self.note_failure(end.resets_at, now);
    }

    pub fn note_failure(&mut self, resets_at: Option<Time>, now: Time) {
        let outage = self.outage.get_or_insert_with(|| Outage::beginning_at(now));
        if !outage.is_restarting {
            outage.trying_since = now;
        }
        outage.is_restarting = false;
        outage.note_try(resets_at, now);
    }

    /// Returns which restart this is. It counts when it is sent, so that one that starts no turn also backs off.
    pub fn note_restart(&mut self, now: Time) -> u32 {
        let Some(outage) = &mut self.outage else { return 0 };
        // Time in which restarts were held, or the session was closed, must not use up the day.
        if now > outage.next_try() + RESTART_BACKOFF.longest {
            outage.trying_since = now;
        }
        outage.restarts += 1;
        outage.is_restarting = true;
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
        let concerned: Vec<&Seat> = (seats.iter())
            .filter(|seat| concerns_all || self.working_for.contains(&seat.at) || seat.mailbox.has_active_task())
            .collect();
        let next_try = outage.next_try();
        Some(if next_try > outage.last_chance() && !concerned.is_empty() {
            RestartPlan::GivenUp
        } else if concerned.iter().any(|seat| seat.mailbox.allows_wakes()) {
            RestartPlan::At(next_try)
        } else if seats.iter().any(|seat| seat.mailbox.snapshot().is_none()) {
            RestartPlan::AwaitsServer
        } else if concerned.is_empty() {
            RestartPlan::NotOurs
        } else {
            RestartPlan::Held
        })
    }
}

impl Outage {
    fn beginning_at(now: Time) -> Outage {
        Outage {
            began_at: now,
            trying_since: now,
            last_try_at: now,
            restarts: 0,
            is_restarting: false,
            resets_at: None,
            latest_reset: now,
        }
    }

    fn note_try(&mut self, resets_at: Option<Time>, now: Time) {
        self.last_try_at = now;
        self.resets_at = resets_at;
        self.latest_reset = self.latest_reset.max(resets_at.unwrap_or_default());
    }

    fn next_try(&self) -> Time {
        // A limit that is always about to end must not lead to a tight loop.
        match self.resets_at.filter(|at| *at >= self.last_try_at + RESTART_BACKOFF.first) {
            Some(resets_at) => resets_at + AFTER_RESET,
            None => self.last_try_at + RESTART_BACKOFF.after(self.restarts + 1),
        }
    }

    fn last_chance(&self) -> Time {
        (self.trying_since.max(self.latest_reset) + KEEP_TRYING_FOR).min(self.trying_since + LONGEST_TRYING)
    }
}
