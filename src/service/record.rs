use super::access::{self, BoardAccess};
use super::{Call, page_size};
use crate::api::{Error, Event, EventPage, EventPayload, Events, Result};
use crate::model::chain::{self, ChainEntry};
use crate::model::{Name, Seq};
use crate::store::agent::Member;
use crate::store::board::{Board, Lock};
use crate::store::{Tx, message, record};

/// Adds to the chain of a board whose lock is held.
pub(super) fn append(tx: &mut Tx, call: &Call, access: &mut BoardAccess, known: &EventPayload) -> Result<Seq> {
    let payload = serde_json::to_value(known).map_err(Error::internal)?;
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
    let task = if let EventPayload::Task(change) = known { Some(change.task) } else { None };
    record::append(tx, &mut access.board, &event, task)?;
    Ok(seq)
}

pub fn events(tx: &mut Tx, call: &Call, board: &Name, page: EventPage) -> Result<Events> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let mut events = record::after(tx, &access.board, page.after.unwrap_or(0), page_size(page.limit, 200)?)?;
    for event in &mut events {
        if !may_read(tx, &access.board, &access.me, event)? {
            (event.salt, event.payload, event.withheld) = (None, None, true);
        }
    }
    Ok(Events { events })
}

/// Whether a reader may see an event's payload. Its link is for all, so that each can verify the chain.
pub(super) fn may_read(tx: &mut Tx, board: &Board, reader: &Member, event: &Event) -> Result<bool> {
    let visibility = access::visibility(board, reader);
    if visibility.only_for.is_none() {
        return Ok(true);
    }
    let about = match event.known_payload() {
        _ if event.entry.kind == "message" => event.entry.seq,
        Some(EventPayload::Reaction { message, .. }) => message,
        Some(EventPayload::Brake(brake)) => return Ok(brake.is_about(&reader.name)),
        _ => return Ok(true),
    };
    Ok(message::find(tx, visibility, about)?.is_some())
}
