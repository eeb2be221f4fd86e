//! How far each person has read each board.

use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::Seq;
use crate::model::id::{BoardId, PersonId};

pub fn find(tx: &mut Tx, person: PersonId, board: BoardId) -> Result<Option<Seq>> {
    let sql = "SELECT seq FROM bookmarks WHERE person_id = :person AND board_id = :board";
    tx.first(sql, params![person, board], |row| row.get("seq"))
}

/// Never moves a bookmark back.
pub fn advance(tx: &mut Tx, person: PersonId, board: BoardId, seq: Seq) -> Result<()> {
    let sql = "INSERT INTO bookmarks (person_id, board_id, seq) VALUES (:person, :board, :seq)
               ON CONFLICT (person_id, board_id) DO UPDATE SET seq = excluded.seq WHERE bookmarks.seq < excluded.seq";
    tx.execute(sql, params![person, board, seq])
}

/// Counts a board's later messages, and stops at `at_most`.
pub fn count_after(tx: &mut Tx, board: BoardId, seq: Seq, at_most: u32) -> Result<i64> {
    let sql = "SELECT COUNT(*) AS count FROM (
                   SELECT 1 FROM messages WHERE board_id = :board AND seq > :seq ORDER BY seq LIMIT :at_most) later";
    tx.one(sql, params![board, seq, at_most], |row| row.get("count"))
}
