//! Asking the harness itself what a session is doing, since its hooks leave things out.

use std::time::Duration;

use super::io::{Effect, Errand, Step, Ticket};
use super::parcel::{Parcel, Return, Stage, Via};
use super::session::Session;
use super::turn::Ending;
use crate::harness::{Fate, Probe, Status};
use crate::model::Time;

const AT_LEISURE: Duration = Duration::from_secs(2);
/// A turn is over, though no hook said so, once the harness has called itself idle for this long.
const SILENT_END: Duration = Duration::from_secs(1);
/// How long the hook that tells of Esc or of a failure may lag behind that.
const DOUBT: Duration = Duration::from_secs(3);
/// An answer older than this is asked for again before a wake.
const SHELF_LIFE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watch {
    /// The harness's answer, if no hook has come since it was asked.
    status: Option<Status>,
    answered_at: Time,
    idle_since: Option<Time>,
    /// The question that is out, the wake that it is about, and whether it is still worth its answer.
    asking: Option<(Ticket, Option<String>, bool)>,
    pub heard_at: Time,
    is_asking_permission: bool,
    /// The harness has known of the session, so its not knowing means that the session is gone.
    is_listed: bool,
}

impl Watch {
    pub fn note_signal(&mut self, is_permission: bool, now: Time) {
        (self.status, self.idle_since, self.heard_at, self.is_asking_permission) = (None, None, now, is_permission);
        if let Some((.., is_wanted)) = &mut self.asking {
            *is_wanted = false;
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.is_asking_permission || self.status == Some(Status::Waiting)
    }

    pub fn is_calm(&self) -> bool {
        matches!(self.status, Some(Status::Idle | Status::Unknown))
    }

    pub fn is_fresh(&self, now: Time) -> bool {
        now <= self.answered_at + SHELF_LIFE
    }
}

fn is_unaccounted(parcel: &Parcel) -> bool {
    parcel.via == Via::Push && matches!(parcel.stage, Stage::Released | Stage::Doubted)
}

impl Session {
    pub fn keep_watch(&mut self, wants_wake: bool, step: &mut Step) {
        let watch = &self.watch;
        if watch.asking.is_some() || self.is_headless {
            return;
        }
        let key = self.parcels.iter().find(|parcel| is_unaccounted(parcel)).map(|parcel| parcel.carrier.clone());
        let quiet = step.now.since(watch.heard_at);
        let due = if self.turns.running.is_some() {
            let is_pressing = watch.idle_since.is_some() || self.parcels.iter().any(|p| p.stage == Stage::Shown);
            let pause = if is_pressing && quiet < AT_LEISURE * 2 { SILENT_END / 2 } else { AT_LEISURE };
            watch.answered_at.max(watch.heard_at) + pause
        } else if watch.status.is_none() || (wants_wake && watch.is_calm() && !watch.is_fresh(step.now)) {
            self.turns.calm_at
        } else if !watch.is_calm() {
            // A harness calls itself busy until its last hook has ended.
            watch.answered_at + (quiet / 4).clamp(Duration::from_millis(10), AT_LEISURE)
        } else if key.is_some() {
            watch.answered_at + SILENT_END / 2
        } else {
            step.next_beat(watch.answered_at, AT_LEISURE)
        };
        if step.is_due(due) {
            let ticket = step.ticket();
            let mut session = self.info.clone();
            session.pid.take_if(|_| watch.is_listed && self.is_pushed());
            self.watch.asking = Some((ticket, key.clone(), true));
            step.effects.push(Effect::Errand { session, errand: Errand::Probe { ticket, key } });
        }
    }

    pub fn probed(&mut self, ticket: Ticket, Probe { status, fate }: Probe, step: &mut Step) {
        let watch = &mut self.watch;
        let Some((_, key, true)) = watch.asking.take_if(|(asked, ..)| *asked == ticket) else { return };
        if status == Status::Gone {
            return self.close(step);
        }
        self.turns.is_busy_elsewhere &= status != Status::Idle;
        let says_nothing = status == Status::Busy && self.turns.is_busy_elsewhere && self.turns.running.is_none();
        let status = if says_nothing { Status::Unknown } else { status };
        (watch.status, watch.answered_at) = (Some(status), step.now);
        watch.is_listed |= status != Status::Unknown;
        watch.idle_since = (status == Status::Idle).then(|| watch.idle_since.unwrap_or(step.now));
        // The hook comes a moment before the question is on the screen.
        watch.is_asking_permission &= status == Status::Unknown || step.now < watch.heard_at + SILENT_END;
        if watch.idle_since.is_some_and(|since| step.now >= since + SILENT_END) {
            self.end_turn(Ending::Silent, step);
        }
        if let Some(key) = key {
            self.learn_fate(&key, fate, status, step);
        }
    }

    fn learn_fate(&mut self, key: &str, fate: Fate, status: Status, step: &mut Step) {
        let now = step.now;
        let is_it = |parcel: &Parcel| is_unaccounted(parcel) && parcel.carrier == key;
        match fate {
            Fate::Answered => self.receive(|parcel| is_it(parcel) || parcel.stage == Stage::Kept, step),
            Fate::InConversation if status == Status::Idle => {
                self.parcels.iter_mut().filter(|parcel| is_it(parcel)).for_each(|it| it.move_to(Stage::Kept, now));
            }
            Fate::Absent => {
                self.take_back(Return::Refused, |parcel| is_it(parcel) && now >= parcel.since + DOUBT, step)
            }
            _ => {}
        }
    }

    pub fn resolve_doubts(&mut self, step: &mut Step) {
        // Of a pushed wake the harness itself tells, if it tells of anything.
        let can_ask = self.watch.is_listed || self.watch.status.is_none();
        let mut is_over = |parcel: &Parcel| {
            parcel.stage == Stage::Doubted && !(can_ask && parcel.via == Via::Push) && step.is_due(parcel.since + DOUBT)
        };
        let over: Vec<String> = self.parcels.iter().filter(|it| is_over(it)).map(|it| it.carrier.clone()).collect();
        self.take_back(Return::Unsure, |parcel| over.contains(&parcel.carrier), step);
    }
}
