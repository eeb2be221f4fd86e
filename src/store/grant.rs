use super::board::Board;
use super::sql::json;
use super::{BoardId, Tx};
use crate::api::{Grant, MemberId, Result};
use crate::model::{Seq, Time};

/// Those that have not expired, oldest first, each with its agent.
pub fn on_board(tx: &mut Tx, board: &Board, now: Time) -> Result<Vec<(MemberId, Grant)>> {
    let sql = "SELECT g.member_id, g.seq, m.name, g.scopes, g.tasks, g.sessions, g.expires_at, g.confirmed
               FROM grants g JOIN members m ON m.id = g.member_id
               WHERE g.board_id = ?1 AND m.removed = 0 AND (g.expires_at IS NULL OR g.expires_at > ?2) ORDER BY g.seq";
    tx.all(sql, &[&board.id, &now], |row| {
        let (member, id, agent, scopes, tasks) = (row.next()?, row.next()?, row.next()?, row.json()?, row.json()?);
        let (board, sessions, expires_at, confirmed) = (board.name.clone(), row.json()?, row.next()?, row.next()?);
        Ok((member, Grant { id, board, agent, scopes, tasks, sessions, expires_at, confirmed }))
    })
}

pub fn insert(tx: &mut Tx, board: BoardId, member: MemberId, grant: &Grant) -> Result<()> {
    let sql = "INSERT INTO grants (board_id, seq, member_id, scopes, tasks, sessions, expires_at, confirmed)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
    let Grant { id, scopes, tasks, sessions, expires_at, confirmed, .. } = grant;
    tx.execute(sql, &[&board, id, &member, &json(scopes)?, &json(tasks)?, &json(sessions)?, expires_at, confirmed])
        .map(drop)
}

pub fn set_confirmed(tx: &mut Tx, board: BoardId, id: Seq, confirmed: bool) -> Result<()> {
    tx.execute("UPDATE grants SET confirmed = ?3 WHERE board_id = ?1 AND seq = ?2", &[&board, &id, &confirmed])
        .map(drop)
}

pub fn delete(tx: &mut Tx, board: BoardId, id: Seq) -> Result<()> {
    tx.execute("DELETE FROM grants WHERE board_id = ?1 AND seq = ?2", &[&board, &id]).map(drop)
}

pub fn forget_dead(tx: &mut Tx, board: BoardId, now: Time) -> Result<()> {
    let sql = "DELETE FROM grants WHERE board_id = ?1
               AND (expires_at <= ?2 OR EXISTS (SELECT 1 FROM members m WHERE m.id = member_id AND m.removed = 1))";
    tx.execute(sql, &[&board, &now]).map(drop)
}
