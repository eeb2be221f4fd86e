//! Taking retracted words out of everything that holds them, or would still deliver them.

use super::message::StoredMessage;
use super::search;
use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::Seq;
use crate::model::id::{BoardId, MemberId};

/// Erases a message's body from its event, its row, the search index and, after the commit, the database's files.
pub fn erase(tx: &mut Tx, board: BoardId, message: &StoredMessage) -> Result<()> {
    let seq = message.seq;
    erase_payload(tx, board, seq)?;
    let sql = "UPDATE messages SET body = '', options = '[]', choice = NULL, bytes = 0
               WHERE board_id = :board AND seq = :seq RETURNING id";
    let id = tx.execute_returning_one(sql, params![board, seq], |row| row.get("id"))?;
    tx.to_unindex.push((id, search::terms_of_body(board, &message.post.body)));
    Ok(())
}

pub fn erase_task_event(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<()> {
    tx.execute("UPDATE deliveries SET quote = NULL WHERE board_id = :board AND seq = :seq", params![board, seq])?;
    erase_payload(tx, board, seq)
}

fn erase_payload(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<()> {
    tx.must_wipe = true;
    // The salt goes with the payload, or a short text could be guessed from the digest.
    let sql = "UPDATE events SET payload = NULL, salt = NULL WHERE board_id = :board AND seq = :seq";
    tx.execute(sql, params![board, seq])
}

/// Takes a message out of every inbox, and gives the members whose inboxes it was in.
///
/// Whoever was handed it counts as having received it, so that its receipts name all who may have seen it.
pub fn withdraw(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<MemberId>> {
    const OF_MESSAGE: &str = "board_id = :board AND seq = :seq AND notice IS NULL";
    let sql = format!(
        "UPDATE deliveries SET received_at = COALESCE(received_at, handed_at), lease_until = 0, held_until = 0, owes = 0
         WHERE {OF_MESSAGE} RETURNING member_id"
    );
    let members = tx.execute_returning(&sql, params![board, seq], |row| row.get("member_id"))?;
    tx.execute(&format!("DELETE FROM deliveries WHERE {OF_MESSAGE} AND received_at IS NULL"), params![board, seq])?;
    Ok(members)
}
