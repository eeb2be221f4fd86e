//! A board's log: its messages, the other events of its record, and its agents' comings and goings, as one timeline.
//!
//! Each source is read through an index of its own, a page at most, and the pages are merged. `wording` turns what is
//! left into sentences.

mod wording;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::input::page_size;
use super::{message, record, task};
use crate::api::{DEFAULT_PAGE, Log, LogEntry, LogFilter, LogPosition, Result};
use crate::model::task::TaskState;
use crate::model::wake::Presence;
use crate::model::{Name, Seq, Time};
use crate::store::agent::{self, Member};
use crate::store::board::Lock;
use crate::store::log::{PresenceChange, Range};
use crate::store::message::StoredMessage;
use crate::store::record::LogRow;
use crate::store::{self, Slot, Tx};

/// A page ends early once it holds this much text.
const PAGE_BYTES: usize = 1 << 20;

enum Source {
    Message(Slot<StoredMessage>),
    Event(Slot<LogRow>),
    Presence(PresenceChange),
}

impl Source {
    fn position(&self) -> LogPosition {
        match self {
            Source::Message(message) => LogPosition::of_event(message.number),
            Source::Event(row) => LogPosition::of_event(row.number),
            Source::Presence(change) => change.position,
        }
    }
}

pub fn page(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, filter: LogFilter) -> Result<Log> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let limit = page_size(filter.limit, DEFAULT_PAGE)?;
    let member = filter.member.as_ref().map(|name| last_member_named(tx, &access, name)).transpose()?;
    let range = Range {
        after: filter.after.unwrap_or_default(),
        before: filter.before.unwrap_or(LogPosition::of_event(Seq::MAX)),
        oldest_first: filter.after.is_some(),
        // One more than was asked for tells whether there is another page.
        limit: limit + 1,
        task: filter.task.map(|number| task::find(tx, &access, number)).transpose()?.map(|task| task.number),
        member: member.as_ref(),
        only_task_steps: filter.steps.unwrap_or_default(),
    };
    let mut found = read_sources(tx, &access, &range)?;
    if !range.oldest_first {
        found.reverse();
    }
    let mut log = Log { events: Vec::new(), next: None };
    let mut bytes = 0;
    let mut last_position = None;
    for (count, source) in (0..).zip(found) {
        let position = source.position();
        let (at, entry) = time_and_entry(tx, &access, source)?;
        let is_recent = filter.since.is_none_or(|since| at >= since);
        // Going back in time, the first entry that is too old ends the log.
        if !is_recent && !range.oldest_first {
            break;
        }
        if count == limit || bytes >= PAGE_BYTES {
            log.next = last_position;
            break;
        }
        last_position = Some(position);
        if let Some(entry) = entry.filter(|_| is_recent) {
            bytes += entry.text.len();
            log.events.push(entry);
        }
    }
    log.events.sort_by_key(|entry| entry.position);
    Ok(log)
}

/// One that has been removed will do, since what it did is still in the log.
fn last_member_named(tx: &mut Tx, access: &BoardAccess, name: &Name) -> Result<Member> {
    match agent::last_named(tx, access.board.id, name)? {
        Some(member) => Ok(member),
        None => access.member(tx, name),
    }
}

/// A page from each source, oldest first.
fn read_sources(tx: &mut Tx, access: &BoardAccess, range: &Range) -> Result<Vec<Source>> {
    let events = store::record::in_log(tx, &access.board, range)?;
    let mut found: Vec<Source> = events.into_iter().map(Source::Event).collect();
    if !range.only_task_steps {
        found.extend(read_messages(tx, access, range)?.into_iter().map(Source::Message));
        found.extend(store::log::presence_changes(tx, access.board.id, range)?.into_iter().map(Source::Presence));
    }
    found.sort_by_key(Source::position);
    found.dedup_by_key(|source| source.position());
    Ok(found)
}

fn read_messages(tx: &mut Tx, access: &BoardAccess, range: &Range) -> Result<Vec<Slot<StoredMessage>>> {
    let member = range.member.map(|member| member.id);
    let sent = store::message::Range {
        after: range.after.seq,
        before: range.before_seq(),
        oldest_first: range.oldest_first,
        limit: range.limit,
        from: member,
        addressed_to: None,
        in_thread: None,
        of_task: range.task,
        with_replies: false,
    };
    let mut messages = store::message::page(tx, access.visibility(), &sent)?;
    if member.is_some() {
        let received = store::message::Range { from: None, addressed_to: member, ..sent };
        messages.extend(store::message::page(tx, access.visibility(), &received)?);
    }
    Ok(messages)
}

/// There is no entry if the board's policy keeps it from the reader.
fn time_and_entry(tx: &mut Tx, access: &BoardAccess, source: Source) -> Result<(Time, Option<LogEntry>)> {
    Ok(match source {
        Source::Message(Slot { number, item }) => {
            let stored = item.map_or_else(|| message::find(tx, access, number), Ok)?;
            (stored.at, Some(wording::of_message(&message::view_without_reactions(&access.board, &access.me, stored))))
        }
        Source::Event(Slot { number, item }) => {
            let row = item.map_or_else(|| store::record::by_seq(tx, &access.board, number), Ok)?;
            let at = row.event.entry.at;
            if !record::may_read(tx, &access.board, &access.me, &row.event)? {
                return Ok((at, None));
            }
            let author = row.actor.map(|id| agent::by_id(tx, id)).transpose()?;
            (at, Some(wording::of_event(row.event, row.task, access.sender(author.as_ref()))))
        }
        Source::Presence(change) => (change.at, Some(wording::of_presence(change))),
    })
}

/// Call this before the member is given its new presence. Turns begin and end too often to be worth a line.
pub(super) fn note_presence(tx: &mut Tx, member: &Member, presence: Presence, now: Time) -> Result<()> {
    let is_everyday = |presence| matches!(presence, Presence::Working | Presence::Idle);
    if is_everyday(member.reported) && is_everyday(presence) {
        return Ok(());
    }
    let active = task::held(tx, member)?.into_iter().find(|held| held.state == TaskState::Active);
    store::log::add_presence_change(tx, member, presence, active.map(|held| held.task), now)
}

/// Deletes a slice of the changes of presence that are no longer shown. False if there were none.
pub fn forget_old_presence(tx: &mut Tx, now: Time) -> Result<bool> {
    const KEPT_FOR: std::time::Duration = std::time::Duration::from_hours(90 * 24);
    tx.waive_locks();
    store::log::forget_some_presence_changes(tx, now - KEPT_FOR)
}
