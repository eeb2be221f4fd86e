//! Changing a person's handle, and remembering the ones they had.
//!
//! A board's record holds each message's author and that author's person by name, and `audit verify` compares the
//! messages that are served with it. So a message from before a rename must still be served under the handle of its
//! time. Each board on which a renamed person has been has one row of `settings` for them, with their former handles.

use serde::{Deserialize, Serialize};

use super::sql::{Tx, json, params};
use crate::api::{Error, Result};
use crate::model::id::{BoardId, MemberId, PersonId};
use crate::model::{Name, Seq};

/// A column for a query that has a message's sender as `s`: the former handles of the sender's person, or null.
pub(super) const FORMER_HANDLES: &str =
    "(SELECT value FROM settings WHERE name = 'former handles ' || s.board_id || ' ' || s.person_id) AS former_handles";

#[derive(Serialize, Deserialize)]
struct FormerHandle {
    handle: Name,
    /// The board's last event before the rename.
    until: Seq,
}

/// Oldest first.
fn parse(stored: Option<String>) -> Result<Vec<FormerHandle>> {
    match stored {
        Some(text) => serde_json::from_str(&text).map_err(Error::internal),
        None => Ok(Vec::new()),
    }
}

/// The handle at the time of an event, given the column [`FORMER_HANDLES`]. None if it is still the person's handle.
pub(super) fn handle_at(stored: Option<String>, seq: Seq) -> Result<Option<Name>> {
    let former = parse(stored)?.into_iter().find(|former| seq <= former.until);
    Ok(former.map(|former| former.handle))
}

pub fn remember_handle(tx: &mut Tx, board: BoardId, person: PersonId, handle: &Name, until: Seq) -> Result<()> {
    let name = format!("former handles {board} {person}");
    let stored = tx.first("SELECT value FROM settings WHERE name = :name", params![name], |row| row.get("value"))?;
    let mut handles = parse(stored)?;
    handles.push(FormerHandle { handle: handle.clone(), until });
    let sql = "INSERT INTO settings (name, value) VALUES (:name, :value)
               ON CONFLICT (name) DO UPDATE SET value = :value";
    tx.execute(sql, params![name, value = json(&handles)?])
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
