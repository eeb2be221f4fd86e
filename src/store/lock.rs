use super::{BoardId, Tx};
use crate::api::{MemberId, ResourceLock, Result};
use crate::model::Time;

/// Those that hold now, each with its holder. A removed member holds none.
pub fn on_board(tx: &mut Tx, board: BoardId, now: Time) -> Result<Vec<(MemberId, ResourceLock)>> {
    let sql = "SELECT l.member_id, l.name, m.name, l.expires_at FROM locks l JOIN members m ON m.id = l.member_id
               WHERE l.board_id = ?1 AND l.expires_at > ?2 AND m.removed = 0";
    let mut locks: Vec<(MemberId, ResourceLock)> = tx.all(sql, &[&board, &now], |row| {
        Ok((row.next()?, ResourceLock { name: row.next()?, holder: row.next()?, expires_at: row.next()? }))
    })?;
    locks.sort_by(|(_, one), (_, other)| one.name.cmp(&other.name));
    Ok(locks)
}

pub fn save(tx: &mut Tx, board: BoardId, holder: MemberId, lock: &ResourceLock, now: Time) -> Result<()> {
    tx.execute(
        "DELETE FROM locks WHERE board_id = ?1 AND (expires_at <= ?2 OR name = ?3)",
        &[&board, &now, &lock.name],
    )?;
    let sql = "INSERT INTO locks (board_id, name, member_id, expires_at) VALUES (?1, ?2, ?3, ?4)";
    tx.execute(sql, &[&board, &lock.name, &holder, &lock.expires_at]).map(drop)
}

pub fn delete(tx: &mut Tx, board: BoardId, name: &str) -> Result<()> {
    tx.execute("DELETE FROM locks WHERE board_id = ?1 AND name = ?2", &[&board, &name]).map(drop)
}
