//! Invites that let a person onto the server, once. Only their hashes are stored, in the table `links`.

use super::sql::{Row, Tx, params};
use crate::api::Result;
use crate::model::id::{BoardId, CredentialId, PersonId};
use crate::model::{Name, Time};

pub struct StoredInvite {
    pub hash: String,
    pub maker: PersonId,
    pub makers_handle: Name,
    /// The key that it was made with, or that signed in the browser that made it.
    pub made_with: Option<CredentialId>,
    /// The board that the invited person is put on.
    pub board: Option<Name>,
    pub expires_at: Time,
    pub used_by: Option<PersonId>,
}

const SELECT: &str = "
    SELECT l.hash, l.maker_id, p.handle, l.made_with, b.name AS board, l.expires_at, l.used_by
    FROM links l JOIN people p ON p.id = l.maker_id LEFT JOIN boards b ON b.id = l.board_id";

fn read(row: &mut Row) -> Result<StoredInvite> {
    Ok(StoredInvite {
        hash: row.get("hash")?,
        maker: row.get("maker_id")?,
        makers_handle: row.get("handle")?,
        made_with: row.get("made_with")?,
        board: row.get("board")?,
        expires_at: row.get("expires_at")?,
        used_by: row.get("used_by")?,
    })
}

pub fn insert(tx: &mut Tx, invite: &StoredInvite, board: Option<BoardId>) -> Result<()> {
    let StoredInvite { hash, maker, made_with, expires_at, .. } = invite;
    let sql = "INSERT INTO links (hash, maker_id, made_with, board_id, expires_at)
               VALUES (:hash, :maker, :made_with, :board, :expires_at)";
    tx.execute(sql, params![hash, maker, made_with, board, expires_at])
}

pub fn by_hash(tx: &mut Tx, hash: &str) -> Result<Option<StoredInvite>> {
    tx.first(&format!("{SELECT} WHERE l.hash = :hash"), params![hash], read)
}

/// The invites that can still be used, soonest to expire first.
pub fn open(tx: &mut Tx, now: Time) -> Result<Vec<StoredInvite>> {
    let sql = format!("{SELECT} WHERE l.used_by IS NULL AND l.expires_at > :now ORDER BY l.expires_at");
    tx.all(&sql, params![now], read)
}

pub fn mark_used(tx: &mut Tx, hash: &str, by: PersonId) -> Result<()> {
    tx.execute("UPDATE links SET used_by = :by WHERE hash = :hash", params![hash, by])
}

pub fn delete(tx: &mut Tx, hash: &str) -> Result<()> {
    tx.execute("DELETE FROM links WHERE hash = :hash", params![hash])
}

/// Deletes a person's unused invites.
pub fn delete_made_by(tx: &mut Tx, maker: PersonId) -> Result<()> {
    tx.execute("DELETE FROM links WHERE maker_id = :maker AND used_by IS NULL", params![maker])
}

pub fn forget_expired(tx: &mut Tx, before: Time) -> Result<()> {
    tx.execute("DELETE FROM links WHERE expires_at < :before", params![before])
}
