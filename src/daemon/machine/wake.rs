//! Starting a turn in an idle session: through a parked hook, or by a push.

use std::time::Duration;

use super::choose::Occasion;
use super::gather::Packing;
use super::io::{Caller, Effect, Errand, Step, backoff};
use super::parcel::{Parcel, Return, Stage, Via};
use super::session::Session;
use crate::control::{Park, Reply};
use crate::envelope::{notice, opening_tags};
use crate::model::wake::Standing;
use crate::model::{Seq, Time};

/// A wake's prompt follows its release within this, unless the harness has held it back.
const PROMPT_WITHIN: Duration = Duration::from_millis(400);
/// The release of a hook that has been parked this long does not count towards a harness's cap on quick wakes.
const AGED: Duration = Duration::from_secs(3);
/// Where nothing holds a wake back, one that has started no turn by now was dropped.
const DROPPED_AFTER: Duration = Duration::from_secs(10);
const STUCK_AFTER: Duration = Duration::from_secs(15);
/// How often a turn is started for messages whose model call failed.
const RETRIES: u32 = 8;

#[derive(Default)]
pub struct Waking {
    waiter: Option<Waiter>,
    spare: Option<Waiter>,
    rings: u32,
    rung_at: Time,
    wanted_since: Option<Time>,
}

struct Waiter {
    caller: Caller,
    carrier: String,
    /// From when its release is no quick wake.
    ripe_at: Time,
}

impl Waking {
    /// Keeps the newest hook of its kind and retires the one before.
    pub fn park(&mut self, caller: Caller, carrier: String, park: Park, step: &mut Step) {
        let ripe_at = if park == Park::Rung { step.now } else { step.now + AGED };
        let place = if park == Park::Spare { &mut self.spare } else { &mut self.waiter };
        if let Some(older) = place.replace(Waiter { caller, carrier, ripe_at }) {
            step.reply(older.caller, Reply::Done);
        }
    }

    pub fn is_parked(&self) -> bool {
        self.waiter.is_some() || self.spare.is_some()
    }

    pub fn retire(&mut self, step: &mut Step) {
        while let Some(waiter) = self.take() {
            step.reply(waiter.caller, Reply::Done);
        }
    }

    pub fn hang_up(&mut self, caller: Caller) {
        self.waiter.take_if(|waiter| waiter.caller == caller);
        self.spare.take_if(|spare| spare.caller == caller);
    }

    fn take(&mut self) -> Option<Waiter> {
        self.waiter.take().or_else(|| self.spare.take())
    }
}

impl Session {
    fn cap(&self) -> Option<u32> {
        self.harness().and_then(|harness| harness.quick_wake_cap())
    }

    pub fn can_wake(&self) -> bool {
        self.is_idle() && (self.is_pushed() || self.waking.is_parked())
    }

    /// The unread messages that call for a wake, each with the time from which it may go.
    pub fn calling(&self) -> Vec<(Seq, Time)> {
        let mut calling = Vec::new();
        for seat in self.seats.iter().filter(|seat| !seat.talk.is_stalled) {
            let handed = self.handed(&seat.at);
            let waking = seat.free(&handed).filter(|it| it.standing == Standing::Wakes);
            calling.extend(waking.map(|it| (it.seq, seat.rests_until(it.seq))));
        }
        calling
    }

    /// True if a wake could go, were the harness to say just now that the session is idle.
    pub fn wake(&mut self, step: &mut Step) -> bool {
        if !self.is_idle() {
            self.waking.wanted_since = None;
            return false;
        }
        if self.gather.is_some() {
            return false;
        }
        if self.parcels.iter().any(|parcel| parcel.stage == Stage::Released) {
            self.chase(step);
            return false;
        }
        let (failures, ended_at) = (self.turns.failures, self.turns.ended_at);
        let soonest = self.calling().into_iter().map(|(_, at)| at).min();
        self.waking.wanted_since = soonest.map(|_| self.waking.wanted_since.unwrap_or(step.now));
        // Each wake of a session whose model fails adds to a conversation that nobody reads.
        let rested_at = ended_at + backoff(Duration::from_millis(250), failures, Duration::from_mins(1));
        let has_mail = soonest.is_some_and(|at| step.is_due(if failures > 0 { at.max(rested_at) } else { at }));
        let unhandled = self.unhandled(step);
        if !has_mail && unhandled.is_empty() {
            return false;
        }
        // Before the cap and not at it: what a harness holds back reaches the model later with the system's role.
        let needs_ripe = self.cap().is_some_and(|cap| self.turns.quick_wakes + 1 >= cap);
        if !self.is_pushed() && !self.has_waiter(needs_ripe, step) {
            return false;
        }
        if !self.is_headless && !self.watch.is_fresh(step.now) {
            return true;
        }
        if has_mail {
            self.start_gather(Occasion::Wake, None, step);
        } else {
            let mut packing = Packing::default();
            packing.text = notice::retry(failures, &unhandled);
            // Counted as sent, so that a retry that starts no turn is not repeated at once.
            self.turns.ended_at = step.now;
            self.send_wake(packing, step);
        }
        false
    }

