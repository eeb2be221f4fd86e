//! What the search for stalled work reads and remembers, beyond tasks and members.

use serde::{Deserialize, Serialize};

use super::sql::{Tx, json, params};
use super::task::Task;
use crate::api::Result;
use crate::model::id::{BoardId, MemberId};
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time};

/// The last time that a coordinator was told of a task's stall. It is stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct Told {
    pub coordinator: Name,
    pub at: Time,
    /// The task's newest event then.
    pub task_seq: Seq,
    /// How often one has been told, this time included.
    pub count: u32,
}

pub fn told(tx: &mut Tx, task: &Task) -> Result<Option<Told>> {
    let sql = "SELECT stall_told FROM tasks WHERE board_id = :board AND number = :number AND stall_told IS NOT NULL";
    tx.first(sql, params![board = task.board, number = task.number], |row| row.json("stall_told"))
}

pub fn note_told(tx: &mut Tx, task: &Task, told: &Told) -> Result<()> {
    let sql = "UPDATE tasks SET stall_told = :told WHERE board_id = :board AND number = :number";
    tx.execute(sql, params![board = task.board, number = task.number, told = json(told)?])
}

/// The boards on which an agent with some grant has a session. No other can have a coordinator to tell.
pub fn boards_with_granted_agents(tx: &mut Tx) -> Result<Vec<BoardId>> {
    let sql = "SELECT DISTINCT g.board_id FROM grants g
               WHERE (SELECT m.alive_until FROM members m WHERE m.id = g.member_id) > 0";
    tx.all(sql, &[], |row| row.get("board_id"))
}

/// The cancelled tasks that some unfinished task still needs.
pub fn cancelled_and_needed(tx: &mut Tx, board: BoardId) -> Result<Vec<TaskRef>> {
    // It hops through the index from one needed task to the next, so neither a backlog nor history adds to its cost.
    let sql = "SELECT w.number FROM (
                   WITH RECURSIVE wanted (number) AS (
                       SELECT MIN(needed) FROM task_needs WHERE board_id = :board AND needed > 0
                       UNION ALL
                       SELECT (SELECT MIN(needed) FROM task_needs WHERE board_id = :board AND needed > earlier.number)
                       FROM wanted earlier WHERE earlier.number IS NOT NULL)
                   SELECT number FROM wanted) w
               WHERE (SELECT t.state FROM tasks t WHERE t.board_id = :board AND t.number = w.number) = 'cancelled'";
    tx.all(sql, params![board], |row| row.get("number"))
}

/// The numbers of a member's newest messages.
pub fn last_sent(tx: &mut Tx, sender: MemberId, limit: u32) -> Result<Vec<Seq>> {
    let sql = "SELECT seq FROM messages WHERE sender_id = :sender ORDER BY seq DESC LIMIT :limit";
    tx.all(sql, params![sender, limit], |row| row.get("seq"))
}
