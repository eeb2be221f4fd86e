use super::sql::json;
use super::{BoardId, Tx};
use crate::api::{MemberId, Result};
use crate::model::brake::PairCounter;

pub fn pair(tx: &mut Tx, from: MemberId, to: MemberId) -> Result<PairCounter> {
    let sql = "SELECT state FROM brakes WHERE from_id = ?1 AND to_id = ?2";
    Ok(tx.first(sql, &[&from, &to], |row| row.json())?.unwrap_or_default())
}

pub fn save(tx: &mut Tx, board: BoardId, from: MemberId, to: MemberId, pair: &PairCounter) -> Result<()> {
    let sql = "INSERT INTO brakes (from_id, to_id, board_id, state) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (from_id, to_id) DO UPDATE SET state = ?4";
    tx.execute(sql, &[&from, &to, &board, &json(pair)?]).map(drop)
}

pub fn on_board(tx: &mut Tx, board: BoardId) -> Result<Vec<(MemberId, MemberId, PairCounter)>> {
    let sql = "SELECT from_id, to_id, state FROM brakes WHERE board_id = ?1";
    tx.all(sql, &[&board], |row| Ok((row.next()?, row.next()?, row.json()?)))
}

pub fn delete(tx: &mut Tx, from: MemberId, to: MemberId) -> Result<()> {
    tx.execute("DELETE FROM brakes WHERE from_id = ?1 AND to_id = ?2", &[&from, &to]).map(drop)
}
