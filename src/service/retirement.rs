//! Retiring the seats that nobody uses, and bringing them back.
//!
//! A message to all writes a row for each agent, so seats that were left behind would make a board ever slower, and in
//! the end fill it. A retired seat keeps its name, its tokens and its unread mail, and still gets what names it. It
//! comes back with the next thing that it does, and is then given the messages to all that it missed.

use std::collections::BTreeSet;
use std::time::Duration;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::{inbox, post};
use crate::api::{Code, Error, Result};
use crate::model::Time;
use crate::model::mention::mentions;
use crate::model::message::{MAX_TARGETS, Target};
use crate::model::wake::{Presence, Weight};
use crate::store::agent::{self, Member};
use crate::store::board::{self, Board, Lock};
use crate::store::inbox::{Addressed, NewInboxRow, NewNotice};
use crate::store::message::StoredMessage;
use crate::store::{self, BoardId, Change, PersonId, Tx, retirement};

const RETIRED_AFTER: Duration = Duration::from_hours(3 * 24);
/// A use is written down no more often than this.
pub const USE_NOTED_EVERY: Duration = Duration::from_hours(1);
/// The most members of a board that are not retired.
const MAX_MEMBERS: usize = 1000;
const MOST_MISSED: usize = 1000;

/// None for a person, and for an agent that has a session.
fn unused_since(member: &Member, now: Time) -> Option<Time> {
    let is_vacant = member.is_agent() && member.presence(now) == Presence::NoSession;
    is_vacant.then(|| member.used_at.max(member.presence_at).max(member.alive_until))
}

/// Also true of a seat that the next message to all will retire.
pub(super) fn is_retired(member: &Member, now: Time) -> bool {
    member.retired_after.is_some() || unused_since(member, now).is_some_and(|since| since + RETIRED_AFTER <= now)
}

fn retire(tx: &mut Tx, board: &Board, member: &mut Member) -> Result<()> {
    member.retired_after = Some(board.head);
    retirement::save(tx, member)
}

/// Before a member of this person's is added to a locked board. If it is full, the seat that has been unused the longest
/// is retired: one of their own, if they have any.
pub(super) fn make_room(tx: &mut Tx, board: BoardId, person: PersonId, now: Time) -> Result<()> {
    let members = retirement::unretired(tx, board)?;
    if members.len() < MAX_MEMBERS {
        return Ok(());
    }
    let board = board::by_id(tx, board, Lock::Take)?;
    let vacant = members.into_iter().filter(|member| unused_since(member, now).is_some());
    match vacant.min_by_key(|member| (member.person != person, unused_since(member, now))) {
        Some(mut member) => retire(tx, &board, &mut member),
        None => {
            let message = format!("A board holds at most {MAX_MEMBERS} people and agents with a session.");
            Err(Error::new(Code::BoardFull, message, "Close some sessions, or make another board."))
        }
    }
}

fn is_use_to_be_noted(member: &Member, now: Time) -> bool {
    member.retired_after.is_some() || now >= member.used_at + USE_NOTED_EVERY
}

/// For an agent whose board is locked.
pub(super) fn note_use(tx: &mut Tx, member: &mut Member, now: Time) -> Result<()> {
    if !is_use_to_be_noted(member, now) {
        return Ok(());
    }
    if let Some(after) = member.retired_after.take() {
        // A heartbeat must not fail for one of its seats, so a seat comes back even to a board that stays full.
        match make_room(tx, member.board, member.person, now) {
            Err(error) if error.code != Code::BoardFull => return Err(error),
            _ => deliver_missed(tx, member, after)?,
        }
    }
    member.used_at = now;
    retirement::save(tx, member)
}

fn deliver_missed(tx: &mut Tx, member: &Member, after: i64) -> Result<()> {
    let mut missed = retirement::missed(tx, member.board, after, MOST_MISSED + 1)?;
    if missed.len() > MOST_MISSED
        && let Some(newest_left_out) = missed.pop()
    {
        let seq = newest_left_out.seq;
        let text =
            format!("Your inbox lacks the messages to all up to #{seq}. To see them: aboard read --after {after}");
        inbox::tell(
            tx,
            member,
            seq,
            Weight::Concerns,
            Time(0),
            NewNotice { is_quiet: true, ..NewNotice::plain(&text) },
        )?;
    }
    for message in missed {
        let new = NewInboxRow {
            seq: message.seq,
            member,
            weight: post::weight(message.sender_kind, message.urgent || message.expects_reply),
            addressed: Addressed::ToAll,
            // Its asker has long stopped waiting.
            is_question: false,
            held_until: Time(0),
            notice: None,
        };
        store::inbox::insert(tx, &new)?;
    }
    tx.announce(Change::Seat { board: member.board, member: member.id });
    Ok(())
}

/// Looking at an inbox and listening to the stream change nothing, but count as use. This says if that needs a write.
pub fn is_callers_use_to_be_noted(tx: &mut Tx, call: &Admitted<AnyMember>) -> Result<bool> {
    call.agent().map_or(Ok(false), |id| Ok(is_use_to_be_noted(&agent::by_id(tx, id)?, call.now)))
}

pub fn note_callers_use(tx: &mut Tx, call: &Admitted<AnyMember>) -> Result<()> {
    access::enter_as_agent(tx, call, Lock::Take).map(drop)
}

/// The members that a message can reach, in the order they joined: all who are not retired, and the retired ones that it
/// names, mentions or answers. A role reaches retired agents only if no other has it.
pub(super) fn reachable(
    tx: &mut Tx,
    access: &BoardAccess,
    to: &[Target],
    body: &str,
    parent: Option<&StoredMessage>,
    now: Time,
) -> Result<Vec<Member>> {
    let board = &access.board;
    let mut members = retirement::unretired(tx, board.id)?;
    for member in members.iter_mut().filter(|member| is_retired(member, now)) {
        retire(tx, board, member)?;
    }

    let mut names: BTreeSet<_> = mentions(body).into_iter().take(MAX_TARGETS).collect();
    let has_role = |role| members.iter().any(|member| member.id != access.me.id && member.role.as_ref() == Some(role));
    let mut others = Vec::new();
    for target in to.iter().chain(parent.iter().flat_map(|parent| &parent.post.to)) {
        match target {
            Target::Member(name) => drop(names.insert(name.clone())),
            Target::Role(role) if !has_role(role) => {
                others.extend(retirement::retired(tx, board.id, Some(role), MAX_TARGETS as u32)?);
            }
            _ => {}
        }
    }
    for name in names.iter().filter(|name| members.iter().all(|member| member.name != **name)) {
        others.extend(agent::by_name(tx, board.id, name)?);
    }
    if let Some(parent) = parent {
        let mut in_thread = BTreeSet::from([parent.sender]);
        in_thread.extend(store::message::repliers(tx, access.visibility(), parent.seq)?);
        for id in in_thread.into_iter().filter(|id| members.iter().all(|member| member.id != *id)) {
            others.extend(agent::find(tx, id)?.filter(|member| !member.removed));
        }
    }
    members.extend(others);
    members.sort_by_key(|member| member.id);
    members.dedup_by_key(|member| member.id);
    Ok(members)
}
