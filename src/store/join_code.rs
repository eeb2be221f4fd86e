use super::sql::Row;
use super::{BoardId, PersonId, Tx};
use crate::api::Result;
use crate::model::{Name, Time};

pub struct JoinCode {
    pub code: String,
    pub board: Name,
    pub role: Name,
    pub expires_at: Time,
}

const SELECT: &str = "SELECT j.code, b.name, j.role, j.expires_at FROM join_codes j JOIN boards b ON b.id = j.board_id";

fn read(row: &mut Row) -> Result<JoinCode> {
    Ok(JoinCode { code: row.next()?, board: row.next()?, role: row.next()?, expires_at: row.next()? })
}

/// False if the person already has this code.
pub fn insert(tx: &mut Tx, person: PersonId, board: BoardId, code: &JoinCode) -> Result<bool> {
    let sql = "INSERT INTO join_codes (person_id, code, board_id, role, expires_at) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT DO NOTHING";
    Ok(tx.execute(sql, &[&person, &code.code, &board, &code.role, &code.expires_at])? > 0)
}

pub fn find(tx: &mut Tx, person: PersonId, code: &str) -> Result<Option<JoinCode>> {
    tx.first(&format!("{SELECT} WHERE j.person_id = ?1 AND j.code = ?2"), &[&person, &code], read)
}

pub fn open(tx: &mut Tx, person: PersonId, now: Time) -> Result<Vec<JoinCode>> {
    tx.all(
        &format!("{SELECT} WHERE j.person_id = ?1 AND j.expires_at > ?2 ORDER BY j.expires_at"),
        &[&person, &now],
        read,
    )
}

pub fn delete(tx: &mut Tx, person: PersonId, code: &str) -> Result<()> {
    tx.execute("DELETE FROM join_codes WHERE person_id = ?1 AND code = ?2", &[&person, &code]).map(drop)
}

pub fn forget_expired(tx: &mut Tx, before: Time) -> Result<()> {
    tx.execute("DELETE FROM join_codes WHERE expires_at < ?1", &[&before]).map(drop)
}
