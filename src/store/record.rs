//! Each board's record: its events, numbered and chained by their hashes.

use super::board::Board;
use super::change::Change;
use super::log;
use super::sql::{Row, Slot, Tx, params};
use crate::api::{Event, Result};
use crate::model::Seq;
use crate::model::chain::ChainEntry;
use crate::model::id::MemberId;
use crate::model::task::TaskRef;

/// One event in a task's log.
pub struct TaskLogRow {
    pub task: TaskRef,
    pub event: Event,
    /// The member who caused it. None for somebody who was not on the board, or where that is not known.
    pub actor: Option<MemberId>,
}

/// One event in a board's log.
pub struct LogRow {
    pub task: Option<TaskRef>,
    pub event: Event,
    pub actor: Option<MemberId>,
}

/// Appends an event and moves the board's head to it. `task` is the task in whose log the event is to appear.
pub fn append(tx: &mut Tx, board: &mut Board, event: &Event, member: MemberId, task: Option<TaskRef>) -> Result<()> {
    let member = Some(member).filter(|member| *member != MemberId::NOBODY);
    let Event { entry, hash, salt, payload, .. } = event;
    let ChainEntry { seq, at, kind, actor, digest, prev, .. } = entry;
    let payload = payload.as_ref().map(ToString::to_string);
    let sql = "INSERT INTO events (board_id, seq, at, kind, actor, digest, prev, hash, salt, payload, task, actor_id)
               VALUES (:board, :seq, :at, :kind, :actor, :digest, :prev, :hash, :salt, :payload, :task, :member)";
    tx.execute(sql, params![board = board.id, seq, at, kind, actor, digest, prev, hash, salt, payload, task, member])?;

    let sql = "UPDATE boards SET head = :seq, head_hash = :hash, active_at = :at, record_bytes = record_bytes + :bytes
               WHERE id = :board";
    let bytes = payload.map_or(0, |payload| payload.len() as i64);
    tx.execute(sql, params![board = board.id, seq, hash, at, bytes])?;
    board.head = *seq;
    board.head_hash = hash.clone();
    board.active_at = *at;
    tx.announce(Change::Recorded { board: board.id, seq: *seq });
    Ok(())
}

const SELECT_ON_BOARD: &str = "SELECT seq, at, kind, actor, digest, prev, hash, salt, payload, task, actor_id FROM events WHERE board_id = :board";

fn read(board: &Board, row: &mut Row) -> Result<Event> {
    let entry = ChainEntry {
        board: board.name.clone(),
        seq: row.get("seq")?,
        at: row.get("at")?,
        kind: row.get("kind")?,
        actor: row.get("actor")?,
        digest: row.get("digest")?,
        prev: row.get("prev")?,
    };
    let hash = row.get("hash")?;
    let salt = row.get("salt")?;
    let payload: Option<String> = row.get("payload")?;
    // A payload that is no longer JSON is served as a string, for the reader's check to find.
    let payload = payload.map(|text| serde_json::from_str(&text).unwrap_or(text.into()));
    Ok(Event { entry, hash, salt, payload, withheld: false })
}

pub fn by_seq(tx: &mut Tx, board: &Board, seq: Seq) -> Result<LogRow> {
    tx.one(&format!("{SELECT_ON_BOARD} AND seq = :seq"), params![board = board.id, seq], |row| read_of_log(board, row))
}

const AFTER: &str = "AND seq > :after ORDER BY seq LIMIT :limit";

/// The events that follow a number, oldest first.
pub fn after(tx: &mut Tx, board: &Board, after: Seq, limit: u32) -> Result<Vec<Event>> {
    tx.all(&format!("{SELECT_ON_BOARD} {AFTER}"), params![board = board.id, after, limit], |row| read(board, row))
}

/// As [`after`], for a page of any size.
pub fn page(tx: &mut Tx, board: &Board, after: Seq, limit: u32) -> Result<Vec<Slot<Event>>> {
    tx.page(&format!("{SELECT_ON_BOARD} {AFTER}"), params![board = board.id, after, limit], |row| {
        Ok(Some((row.get("seq")?, read(board, row)?)))
    })
}

fn read_of_log(board: &Board, row: &mut Row) -> Result<LogRow> {
    Ok(LogRow { event: read(board, row)?, task: row.get("task")?, actor: row.get("actor_id")? })
}

fn read_of_task(board: &Board, row: &mut Row) -> Result<TaskLogRow> {
    Ok(TaskLogRow { event: read(board, row)?, task: row.get("task")?, actor: row.get("actor_id")? })
}

/// None if the event with this number is about no task.
pub fn task_event(tx: &mut Tx, board: &Board, seq: Seq) -> Result<Option<TaskLogRow>> {
    let sql = format!("{SELECT_ON_BOARD} AND seq = :seq AND task IS NOT NULL");
    tx.first(&sql, params![board = board.id, seq], |row| read_of_task(board, row))
}

/// A task's log, newest first.
pub fn of_task(tx: &mut Tx, board: &Board, task: TaskRef, before: Seq, limit: u32) -> Result<Vec<TaskLogRow>> {
    let sql = format!("{SELECT_ON_BOARD} AND task = :task AND seq < :before ORDER BY seq DESC LIMIT :limit");
    tx.all(&sql, params![board = board.id, task, before, limit], |row| read_of_task(board, row))
}

/// The events that a board's log shows, apart from messages.
pub fn in_log(tx: &mut Tx, board: &Board, range: &log::Range) -> Result<Vec<Slot<LogRow>>> {
    let log::Range { limit, task, .. } = *range;
    let actor = range.member.map(|member| &member.name);
    // Each of these is the condition of an index, word for word.
    let shown = if task.is_some() { "task = :task" } else { "kind <> 'message' AND kind <> 'reaction'" };
    let of_actor = if actor.is_some() { "AND actor = :actor" } else { "" };
    let of_any_task = if range.only_task_steps { "AND task IS NOT NULL" } else { "" };
    let sql = format!(
        "{SELECT_ON_BOARD} AND {shown} {of_actor} {of_any_task} AND seq > :after AND seq < :before \
         ORDER BY seq {} LIMIT :limit",
        range.direction()
    );
    let params = params![board = board.id, task, actor, after = range.after.seq, before = range.before_seq(), limit];
    tx.page(&sql, params, |row| Ok(Some((row.get("seq")?, read_of_log(board, row)?))))
}
