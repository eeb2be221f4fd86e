//! The first state of a delivery: its messages are being claimed from their servers, which gives their text.

use std::collections::BTreeSet;
use std::time::Duration;

use super::compose::{Occasion, Portion};
use crate::api::Inbox;
use crate::daemon::machine::io::{HookCall, RequestId};
use crate::daemon::machine::seats::{self, Seats, WasShown};
use crate::daemon::machine::step::Step;
use crate::home::credentials::SeatRef;
use crate::model::{Seq, Time};

/// How long a hook is kept waiting for a server. A turn stands still meanwhile.
pub const HOOK_TIMEOUT: Duration = Duration::from_secs(2);
/// A wake holds nobody up, so it waits for a slow server as long as the client does.
const WAKE_TIMEOUT: Duration = Duration::from_secs(30);

pub struct PendingClaim {
    pub occasion: Occasion,
    /// The hook that waits for it. A wake has none.
    pub hook: Option<HookCall>,
    pub began_at: Time,
    id: RequestId,
    parts: Vec<SeatClaim>,
}

/// What is claimed for one seat.
struct SeatClaim {
    seat: SeatRef,
    seqs: Vec<Seq>,
    is_pressing: bool,
    answer: Option<Inbox>,
}

impl PendingClaim {
    pub fn begin(
        occasion: Occasion,
        hook: Option<HookCall>,
        wanted: Vec<Portion>,
        seats: &Seats,
        step: &mut Step,
    ) -> Self {
        let id = step.new_request_id();
        let mut parts = Vec::new();
        for Portion { seat, seqs, is_pressing, .. } in wanted {
            if let Some(holder) = seats.get(&seat) {
                holder.claim(id, seqs.clone(), step);
                parts.push(SeatClaim { seat, seqs, is_pressing, answer: None });
            }
        }
        PendingClaim { occasion, hook, began_at: step.now, id, parts }
    }

    pub fn is_for(&self, id: RequestId) -> bool {
        self.id == id
    }

    pub fn concerns(&self, seat: &SeatRef) -> bool {
        self.part(seat).is_some()
    }

    pub fn seqs_of(&self, seat: &SeatRef) -> &[Seq] {
        self.part(seat).map_or(&[], |part| &part.seqs)
    }

    pub fn answer_for(&self, seat: &SeatRef) -> Option<&Inbox> {
        self.part(seat)?.answer.as_ref()
    }

    fn part(&self, seat: &SeatRef) -> Option<&SeatClaim> {
        self.parts.iter().find(|part| part.seat == *seat)
    }

    /// Returns what was asked for and not given.
    pub fn note_answer(&mut self, seat: &SeatRef, inbox: Inbox) -> Vec<Seq> {
        let Some(part) = self.parts.iter_mut().find(|part| part.seat == *seat) else { return Vec::new() };
        let given: BTreeSet<Seq> = inbox.seqs().into_iter().collect();
        part.answer = Some(inbox);
        part.seqs.iter().copied().filter(|seq| !given.contains(seq)).collect()
    }

    /// The seats whose servers have kept it waiting too long.
    pub fn overdue_seats(&self, step: &mut Step) -> Vec<SeatRef> {
        let unanswered = self.parts.iter().filter(|part| part.answer.is_none());
        unanswered.filter(|_| step.is_due(self.began_at + HOOK_TIMEOUT)).map(|part| part.seat.clone()).collect()
    }

    /// Whether to go on with what has come. `is_other_mail_due` is for a wake from a seat whose server is not slow.
    pub fn is_finished(&self, is_other_mail_due: bool, step: &mut Step) -> bool {
        if self.parts.iter().all(|part| part.answer.is_some()) {
            return true;
        }
        let has_reason_to_wake = self.parts.iter().any(|part| part.is_pressing && part.answer.is_some());
        let holds_up_others = self.hook.is_some() || has_reason_to_wake || is_other_mail_due;
        step.is_due(self.began_at + if holds_up_others { HOOK_TIMEOUT } else { WAKE_TIMEOUT })
    }

    /// Gives back whatever was claimed and is not in `used`.
    pub fn release_unused(&self, used: &[Portion], step: &mut Step) {
        for part in &self.parts {
            let is_used =
                |seq: &Seq| used.iter().any(|portion| portion.seat == part.seat && portion.seqs.contains(seq));
            let unused = part.answer.iter().flat_map(Inbox::seqs).filter(|seq| !is_used(seq));
            seats::release(&part.seat, unused.collect(), WasShown::No, step);
        }
    }
}
