//! Captured transcripts. Each capture of a session's transcript is a generation, which has numbered entries.

use super::sql::{Row, Slot, Tx, json, params};
use crate::api::{Generation, HistoryEntry, Result};
use crate::model::id::DeviceId;
use crate::model::session::SessionRef;

/// One write erases about this much, and at most this many entries.
const SLICE_BYTES: i64 = 1 << 20;
const SLICE_ENTRIES: u32 = 1000;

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
///
/// An upload that has started again writes over the entries of the one before.
pub fn append(tx: &mut Tx, generation: &Generation, entry: &HistoryEntry) -> Result<()> {
    let Generation { session, number, entries, .. } = generation;
    let sql = "INSERT INTO history (session_id, generation, position, entry)
               VALUES (:session, :number, :position, :entry)
               ON CONFLICT (session_id, generation, position) DO UPDATE SET entry = :entry";
    tx.execute(sql, params![session, number, position = entries, entry = json(entry)?])
}

/// A generation's entries in order, without the first `skipped`. Each is numbered by how many come before it.
pub fn entries(tx: &mut Tx, generation: &Generation, skipped: u32, limit: u32) -> Result<Vec<Slot<HistoryEntry>>> {
    let Generation { session, number, entries, .. } = generation;
    let sql = "SELECT position, entry FROM history
               WHERE session_id = :session AND generation = :number AND position >= :skipped AND position < :entries
               ORDER BY position LIMIT :limit";
    tx.page(sql, params![session, number, skipped, entries, limit], |row| {
        Ok(Some((row.get("position")?, row.json("entry")?)))
    })
}

/// None if its generation has been deleted.
pub fn entry(tx: &mut Tx, session: SessionRef, generation: u32, position: i64) -> Result<Option<HistoryEntry>> {
    let sql = "SELECT h.entry FROM generations g
               JOIN history h ON h.session_id = g.session_id AND h.generation = g.number
               WHERE g.session_id = :session AND g.number = :generation AND h.position = :position";
    tx.first(sql, params![session, generation, position], |row| row.json("entry"))
}

/// Leaves a generation's entries, from this position on, for [`erase_slice`] to erase.
pub fn discard_entries(tx: &mut Tx, session: SessionRef, generation: u32, first: u32) -> Result<()> {
    let sql = "INSERT INTO discarded_history (session_id, generation, first_position)
               VALUES (:session, :generation, :first)
               ON CONFLICT (session_id, generation) DO UPDATE SET first_position = :first";
    tx.execute(sql, params![session, generation, first])
}

pub fn has_entries_from(tx: &mut Tx, session: SessionRef, generation: u32, first: u32) -> Result<bool> {
    let sql = "SELECT position FROM history
               WHERE session_id = :session AND generation = :generation AND position >= :first LIMIT 1";
    Ok(tx.first(sql, params![session, generation, first], |_| Ok(()))?.is_some())
}

/// Erases some discarded entries. False if nothing was left to do.
pub fn erase_slice(tx: &mut Tx) -> Result<bool> {
    const OF_GENERATION: &str = "session_id = :session AND generation = :generation";
    let sql = "SELECT session_id, generation, first_position FROM discarded_history LIMIT 1";
    let discarded: Option<(SessionRef, u32, u32)> = tx
        .lock_first(sql, &[], |row| Ok((row.get("session_id")?, row.get("generation")?, row.get("first_position")?)))?;
    let Some((session, generation, first)) = discarded else { return Ok(false) };

    let sql = format!(
        "SELECT position, octet_length(entry) AS bytes FROM history
         WHERE {OF_GENERATION} AND position >= :first ORDER BY position LIMIT {SLICE_ENTRIES}"
    );
    let sizes: Vec<(u32, i64)> =
        tx.all(&sql, params![session, generation, first], |row| Ok((row.get("position")?, row.get("bytes")?)))?;
    let mut end = first;
    let mut slice_bytes = 0;
    for (position, bytes) in sizes {
        if slice_bytes < SLICE_BYTES {
            slice_bytes += bytes;
            end = position + 1;
        }
    }
    if end == first {
        tx.must_wipe = true;
        tx.execute(&format!("DELETE FROM discarded_history WHERE {OF_GENERATION}"), params![session, generation])?;
    } else {
        let sql = format!("DELETE FROM history WHERE {OF_GENERATION} AND position >= :first AND position < :end");
        tx.execute(&sql, params![session, generation, first, end])?;
        discard_entries(tx, session, generation, end)?;
    }
    Ok(true)
}

/// Nobody can read it from now on. Its entries are erased later.
pub fn delete(tx: &mut Tx, session: SessionRef, number: u32) -> Result<()> {
    discard_entries(tx, session, number, 0)?;
    tx.execute("DELETE FROM generations WHERE session_id = :session AND number = :number", params![session, number])
}
