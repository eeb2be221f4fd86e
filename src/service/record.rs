use super::access::{self, Place};
use super::{Call, page_size};
use crate::api::{Error, Event, EventPage, Events, Happening, Result};
use crate::model::chain::{self, Link};
use crate::model::{Name, Seq};
use crate::store::board::Lock;
use crate::store::{Tx, record};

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
    record::append(tx, &mut place.board, &Event { hash: link.hash(), link, salt: Some(salt), payload: Some(payload) })?;
    Ok(seq)
}

pub fn events(tx: &mut Tx, call: &Call, board: &Name, page: EventPage) -> Result<Events> {
    let place = access::enter(tx, call, board, Lock::None)?;
    Ok(Events { events: record::after(tx, &place.board, page.after.unwrap_or(0), page_size(page.limit, 200)?)? })
}
