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
use crate::store::{self, Tx};

enum Source {
    Message(StoredMessage),
    Event(LogRow),
    Presence(PresenceChange),
}

impl Source {
    fn position(&self) -> LogPosition {
        match self {
            Source::Message(message) => LogPosition::of_event(message.seq),
            Source::Event(row) => LogPosition::of_event(row.event.entry.seq),
            Source::Presence(change) => change.position,
        }
    }

    fn at(&self) -> Time {
        match self {
            Source::Message(message) => message.at,
            Source::Event(row) => row.event.entry.at,
            Source::Presence(change) => change.at,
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
    let is_recent = |source: &Source| filter.since.is_none_or(|since| source.at() >= since);
    let mut found = read_sources(tx, &access, &range)?;
    if !range.oldest_first {
        // Going back in time, the first entry that is too old ends the log.
        found.reverse();
        found.truncate(found.iter().take_while(|source| is_recent(source)).count());
    }
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let next = found.last().filter(|_| has_more).map(Source::position);
    found.sort_by_key(Source::position);

    let mut events = Vec::new();
    for source in found.into_iter().filter(is_recent) {
        events.extend(entry(tx, &access, source)?);
    }
    Ok(Log { events, next })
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

fn read_messages(tx: &mut Tx, access: &BoardAccess, range: &Range) -> Result<Vec<StoredMessage>> {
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

/// None if the board's policy keeps it from the reader.
fn entry(tx: &mut Tx, access: &BoardAccess, source: Source) -> Result<Option<LogEntry>> {
    Ok(match source {
        Source::Message(stored) => {
            Some(wording::of_message(&message::view_without_reactions(&access.board, &access.me, stored)))
        }
        Source::Event(row) if record::may_read(tx, &access.board, &access.me, &row.event)? => {
            let author = row.actor.map(|id| agent::by_id(tx, id)).transpose()?;
            Some(wording::of_event(row.event, row.task, access.sender(author.as_ref())))
        }
        Source::Event(_) => None,
        Source::Presence(change) => Some(wording::of_presence(change)),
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
