//! Expiring claims on resources and paths. They are advice: nothing else on a board looks at them.

use std::time::Duration;

use super::gate::{Admitted, AnyMember};
use super::input::check_words;
use super::{access, lock_queue, record};
use crate::api::{Code, Error, EventPayload, Locks, NewLock, OneLock, ResourceLock, Result, Unlock};
use crate::model::lock::{Extent, MAX_NAME, is_same, normal};
use crate::model::time::brief;
use crate::model::{Name, Time};
use crate::store::board::Lock;
use crate::store::{Tx, agent, lock};

const DEFAULT_SECONDS: u32 = 30 * 60;
const LONGEST_SECONDS: u32 = 7 * 24 * 3600;
const MAX_LOCKS: usize = 1000;

pub(super) fn name(text: &str) -> Result<String> {
    check_words("lock's name", text, MAX_NAME)?;
    let message = "A lock is named by one line: a resource, or a path inside the project.";
    let refusal = || Error::new(Code::InvalidText, message, "aboard lock src/api");
    normal(text).filter(|name| !name.contains(char::is_control)).ok_or_else(refusal)
}

fn held(lock: &ResourceLock, hint: &str, now: Time) -> Error {
    let ResourceLock { name, holder, expires_at } = lock;
    Error::new(Code::LockHeld, format!("@{holder} holds {name:?} for {} more.", brief(expires_at.since(now))), hint)
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name) -> Result<Locks> {
    let access = access::enter(tx, call, board, Lock::None)?;
    Ok(Locks { locks: lock::on_board(tx, access.board.id, call.now)?.into_iter().map(|(_, lock)| lock).collect() })
}

pub fn take(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, new: NewLock) -> Result<OneLock> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let name = name(&new.name)?;
    let seconds = new.ttl_seconds.unwrap_or(DEFAULT_SECONDS);
    if !(1..=LONGEST_SECONDS).contains(&seconds) {
        return Err(Error::new(Code::InvalidRequest, "A lock lasts from 1 second to 7 days.", "aboard lock --help"));
    }
    // A lock that has expired goes to whoever has waited for it.
    lock_queue::serve(tx, call, &mut access)?;
    let locks = lock::on_board(tx, access.board.id, call.now)?;
    let wanted = Extent::of(&name);
    let mut of_others = locks.iter().filter(|(holder, _)| *holder != access.me.id);
    if let Some((_, other)) = of_others.find(|(_, lock)| wanted.overlaps(&Extent::of(&lock.name))) {
        return Err(held(other, "Add --wait SECS, or ask its holder.", call.now));
    }
    let name = match locks.iter().find(|(_, own)| is_same(&own.name, &name)) {
        Some((_, renewed)) => renewed.name.clone(),
        None if locks.len() < MAX_LOCKS => name,
        None => {
            let message = format!("A board holds at most {MAX_LOCKS} locks.");
            return Err(Error::new(Code::BoardFull, message, "Lock a folder in place of its files."));
        }
    };
    let lock = ResourceLock {
        name,
        holder: access.me.name.clone(),
        expires_at: call.now + Duration::from_secs(seconds.into()),
    };
    lock::save(tx, access.board.id, access.me.id, &lock, call.now)?;
    lock_queue::leave(tx, &access.me, &lock.name)?;
    record::append(tx, call, &mut access, &EventPayload::Locked(lock.clone()))?;
    Ok(OneLock { lock })
}

/// Its holder may, and so may any person on the board.
pub fn release(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, unlock: Unlock) -> Result<OneLock> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let name = name(&unlock.name)?;
    let locks = lock::on_board(tx, access.board.id, call.now)?;
    let Some((holder, lock)) = locks.into_iter().find(|(_, lock)| is_same(&lock.name, &name)) else {
        let message = format!("Nobody holds {name:?}. It may have expired.");
        return Err(Error::new(Code::LockNotFound, message, format!("aboard locks --board {board}")));
    };
    if holder != access.me.id && access.me.is_agent() {
        return Err(held(&lock, "Only its holder or a person can free it.", call.now));
    }
    lock::delete(tx, access.board.id, &lock.name)?;
    record::append(tx, call, &mut access, &EventPayload::Unlocked(lock.clone()))?;
    let holder = agent::by_id(tx, holder)?;
    lock_queue::leave(tx, &holder, &lock.name)?;
    lock_queue::serve(tx, call, &mut access)?;
    Ok(OneLock { lock })
}
