//! The changes of presence that a board's log shows beside its record.

use super::agent::Member;
use super::sql::{Tx, params};
use crate::api::{LogPosition, Result};
use crate::model::id::{BoardId, MemberId};
use crate::model::task::TaskRef;
use crate::model::wake::Presence;
use crate::model::{Name, Time};

pub struct PresenceChange {
    pub position: LogPosition,
    pub at: Time,
    pub agent: Name,
    pub task: Option<TaskRef>,
    pub was: Presence,
    pub presence: Presence,
}

/// Which part of a log to read, and from which end. Each filter that is set must hold.
#[derive(Clone, Copy)]
pub struct Range<'a> {
    pub after: LogPosition,
    pub before: LogPosition,
    /// Whether `limit` keeps the oldest entries, or else the newest.
    pub oldest_first: bool,
    pub limit: u32,
    pub task: Option<TaskRef>,
    pub member: Option<&'a Member>,
    pub only_task_steps: bool,
}

impl Range<'_> {
    pub(super) fn direction(&self) -> &'static str {
        if self.oldest_first { "ASC" } else { "DESC" }
    }

    /// The lowest number of an event that is not before `before`.
    pub fn before_seq(&self) -> i64 {
        self.before.seq.saturating_add(i64::from(self.before.change > 0))
    }
}

/// Notes that a member, whose board's lock is held, goes from the presence that it has to another.
pub fn add_presence_change(
    tx: &mut Tx,
    member: &Member,
    presence: Presence,
    task: Option<TaskRef>,
    now: Time,
) -> Result<()> {
    let sql = "INSERT INTO presence_changes (board_id, after_seq, at, member_id, task, was, presence)
               VALUES (:board, (SELECT head FROM boards WHERE id = :board), :now, :member, :task, :was, :presence)";
    tx.execute(sql, params![board = member.board, now, member = member.id, task, was = member.reported, presence])
}

/// Deletes a slice of the old changes. False if there were none.
pub fn forget_some_presence_changes(tx: &mut Tx, before: Time) -> Result<bool> {
    let sql = "DELETE FROM presence_changes
               WHERE at < :before AND id <= (SELECT MAX(id) FROM (SELECT id FROM presence_changes ORDER BY id LIMIT 500) oldest)";
    Ok(tx.execute_and_count(sql, params![before])? > 0)
}

pub fn presence_changes(tx: &mut Tx, board: BoardId, range: &Range) -> Result<Vec<PresenceChange>> {
    let Range { after, before, limit, task, .. } = *range;
    let member: Option<MemberId> = range.member.map(|member| member.id);
    let of_member = if member.is_some() { "AND member_id = :member" } else { "" };
    let of_task = if task.is_some() { "AND task = :task" } else { "" };
    let direction = range.direction();
    let sql = format!(
        "SELECT id, after_seq, at, task, was, presence, (SELECT name FROM members m WHERE m.id = member_id) AS name
         FROM presence_changes
         WHERE board_id = :board {of_member} {of_task}
           AND (after_seq, id) > (:after_seq, :after_id) AND (after_seq, id) < (:before_seq, :before_id)
         ORDER BY after_seq {direction}, id {direction} LIMIT :limit"
    );
    let params = params![
        board,
        member,
        task,
        limit,
        after_seq = after.seq,
        after_id = after.change,
        before_seq = before.seq,
        before_id = before.change,
    ];
    tx.all(&sql, params, |row| {
        Ok(PresenceChange {
            position: LogPosition { seq: row.get("after_seq")?, change: row.get("id")? },
            at: row.get("at")?,
            agent: row.get("name")?,
            task: row.get("task")?,
            was: row.get("was")?,
            presence: row.get("presence")?,
        })
    })
}
