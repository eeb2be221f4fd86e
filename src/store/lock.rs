//! The named locks that members take with `aboard lock`. They have nothing to do with the database's own locks.

use super::sql::{Tx, params};
use crate::api::{ResourceLock, Result};
use crate::model::Time;
use crate::model::id::{BoardId, MemberId};

/// The locks that are held now, by name, each with its holder. A removed member holds none.
pub fn on_board(tx: &mut Tx, board: BoardId, now: Time) -> Result<Vec<(MemberId, ResourceLock)>> {
    let sql = "SELECT l.name, m.name AS holder, l.expires_at, l.member_id
               FROM locks l JOIN members m ON m.id = l.member_id
               WHERE l.board_id = :board AND l.expires_at > :now AND m.removed = 0";
    let mut locks: Vec<(MemberId, ResourceLock)> = tx.all(sql, params![board, now], |row| {
        let lock =
            ResourceLock { name: row.get("name")?, holder: row.get("holder")?, expires_at: row.get("expires_at")? };
        Ok((row.get("member_id")?, lock))
    })?;
    locks.sort_by(|(_, one), (_, other)| one.name.cmp(&other.name));
    Ok(locks)
}

/// Replaces any lock of the same name, and forgets the board's expired ones.
pub fn save(tx: &mut Tx, board: BoardId, holder: MemberId, lock: &ResourceLock, now: Time) -> Result<()> {
    let ResourceLock { name, expires_at, .. } = lock;
    let sql = "DELETE FROM locks WHERE board_id = :board AND (expires_at <= :now OR name = :name)";
    tx.execute(sql, params![board, now, name])?;
    let sql = "INSERT INTO locks (board_id, name, member_id, expires_at) VALUES (:board, :name, :holder, :expires_at)";
    tx.execute(sql, params![board, name, holder, expires_at])
}

pub fn delete(tx: &mut Tx, board: BoardId, name: &str) -> Result<()> {
    tx.execute("DELETE FROM locks WHERE board_id = :board AND name = :name", params![board, name])
}
