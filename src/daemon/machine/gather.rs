//! Claiming the chosen messages from their servers, and packing them into one parcel.

use super::choose::{Choice, Occasion};
use super::io::{Caller, Job, Step, Ticket};
use super::parcel::{Parcel, Stage, Via};
use super::session::{HOOK_PATIENCE, Session, context};
use crate::api::Inbox;
use crate::control::Reply;
use crate::envelope::{Bundle, CONTEXT_BYTES, Reader, notice};
use crate::home::credentials::SeatRef;
use crate::model::message::Sender;
use crate::model::{Seq, Time};

pub struct Gather {
    ticket: Ticket,
    occasion: Occasion,
    /// The hook that waits for it, and its carrier. A wake has none.
    hook: Option<(Caller, String)>,
    parts: Vec<Part>,
    deadline: Time,
}

struct Part {
    seat: SeatRef,
    choice: Choice,
    claimed: Option<Inbox>,
}

/// The text of a parcel, and what it holds.
#[derive(Default)]
pub struct Packing {
    pub text: String,
    pub contents: Vec<(SeatRef, Vec<Seq>)>,
    is_pressing: bool,
}

impl Gather {
    pub fn caller(&self) -> Option<Caller> {
        self.hook.as_ref().map(|(caller, _)| *caller)
    }
}

impl Session {
    pub fn start_gather(&mut self, occasion: Occasion, hook: Option<(Caller, String)>, step: &mut Step) {
        let urgent_from = self.turns.running.as_ref().map_or(&[][..], |turn| &turn.urgent_from);
        let mut parts = Vec::new();
        for seat in self.seats.iter().filter(|seat| !seat.talk.is_stalled) {
            let choice = seat.choose(occasion, &self.handed(&seat.at), urgent_from, step.now);
            parts.extend((!choice.seqs.is_empty()).then(|| Part { seat: seat.at.clone(), choice, claimed: None }));
        }
        parts.sort_by_key(|part| part.choice.pressing.is_empty());
        let ticket = step.ticket();
        for seat in &self.seats {
            if let Some(part) = parts.iter().find(|part| part.seat == seat.at) {
                let claim = seat.claim(&self.info.key, part.choice.seqs.clone());
                step.ask(&self.info.key, &seat.at, Job::Claim(ticket, claim));
            }
        }
        self.gather = Some(Gather { ticket, occasion, hook, parts, deadline: step.now + HOOK_PATIENCE });
    }

    pub fn claimed(&mut self, at: &SeatRef, ticket: Ticket, inbox: Inbox, step: &mut Step) {
        let (got, mut in_use) = (inbox.seqs(), self.handed(at));
        let gather = self.gather.as_mut();
        match gather.and_then(|it| Some((it.ticket, it.parts.iter_mut().find(|part| part.seat == *at)?))) {
            Some((asked, part)) if asked == ticket => {
                let missing: Vec<Seq> = part.choice.seqs.iter().copied().filter(|seq| !got.contains(seq)).collect();
                part.claimed = Some(inbox);
                if let Some(seat) = self.seat_mut(at).filter(|_| !missing.is_empty()) {
                    missing.into_iter().for_each(|seq| seat.forget(seq));
                    seat.refetch();
                }
            }
            other => {
                in_use.extend(other.iter().flat_map(|(_, part)| &part.choice.seqs));
                in_use.extend(self.seat_mut(at).iter().flat_map(|seat| &seat.received));
                self.release(at, got.into_iter().filter(|seq| !in_use.contains(seq)).collect(), true, step);
            }
        }
    }

    pub fn abandon_gather(&mut self, step: &mut Step) {
        let Some(gather) = self.gather.take() else { return };
        for part in &gather.parts {
            self.release(&part.seat, part.claimed.as_ref().map(Inbox::seqs).unwrap_or_default(), true, step);
        }
        if let Some(caller) = gather.caller() {
            step.reply(caller, Reply::Done);
        }
    }

