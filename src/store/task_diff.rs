//! The diff of each task's latest report.

use super::sql::{Tx, params};
use super::task::Task;
use crate::api::{Result, TaskDiff};

/// Replaces the one before.
pub fn save(tx: &mut Tx, task: &Task, diff: &TaskDiff) -> Result<()> {
    let TaskDiff { commit, diff, cut } = diff;
    let sql = "INSERT INTO task_diffs (board_id, number, commit_id, is_cut, diff)
               VALUES (:board, :number, :commit, :cut, :diff)
               ON CONFLICT (board_id, number) DO UPDATE SET commit_id = :commit, is_cut = :cut, diff = :diff";
    tx.execute(sql, params![board = task.board, number = task.number, commit, cut, diff])
}

pub fn find(tx: &mut Tx, task: &Task, commit: &str) -> Result<Option<TaskDiff>> {
    let sql =
        "SELECT is_cut, diff FROM task_diffs WHERE board_id = :board AND number = :number AND commit_id = :commit";
    tx.first(sql, params![board = task.board, number = task.number, commit], |row| {
        Ok(TaskDiff { commit: commit.to_owned(), cut: row.get("is_cut")?, diff: row.get("diff")? })
    })
}

/// Erases it from the database's files too.
pub fn erase(tx: &mut Tx, task: &Task, commit: &str) -> Result<()> {
    tx.must_wipe = true;
    let sql = "DELETE FROM task_diffs WHERE board_id = :board AND number = :number AND commit_id = :commit";
    tx.execute(sql, params![board = task.board, number = task.number, commit])
}
