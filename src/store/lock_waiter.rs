//! The agents that wait for a named lock.

use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::Time;
use crate::model::id::{BoardId, MemberId};

pub struct Waiter {
    pub member: MemberId,
    pub name: String,
    pub expires_at: Time,
}

/// First come, first listed.
pub fn on_board(tx: &mut Tx, board: BoardId) -> Result<Vec<Waiter>> {
    let sql = "SELECT member_id, name, expires_at FROM lock_waiters WHERE board_id = :board ORDER BY id";
    tx.all(sql, params![board], |row| {
        Ok(Waiter { member: row.get("member_id")?, name: row.get("name")?, expires_at: row.get("expires_at")? })
    })
}

pub fn boards(tx: &mut Tx) -> Result<Vec<BoardId>> {
    tx.all("SELECT DISTINCT board_id FROM lock_waiters ORDER BY board_id", &[], |row| row.get("board_id"))
}

/// One that waits already keeps its place.
pub fn save(tx: &mut Tx, board: BoardId, Waiter { member, name, expires_at }: &Waiter) -> Result<()> {
    let sql = "INSERT INTO lock_waiters (board_id, member_id, name, expires_at)
               VALUES (:board, :member, :name, :expires_at)
               ON CONFLICT (board_id, member_id, name) DO UPDATE SET expires_at = :expires_at";
    tx.execute(sql, params![board, member, name, expires_at])
}

pub fn delete(tx: &mut Tx, board: BoardId, member: MemberId, name: &str) -> Result<()> {
    let sql = "DELETE FROM lock_waiters WHERE board_id = :board AND member_id = :member AND name = :name";
    tx.execute(sql, params![board, member, name])
}
