use super::board::Board;
use super::sql::Row;
use super::{Change, Tx};
use crate::api::{Event, Result};
use crate::model::Seq;
use crate::model::chain::ChainEntry;
use crate::model::task::TaskRef;

/// Appends an event and moves the board's head to it.
pub fn append(tx: &mut Tx, board: &mut Board, event: &Event, task: Option<TaskRef>) -> Result<()> {
    let ChainEntry { seq, at, kind, actor, digest, prev, .. } = &event.entry;
    let sql = "INSERT INTO events (board_id, seq, at, kind, actor, digest, prev, hash, salt, payload, task)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)";
    let payload = event.payload.as_ref().map(ToString::to_string);
    tx.execute(sql, &[&board.id, seq, at, kind, actor, digest, prev, &event.hash, &event.salt, &payload, &task])?;
    tx.execute(
        "UPDATE boards SET head = ?2, head_hash = ?3, active_at = ?4 WHERE id = ?1",
        &[&board.id, seq, &event.hash, at],
    )?;
    (board.head, board.head_hash, board.active_at) = (*seq, event.hash.clone(), *at);
    tx.announce(Change::Recorded { board: board.id, seq: *seq });
    Ok(())
}

const SELECT: &str = "SELECT seq, at, kind, actor, digest, prev, hash, salt, payload FROM events WHERE board_id = ?1";

fn read(board: &Board, row: &mut Row) -> Result<Event> {
    let link = ChainEntry {
        board: board.name.clone(),
        seq: row.next()?,
        at: row.next()?,
        kind: row.next()?,
        actor: row.next()?,
        digest: row.next()?,
        prev: row.next()?,
    };
    let (hash, salt) = (row.next()?, row.next()?);
    // A payload that is no longer JSON is served as a string, for the reader's check to find.
    let payload = row.next::<Option<String>>()?.map(|text| serde_json::from_str(&text).unwrap_or(text.into()));
    Ok(Event { entry: link, hash, salt, payload, withheld: false })
}

pub fn after(tx: &mut Tx, board: &Board, after: Seq, limit: u32) -> Result<Vec<Event>> {
    tx.all(&format!("{SELECT} AND seq > ?2 ORDER BY seq LIMIT ?3"), &[&board.id, &after, &limit], |row| {
        read(board, row)
    })
}

/// Newest first.
pub fn of_task(tx: &mut Tx, board: &Board, task: TaskRef, before: Seq, limit: u32) -> Result<Vec<Event>> {
    let sql = format!("{SELECT} AND task = ?2 AND seq < ?3 ORDER BY seq DESC LIMIT ?4");
    tx.all(&sql, &[&board.id, &task, &before, &limit], |row| read(board, row))
}
