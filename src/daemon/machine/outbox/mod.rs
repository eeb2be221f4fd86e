//! A session's deliveries, each from its claim to its receipt.
//!
//! ```text
//! rank ──> compose ──> claim ──> compose ──> delivery, kept in deliveries
//! order    by size     text      by text     its states, until it is received or taken back
//! ```
//!
//! The [`Outbox`] makes one delivery at a time. It does not decide when a session is woken, nor know how.

mod claim;
mod compose;
mod deliveries;
mod delivery;
mod rank;

use serde::{Deserialize, Serialize};

pub use self::claim::HOOK_TIMEOUT;
use self::claim::PendingClaim;
pub use self::compose::Occasion;
use self::compose::{Composition, Constraints, Source, compose};
use self::deliveries::Deliveries;
use self::delivery::Delivery;
pub use self::delivery::{Circumstances, Evidence, Handover, Route, State};
use super::activity::Activity;
use super::io::{CallId, HookCall, RequestId};
use super::seats::{self, Seat, Seats, WasShown};
use super::step::Step;
use super::waker::{Nudge, Waker};
use crate::api::{Inbox, Pending};
use crate::control::Reply;
use crate::envelope::{CONTEXT_BYTES, notice, opening_tags};
use crate::home::credentials::SeatRef;
use crate::model::wake::{Standing, Weight};
use crate::model::{Name, Seq, Time};

/// A hook's context, less the room for a notice of what waits.
const HOOK_ROOM: usize = CONTEXT_BYTES - 1_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Outbox {
    pub deliveries: Deliveries,
    #[serde(skip)]
    claim: Option<PendingClaim>,
}

/// The other parts of the session, as far as making a delivery needs them.
pub struct Recipient<'a> {
    pub seats: &'a mut Seats,
    pub activity: &'a mut Activity,
    pub waker: &'a mut dyn Waker,
}

impl Outbox {
    pub fn is_claiming(&self) -> bool {
        self.claim.is_some()
    }

    /// Whether a wake is being made, or is out. Whatever arrives meanwhile forms the next.
    pub fn is_busy(&self) -> bool {
        self.is_claiming() || self.deliveries.in_state(State::Sent).next().is_some()
    }

    /// The seat's messages that call for a wake and are in no delivery.
    pub fn waking_mail(&self, seat: &Seat) -> Vec<Seq> {
        let handed = self.deliveries.seqs_of(&seat.at);
        seat.available(&handed).filter(|it| it.standing == Standing::Wakes).map(|it| it.seq).collect()
    }

    /// When mail next calls for a wake, after any back-off. None if none does.
    pub fn next_wake_at(&self, seats: &Seats) -> Option<Time> {
        let earliest =
            |seat: &Seat| self.waking_mail(seat).iter().map(|seq| seat.mailbox.history(*seq).refusals.next_at).min();
        let soonest = seats.iter().filter(|seat| !seat.has_overdue_claim()).filter_map(earliest).min()?;
        Some(soonest.max(self.deliveries.next_attempt_at()))
    }

    /// The messages that wake, in the deliveries that are in this state.
    pub fn waking_mail_in(&self, state: State, seats: &Seats) -> Vec<(SeatRef, Seq)> {
        let contents = self.deliveries.in_state(state).flat_map(|delivery| &delivery.contents);
        let each = contents.flat_map(|(at, seqs)| seqs.iter().map(move |seq| (at, *seq)));
        let would_wake = |at: &SeatRef, seq: Seq| seats.get(at).is_some_and(|seat| seat.mailbox.would_wake(seq));
        each.filter(|(at, seq)| would_wake(at, *seq)).map(|(at, seq)| (at.clone(), seq)).collect()
    }

    /// Begins a delivery. `hook` is the one that waits for it, unless it is a wake.
    pub fn begin_claim(&mut self, occasion: Occasion, hook: Option<HookCall>, to: &mut Recipient, step: &mut Step) {
        let responsive = to.seats.iter().filter(|seat| !seat.has_overdue_claim());
        let sources: Vec<Source> = responsive.map(|seat| self.source(seat, to.seats, None)).collect();
        let wanted = compose(&sources, &constraints(occasion, to, step.now));
        note_too_long(&wanted, to.seats);
        self.claim = Some(PendingClaim::begin(occasion, hook, wanted.portions, to.seats, step));
    }

    /// Takes one seat's answer to a claim. A request that failed comes as an empty `inbox`.
    pub fn note_claimed(&mut self, seat: &mut Seat, id: RequestId, inbox: Inbox, step: &mut Step) {
        if let Some(claim) = self.claim.as_mut().filter(|claim| claim.is_for(id)) {
            for seq in claim.note_answer(&seat.at, inbox) {
                seat.note_unclaimable(seq);
            }
        } else {
            // It answers a claim that was abandoned, or one that only renewed leases.
            self.release_if_unused(seat, inbox.seqs(), WasShown::No, step);
        }
    }

