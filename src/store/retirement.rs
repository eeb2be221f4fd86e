//! Retired seats, and the mail that they missed.

use super::agent::{Member, SELECT, read};
use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::id::BoardId;
use crate::model::message::MemberKind;
use crate::model::{Name, Seq};

/// A message to all, without its body.
pub struct Missed {
    pub seq: Seq,
    pub sender_kind: MemberKind,
    pub urgent: bool,
    pub expects_reply: bool,
}

/// A board's people, and its agents that are not retired, in the order they joined.
pub fn unretired(tx: &mut Tx, board: BoardId) -> Result<Vec<Member>> {
    let sql = format!("{SELECT} WHERE m.board_id = :board AND m.removed = 0 AND m.retired_after IS NULL");
    let mut members = tx.all(&sql, params![board], read)?;
    members.sort_by_key(|member| member.id);
    Ok(members)
}

/// The retired agents of a board that joined it last.
pub fn retired(tx: &mut Tx, board: BoardId, role: Option<&Name>, limit: u32) -> Result<Vec<Member>> {
    let of_role = if role.is_some() { "AND m.role = :role" } else { "" };
    let sql = format!(
        "{SELECT} WHERE m.board_id = :board AND m.removed = 0 AND m.retired_after IS NOT NULL {of_role}
         ORDER BY m.id DESC LIMIT :limit"
    );
    tx.all(&sql, params![board, role, limit], read)
}

pub fn save(tx: &mut Tx, member: &Member) -> Result<()> {
    let Member { id, used_at, retired_after, .. } = member;
    let sql = "UPDATE members SET used_at = :used_at, retired_after = :retired_after WHERE id = :id";
    tx.execute(sql, params![id, used_at, retired_after])
}

/// The messages to all that follow a number and are not retracted, newest first.
pub fn missed(tx: &mut Tx, board: BoardId, after: Seq, limit: usize) -> Result<Vec<Missed>> {
    let sql = "SELECT m.seq, s.kind, m.urgent, m.expects_reply FROM messages m JOIN members s ON s.id = m.sender_id
               WHERE m.board_id = :board AND m.to_all = 1 AND m.seq > :after AND m.bytes > 0
               ORDER BY m.seq DESC LIMIT :limit";
    tx.all(sql, params![board, after, limit = limit as i64], |row| {
        Ok(Missed {
            seq: row.get("seq")?,
            sender_kind: row.get("kind")?,
            urgent: row.get("urgent")?,
            expects_reply: row.get("expects_reply")?,
        })
    })
}
