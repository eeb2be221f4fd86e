//! Removing a message's body for good.

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::{Call, message, record, replay};
use crate::api::{Code, Error, EventPayload, MemberId, OneMessage, Result};
use crate::model::{Name, Seq};
use crate::store::board::Lock;
use crate::store::{Change, PersonId, Tx, retraction};

/// Harmless to repeat. It works on an archived board too, since a secret is as much at risk there.
pub fn retract(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, seq: Seq) -> Result<OneMessage> {
    let mut access = access::enter(tx, call, board, Lock::Take)?;
    let stored = message::find(tx, &access, seq)?;
    let author = Some((stored.sender, stored.senders_person));
    require_author_or_owner(call, &access, author, &stored.post.from.name, seq)?;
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

/// `author` is the member who wrote it and their person, if they are known.
pub(super) fn require_author_or_owner(
    call: &Call,
    access: &BoardAccess,
    author: Option<(MemberId, PersonId)>,
    authors_name: &Name,
    seq: Seq,
) -> Result<()> {
    let me = &access.me;
    // A person could act as their agent anyway, but not once it is removed.
    let is_author = author.is_some_and(|(member, person)| member == me.id || (!me.is_agent() && person == me.person));
    if is_author || access.is_owner(call) {
        return Ok(());
    }
    let message = format!("Only its author, @{authors_name}, or an owner of {} may retract #{seq}.", access.board.name);
    Err(Error::new(Code::Forbidden, message, "Ask one of them. `aboard boards` names the owners."))
}
