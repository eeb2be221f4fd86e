//! Everything that holds a message's body, or would still deliver it.

use super::message::{StoredMessage, board_terms};
use super::{BoardId, Tx};
use crate::api::{MemberId, Result};
use crate::model::{Seq, search};

/// The salt goes with the payload, or a short body could be guessed from the digest.
pub fn erase(tx: &mut Tx, board: BoardId, StoredMessage { seq, post, .. }: &StoredMessage) -> Result<()> {
    tx.execute("UPDATE events SET payload = NULL, salt = NULL WHERE board_id = ?1 AND seq = ?2", &[&board, seq])?;
    let sql = "UPDATE messages SET body = '', options = '[]', choice = NULL, bytes = 0
               WHERE board_id = ?1 AND seq = ?2 RETURNING id";
    let id = tx.one(sql, &[&board, seq], |row| row.next())?;
    tx.must_wipe = true;
    tx.to_erase.push((id, board_terms(board, &search::terms(&post.body))));
    Ok(())
}

/// Takes a message out of every inbox, and gives those that it was in.
///
/// Whoever was handed it counts as having received it, so that its receipts name all who may have seen it.
pub fn withdraw(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<MemberId>> {
    const ITS: &str = "board_id = ?1 AND seq = ?2 AND notice IS NULL";
    let settle = format!(
        "UPDATE deliveries SET received_at = COALESCE(received_at, handed_at), lease_until = 0, held_until = 0, owes = 0
         WHERE {ITS} RETURNING member_id"
    );
    let members = tx.all(&settle, &[&board, &seq], |row| row.next())?;
    tx.execute(&format!("DELETE FROM deliveries WHERE {ITS} AND received_at IS NULL"), &[&board, &seq])?;
    Ok(members)
}
