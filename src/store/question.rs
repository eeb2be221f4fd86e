//! A question that its recipient will not answer.

use super::Tx;
use super::agent::Member;
use crate::api::Result;
use crate::model::{Seq, Time};

/// Marks the question read, and no longer owed. False if the member owed no answer to it.
pub fn dismiss(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<bool> {
    let sql = "UPDATE deliveries SET owes = 0, received_at = COALESCE(received_at, ?4), lease_until = 0
               WHERE board_id = ?1 AND seq = ?2 AND member_id = ?3 AND owes > 0";
    let changed = tx.execute(sql, &[&member.board, &seq, &member.id, &now])?;
    Ok(changed > 0)
}
