//! Removing a message's body for good.

use super::access;
use super::{Call, message, record, replay};
use crate::api::{Code, Error, EventPayload, OneMessage, Result};
use crate::model::{Name, Seq};
use crate::store::board::Lock;
use crate::store::{Change, Tx, retraction};

/// Harmless to repeat. It works on an archived board too, since a secret is as much at risk there.
pub fn retract(tx: &mut Tx, call: &Call, board: &Name, seq: Seq) -> Result<OneMessage> {
    let mut access = access::enter(tx, call, board, Lock::Take)?;
    let stored = message::find(tx, &access, seq)?;
    // A person could act as their agent anyway, but not once it is removed.
    let is_author =
        if access.me.is_agent() { stored.sender == access.me.id } else { stored.senders_person == access.me.person };
    if !is_author && !access.is_owner(call) {
        let message =
            format!("Only its author, @{}, or an owner of {board} may retract #{seq}.", stored.post.from.name);
        return Err(Error::new(Code::Forbidden, message, "Ask one of them. `aboard boards` names the owners."));
    }
    if !stored.is_retracted() {
        let board_id = access.board.id;
        retraction::erase(tx, board_id, &stored)?;
        replay::forget_request(tx, stored.senders_person, &replay::PostedAt(board.clone(), seq))?;
        for member in retraction::withdraw(tx, board_id, seq)? {
            tx.announce(Change::Seat { board: board_id, member });
        }
        record::append(tx, call, &mut access, &EventPayload::Retraction { message: seq })?;
    }
    message::show(tx, call, board, seq)
}
