//! Grants: what a person has allowed an agent to do beyond its own tasks. A grant's id is the number of its event.

use super::board::Board;
use super::sql::{Tx, json, params};
use crate::api::{Grant, Result};
use crate::model::id::{BoardId, MemberId};
use crate::model::{Seq, Time};

/// The grants that have not expired, oldest first, each with its agent.
pub fn on_board(tx: &mut Tx, board: &Board, now: Time) -> Result<Vec<(MemberId, Grant)>> {
    let sql = "SELECT g.seq, m.name, g.scopes, g.tasks, g.sessions, g.expires_at, g.confirmed, g.member_id
               FROM grants g JOIN members m ON m.id = g.member_id
               WHERE g.board_id = :board AND m.removed = 0 AND (g.expires_at IS NULL OR g.expires_at > :now)
               ORDER BY g.seq";
    tx.all(sql, params![board = board.id, now], |row| {
        let grant = Grant {
            id: row.get("seq")?,
            board: board.name.clone(),
            agent: row.get("name")?,
            scopes: row.json("scopes")?,
            tasks: row.json("tasks")?,
            sessions: row.json("sessions")?,
            expires_at: row.get("expires_at")?,
            confirmed: row.get("confirmed")?,
        };
        Ok((row.get("member_id")?, grant))
    })
}

pub fn insert(tx: &mut Tx, board: BoardId, member: MemberId, grant: &Grant) -> Result<()> {
    let sql = "INSERT INTO grants (board_id, seq, member_id, scopes, tasks, sessions, expires_at, confirmed)
               VALUES (:board, :id, :member, :scopes, :tasks, :sessions, :expires_at, :confirmed)";
    let params = params![
        board,
        id = grant.id,
        member,
        scopes = json(&grant.scopes)?,
        tasks = json(&grant.tasks)?,
        sessions = json(&grant.sessions)?,
        expires_at = grant.expires_at,
        confirmed = grant.confirmed,
    ];
    tx.execute(sql, params)
}

pub fn set_confirmed(tx: &mut Tx, board: BoardId, id: Seq, confirmed: bool) -> Result<()> {
    let sql = "UPDATE grants SET confirmed = :confirmed WHERE board_id = :board AND seq = :id";
    tx.execute(sql, params![board, id, confirmed])
}

pub fn delete(tx: &mut Tx, board: BoardId, id: Seq) -> Result<()> {
    tx.execute("DELETE FROM grants WHERE board_id = :board AND seq = :id", params![board, id])
}

/// Deletes the grants that have expired, or whose agent has been removed.
pub fn forget_dead(tx: &mut Tx, board: BoardId, now: Time) -> Result<()> {
    let sql = "DELETE FROM grants WHERE board_id = :board
               AND (expires_at <= :now OR EXISTS (SELECT 1 FROM members m WHERE m.id = member_id AND m.removed = 1))";
    tx.execute(sql, params![board, now])
}
