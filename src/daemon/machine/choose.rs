//! Which unread messages go with a wake, a typed prompt or a tool boundary.

use super::seat::{Mail, Seat};
use crate::api::Pending;
use crate::envelope::{CONTEXT_BYTES, DIGEST_AFTER_BYTES, DIGEST_AFTER_COUNT, WAKE_BYTES};
use crate::model::message::Sender;
use crate::model::wake::{Midturn, Mode, Standing, Weight};
use crate::model::{Name, Seq, Time};

/// About what a message's tags take, and what its line in a digest does.
const TAG_BYTES: usize = 150;
/// Left free in a hook's context for a notice.
const NOTICE_BYTES: usize = 1_000;
/// A wake that is turned down this often is split.
const SPLIT_AFTER: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Wake,
    TypedPrompt,
    Boundary { answers_needed: u8 },
}

#[derive(Default)]
pub struct Choice {
    pub seqs: Vec<Seq>,
    pub pressing: Vec<Seq>,
    pub digested: Vec<Seq>,
}

impl Occasion {
    pub fn room(self) -> usize {
        if self == Occasion::Wake { WAKE_BYTES } else { CONTEXT_BYTES - NOTICE_BYTES }
    }
}

impl Seat {
    /// What is unread and in nobody's hands.
    pub fn free<'a>(&'a self, handed: &'a [Seq]) -> impl Iterator<Item = &'a Pending> {
        let pending = self.mail.iter().flat_map(|mail| mail.pending.values());
        pending.filter(|it| !it.taken && !handed.contains(&it.seq) && !self.received.contains(&it.seq))
    }

    pub fn would_wake(&self, seq: Seq) -> bool {
        self.mail.as_ref().and_then(|mail| mail.pending.get(&seq)).is_some_and(|it| it.standing == Standing::Wakes)
    }

    pub fn rests_until(&self, seq: Seq) -> Time {
        self.marks.get(&seq).map(|mark| mark.rests_until).unwrap_or_default()
    }

    /// `urgent_from` are the agents that have had their urgent message in this turn.
    pub fn choose(&self, occasion: Occasion, handed: &[Seq], urgent_from: &[Name], now: Time) -> Choice {
        let Some(mail) = self.mail.as_ref().filter(|mail| mail.mode != Mode::Off) else { return Choice::default() };
        let may_go = |it: &&Pending| match occasion {
            Occasion::Wake => self.rests_until(it.seq) <= now,
            // A hook's context has the system's role, which other people's words never get.
            _ if !it.sender.is_own_side() => false,
            _ => it.bytes < occasion.room() && !self.marks.get(&it.seq).is_some_and(|mark| mark.too_long),
        };
        let free: Vec<&Pending> = self.free(handed).filter(may_go).collect();
        let (mut pressing, mut riding) = match occasion {
            Occasion::Boundary { .. } => (mid_turn(mail, &free, urgent_from), Vec::new()),
            _ => for_a_turn(mail, &free),
        };
        // One message may be why a wake is turned down. Halving frees the others from it in few turns.
        let is_suspect = |it: &&Pending| self.marks.get(&it.seq).is_some_and(|mark| mark.refusals >= SPLIT_AFTER);
        if occasion == Occasion::Wake && pressing.iter().any(is_suspect) {
            pressing.truncate(pressing.len().div_ceil(2));
            riding.clear();
        }
        let ambient: Vec<&&Pending> = riding.iter().filter(|it| it.weight == Weight::Ambient).collect();
        let is_backlog =
            ambient.len() > DIGEST_AFTER_COUNT || ambient.iter().map(|it| it.bytes).sum::<usize>() > DIGEST_AFTER_BYTES;
        let digested: Vec<Seq> = ambient.iter().filter(|_| is_backlog).map(|it| it.seq).collect();

        let mut room = occasion.room();
        let fits = |it: &&&Pending| {
            let had_room = room > 0;
            room = room.saturating_sub(TAG_BYTES + if digested.contains(&it.seq) { 0 } else { it.bytes });
            had_room
        };
        let seqs = pressing.iter().chain(&riding).take_while(fits).map(|it| it.seq).collect();
        Choice { seqs, pressing: pressing.iter().map(|it| it.seq).collect(), digested }
    }

    /// What waits and has not been named yet. From now on it has.
    pub fn name_waiting(&mut self, occasion: Occasion, handed: &[Seq]) -> Vec<(Seq, Name)> {
        let is_worth_naming = |it: &&Pending| match it.standing {
            Standing::Wakes => true,
            Standing::Quiet => occasion == Occasion::TypedPrompt,
            _ => false,
        };
        let unnamed = self.free(handed).filter(|it| !self.marks.get(&it.seq).is_some_and(|mark| mark.named));
        let named: Vec<_> = unnamed.filter(is_worth_naming).filter_map(|it| Some((it.seq, it.from.clone()?))).collect();
        for (seq, _) in &named {
            self.marks.entry(*seq).or_default().named = true;
        }
        named
    }
}

/// What starts a turn, and what rides with it.
fn for_a_turn<'a>(mail: &Mail, free: &[&'a Pending]) -> (Vec<&'a Pending>, Vec<&'a Pending>) {
    let with = |standing: Standing| free.iter().copied().filter(|it| it.standing == standing).collect::<Vec<_>>();
    let waking = with(Standing::Wakes);
    let brings_all = mail.mode == Mode::Humans && !waking.is_empty();
    (waking, with(if brings_all { Standing::Mode } else { Standing::Quiet }))
}

fn mid_turn<'a>(mail: &Mail, free: &[&'a Pending], urgent_from: &[Name]) -> Vec<&'a Pending> {
    let mut heard: Vec<&Name> = urgent_from.iter().collect();
    let mut chosen = Vec::new();
    for it in free.iter().copied() {
        match (it.sender, it.standing, &it.from) {
            // A pause holds wakes. The owner must still be able to stop an agent that is working.
            (Sender::Owner, Standing::Wakes | Standing::Paused, _) => chosen.push(it),
            (Sender::OwnerAgent, Standing::Wakes, Some(from))
                if it.direct_urgent && mail.midturn == Midturn::MyAgents && !heard.contains(&from) =>
            {
                heard.push(from);
                chosen.push(it);
            }
            _ => {}
        }
    }
    chosen
}
