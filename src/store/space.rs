//! What takes the database's space, and what of it may expire. These queries read whole tables, though none of the large ones.

use super::sql::{Dialect, Tx, json, params};
use crate::api::{Generation, HistoryUsage, Result, Retention};
use crate::model::id::BoardId;
use crate::model::session::SessionRef;
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

pub struct BoardSize {
    pub id: BoardId,
    pub name: Name,
    pub events: i64,
    pub record_bytes: i64,
    pub diff_bytes: i64,
}

#[derive(Clone)]
pub struct OldHistory {
    pub session: SessionRef,
    pub generation: u32,
    pub bytes: i64,
}

#[derive(Clone)]
pub struct OldDiff {
    board: BoardId,
    task: TaskRef,
    pub bytes: i64,
}

/// All that the database takes on disk, and how much of that is free for new rows. PostgreSQL does not say the second.
pub fn database_size(tx: &mut Tx) -> Result<(i64, Option<i64>)> {
    let sql = match tx.dialect() {
        Dialect::Sqlite => {
            "SELECT page_count * page_size AS bytes, freelist_count * page_size AS free
             FROM pragma_page_count, pragma_page_size, pragma_freelist_count"
        }
        Dialect::Postgres => {
            "SELECT CAST(SUM(pg_total_relation_size(c.oid)) AS BIGINT) AS bytes, NULL AS free
             FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
             WHERE n.nspname = current_schema() AND c.relkind = 'r'"
        }
    };
    tx.one(sql, &[], |row| Ok((row.get("bytes")?, row.get("free")?)))
}

pub fn of_boards(tx: &mut Tx) -> Result<Vec<BoardSize>> {
    let sql = "SELECT b.id, b.name, b.head, b.record_bytes, (
                   SELECT CAST(COALESCE(SUM(octet_length(d.diff)), 0) AS BIGINT) FROM task_diffs d WHERE d.board_id = b.id
               ) AS diff_bytes
               FROM boards b";
    tx.all(sql, &[], |row| {
        Ok(BoardSize {
            id: row.get("id")?,
            name: row.get("name")?,
            events: row.get("head")?,
            record_bytes: row.get("record_bytes")?,
            diff_bytes: row.get("diff_bytes")?,
        })
    })
}

/// For each person who has any, the largest first.
pub fn of_histories(tx: &mut Tx) -> Result<Vec<HistoryUsage>> {
    let sql = "SELECT p.handle, COUNT(*) AS generations, CAST(SUM(g.bytes) AS BIGINT) AS bytes
               FROM generations g JOIN sessions s ON s.id = g.session_id JOIN people p ON p.id = s.person_id
               WHERE g.bytes > 0 GROUP BY p.id, p.handle ORDER BY 3 DESC, 1";
    tx.all(sql, &[], |row| {
        Ok(HistoryUsage { person: row.get("handle")?, generations: row.get("generations")?, bytes: row.get("bytes")? })
    })
}

pub fn retention(tx: &mut Tx) -> Result<Retention> {
    let stored = tx.first("SELECT value FROM settings WHERE name = 'retention'", &[], |row| row.json("value"))?;
    Ok(stored.unwrap_or_default())
}

pub fn save_retention(tx: &mut Tx, retention: &Retention) -> Result<()> {
    let sql = "INSERT INTO settings (name, value) VALUES ('retention', :value)
               ON CONFLICT (name) DO UPDATE SET value = :value";
    tx.execute(sql, params![value = json(retention)?])
}

pub fn histories_stored_before(tx: &mut Tx, time: Time) -> Result<Vec<OldHistory>> {
    let all = tx.all("SELECT about, bytes FROM generations", &[], |row| {
        let Generation { session, number, stored_at, .. } = row.json("about")?;
        let is_old = stored_at.is_some_and(|at| at < time);
        Ok(is_old.then_some(OldHistory { session, generation: number, bytes: row.get("bytes")? }))
    })?;
    Ok(all.into_iter().flatten().collect())
}

const FINISHED_BEFORE: &str = "EXISTS (
    SELECT 1 FROM tasks t WHERE t.board_id = task_diffs.board_id AND t.number = task_diffs.number
    AND t.live = 0 AND t.heard_at < :time)";

pub fn diffs_finished_before(tx: &mut Tx, time: Time) -> Result<Vec<OldDiff>> {
    let sql = format!("SELECT board_id, number, octet_length(diff) AS bytes FROM task_diffs WHERE {FINISHED_BEFORE}");
    tx.all(&sql, params![time], |row| {
        Ok(OldDiff { board: row.get("board_id")?, task: row.get("number")?, bytes: row.get("bytes")? })
    })
}

/// Keeps it if its task has been reopened meanwhile.
pub fn delete_diff_if_finished_before(tx: &mut Tx, diff: &OldDiff, time: Time) -> Result<()> {
    super::board::by_id(tx, diff.board, super::board::Lock::Take)?;
    let sql = format!("DELETE FROM task_diffs WHERE board_id = :board AND number = :task AND {FINISHED_BEFORE}");
    tx.execute(&sql, params![board = diff.board, task = diff.task, time])
}
