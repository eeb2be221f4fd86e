//! The loop brake's count of how often one agent has woken another.

use super::sql::{Tx, json, params};
use crate::api::Result;
use crate::model::brake::PairCounter;
use crate::model::id::{BoardId, MemberId};

/// A pair that has no row has counted nothing yet.
pub fn pair(tx: &mut Tx, from: MemberId, to: MemberId) -> Result<PairCounter> {
    let sql = "SELECT state FROM brakes WHERE from_id = :from AND to_id = :to";
    let counter = tx.first(sql, params![from, to], |row| row.json("state"))?;
    Ok(counter.unwrap_or_default())
}

pub fn save(tx: &mut Tx, board: BoardId, from: MemberId, to: MemberId, counter: &PairCounter) -> Result<()> {
    let sql = "INSERT INTO brakes (from_id, to_id, board_id, state) VALUES (:from, :to, :board, :state)
               ON CONFLICT (from_id, to_id) DO UPDATE SET state = :state";
    tx.execute(sql, params![from, to, board, state = json(counter)?])
}

/// Each sender, recipient and their counter.
pub fn on_board(tx: &mut Tx, board: BoardId) -> Result<Vec<(MemberId, MemberId, PairCounter)>> {
    let sql = "SELECT from_id, to_id, state FROM brakes WHERE board_id = :board";
    tx.all(sql, params![board], |row| Ok((row.get("from_id")?, row.get("to_id")?, row.json("state")?)))
}

pub fn delete(tx: &mut Tx, from: MemberId, to: MemberId) -> Result<()> {
    tx.execute("DELETE FROM brakes WHERE from_id = :from AND to_id = :to", params![from, to])
}
