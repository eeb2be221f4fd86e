//! A question that its recipient will not answer.

use super::agent::Member;
use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::{Seq, Time};

/// Marks the question read, and no longer owed. False if the member owed no answer to it.
pub fn dismiss(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<bool> {
    let sql = "UPDATE deliveries SET owes = 0, received_at = COALESCE(received_at, :now), lease_until = 0
               WHERE board_id = :board AND seq = :seq AND member_id = :member AND owes > 0";
    let changed = tx.execute_and_count(sql, params![board = member.board, seq, member = member.id, now])?;
    Ok(changed > 0)
}
