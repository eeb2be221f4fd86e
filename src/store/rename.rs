//! Changing a person's handle, and remembering the ones they had.
//!
//! A board's record holds each message's author and that author's person by name, and `audit verify` compares the
//! messages that are served with it. So a message from before a rename must still be served under the handle of its
//! time.

use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::id::{BoardId, MemberId, PersonId};
use crate::model::{Name, Seq};

/// A column for a query that has a message as `m` and its sender as `s`: the handle that the sender's person had then.
/// It is null if they still have it.
pub(super) const FORMER_HANDLE: &str = "
    (SELECT f.handle FROM former_handles f
     WHERE f.board_id = s.board_id AND f.person_id = s.person_id AND f.until_seq >= m.seq
     ORDER BY f.until_seq LIMIT 1) AS former_handle";

/// A handle under which nothing happened on the board is not remembered.
pub fn remember_handle(tx: &mut Tx, board: BoardId, person: PersonId, handle: &Name, until: Seq) -> Result<()> {
    let sql = "INSERT INTO former_handles (board_id, person_id, until_seq, handle)
               VALUES (:board, :person, :until, :handle) ON CONFLICT DO NOTHING";
    tx.execute(sql, params![board, person, until, handle])
}

/// Includes the boards that the person has left.
pub fn boards_ever_joined(tx: &mut Tx, person: PersonId) -> Result<Vec<BoardId>> {
    let sql = "SELECT DISTINCT board_id FROM members WHERE person_id = :person ORDER BY board_id";
    tx.all(sql, params![person], |row| row.get("board_id"))
}

pub fn update_person(tx: &mut Tx, person: PersonId, handle: &Name) -> Result<()> {
    tx.execute("UPDATE people SET handle = :handle WHERE id = :person", params![person, handle])
}

pub fn update_member(tx: &mut Tx, member: MemberId, name: &Name) -> Result<()> {
    tx.execute("UPDATE members SET name = :name WHERE id = :member", params![member, name])
}
