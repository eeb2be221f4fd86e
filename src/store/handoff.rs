use super::task::Task;
use super::{Tx, sql::Row};
use crate::api::{HandoffVersion, Result};
use crate::model::{Name, Seq};

const SELECT: &str = "SELECT h.seq, h.version, e.at, e.actor, h.taken_by FROM handoffs h CROSS JOIN events e
                      WHERE h.board_id = ?1 AND h.number = ?2 AND e.board_id = ?1 AND e.seq = h.seq + 0";

fn read(row: &mut Row) -> Result<(Seq, HandoffVersion)> {
    Ok((row.next()?, HandoffVersion { version: row.next()?, at: row.next()?, by: row.next()?, taken_by: row.next()? }))
}

pub fn insert(tx: &mut Tx, task: &Task, version: u32, seq: Seq) -> Result<()> {
    let sql = "INSERT INTO handoffs (board_id, number, version, seq) VALUES (?1, ?2, ?3, ?4)";
    tx.execute(sql, &[&task.board, &task.number, &version, &seq]).map(drop)
}

/// With the number of its event.
pub fn find(tx: &mut Tx, task: &Task, version: u32) -> Result<Option<(Seq, HandoffVersion)>> {
    tx.first(&format!("{SELECT} AND h.version = ?3"), &[&task.board, &task.number, &version], read)
}

/// The newest versions, oldest first.
pub fn chain(tx: &mut Tx, task: &Task, limit: u32) -> Result<Vec<HandoffVersion>> {
    let sql = format!("{SELECT} ORDER BY h.version DESC LIMIT ?3");
    Ok(tx.all(&sql, &[&task.board, &task.number, &limit], read)?.into_iter().rev().map(|(_, link)| link).collect())
}

pub fn mark_taken(tx: &mut Tx, task: &Task, version: u32, by: &Name) -> Result<()> {
    let sql = "UPDATE handoffs SET taken_by = ?4 WHERE board_id = ?1 AND number = ?2 AND version = ?3";
    tx.execute(sql, &[&task.board, &task.number, &version, by]).map(drop)
}
