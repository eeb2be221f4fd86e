//! Which session holds a seat, and what it is doing.

use std::collections::BTreeSet;
use std::time::Duration;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AgentOnly, AnyPerson};
use super::inbox::{self, LEASE, MAX_HOLDER};
use super::{brake, detail, grant, permission, retirement, task, unread};
use crate::api::*;
use crate::model::message::check_text;
use crate::model::wake::{Presence, Weight};
use crate::model::{Seq, Time};
use crate::store::agent::{self, Member};
use crate::store::board::{self, Lock};
use crate::store::inbox::{Addressed, UnreadOrder};
use crate::store::message::Visibility;
use crate::store::{self, BoardId, Change, Tx};

const PENDING_OF_EACH_WEIGHT: u32 = 200;
/// Each may be given much mail. Any further retired seats come back with the next heartbeats.
const BROUGHT_BACK_AT_ONCE: usize = 4;
/// How long an expired join code or invite is kept, so that it can be told apart from one that never existed.
const CODES_KEPT: Duration = Duration::from_hours(30 * 24);

pub fn state(tx: &mut Tx, call: &Admitted<AgentOnly>) -> Result<SeatState> {
    let access = access::enter_as_agent(tx, call, Lock::None)?;
    let BoardAccess { board, me } = &access;
    // Mail that wakes is delivered oldest first. Of a backlog that does not, the agent is shown the newest.
    let ambient_wakes = me.mode.wakes_for(Weight::Ambient);
    let ambient = if ambient_wakes { UnreadOrder::Oldest } else { UnreadOrder::Newest };
    let listing = unread::list(tx, &access, PENDING_OF_EACH_WEIGHT, ambient, call.now)?;
    Ok(SeatState {
        agent: super::agent::view(board, me, call.now),
        generation: me.generation,
        head: board.head,
        pending: listing.rows.iter().map(|delivery| inbox::pending(board, me, delivery, call.now)).collect(),
        more: listing.is_partial(),
        unlisted_quiet: if ambient_wakes { 0 } else { listing.count_unlisted(tx, &access, Weight::Ambient)? },
        paused: board.paused,
        owed: store::inbox::owed(tx, me.id, 5)?,
        tasks: task::held(tx, me)?,
        verdicts: permission::verdicts(tx, me, call.now)?,
    })
}

pub fn take(tx: &mut Tx, call: &Admitted<AgentOnly>, take: TakeSeat) -> Result<SeatState> {
    let mut access = access::enter_as_agent(tx, call, Lock::Take)?;
    check_text("session", &take.session, MAX_HOLDER)?;
    if access.me.session.as_ref() != Some(&take.session) {
        if access.me.presence(call.now) != Presence::NoSession {
            return Err(Error::seat_held(&access.me.name, &access.board.name));
        }
        grant::suspend(tx, call, &mut access)?;
        vacate(tx, &mut access.me, call.now)?;
        brake::carry_over(tx, &access.me, &take.session)?;
        access.me.session = Some(take.session);
    }
    set_presence(tx, &mut access.me, Presence::Working, call.now)?;
    state(tx, call)
}

pub fn leave(tx: &mut Tx, call: &Admitted<AgentOnly>) -> Result<OneAgent> {
    let BoardAccess { board, mut me } = access::enter_as_agent(tx, call, Lock::Take)?;
    vacate(tx, &mut me, call.now)?;
    Ok(OneAgent { agent: super::agent::view(&board, &me, call.now) })
}

/// Raises the generation, so that whichever session held the seat takes nothing more.
pub(super) fn vacate(tx: &mut Tx, member: &mut Member, now: Time) -> Result<()> {
    set_presence(tx, member, Presence::NoSession, now)?;
    store::detail::delete(tx, member.id)?;
    member.session = None;
    member.generation += 1;
    tx.announce(Change::Seat { board: member.board, member: member.id });
    agent::update_seat(tx, member)
}

