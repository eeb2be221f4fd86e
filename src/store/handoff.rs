//! The versions of a task's handoff. What a version says is in its event, and not here.

use super::sql::{Row, Tx, params};
use super::task::Task;
use crate::api::{HandoffVersion, Result};
use crate::model::{Name, Seq};

/// CROSS JOIN makes SQLite start from the handoffs, and `+ 0` does so for PostgreSQL.
const SELECT_OF_TASK: &str = "
    SELECT h.seq, h.version, e.at, e.actor, h.taken_by FROM handoffs h CROSS JOIN events e
    WHERE h.board_id = :board AND h.number = :task AND e.board_id = :board AND e.seq = h.seq + 0";

fn read(row: &mut Row) -> Result<HandoffVersion> {
    Ok(HandoffVersion {
        version: row.get("version")?,
        at: row.get("at")?,
        by: row.get("actor")?,
        taken_by: row.get("taken_by")?,
    })
}

pub fn insert(tx: &mut Tx, task: &Task, version: u32, seq: Seq) -> Result<()> {
    let sql = "INSERT INTO handoffs (board_id, number, version, seq) VALUES (:board, :task, :version, :seq)";
    tx.execute(sql, params![board = task.board, task = task.number, version, seq])
}

/// One version, with the number of its event.
pub fn find(tx: &mut Tx, task: &Task, version: u32) -> Result<Option<(Seq, HandoffVersion)>> {
    let sql = format!("{SELECT_OF_TASK} AND h.version = :version");
    tx.first(&sql, params![board = task.board, task = task.number, version], |row| Ok((row.get("seq")?, read(row)?)))
}

/// The newest versions, oldest first.
pub fn chain(tx: &mut Tx, task: &Task, limit: u32) -> Result<Vec<HandoffVersion>> {
    let sql = format!("{SELECT_OF_TASK} ORDER BY h.version DESC LIMIT :limit");
    let mut versions = tx.all(&sql, params![board = task.board, task = task.number, limit], read)?;
    versions.reverse();
    Ok(versions)
}

pub fn mark_taken(tx: &mut Tx, task: &Task, version: u32, by: &Name) -> Result<()> {
    let sql = "UPDATE handoffs SET taken_by = :by WHERE board_id = :board AND number = :task AND version = :version";
    tx.execute(sql, params![board = task.board, task = task.number, version, by])
}