    /// The messages of wakes whose model call failed, once it is time to try again.
    fn unhandled(&self, step: &mut Step) -> Vec<Seq> {
        let kept = self.parcels.iter().filter(|parcel| parcel.stage == Stage::Kept && parcel.is_wake());
        // A retry is a wake too, so a pause or a mode holds it.
        let mut seqs = Vec::new();
        for (at, handed) in kept.flat_map(|parcel| &parcel.contents) {
            let seat = self.seats.iter().find(|seat| seat.at == *at);
            seqs.extend(handed.iter().filter(|seq| seat.is_some_and(|seat| seat.would_wake(**seq))));
        }
        let wait = backoff(Duration::from_mins(1), self.turns.failures, Duration::from_hours(1));
        let is_time =
            !seqs.is_empty() && (1..=RETRIES).contains(&self.turns.failures) && step.is_due(self.turns.ended_at + wait);
        if is_time { seqs } else { Vec::new() }
    }

    /// Rings for one if there is none.
    fn has_waiter(&mut self, needs_ripe: bool, step: &mut Step) -> bool {
        let waking = &mut self.waking;
        // A harness that is holding a wake back starts no turn for a hook that was parked before it.
        let is_ripe = |waiter: &Waiter| step.is_due(waiter.ripe_at);
        let has_one = if needs_ripe { waking.waiter.as_ref().is_some_and(is_ripe) } else { waking.is_parked() };
        if has_one {
            return true;
        }
        let pause = backoff(Duration::from_secs(2), waking.rings, Duration::from_secs(30));
        if waking.rings == 0 || step.is_due(waking.rung_at + pause) {
            (waking.rings, waking.rung_at) = (waking.rings + 1, step.now);
            step.effects.push(Effect::Errand { session: self.info.clone(), errand: Errand::Ring });
        }
        false
    }

    /// Follows up a wake that has started no turn.
    fn chase(&mut self, step: &mut Step) {
        let is_out = |parcel: &Parcel| parcel.stage == Stage::Released && parcel.via == Via::Waiter;
        let Some(index) = self.parcels.iter().position(is_out) else { return };
        let idle_since = self.parcels[index].since.max(self.turns.ended_at);
        let Some(cap) = self.cap() else {
            if step.is_due(idle_since + DROPPED_AFTER) {
                self.take_back(Return::Unsure, |parcel| is_out(parcel), step);
            }
            return;
        };
        // The harness has the text and shows it with the next turn, so all that is sent is a reason for one.
        let nudges = self.parcels[index].tags.len() as u32;
        let patience = if nudges > 1 { backoff(AGED, nudges, Duration::from_mins(10)) } else { PROMPT_WITHIN };
        if !step.is_due(idle_since + patience) || !self.has_waiter(true, step) {
            return;
        }
        let Some(waiter) = self.waking.waiter.take() else { return };
        let first = self.parcels[index].contents.first();
        let flags = first.map(|(at, _)| self.flags(at)).unwrap_or_default();
        let text = notice::arrived(nudges, &flags, first.map_or(&[][..], |(_, seqs)| seqs));
        let parcel = &mut self.parcels[index];
        parcel.tags.extend(opening_tags(&text));
        parcel.since = step.now;
        (self.turns.quick_wakes, self.waking.rings) = (cap, 0);
        step.log("rung for a held wake", &self.info.key, None, &parcel.seqs().collect::<Vec<_>>());
        step.reply(waiter.caller, Reply::Wake(text));
    }

    pub fn send_wake(&mut self, Packing { text, contents, .. }: Packing, step: &mut Step) {
        for (at, seqs) in &contents {
            step.log("bundle handed", &self.info.key, Some(&at.board), seqs);
        }
        let tags = opening_tags(&text).into_iter().take(1).collect();
        let waiter = if self.is_pushed() { None } else { self.waking.take() };
        let (via, carrier, caller) = match waiter {
            Some(Waiter { caller, carrier, ripe_at }) => {
                self.turns.quick_wakes += u32::from(step.now < ripe_at);
                step.reply(caller, Reply::Wake(text));
                (Via::Waiter, carrier, Some(caller))
            }
            None => {
                let ticket = step.ticket();
                let key = format!("aboard-{}-{ticket}", step.now.0);
                let errand = Errand::Push { key: key.clone(), text };
                step.effects.push(Effect::Errand { session: self.info.clone(), errand });
                (Via::Push, key, None)
            }
        };
        (self.waking.rings, self.waking.wanted_since) = (0, None);
        let (stage, since) = (Stage::Released, step.now);
        self.parcels.push(Parcel { contents, via, carrier, caller, tags, stage, since, turn: None, answers_needed: 0 });
    }

    /// What should have woken this idle session a while ago.
    pub fn stuck(&self, now: Time) -> Vec<Seq> {
        let is_late = |since: Time| self.is_idle() && now >= since + STUCK_AFTER;
        let is_overdue = self.waking.wanted_since.is_some_and(is_late);
        let is_refused = |seq: Seq| self.seats.iter().any(|seat| seat.marks.get(&seq).is_some_and(|m| m.refusals > 2));
        let calling = self.calling().into_iter().map(|(seq, _)| seq).filter(|seq| is_overdue || is_refused(*seq));
        let out = self.parcels.iter().filter(|parcel| parcel.stage == Stage::Released && is_late(parcel.since));
        out.flat_map(Parcel::seqs).chain(calling).collect()
    }
}
