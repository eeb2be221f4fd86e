//! Which unread messages may go on an occasion, and in what order `compose` tries to fit them. Room plays no part.

use super::compose::{Constraints, Occasion, Source};
use crate::api::Pending;
use crate::model::Name;
use crate::model::message::Sender;
use crate::model::wake::{Midturn, Mode, Standing, Weight};

/// Past either of these, the messages that do not concern an agent come as a digest of one line each.
const DIGEST_AFTER_COUNT: usize = 10;
const DIGEST_AFTER_BYTES: usize = 8 * 1024;
/// Of a longer backlog, only this many of the newest are shown.
const LONGEST_DIGEST: usize = 100;
/// A wake that is turned down this often is split.
const SPLIT_AFTER_REFUSALS: u32 = 2;

pub struct Candidate<'a> {
    /// Its place among the sources.
    pub source: usize,
    pub pending: &'a Pending,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It wakes the session, or may interrupt its turn.
    Pressing,
    /// It goes along, whole.
    Riding,
    /// It goes along as one line.
    Digested,
    /// The same, in place of all the quiet messages before it.
    NewestOfBacklog,
}

impl Candidate<'_> {
    /// A notice is short already, and is always shown whole.
    pub fn is_digest_line(&self) -> bool {
        self.pending.from.is_some() && matches!(self.purpose, Purpose::Digested | Purpose::NewestOfBacklog)
    }
}

pub fn rank<'a>(sources: &'a [Source], constraints: &Constraints) -> Vec<Candidate<'a>> {
    let mut pressing = Vec::new();
    let mut riding = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let Some(snapshot) = source.seat.mailbox.snapshot().filter(|snapshot| snapshot.mode != Mode::Off) else {
            continue;
        };
        let allowed: Vec<&Pending> =
            source.seat.available(&source.handed).filter(|pending| may_go(source, pending, constraints)).collect();
        let (its_pressing, its_riding) = match constraints.occasion {
            Occasion::Boundary { .. } => {
                (interrupting(&allowed, snapshot.midturn, constraints.urgent_senders), Vec::new())
            }
            Occasion::Wake | Occasion::TypedPrompt => for_a_new_turn(&allowed, snapshot.mode),
        };
        let candidate = |pending, purpose| Candidate { source: index, pending, purpose };
        pressing.extend(its_pressing.into_iter().map(|pending| candidate(pending, Purpose::Pressing)).enumerate());
        riding
            .extend(with_digest(its_riding, source).into_iter().map(|(pending, purpose)| candidate(pending, purpose)));
    }
    // The seats take turns, so that a busy one cannot keep another waiting.
    pressing.sort_by_key(|(place_in_seat, _)| *place_in_seat);
    let mut ranked: Vec<Candidate> = pressing.into_iter().map(|(_, candidate)| candidate).collect();

    // One message may be why a wake is turned down. Halving frees the others from it in few tries.
    let refusals = |it: &Candidate| sources[it.source].seat.mailbox.history(it.pending.seq).refusals.failures;
    if constraints.occasion == Occasion::Wake && ranked.iter().any(|it| refusals(it) >= SPLIT_AFTER_REFUSALS) {
        ranked.truncate(ranked.len().div_ceil(2));
    } else {
        ranked.extend(riding);
    }
    ranked
}

fn may_go(source: &Source, pending: &Pending, constraints: &Constraints) -> bool {
    let history = source.seat.mailbox.history(pending.seq);
    match constraints.occasion {
        Occasion::Wake => history.refusals.next_at <= constraints.now,
        // A hook's context has the system's role, which other people's words never get.
        Occasion::TypedPrompt | Occasion::Boundary { .. } => pending.sender.is_own_side() && !history.is_too_long,
    }
}

/// What starts a turn, and what rides with it.
fn for_a_new_turn<'a>(allowed: &[&'a Pending], mode: Mode) -> (Vec<&'a Pending>, Vec<&'a Pending>) {
    let with = |standing: Standing| allowed.iter().copied().filter(|it| it.standing == standing).collect::<Vec<_>>();
    let waking = with(Standing::Wakes);
    let brings_all = mode == Mode::Humans && !waking.is_empty();
    (waking, with(if brings_all { Standing::Mode } else { Standing::Quiet }))
}

/// What may arrive between the steps of a turn.
fn interrupting<'a>(allowed: &[&'a Pending], policy: Midturn, urgent_senders: &[Name]) -> Vec<&'a Pending> {
    let mut heard_from: Vec<&Name> = urgent_senders.iter().collect();
    let mut chosen = Vec::new();
    for pending in allowed.iter().copied() {
        match (pending.sender, pending.standing, &pending.from) {
            // A pause holds wakes. The owner must still be able to stop an agent that is working.
            (Sender::Owner, Standing::Wakes | Standing::Paused, _) => chosen.push(pending),
            (Sender::OwnerAgent, Standing::Wakes, Some(from))
                if pending.direct_urgent && policy == Midturn::MyAgents && !heard_from.contains(&from) =>
            {
                heard_from.push(from);
                chosen.push(pending);
            }
            _ => {}
        }
    }
    chosen
}

/// Puts what concerns the agent first, and shortens the rest if there is much of it.
fn with_digest<'a>(riding: Vec<&'a Pending>, source: &Source) -> Vec<(&'a Pending, Purpose)> {
    let (mut ambient, concerning): (Vec<_>, Vec<_>) = riding.into_iter().partition(|it| it.weight == Weight::Ambient);
    ambient.retain(|pending| pending.seq > source.passed_over_through);
    let messages = ambient.iter().filter(|pending| pending.from.is_some()).count();
    let bytes: usize = ambient.iter().map(|pending| pending.bytes).sum();
    let purpose = if ambient.len() > LONGEST_DIGEST {
        ambient.reverse();
        ambient.truncate(LONGEST_DIGEST);
        Purpose::NewestOfBacklog
    } else if messages > DIGEST_AFTER_COUNT || bytes > DIGEST_AFTER_BYTES {
        Purpose::Digested
    } else {
        Purpose::Riding
    };
    let concerning = concerning.into_iter().map(|pending| (pending, Purpose::Riding));
    concerning.chain(ambient.into_iter().map(|pending| (pending, purpose))).collect()
}
