//! The deliveries that a session has been handed and its model has not yet received.
//!
//! Each [`Delivery`] decides its own transitions. They are carried out here: a receipt is passed to the seat, and what
//! is taken back is released on the server and made to back off.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::delivery::{Circumstances, Delivery, Evidence, Loss, Route, State, Transition};
use crate::daemon::machine::activity::Untraced;
use crate::daemon::machine::io::HarnessRequest;
use crate::daemon::machine::seats::{self, Seat, Seats, WasShown};
use crate::daemon::machine::step::{Attempts, Step};
use crate::harness::PushStatus;
use crate::home::credentials::SeatRef;
use crate::model::backoff::Backoff;
use crate::model::{Seq, Time};

/// The first wait is short, since the usual cause is only that the person typed a prompt at the same moment.
const WAKE_BACKOFF: Backoff = Backoff { first: Duration::from_millis(50), longest: Duration::from_secs(30) };

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Deliveries {
    list: Vec<Delivery>,
    /// Attempts that came to nothing through no fault of any one message, since the last receipt.
    #[serde(skip)]
    abandoned: Attempts,
}

impl Deliveries {
    pub fn add(&mut self, delivery: Delivery) {
        self.list.push(delivery);
    }

    pub fn in_state(&self, state: State) -> impl Iterator<Item = &Delivery> {
        self.list.iter().filter(move |delivery| delivery.state() == state)
    }

    /// One wake at most is out at a time.
    pub fn sent_wake(&mut self) -> Option<&mut Delivery> {
        self.list.iter_mut().find(|delivery| delivery.state() == State::Sent)
    }

    pub fn has_wake_from_hook_in(&self, state: State) -> bool {
        self.in_state(state).any(|delivery| delivery.handover.route == Route::ParkedHook)
    }

    pub fn is_wake(&self, prompts_tags: &[String]) -> bool {
        self.list.iter().any(|delivery| delivery.is_wake_with(prompts_tags))
    }

    pub fn untraced_push(&self) -> Option<&Delivery> {
        self.list.iter().find(|delivery| delivery.is_untraced_push())
    }

    pub fn untraced(&self) -> Untraced<'_> {
        Untraced {
            push_key: self.untraced_push().map(|wake| wake.handover.id.as_str()),
            prompt_id: self.list.iter().find_map(Delivery::untraced_prompt),
        }
    }

    pub fn seqs_of(&self, seat: &SeatRef) -> BTreeSet<Seq> {
        let contents = self.list.iter().flat_map(|delivery| &delivery.contents);
        contents.filter(|(at, _)| at == seat).flat_map(|(_, seqs)| seqs).copied().collect()
    }

    /// Counts a digest that is still on its way, so that a second one does not follow it.
    pub fn passed_over_through(&self, seat: &Seat) -> Seq {
        let on_the_way = self.list.iter().flat_map(|delivery| &delivery.passes_over);
        on_the_way
            .filter(|(at, _)| *at == seat.at)
            .fold(seat.passed_over_through, |highest, (_, seq)| highest.max(*seq))
    }

    pub fn next_attempt_at(&self) -> Time {
        self.abandoned.next_at
    }

    pub fn note_abandoned_attempt(&mut self, now: Time) {
        self.abandoned.note_failure(WAKE_BACKOFF, now);
    }

    pub fn weigh(&mut self, evidence: &Evidence, seats: &mut Seats, step: &mut Step) {
        // The model that answered a pushed wake was given the conversation up to it, and perhaps nothing that came after.
        let answered_through = match evidence {
            Evidence::Push { key, status: PushStatus::Answered, .. } => {
                self.list.iter().position(|delivery| delivery.handover.id == *key)
            }
            _ => None,
        };
        for (place, mut delivery) in std::mem::take(&mut self.list).into_iter().enumerate() {
            let is_answered =
                delivery.state() == State::Unanswered && answered_through.is_some_and(|last| place <= last);
            let transition = if is_answered { Transition::Received } else { delivery.weigh(evidence, step.now) };
            self.carry_out(transition, delivery, seats, step);
        }
    }

    /// True if a deadline had passed.
    pub fn enforce_deadlines(&mut self, circumstances: Circumstances, seats: &mut Seats, step: &mut Step) -> bool {
        let mut has_passed = false;
        for delivery in std::mem::take(&mut self.list) {
            let overdue = delivery.deadline(circumstances).filter(|(deadline, _)| step.is_due(*deadline));
            has_passed |= overdue.is_some();
            let transition = overdue.map_or(Transition::Stay, |(_, transition)| transition);
            self.carry_out(transition, delivery, seats, step);
        }
        has_passed
    }

    /// For a seat whose numbers no longer mean anything to this session.
    pub fn forget_seat(&mut self, seat: &SeatRef) {
        for delivery in &mut self.list {
            delivery.contents.retain(|(at, _)| at != seat);
            delivery.passes_over.retain(|(at, _)| at != seat);
        }
        // A wake that is still out is kept even if it is now empty, so that it is still waited for or withdrawn.
        self.list.retain(|delivery| !delivery.contents.is_empty() || delivery.state() == State::Sent);
    }

    fn carry_out(&mut self, transition: Transition, mut delivery: Delivery, seats: &mut Seats, step: &mut Step) {
        match transition {
            Transition::Stay => self.list.push(delivery),
            // A restart has no message to wait for a receipt of.
            Transition::Become(State::Unanswered) if delivery.contents.is_empty() => {}
            Transition::Become(state) => {
                delivery.enter(state, step.now);
                self.list.push(delivery);
            }
            Transition::Received => self.receive(delivery, seats, step),
            Transition::TakeBack(loss) => self.take_back(delivery, loss, seats, step),
        }
    }

    fn receive(&mut self, delivery: Delivery, seats: &mut Seats, step: &mut Step) {
        self.abandoned = Attempts::default();
        for (at, seqs) in &delivery.contents {
            step.log("received", Some(&at.board), seqs);
            if let Some(seat) = seats.get_mut(at) {
                seat.note_received(seqs);
            }
        }
        for (at, through) in &delivery.passes_over {
            if let Some(seat) = seats.get_mut(at) {
                seat.passed_over_through = seat.passed_over_through.max(*through);
            }
        }
    }

    fn take_back(&mut self, delivery: Delivery, loss: Loss, seats: &mut Seats, step: &mut Step) {
        if delivery.handover.route == Route::Push && delivery.state() == State::Sent {
            step.ask_harness(HarnessRequest::Withdraw);
        }
        if loss == Loss::Unshown {
            self.note_abandoned_attempt(step.now);
        }
        for (at, seqs) in delivery.contents {
            step.log("taken back", Some(&at.board), &seqs);
            if let Some(seat) = seats.get_mut(&at).filter(|_| loss != Loss::Unshown) {
                seqs.iter().for_each(|seq| seat.mailbox.note_refusal(*seq, step.now));
            }
            seats::release(&at, seqs, if loss == Loss::Unknown { WasShown::Maybe } else { WasShown::No }, step);
        }
    }
}
