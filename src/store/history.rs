//! Captured transcripts. Each capture of a session's transcript is a generation, which has numbered entries.

use super::sql::{Row, Tx, json, params};
use crate::api::{Generation, HistoryEntry, Result};
use crate::model::id::DeviceId;
use crate::model::session::SessionRef;

pub struct StoredGeneration {
    /// What the API shows of it.
    pub about: Generation,
    /// Random. The device names the generation by this as it uploads.
    pub unique_id: String,
    /// The device that has yet to send it.
    pub awaited_from: Option<DeviceId>,
    /// The device's name for its pass over the transcript. An upload from another pass starts the generation again.
    pub reading: String,
    /// A running hash of the entries that have arrived.
    pub digest: String,
    /// The size of the entries that have arrived.
    pub bytes: i64,
}

const SELECT: &str = "SELECT about, mark, awaited_from, reading, digest, bytes FROM generations";

fn read(row: &mut Row) -> Result<StoredGeneration> {
    Ok(StoredGeneration {
        about: row.json("about")?,
        unique_id: row.get("mark")?,
        awaited_from: row.get("awaited_from")?,
        reading: row.get("reading")?,
        digest: row.get("digest")?,
        bytes: row.get("bytes")?,
    })
}

pub fn of_session(tx: &mut Tx, session: SessionRef) -> Result<Vec<StoredGeneration>> {
    tx.all(&format!("{SELECT} WHERE session_id = :session ORDER BY number"), params![session], read)
}

pub fn awaited_from(tx: &mut Tx, device: DeviceId) -> Result<Vec<StoredGeneration>> {
    tx.all(&format!("{SELECT} WHERE awaited_from = :device ORDER BY session_id, number"), params![device], read)
}

pub fn save(tx: &mut Tx, generation: &StoredGeneration) -> Result<()> {
    let StoredGeneration { about, unique_id, awaited_from, reading, digest, bytes } = generation;
    let Generation { session, number, .. } = about;
    let sql = "INSERT INTO generations (session_id, number, mark, awaited_from, reading, digest, bytes, about)
               VALUES (:session, :number, :unique_id, :awaited_from, :reading, :digest, :bytes, :about)
               ON CONFLICT (session_id, number) DO UPDATE
               SET awaited_from = :awaited_from, reading = :reading, digest = :digest, bytes = :bytes, about = :about";
    tx.execute(sql, params![session, number, unique_id, awaited_from, reading, digest, bytes, about = json(about)?])
}

/// Puts an entry after those that the generation counts. The caller then counts it.
pub fn append(tx: &mut Tx, generation: &Generation, entry: &HistoryEntry) -> Result<()> {
    let Generation { session, number, entries, .. } = generation;
    let sql = "INSERT INTO history (session_id, generation, position, entry)
               VALUES (:session, :number, :position, :entry)";
    tx.execute(sql, params![session, number, position = entries, entry = json(entry)?])
}

/// A generation's entries in order, without the first `skipped`.
pub fn entries(tx: &mut Tx, generation: &Generation, skipped: u32, limit: u32) -> Result<Vec<HistoryEntry>> {
    let Generation { session, number, .. } = generation;
    let sql = "SELECT entry FROM history WHERE session_id = :session AND generation = :number AND position >= :skipped
               ORDER BY position LIMIT :limit";
    tx.all(sql, params![session, number, skipped, limit], |row| row.json("entry"))
}

pub fn delete_entries(tx: &mut Tx, generation: &Generation) -> Result<()> {
    let Generation { session, number, .. } = generation;
    let sql = "DELETE FROM history WHERE session_id = :session AND generation = :number";
    let deleted = tx.execute_and_count(sql, params![session, number])?;
    if deleted > 0 {
        tx.must_wipe = true;
    }
    Ok(())
}

pub fn delete(tx: &mut Tx, generation: &Generation) -> Result<()> {
    delete_entries(tx, generation)?;
    let Generation { session, number, .. } = generation;
    tx.execute("DELETE FROM generations WHERE session_id = :session AND number = :number", params![session, number])
}
