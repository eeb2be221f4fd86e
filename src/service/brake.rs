//! Applies the loop brake of `model::brake` to a board.

use super::access::BoardAccess;
use super::{Call, inbox, record};
use crate::api::{Brake, EventPayload, MemberId, Result};
use crate::model::Time;
use crate::store::agent::{self, Member};
use crate::store::board::Board;
use crate::store::{self, Change, Tx, brake};

/// Counts a waking message or notice from the calling agent to another. Gives the end of its hold; `Time(0)` if there is none.
pub(super) fn note_wake(tx: &mut Tx, call: &Call, access: &mut BoardAccess, to: &Member) -> Result<Time> {
    agent::count_wake(tx, to.id)?;
    if access.me.wakes == 0 {
        return Ok(Time::default());
    }
    let mut pair = brake::pair(tx, access.me.id, to.id)?;
    let had_tripped = pair.trips > 0;
    let hold = pair.note(access.me.wakes, access.board.brake, call.now);
    brake::save(tx, access.board.id, access.me.id, to.id, &pair)?;
    if let Some(until) = hold
        && !had_tripped
    {
        tell_owners(tx, call, access, to, until)?;
    }
    Ok(hold.unwrap_or_default())
}

fn tell_owners(tx: &mut Tx, call: &Call, access: &mut BoardAccess, to: &Member, until: Time) -> Result<()> {
    let from = access.me.name.clone();
    let name = &to.name;
    let text = format!(
        "@{from} and @{name} keep waking each other, so the loop brake is holding @{from}'s messages for a while. \
         A message to either of them from its owner lifts it."
    );
    let seq = record::append(tx, call, access, &EventPayload::Brake(Brake { from, to: name.clone(), until }))?;
    for person in [access.me.person, to.person] {
        if let Some(owner) = agent::person_on(tx, access.board.id, person)? {
            inbox::notify(tx, &owner, seq, &text)?;
        }
    }
    Ok(())
}

/// Forgets every count that these agents are part of, and lets through what it held.
pub(super) fn reset(tx: &mut Tx, board: &Board, agents: &[MemberId], now: Time) -> Result<()> {
    for &agent in agents {
        for (from, to, pair) in brake::of_agent(tx, agent)? {
            brake::delete(tx, from, to)?;
            if pair.held_until > now {
                store::inbox::lift_holds(tx, from, to, now)?;
                tx.announce(Change::Seat { board: board.id, member: to });
            }
        }
    }
    Ok(())
}

/// Eases the counts that an agent is part of, for a task that agents made and it has reported.
pub(super) fn forgive(tx: &mut Tx, board: &Board, agent: MemberId) -> Result<()> {
    for (from, to, mut pair) in brake::of_agent(tx, agent)? {
        pair.forgive(board.brake);
        brake::save(tx, board.id, from, to, &pair)?;
    }
    Ok(())
}

/// Gives a seat the counts of those that its new session held before, so that changing seats lifts no brake.
pub(super) fn carry_over(tx: &mut Tx, seat: &Member, session: &str) -> Result<()> {
    let mut earlier = agent::last_held_by(tx, seat.board, session)?;
    earlier.retain(|id| *id != seat.id);
    let mut pairs = Vec::new();
    for &agent in &earlier {
        pairs.extend(brake::of_agent(tx, agent)?);
    }
    for (from, to, pair) in pairs {
        let (from, to, pair) = match (earlier.contains(&from), earlier.contains(&to)) {
            (true, false) => (seat.id, to, pair.for_new_sender()),
            (false, true) => (from, seat.id, pair),
            _ => continue,
        };
        if from != to && pair.messages_counted() > brake::pair(tx, from, to)?.messages_counted() {
            brake::save(tx, seat.board, from, to, &pair)?;
        }
    }
    Ok(())
}

pub(super) fn engaged(tx: &mut Tx, board: &Board, agents: &[Member], now: Time) -> Result<Vec<Brake>> {
    let name = |id| agents.iter().find(|agent| agent.id == id).map(|agent| agent.name.clone());
    let holding = brake::tripped(tx, board.id)?.into_iter().filter(|(.., pair)| pair.held_until > now);
    Ok(holding
        .filter_map(|(from, to, pair)| Some(Brake { from: name(from)?, to: name(to)?, until: pair.held_until }))
        .collect())
}
