//! A board's record: appending events to its hash chain, and deciding who may read each.

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::input::page_size;
use super::page::Page;
use super::{Call, rate};
use crate::api::{Brake, Error, Event, EventPage, EventPayload, Events, Result};
use crate::model::chain::{self, ChainEntry};
use crate::model::{Name, Seq};
use crate::store::agent::Member;
use crate::store::board::{Board, Lock};
use crate::store::{Slot, Tx, message, record};

/// Adds to the chain of a board whose lock is held.
pub(super) fn append(tx: &mut Tx, call: &Call, access: &mut BoardAccess, content: &EventPayload) -> Result<Seq> {
    rate::count(tx, call, &mut access.me, content)?;
    let payload = serde_json::to_value(content).map_err(Error::internal)?;
    let seq = access.board.head + 1;
    let salt = call.random(format_args!("salt {} {seq}", access.board.id))[..32].to_owned();
    let entry = ChainEntry {
        board: access.board.name.clone(),
        seq,
        at: call.now.max(access.board.active_at),
        kind: payload["kind"].as_str().unwrap_or_default().to_owned(),
        actor: access.me.name.clone(),
        digest: chain::digest(&salt, &payload),
        prev: access.board.head_hash.clone(),
    };
    let event = Event { hash: entry.hash(), entry, salt: Some(salt), payload: Some(payload), withheld: false };
    let task = if let EventPayload::Task(change) = content { Some(change.task) } else { None };
    record::append(tx, &mut access.board, &event, access.me.id, task)?;
    Ok(seq)
}

pub fn events(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, page: EventPage) -> Result<Page<Events>> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let found = record::page(tx, &access.board, page.after.unwrap_or(0), page_size(page.limit, 200)?)?;
    let slots = Slot::map_all(found, |event| view(tx, &access, event))?;
    Ok(Page { frame: Events { events: Vec::new() }, slots })
}

/// An event that did not fit on its page.
pub fn event(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, seq: Seq) -> Result<Event> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let event = record::by_seq(tx, &access.board, seq)?.event;
    view(tx, &access, event)
}

fn view(tx: &mut Tx, access: &BoardAccess, event: Event) -> Result<Event> {
    let is_readable = may_read(tx, &access.board, &access.me, &event)?;
    Ok(if is_readable { event } else { Event { salt: None, payload: None, withheld: true, ..event } })
}

/// Who may read an event's payload, apart from those who may read all of the board's messages.
enum Readers {
    Everybody,
    /// Whoever may read the message with this number.
    OfMessage(Seq),
    /// The two agents that the loop brake holds apart.
    OfBrake(Brake),
}

/// This has no catch-all arm on purpose: a new kind of event does not compile until somebody says who may read it.
fn readers_of(payload: EventPayload, seq: Seq) -> Readers {
    match payload {
        EventPayload::Message(_) => Readers::OfMessage(seq),
        EventPayload::Reaction { message, .. } => Readers::OfMessage(message),
        EventPayload::Brake(brake) => Readers::OfBrake(brake),
        EventPayload::BoardCreated { .. }
        | EventPayload::BoardChanged(_)
        | EventPayload::PersonJoined { .. }
        | EventPayload::PersonChanged { .. }
        | EventPayload::PersonRemoved { .. }
        | EventPayload::AgentJoined { .. }
        | EventPayload::AgentChanged { .. }
        | EventPayload::AgentRemoved { .. }
        | EventPayload::Retraction { .. }
        | EventPayload::Task(_)
        | EventPayload::Granted(_)
        | EventPayload::GrantSuspended { .. }
        | EventPayload::GrantConfirmed { .. }
        | EventPayload::GrantRevoked { .. }
        | EventPayload::Locked(_)
        | EventPayload::Unlocked(_)
        | EventPayload::Dispatch(_)
        | EventPayload::Permission { .. }
        | EventPayload::Stall { .. }
        | EventPayload::RuleSet { .. }
        | EventPayload::RuleEnded { .. } => Readers::Everybody,
    }
}

/// Whether a reader may see an event's payload. Everybody sees its chain entry, so that each can verify the chain.
pub(super) fn may_read(tx: &mut Tx, board: &Board, reader: &Member, event: &Event) -> Result<bool> {
    // A board's people read all of it, under any policy.
    if !reader.is_agent() {
        return Ok(true);
    }
    let visibility = access::visibility(board, reader);
    let reads_all_messages = visibility.only_for.is_none();
    let readers = match event.known_payload() {
        Some(payload) => readers_of(payload, event.entry.seq),
        // What has been retracted has no payload.
        None if event.entry.kind == "message" => Readers::OfMessage(event.entry.seq),
        None if event.entry.kind == "task" => Readers::Everybody,
        // A newer server wrote it, and only that server knows who may read it.
        None if is_intact(event) => return Ok(false),
        // It was tampered with, which an audit can find only if it is shown.
        None => return Ok(reads_all_messages),
    };
    Ok(match readers {
        _ if reads_all_messages => true,
        Readers::Everybody => true,
        Readers::OfMessage(seq) => message::find(tx, visibility, seq)?.is_some(),
        Readers::OfBrake(brake) => brake.is_about(&reader.name),
    })
}

fn is_intact(event: &Event) -> bool {
    let (Some(salt), Some(payload)) = (&event.salt, &event.payload) else { return false };
    chain::digest(salt, payload) == event.entry.digest
}
