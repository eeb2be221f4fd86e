//! How far each person has read each board.

use super::{BoardId, PersonId, Tx};
use crate::api::Result;
use crate::model::Seq;

pub fn find(tx: &mut Tx, person: PersonId, board: BoardId) -> Result<Option<Seq>> {
    tx.first("SELECT seq FROM bookmarks WHERE person_id = ?1 AND board_id = ?2", &[&person, &board], |row| row.next())
}

pub fn advance(tx: &mut Tx, person: PersonId, board: BoardId, seq: Seq) -> Result<()> {
    let sql = "INSERT INTO bookmarks (person_id, board_id, seq) VALUES (?1, ?2, ?3)
               ON CONFLICT (person_id, board_id) DO UPDATE SET seq = excluded.seq WHERE bookmarks.seq < excluded.seq";
    tx.execute(sql, &[&person, &board, &seq]).map(drop)
}

pub fn count_after(tx: &mut Tx, board: BoardId, seq: Seq, at_most: u32) -> Result<i64> {
    let sql =
        "SELECT COUNT(*) FROM (SELECT 1 FROM messages WHERE board_id = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3) later";
    tx.one(sql, &[&board, &seq, &at_most], |row| row.next())
}
