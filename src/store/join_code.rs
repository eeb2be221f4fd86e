//! Join codes, which seat one of a person's own agents on a board. A code works only together with its maker's key.

use super::sql::{Row, Tx, params};
use crate::api::Result;
use crate::model::id::{BoardId, PersonId};
use crate::model::{Name, Time};

pub struct JoinCode {
    pub code: String,
    pub board: Name,
    pub role: Name,
    pub expires_at: Time,
}

const SELECT: &str =
    "SELECT j.code, b.name AS board, j.role, j.expires_at FROM join_codes j JOIN boards b ON b.id = j.board_id";

fn read(row: &mut Row) -> Result<JoinCode> {
    Ok(JoinCode {
        code: row.get("code")?,
        board: row.get("board")?,
        role: row.get("role")?,
        expires_at: row.get("expires_at")?,
    })
}

/// False if the person already has this code.
pub fn insert(tx: &mut Tx, person: PersonId, board: BoardId, join_code: &JoinCode) -> Result<bool> {
    let JoinCode { code, role, expires_at, .. } = join_code;
    let sql = "INSERT INTO join_codes (person_id, code, board_id, role, expires_at)
               VALUES (:person, :code, :board, :role, :expires_at) ON CONFLICT DO NOTHING";
    Ok(tx.execute_and_count(sql, params![person, code, board, role, expires_at])? > 0)
}

/// Also finds a code that has expired, until it is forgotten.
pub fn find(tx: &mut Tx, person: PersonId, code: &str) -> Result<Option<JoinCode>> {
    tx.first(&format!("{SELECT} WHERE j.person_id = :person AND j.code = :code"), params![person, code], read)
}

/// A person's codes that still work, soonest to expire first.
pub fn open(tx: &mut Tx, person: PersonId, now: Time) -> Result<Vec<JoinCode>> {
    let sql = format!("{SELECT} WHERE j.person_id = :person AND j.expires_at > :now ORDER BY j.expires_at");
    tx.all(&sql, params![person, now], read)
}

pub fn delete(tx: &mut Tx, person: PersonId, code: &str) -> Result<()> {
    tx.execute("DELETE FROM join_codes WHERE person_id = :person AND code = :code", params![person, code])
}

pub fn forget_expired(tx: &mut Tx, before: Time) -> Result<()> {
    tx.execute("DELETE FROM join_codes WHERE expires_at < :before", params![before])
}