    pub fn finish_gather(&mut self, step: &mut Step) {
        let Some(gather) = &self.gather else { return };
        let late: Vec<&Part> = gather.parts.iter().filter(|part| part.claimed.is_none()).collect();
        if !late.is_empty() {
            if !step.is_due(gather.deadline) {
                return;
            }
            for seat in self.seats.iter_mut().filter(|seat| late.iter().any(|part| part.seat == seat.at)) {
                seat.talk.is_stalled = true;
            }
            // A wake waits as long as its server takes, unless another server has mail.
            if gather.hook.is_none() && late.len() == gather.parts.len() && self.calling().is_empty() {
                return;
            }
        }
        let packing = self.pack(gather, step.now);
        if gather.hook.is_none() && !(packing.is_pressing && self.can_wake()) {
            return self.abandon_gather(step);
        }
        let Some(gather) = self.gather.take() else { return };
        for part in &gather.parts {
            self.note_packed(part, gather.occasion, &packing, step);
        }
        match gather.hook {
            None => self.send_wake(packing, step),
            Some((caller, carrier)) => self.add_to_turn(packing, gather.occasion, caller, carrier, step),
        }
    }

    fn pack(&self, gather: &Gather, now: Time) -> Packing {
        let mut packing = Packing::default();
        for Part { seat, choice, claimed } in &gather.parts {
            let Some(inbox) = claimed else { continue };
            let reader = Reader { flags: self.flags(seat) };
            let may_cut = gather.occasion == Occasion::Wake && packing.contents.is_empty();
            let (pressing, digested) = (&choice.pressing[..], &choice.digested[..]);
            let bundle = Bundle { inbox, reader: &reader, pressing, digested, may_cut, now };
            let packed = bundle.pack(gather.occasion.room().saturating_sub(packing.text.len()));
            if !packed.shown.is_empty() {
                packing.is_pressing |= packed.shown.iter().any(|seq| pressing.contains(seq));
                packing.text += if packing.text.is_empty() { "" } else { "\n" };
                packing.text += &packed.text;
                packing.contents.push((seat.clone(), packed.shown));
            }
        }
        packing
    }

    /// Gives back what did not fit.
    fn note_packed(&mut self, part: &Part, occasion: Occasion, packing: &Packing, step: &mut Step) {
        let Some(inbox) = &part.claimed else { return };
        let shown = packing.contents.iter().find(|(at, _)| *at == part.seat).map_or(&[][..], |(_, shown)| shown);
        let claimed = inbox.seqs();
        let left: Vec<Seq> =
            part.choice.seqs.iter().copied().filter(|seq| claimed.contains(seq) && !shown.contains(seq)).collect();
        if let Some((seat, first)) = self.seat_mut(&part.seat).zip(left.first()) {
            seat.marks.entry(*first).or_default().too_long |= packing.contents.is_empty();
        }
        self.release(&part.seat, left, true, step);
        if let (Occasion::Boundary { .. }, Some(turn)) = (occasion, &mut self.turns.running) {
            let urgent = inbox.messages.iter().filter(|it| it.sender == Sender::OwnerAgent && shown.contains(&it.seq));
            turn.urgent_from.extend(urgent.map(|message| message.post.from.name.clone()));
        }
    }

    fn add_to_turn(&mut self, packing: Packing, occasion: Occasion, caller: Caller, carrier: String, step: &mut Step) {
        let (via, answers_needed, what) = match occasion {
            Occasion::Boundary { answers_needed } => (Via::Boundary, answers_needed, "tool boundary"),
            _ => (Via::TypedPrompt, 0, "bundle handed"),
        };
        for (at, seqs) in &packing.contents {
            step.log(what, &self.info.key, Some(&at.board), seqs);
        }
        if !packing.contents.is_empty() {
            self.parcels.push(Parcel {
                contents: packing.contents,
                via,
                carrier,
                caller: Some(caller),
                tags: Vec::new(),
                stage: Stage::Shown,
                since: step.now,
                turn: self.turns.running.as_ref().and_then(|turn| turn.id.clone()),
                answers_needed,
            });
        }
        let mut texts = vec![packing.text];
        for at in self.seat_refs() {
            let (handed, flags) = (self.handed(&at), self.flags(&at));
            // The longest notice there can be; a seat that is passed over is named at the next boundary.
            let has_room = texts.iter().map(String::len).sum::<usize>() + notice::WAITING_BYTES < CONTEXT_BYTES;
            let waiting = self.seat_mut(&at).filter(|_| has_room).map(|seat| seat.name_waiting(occasion, &handed));
            texts.extend(waiting.filter(|it| !it.is_empty()).map(|it| notice::waiting(&at.board, &flags, &it)));
        }
        step.reply(caller, context(texts));
    }
}
