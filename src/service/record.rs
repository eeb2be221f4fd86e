use super::access::{self, Place};
use super::{Call, page_size};
use crate::api::{Error, Event, EventPage, Events, Happening, Result};
use crate::model::chain::{self, Link};
use crate::model::{Name, Seq};
use crate::store::agent::Member;
use crate::store::board::{Board, Lock};
use crate::store::{Tx, message, record};

/// Adds to the chain of a board whose lock is held.
pub(super) fn append(tx: &mut Tx, call: &Call, place: &mut Place, happening: &Happening) -> Result<Seq> {
    let payload = serde_json::to_value(happening).map_err(Error::internal)?;
    let seq = place.board.head + 1;
    let salt = call.random(format_args!("salt {} {seq}", place.board.id))[..32].to_owned();
    let link = Link {
        board: place.board.name.clone(),
        seq,
        at: call.now.max(place.board.active_at),
        kind: payload["kind"].as_str().unwrap_or_default().to_owned(),
        actor: place.me.name.clone(),
        digest: chain::digest(&salt, &payload),
        prev: place.board.head_hash.clone(),
    };
    let event = Event { hash: link.hash(), link, salt: Some(salt), payload: Some(payload), withheld: false };
    let task = if let Happening::Task(change) = happening { Some(change.task) } else { None };
    record::append(tx, &mut place.board, &event, task)?;
    Ok(seq)
}

pub fn events(tx: &mut Tx, call: &Call, board: &Name, page: EventPage) -> Result<Events> {
    let place = access::enter(tx, call, board, Lock::None)?;
    let mut events = record::after(tx, &place.board, page.after.unwrap_or(0), page_size(page.limit, 200)?)?;
    for event in &mut events {
        if !may_read(tx, &place.board, &place.me, event)? {
            (event.salt, event.payload, event.withheld) = (None, None, true);
        }
    }
    Ok(Events { events })
}

/// Whether a reader may see an event's payload. Its link is for all, so that each can verify the chain.
pub(super) fn may_read(tx: &mut Tx, board: &Board, reader: &Member, event: &Event) -> Result<bool> {
    let sight = access::sight(board, reader);
    if sight.only_for.is_none() {
        return Ok(true);
    }
    let about = match event.happening() {
        _ if event.link.kind == "message" => event.link.seq,
        Some(Happening::Reaction { message, .. }) => message,
        Some(Happening::Brake(brake)) => return Ok(brake.is_about(&reader.name)),
        _ => return Ok(true),
    };
    Ok(message::find(tx, sight, about)?.is_some())
}
