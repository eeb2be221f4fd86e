//! Messages on their way into a conversation, and the evidence that they have arrived.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::io::{Caller, Job, Step, backoff};
use super::session::Session;
use crate::api::Release;
use crate::home::credentials::SeatRef;
use crate::model::{Seq, Time};

#[derive(Serialize, Deserialize)]
pub struct Parcel {
    pub contents: Vec<(SeatRef, Vec<Seq>)>,
    pub via: Via,
    /// The hook run that took it, or the key that it was pushed under.
    pub carrier: String,
    #[serde(skip)]
    pub caller: Option<Caller>,
    /// Opening tags by which its prompt is known. They hold nobody's words.
    pub tags: Vec<String>,
    pub stage: Stage,
    pub since: Time,
    /// The turn that it was shown in.
    pub turn: Option<String>,
    /// How many more model answers prove that one held it. With none, any sign of an answer does.
    pub answers_needed: u8,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Waiter,
    Push,
    TypedPrompt,
    Boundary,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// A wake is out, and no prompt has held it yet.
    Released,
    /// It is in the turn that is running.
    Shown,
    /// Its turn ended with no word, as that of a blocked prompt does. A late hook may still say otherwise.
    Doubted,
    /// It is in the conversation, unanswered, and is not sent there again.
    Kept,
}

/// Why a parcel is taken back.
#[derive(Clone, Copy, PartialEq)]
pub enum Return {
    Unshown,
    /// The harness turned it down.
    Refused,
    /// It was most likely turned down, so its next delivery is marked as a second one.
    Unsure,
}

impl Parcel {
    pub fn move_to(&mut self, stage: Stage, now: Time) {
        (self.stage, self.since) = (stage, now);
    }

    pub fn seqs(&self) -> impl Iterator<Item = Seq> {
        self.contents.iter().flat_map(|(_, seqs)| seqs).copied()
    }

    pub fn is_wake(&self) -> bool {
        matches!(self.via, Via::Waiter | Via::Push)
    }
}

impl Session {
    /// The numbers of one seat that are in a parcel.
    pub fn handed(&self, seat: &SeatRef) -> Vec<Seq> {
        let contents = self.parcels.iter().flat_map(|parcel| &parcel.contents);
        contents.filter(|(at, _)| at == seat).flat_map(|(_, seqs)| seqs).copied().collect()
    }

    fn take_parcels(&mut self, which: impl FnMut(&mut Parcel) -> bool) -> Vec<(SeatRef, Vec<Seq>)> {
        self.parcels.extract_if(.., which).flat_map(|parcel| parcel.contents).collect()
    }

    pub fn receive(&mut self, which: impl FnMut(&mut Parcel) -> bool, step: &mut Step) {
        for (at, seqs) in self.take_parcels(which) {
            step.log("received", &self.info.key, Some(&at.board), &seqs);
            if let Some(seat) = self.seat_mut(&at) {
                seat.received.extend(seqs);
            }
        }
    }

    pub fn take_back(&mut self, why: Return, which: impl FnMut(&mut Parcel) -> bool, step: &mut Step) {
        for (at, seqs) in self.take_parcels(which) {
            step.log("taken back", &self.info.key, Some(&at.board), &seqs);
            if let Some(seat) = self.seat_mut(&at).filter(|_| why != Return::Unshown) {
                for seq in &seqs {
                    let mark = seat.marks.entry(*seq).or_default();
                    mark.refusals += 1;
                    mark.rests_until =
                        step.now + backoff(Duration::from_secs(1), mark.refusals, Duration::from_mins(10));
                }
            }
            self.release(&at, seqs, why != Return::Unsure, step);
        }
    }

    /// A claim whose answer was lost leaves a lease that the heartbeat would renew for ever.
    pub fn release_strays(&self, at: &SeatRef, step: &mut Step) {
        let handed = self.handed(at);
        let free = self.seats.iter().filter(|seat| seat.at == *at).flat_map(|seat| seat.free(&handed));
        self.release(at, free.map(|pending| pending.seq).collect(), false, step);
    }

    pub fn release(&self, at: &SeatRef, seqs: Vec<Seq>, unshown: bool, step: &mut Step) {
        if !seqs.is_empty() {
            let release = Release { board: None, holder: self.info.key.to_string(), seqs, unshown };
            step.ask(&self.info.key, at, Job::Release(release));
        }
    }
}
