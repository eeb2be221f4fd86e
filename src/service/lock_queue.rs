//! Waiting for a lock. When it is free it passes to the agent that was refused first, which is woken.

use std::collections::HashSet;
use std::time::Duration;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AgentOnly};
use super::inbox::{self, NewNotice};
use super::{Call, Sweep, brake, lock, record};
use crate::api::{Code, Error, EventPayload, PlaceInQueue, ResourceLock, Result, Unlock};
use crate::model::lock::Extent;
use crate::model::time::brief;
use crate::model::wake::{Presence, Weight};
use crate::model::{Name, Time};
use crate::store::agent::{self, Member};
use crate::store::board::{self, Lock};
use crate::store::lock_waiter::{self, Waiter};
use crate::store::{self, Tx};

const WAITS_FOR: Duration = Duration::from_hours(4);
/// Long enough for a woken agent to take the lock for itself. One that no longer wants it keeps the next waiting.
const KEPT_FOR: Duration = Duration::from_mins(3);
const MAX_WAITERS: usize = 1000;
const NOTICE: &str = "The lock that you were refused is yours";

/// Harmless to repeat.
pub fn join(tx: &mut Tx, call: &Admitted<AgentOnly>, board: &Name, wanted: Unlock) -> Result<PlaceInQueue> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let name = lock::name(&wanted.name)?;
    let me = access.me.id;
    let waiters = lock_waiter::on_board(tx, access.board.id)?;
    if waiters.len() >= MAX_WAITERS {
        let message = format!("At most {MAX_WAITERS} locks are waited for on one board.");
        return Err(Error::new(Code::BoardFull, message, "Add --wait SECS."));
    }
    let before_me = waiters.iter().take_while(|waiter| waiter.member != me || waiter.name != name);
    let extent = Extent::of(&name);
    let ahead = before_me.filter(|waiter| waiter.member != me && extent.overlaps(&Extent::of(&waiter.name))).count();
    lock_waiter::save(tx, access.board.id, &Waiter { member: me, name, expires_at: call.now + WAITS_FOR })?;
    // It may have been freed since it was refused.
    serve(tx, call, &mut access)?;
    Ok(PlaceInQueue { ahead })
}

/// An agent that has taken or freed a lock waits for it no more, and need not be woken for it.
pub(super) fn leave(tx: &mut Tx, member: &Member, name: &str) -> Result<()> {
    lock_waiter::delete(tx, member.board, member.id, name)?;
    store::inbox::withdraw_notices_starting(tx, member, &notice_start(name))
}

fn notice_start(name: &str) -> String {
    format!("{NOTICE}: {name:?}.")
}

/// Gives each free lock to the first agent that waits for it.
pub(super) fn serve(tx: &mut Tx, call: &Call, access: &mut BoardAccess) -> Result<()> {
    let board = access.board.id;
    let waiters = lock_waiter::on_board(tx, board)?;
    if waiters.is_empty() {
        return Ok(());
    }
    let locks = store::lock::on_board(tx, board, call.now)?;
    let mut held: Vec<_> = locks.iter().map(|(holder, lock)| (*holder, Extent::of(&lock.name))).collect();
    let names: HashSet<_> = locks.into_iter().map(|(holder, lock)| (holder, lock.name)).collect();
    for waiter in waiters {
        let member = agent::by_id(tx, waiter.member)?;
        let has_it = names.contains(&(member.id, waiter.name.clone()));
        let wanted = Extent::of(&waiter.name);
        let is_blocked = held.iter().any(|(holder, extent)| *holder != member.id && extent.overlaps(&wanted));
        // Nothing would wake an agent with no session, and the lock would lie idle.
        if has_it || waiter.expires_at <= call.now || member.presence(call.now) == Presence::NoSession {
            lock_waiter::delete(tx, board, member.id, &waiter.name)?;
        } else if !is_blocked {
            lock_waiter::delete(tx, board, member.id, &waiter.name)?;
            give(tx, call, access, &member, &waiter.name)?;
            held.push((member.id, wanted));
        }
    }
    Ok(())
}

fn give(tx: &mut Tx, call: &Call, access: &mut BoardAccess, member: &Member, name: &str) -> Result<()> {
    let lock = ResourceLock { name: name.to_owned(), holder: member.name.clone(), expires_at: call.now + KEPT_FOR };
    store::lock::save(tx, member.board, member.id, &lock, call.now)?;
    let seq = record::append(tx, call, access, &EventPayload::Locked(lock))?;
    let is_from_agent = access.me.is_agent() && access.me.id != member.id;
    let held_until = if is_from_agent { brake::note_wake(tx, call, access, member)? } else { Time(0) };
    let text = format!(
        "{} It is kept for {}. Take it with aboard lock to have it longer, or free it with aboard unlock.",
        notice_start(name),
        brief(KEPT_FOR)
    );
    inbox::tell(tx, member, seq, Weight::Concerns, held_until, NewNotice::plain(&text)).map(drop)
}

/// Passes on the locks that have expired, or whose holder was removed. That is recorded in a waiter's person's name.
pub(super) fn sweep(tx: &mut Tx, sweep: &Sweep) -> Result<()> {
    for id in lock_waiter::boards(tx)? {
        let board = board::by_id(tx, id, Lock::Take)?;
        let Some(first) = lock_waiter::on_board(tx, id)?.into_iter().next() else { continue };
        let person = agent::by_id(tx, first.member)?.person;
        let call = sweep.on_behalf_of(tx, person)?;
        let mut access = BoardAccess { me: Member::visitor(id, &call.caller.person), board };
        serve(tx, &call, &mut access)?;
    }
    Ok(())
}
