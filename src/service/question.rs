//! Dismissing a question without answering it.

use super::access;
use super::gate::{Admitted, AnyPerson};
use super::{inbox, message, post};
use crate::api::{NewMessage, OneMessage, Result};
use crate::model::{Name, Seq};
use crate::store::board::Lock;
use crate::store::{Change, Tx, agent, question};

/// Takes a question off the calling person's `attention` list. It changes nothing if the question is not there.
pub fn dismiss(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, seq: Seq) -> Result<OneMessage> {
    let access = access::enter(tx, call, board, Lock::Take)?;
    let stored = message::find(tx, &access, seq)?;
    if question::dismiss(tx, &access.me, seq, call.now)? {
        tx.announce(Change::Seat { board: access.board.id, member: access.me.id });
        // Otherwise the asker would wait for ever.
        let asker = agent::by_id(tx, stored.sender)?;
        let text = format!("@{} dismissed your question #{seq}, and will not answer it.", access.me.name);
        // An inbox holds one notice about a message. If that place is taken, a message has to say it.
        if !asker.removed && !inbox::notify(tx, &asker, seq, &text)? && !access.board.archived {
            let to = Some(vec![format!("@{}", asker.name)]);
            post::add(tx, call, board, NewMessage { body: text, to, ..NewMessage::default() })?;
        }
    }
    Ok(OneMessage { message: message::view(tx, &access, stored)? })
}