    /// A claim whose answer was lost leaves a lease that the heartbeat would renew for ever.
    pub fn release_stray_leases(&self, seat: &Seat, step: &mut Step) {
        let unread = seat.mailbox.unread().filter(|pending| !pending.taken);
        self.release_if_unused(seat, unread.map(|pending| pending.seq).collect(), WasShown::Maybe, step);
    }

    fn release_if_unused(&self, seat: &Seat, mut seqs: Vec<Seq>, shown: WasShown, step: &mut Step) {
        let mut in_use = self.deliveries.seqs_of(&seat.at);
        in_use.extend(self.claim.iter().flat_map(|claim| claim.seqs_of(&seat.at)));
        seqs.retain(|seq| !in_use.contains(seq) && !seat.has_received(*seq));
        seats::release(&seat.at, seqs, shown, step);
    }

    pub fn abandon_claim(&mut self, step: &mut Step) {
        if let Some(claim) = self.claim.take() {
            self.abandon(claim, step);
        }
    }

    /// A wake is meant for an idle session, and a hook has shown that this one is not.
    pub fn abandon_claim_for_wake(&mut self, step: &mut Step) {
        if let Some(claim) = self.claim.take_if(|claim| claim.hook.is_none()) {
            self.abandon(claim, step);
        }
    }

    pub fn note_hangup(&mut self, call: CallId, seats: &mut Seats, step: &mut Step) {
        if let Some(claim) = self.claim.take_if(|claim| claim.hook.as_ref().is_some_and(|hook| hook.call == call)) {
            self.abandon(claim, step);
        }
        self.deliveries.weigh(&Evidence::CallLost(call), seats, step);
    }

    pub fn forget_seat(&mut self, seat: &SeatRef, step: &mut Step) {
        if let Some(claim) = self.claim.take_if(|claim| claim.concerns(seat)) {
            self.abandon(claim, step);
        }
        self.deliveries.forget_seat(seat);
    }

    fn abandon(&mut self, claim: PendingClaim, step: &mut Step) {
        claim.release_unused(&[], step);
        match claim.hook {
            Some(hook) => step.reply(hook.call, Reply::Done),
            None => self.deliveries.note_abandoned_attempt(step.now),
        }
    }

    /// Hands over what has been claimed, once it has all come or its time is up. True if that was now.
    pub fn finish_claim(&mut self, to: &mut Recipient, step: &mut Step) -> bool {
        let Some(claim) = &self.claim else { return false };
        for at in claim.overdue_seats(step) {
            to.seats.get_mut(&at).into_iter().for_each(|seat| seat.note_claim_overdue(step.now));
        }
        let is_other_mail_due = self.next_wake_at(to.seats).is_some_and(|at| step.is_due(at));
        let Some(mut claim) = self.claim.take_if(|claim| claim.is_finished(is_other_mail_due, step)) else {
            return false;
        };

        let answered = to.seats.iter().filter_map(|seat| Some((seat, claim.answer_for(&seat.at)?)));
        let sources: Vec<Source> = answered.map(|(seat, inbox)| self.source(seat, to.seats, Some(inbox))).collect();
        let composition = compose(&sources, &constraints(claim.occasion, to, claim.began_at));
        note_too_long(&composition, to.seats);
        if let Some(hook) = claim.hook.take() {
            claim.release_unused(&composition.portions, step);
            self.add_to_turn(composition, claim.occasion, hook, to, step);
        } else if composition.is_pressing() && self.send_wake(&composition, to, step) {
            claim.release_unused(&composition.portions, step);
        } else {
            self.abandon(claim, step);
        }
        true
    }

    /// Starts a turn with a notice that holds no mail.
    pub fn send_notice(&mut self, text: String, to: &mut Recipient, step: &mut Step) {
        self.send_wake(&Composition { text, ..Composition::default() }, to, step);
    }

    /// False if the session can no longer be woken.
    fn send_wake(&mut self, composition: &Composition, to: &mut Recipient, step: &mut Step) -> bool {
        let Composition { text, portions, .. } = composition;
        let handover = to.activity.idle_since().and_then(|_| to.waker.send(text.clone(), step));
        let Some(handover) = handover else { return false };
        for portion in portions {
            step.log("bundle handed", Some(&portion.seat.board), &portion.seqs);
        }
        self.deliveries.add(if handover.route == Route::TurnEnd {
            to.activity.continue_last_turn();
            Delivery::in_turn(portions, handover, to.activity.turn_id(), 0, step.now)
        } else {
            Delivery::sent(portions, handover, &opening_tags(text), step.now)
        });
        true
    }