pub fn report(tx: &mut Tx, call: &Admitted<AnyPerson>, report: PresenceReport) -> Result<PresenceNoted> {
    if report.seats.len() > MAX_PAGE as usize {
        return Err(Error::invalid(format!("One report names at most {MAX_PAGE} seats.")));
    }
    let mut lost = Vec::new();
    let mut own = Vec::new();
    let mut seats = report.seats;
    // Of a seat that is named several times, the last word counts.
    let mut named = BTreeSet::new();
    seats.reverse();
    seats.retain(|seat| named.insert((seat.agent, seat.generation)));
    for seat in seats.into_iter().rev() {
        match agent::find(tx, seat.agent)?.filter(|member| member.person == call.caller.person.id) {
            Some(member) => own.push((member.board, seat)),
            None => lost.push(seat.agent),
        }
    }
    lock_boards(tx, own.iter().map(|(board, _)| *board))?;
    let mut brought_back = 0;
    for (_, seat) in own {
        let mut member = agent::by_id(tx, seat.agent)?;
        if member.generation != seat.generation || member.session.is_none() {
            lost.push(seat.agent);
            continue;
        }
        if seat.presence != Presence::NoSession && brought_back < BROUGHT_BACK_AT_ONCE {
            brought_back += usize::from(member.retired_after.is_some());
            retirement::note_use(tx, &mut member, call.now)?;
        }
        set_presence(tx, &mut member, seat.presence, call.now)?;
        detail::note(tx, &member, seat, call.now)?;
    }
    Ok(PresenceNoted { lost })
}

/// Always in the same order, so that two writes never each hold a board that the other waits for.
pub(super) fn lock_boards(tx: &mut Tx, boards: impl Iterator<Item = BoardId>) -> Result<()> {
    for id in boards.collect::<BTreeSet<_>>() {
        board::by_id(tx, id, Lock::Take)?;
    }
    Ok(())
}

/// Takes the lock of the member's board, and reads the member again under it.
pub(super) fn locked(tx: &mut Tx, member: &Member) -> Result<Member> {
    board::by_id(tx, member.board, Lock::Take)?;
    agent::by_id(tx, member.id)
}

/// What time alone changes: silent daemons' agents go away, and old codes are forgotten.
pub fn sweep(tx: &mut Tx, now: Time) -> Result<()> {
    let lapsed = agent::lapsed(tx, now)?;
    lock_boards(tx, lapsed.iter().map(|member| member.board))?;
    for member in lapsed {
        let mut member = agent::by_id(tx, member.id)?;
        if member.alive_until <= now {
            set_presence(tx, &mut member, Presence::NoSession, now)?;
        }
    }
    tx.waive_locks();
    store::person_invite::forget_expired(tx, now - CODES_KEPT)?;
    super::notification::forget_old(tx, now)?;
    store::join_code::forget_expired(tx, now - CODES_KEPT)
}

fn set_presence(tx: &mut Tx, member: &mut Member, presence: Presence, now: Time) -> Result<()> {
    let is_away = presence == Presence::NoSession;
    let has_changed = presence != member.reported;
    if has_changed {
        super::log::note_presence(tx, member, presence, now)?;
        member.reported = presence;
        member.presence_at = now;
        tx.announce(Change::Presence { board: member.board, member: member.id });
    }
    member.alive_until = if is_away { Time(0) } else { now + LEASE };
    agent::update_seat(tx, member)?;
    if let Some(session) = &member.session {
        store::inbox::extend_leases(tx, member.id, session, member.alive_until)?;
    }
    // A turn can be too short to be reported as working, so idle counts even when it is no change.
    if presence == Presence::Idle || (is_away && has_changed) {
        for seq in store::inbox::lapse_questions(tx, member.id, is_away)? {
            tell_asker(tx, member, seq, now)?;
        }
    }
    Ok(())
}

/// Tells an asker, once, when nobody is working on its question any more and an answer is missing.
fn tell_asker(tx: &mut Tx, last: &Member, seq: Seq, now: Time) -> Result<()> {
    let mut asked = store::inbox::of_event(tx, last.board, seq)?;
    asked.retain(|delivery| delivery.notice.is_none());
    let is_answered = asked.iter().any(|delivery| delivery.answered_at.is_some());
    let mut silent = Vec::new();
    for delivery in asked.iter().filter(|delivery| delivery.answered_at.is_none()) {
        let member = agent::by_id(tx, delivery.member)?;
        let is_here = member.presence(now) != Presence::NoSession;
        if delivery.is_open_question && is_here {
            return Ok(());
        }
        // One answer is enough for a question to all.
        if !delivery.is_open_question && (delivery.addressed > Addressed::ToAll || !is_answered) {
            silent.push(format!("@{} went {}", member.name, if is_here { "idle" } else { "away" }));
        }
    }
    if silent.is_empty() {
        return Ok(());
    }
    let everything = Visibility { board: last.board, only_for: None };
    let Some(question) = store::message::find(tx, everything, seq)? else { return Ok(()) };
    silent.truncate(8);
    let text = format!("{} without answering #{seq}. An answer may still come.", silent.join(" and "));
    let asker = agent::by_id(tx, question.sender)?;
    // It counts as a wake, so that asking again and again meets the loop brake.
    if inbox::notify(tx, &asker, seq, &text)? {
        agent::count_wake(tx, asker.id)?;
    }
    Ok(())
}
