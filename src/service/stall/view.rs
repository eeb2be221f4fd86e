//! A stall as one person is shown it.

use super::{Kind, Stall};
use crate::api::{AttentionReason, Result, StallCause, Standstill};
use crate::model::{Name, Time};
use crate::service::access::BoardAccess;
use crate::service::agent;
use crate::service::task::Viewer;
use crate::store::Tx;

/// `coordinator` was told first. An agent's words are shown to its own person alone.
pub(in crate::service) fn reason(
    tx: &mut Tx,
    access: &BoardAccess,
    stall: Stall,
    coordinator: Option<Name>,
    now: Time,
) -> Result<AttentionReason> {
    let is_about_agent = !matches!(stall.kind, Kind::Unclaimed { .. });
    let own = stall.agent.as_ref().filter(|agent| is_about_agent && agent.member.person == access.me.person);
    let detail = own.and_then(|agent| agent.stored.clone()).unwrap_or_default().detail;
    let standstill = Box::new(Standstill {
        agent: stall.agent.map(|agent| agent::view(&access.board, &agent.member, now)),
        task: stall.task.map(|task| Viewer::new(access, now).view_by_number(tx, task.number)).transpose()?,
        last_words: detail.last_words,
        refused: detail.refused,
        withheld: detail.withheld,
        coordinator,
    });
    let failure = detail.failure.unwrap_or_default();
    Ok(match stall.kind {
        Kind::Stalled(cause) => AttentionReason::Stalled { standstill, cause, cancelled: Vec::new() },
        Kind::Blocked(cancelled) => AttentionReason::Stalled { standstill, cause: StallCause::Blocked, cancelled },
        Kind::Limited => AttentionReason::Limited { standstill, why: failure.why, next_try: failure.next_try },
        Kind::Exited => AttentionReason::Exited { standstill },
        Kind::Unclaimed { more } => AttentionReason::Unclaimed { standstill, more },
    })
}