    /// Follows up a wake that has started no turn, where the waker has a way. True if it did so now.
    pub fn nudge_sent_wake(&mut self, to: &mut Recipient, step: &mut Step) -> bool {
        let (Some(wake), Some(idle_since)) = (self.deliveries.sent_wake(), to.activity.idle_since()) else {
            return false;
        };
        let (flags, seqs) =
            wake.contents.first().map(|(at, seqs)| (to.seats.flags(at), seqs.clone())).unwrap_or_default();
        let earlier = wake.nudges();
        let text = notice::arrived(wake.sent_at(), earlier + 1, &flags, &seqs);
        let tags = opening_tags(&text);
        let is_nudged =
            to.waker.nudge(Nudge { text, earlier, waiting_since: wake.last_sent_at().max(idle_since) }, step);
        if is_nudged {
            wake.note_nudge(tags, step.now);
            step.log("rung for a held wake", None, &seqs);
        }
        is_nudged
    }

    fn add_to_turn(
        &mut self,
        composition: Composition,
        occasion: Occasion,
        hook: HookCall,
        to: &mut Recipient,
        step: &mut Step,
    ) {
        let Composition { text, portions, own_agents, .. } = composition;
        let (route, answers_needed, what) = match occasion {
            Occasion::Boundary { answers_needed } => (Route::Boundary, answers_needed, "tool boundary"),
            Occasion::TypedPrompt | Occasion::Wake => (Route::TypedPrompt, 0, "bundle handed"),
        };
        if route == Route::Boundary {
            to.activity.note_urgent_senders(own_agents);
        }
        for portion in &portions {
            step.log(what, Some(&portion.seat.board), &portion.seqs);
        }
        let call = hook.call;
        if !portions.is_empty() {
            let handover = Handover::through_hook(route, hook);
            self.deliveries.add(Delivery::in_turn(
                &portions,
                handover,
                to.activity.turn_id(),
                answers_needed,
                step.now,
            ));
        }
        let mut texts = vec![text];
        for at in to.seats.refs() {
            // A seat whose notice might not fit is named at the next boundary.
            if texts.iter().map(String::len).sum::<usize>() + notice::WAITING_BYTES < CONTEXT_BYTES {
                texts.extend(self.name_waiting_mail(&at, occasion, to.seats));
            }
        }
        step.reply(call, Reply::context(texts));
    }

    /// A notice of the messages that must wait and have not been named yet. From now on they have.
    fn name_waiting_mail(&self, at: &SeatRef, occasion: Occasion, seats: &mut Seats) -> Option<String> {
        let flags = seats.flags(at);
        let seat = seats.get_mut(at)?;
        let passed_over_through = self.deliveries.passed_over_through(seat);
        let is_worth_naming = |pending: &&Pending| match pending.standing {
            Standing::Wakes => true,
            Standing::Quiet if pending.weight == Weight::Ambient && pending.seq <= passed_over_through => false,
            Standing::Quiet => occasion == Occasion::TypedPrompt,
            Standing::Mode | Standing::Braked | Standing::Paused => false,
        };
        let handed = self.deliveries.seqs_of(at);
        let waiting: Vec<(Seq, Name)> = (seat.available(&handed).filter(is_worth_naming))
            .filter(|pending| !seat.mailbox.history(pending.seq).is_named)
            .filter_map(|pending| Some((pending.seq, pending.from.clone()?)))
            .collect();
        waiting.iter().for_each(|(seq, _)| seat.mailbox.note_named(*seq));
        (!waiting.is_empty()).then(|| notice::waiting(&at.board, &flags, &waiting))
    }

    fn source<'a>(&self, seat: &'a Seat, seats: &Seats, claimed: Option<&'a Inbox>) -> Source<'a> {
        Source {
            seat,
            flags: seats.flags(&seat.at),
            handed: self.deliveries.seqs_of(&seat.at),
            passed_over_through: self.deliveries.passed_over_through(seat),
            claimed,
        }
    }
}

fn constraints<'a>(occasion: Occasion, to: &'a Recipient, now: Time) -> Constraints<'a> {
    let room = if occasion == Occasion::Wake { to.waker.profile().room } else { HOOK_ROOM };
    Constraints { occasion, room, urgent_senders: to.activity.urgent_senders(), now }
}

fn note_too_long(composition: &Composition, seats: &mut Seats) {
    for (at, seq) in &composition.too_long {
        seats.get_mut(at).into_iter().for_each(|seat| seat.mailbox.note_too_long(*seq));
    }
}
