//! Invites for people. Only their hashes are stored.

use super::sql::Row;
use super::{BoardId, PersonId, Tx};
use crate::api::Result;
use crate::model::{Name, Time};

pub struct StoredInvite {
    pub hash: String,
    pub maker: PersonId,
    pub makers_handle: Name,
    pub board: Option<Name>,
    pub expires_at: Time,
    pub used_by: Option<PersonId>,
}

const SELECT: &str = "SELECT l.hash, l.maker_id, p.handle, b.name, l.expires_at, l.used_by
                      FROM links l JOIN people p ON p.id = l.maker_id LEFT JOIN boards b ON b.id = l.board_id";

fn read(row: &mut Row) -> Result<StoredInvite> {
    Ok(StoredInvite {
        hash: row.next()?,
        maker: row.next()?,
        makers_handle: row.next()?,
        board: row.next()?,
        expires_at: row.next()?,
        used_by: row.next()?,
    })
}

pub fn insert(tx: &mut Tx, link: &StoredInvite, board: Option<BoardId>) -> Result<()> {
    let sql = "INSERT INTO links (hash, maker_id, board_id, expires_at) VALUES (?1, ?2, ?3, ?4)";
    tx.execute(sql, &[&link.hash, &link.maker, &board, &link.expires_at]).map(drop)
}

pub fn by_hash(tx: &mut Tx, hash: &str) -> Result<Option<StoredInvite>> {
    tx.first(&format!("{SELECT} WHERE l.hash = ?1"), &[&hash], read)
}

pub fn open(tx: &mut Tx, now: Time) -> Result<Vec<StoredInvite>> {
    tx.all(&format!("{SELECT} WHERE l.used_by IS NULL AND l.expires_at > ?1 ORDER BY l.expires_at"), &[&now], read)
}

pub fn mark_used(tx: &mut Tx, hash: &str, by: PersonId) -> Result<()> {
    tx.execute("UPDATE links SET used_by = ?2 WHERE hash = ?1", &[&hash, &by]).map(drop)
}

pub fn delete(tx: &mut Tx, hash: &str) -> Result<()> {
    tx.execute("DELETE FROM links WHERE hash = ?1", &[&hash]).map(drop)
}

pub fn delete_made_by(tx: &mut Tx, maker: PersonId) -> Result<()> {
    tx.execute("DELETE FROM links WHERE maker_id = ?1 AND used_by IS NULL", &[&maker]).map(drop)
}

pub fn forget_expired(tx: &mut Tx, before: Time) -> Result<()> {
    tx.execute("DELETE FROM links WHERE expires_at < ?1", &[&before]).map(drop)
}
