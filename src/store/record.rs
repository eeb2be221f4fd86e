use super::board::Board;
use super::{Change, Tx};
use crate::api::{Event, Result};
use crate::model::Seq;
use crate::model::chain::Link;

/// Appends an event and moves the board's head to it.
pub fn append(tx: &mut Tx, board: &mut Board, event: &Event) -> Result<()> {
    let Link { seq, at, kind, actor, digest, prev, .. } = &event.link;
    let sql = "INSERT INTO events (board_id, seq, at, kind, actor, digest, prev, hash, salt, payload)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)";
    let payload = event.payload.as_ref().map(ToString::to_string);
    tx.execute(sql, &[&board.id, seq, at, kind, actor, digest, prev, &event.hash, &event.salt, &payload])?;
    tx.execute(
        "UPDATE boards SET head = ?2, head_hash = ?3, active_at = ?4 WHERE id = ?1",
        &[&board.id, seq, &event.hash, at],
    )?;
    (board.head, board.head_hash, board.active_at) = (*seq, event.hash.clone(), *at);
    tx.announce(Change::Recorded { board: board.id, seq: *seq });
    Ok(())
}

pub fn after(tx: &mut Tx, board: &Board, after: Seq, limit: u32) -> Result<Vec<Event>> {
    let sql = "SELECT seq, at, kind, actor, digest, prev, hash, salt, payload FROM events
               WHERE board_id = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3";
    tx.all(sql, &[&board.id, &after, &limit], |row| {
        let link = Link {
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
        Ok(Event { link, hash, salt, payload, withheld: false })
    })
}
