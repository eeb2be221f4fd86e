//! The loop brake's count of how often one agent has woken another.

use super::sql::{Row, Tx, json, params};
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
    let sql =
        "INSERT INTO brakes (from_id, to_id, board_id, state, tripped) VALUES (:from, :to, :board, :state, :tripped)
               ON CONFLICT (from_id, to_id) DO UPDATE SET state = :state, tripped = :tripped";
    tx.execute(sql, params![from, to, board, state = json(counter)?, tripped = counter.trips > 0])
}

/// A sender, a recipient and their counter.
type Pair = (MemberId, MemberId, PairCounter);

fn read(row: &mut Row) -> Result<Pair> {
    Ok((row.get("from_id")?, row.get("to_id")?, row.json("state")?))
}

/// The pairs that an agent is part of.
pub fn of_agent(tx: &mut Tx, agent: MemberId) -> Result<Vec<Pair>> {
    let sql = "SELECT from_id, to_id, state FROM brakes WHERE from_id = :agent
               UNION ALL SELECT from_id, to_id, state FROM brakes WHERE to_id = :agent AND from_id <> :agent";
    tx.all(sql, params![agent], read)
}

/// The pairs for which the brake has ever come on.
pub fn tripped(tx: &mut Tx, board: BoardId) -> Result<Vec<Pair>> {
    tx.all("SELECT from_id, to_id, state FROM brakes WHERE board_id = :board AND tripped = 1", params![board], read)
}

pub fn delete(tx: &mut Tx, from: MemberId, to: MemberId) -> Result<()> {
    tx.execute("DELETE FROM brakes WHERE from_id = :from AND to_id = :to", params![from, to])
}
