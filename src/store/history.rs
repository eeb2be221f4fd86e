//! Captured transcripts.

use super::Tx;
use super::device::DeviceId;
use super::sql::{Row, json};
use crate::api::{Generation, HistoryEntry, Result};
use crate::model::session::SessionRef;

pub struct StoredGeneration {
    pub about: Generation,
    pub unique_id: String,
    pub awaited_from: Option<DeviceId>,
    /// The device's name for the reading that the entries so far are from, with their digest and size.
    pub reading: String,
    pub digest: String,
    pub bytes: i64,
}

const SELECT: &str = "SELECT about, mark, awaited_from, reading, digest, bytes FROM generations";

fn read(row: &mut Row) -> Result<StoredGeneration> {
    let (about, unique_id, awaited_from) = (row.json()?, row.next()?, row.next()?);
    Ok(StoredGeneration {
        about,
        unique_id,
        awaited_from,
        reading: row.next()?,
        digest: row.next()?,
        bytes: row.next()?,
    })
}

pub fn of_session(tx: &mut Tx, session: SessionRef) -> Result<Vec<StoredGeneration>> {
    tx.all(&format!("{SELECT} WHERE session_id = ?1 ORDER BY number"), &[&session], read)
}

pub fn awaited_from(tx: &mut Tx, device: DeviceId) -> Result<Vec<StoredGeneration>> {
    tx.all(&format!("{SELECT} WHERE awaited_from = ?1 ORDER BY session_id, number"), &[&device], read)
}

pub fn save(
    tx: &mut Tx,
    StoredGeneration { about, unique_id, awaited_from, reading, digest, bytes }: &StoredGeneration,
) -> Result<()> {
    let sql = "INSERT INTO generations (session_id, number, mark, awaited_from, reading, digest, bytes, about)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (session_id, number)
               DO UPDATE SET (awaited_from, reading, digest, bytes, about) = (?4, ?5, ?6, ?7, ?8)";
    tx.execute(sql, &[&about.session, &about.number, unique_id, awaited_from, reading, digest, bytes, &json(about)?])?;
    Ok(())
}

/// Puts an entry after those that the generation counts.
pub fn append(tx: &mut Tx, to: &Generation, entry: &HistoryEntry) -> Result<()> {
    let sql = "INSERT INTO history (session_id, generation, position, entry) VALUES (?1, ?2, ?3, ?4)";
    tx.execute(sql, &[&to.session, &to.number, &to.entries, &json(entry)?]).map(drop)
}

pub fn entries(tx: &mut Tx, of: &Generation, after: u32, limit: u32) -> Result<Vec<HistoryEntry>> {
    let sql = "SELECT entry FROM history WHERE session_id = ?1 AND generation = ?2 AND position >= ?3
               ORDER BY position LIMIT ?4";
    tx.all(sql, &[&of.session, &of.number, &after, &limit], |row| row.json())
}

pub fn delete_entries(tx: &mut Tx, of: &Generation) -> Result<()> {
    let sql = "DELETE FROM history WHERE session_id = ?1 AND generation = ?2";
    tx.must_wipe |= tx.execute(sql, &[&of.session, &of.number])? > 0;
    Ok(())
}

pub fn delete(tx: &mut Tx, it: &Generation) -> Result<()> {
    delete_entries(tx, it)?;
    tx.execute("DELETE FROM generations WHERE session_id = ?1 AND number = ?2", &[&it.session, &it.number]).map(drop)
}
