//! Refusing a step on a task that has changed since its caller read it.

use super::revision::Revision;
use crate::api::{Code, EventPayload, Result, TaskAction};
use crate::model::Seq;
use crate::store::{Tx, record};

const EVENTS_AT_A_TIME: u32 = 50;

/// `seen` is the task's `seq` as the caller read it.
pub(super) fn require_unchanged(tx: &mut Tx, revision: &Revision, seen: Seq, is_approval: bool) -> Result<()> {
    let number = revision.task.number;
    let mut before = Seq::MAX;
    loop {
        let newest_first = record::of_task(tx, &revision.access.board, number, before, EVENTS_AT_A_TIME)?;
        if newest_first.is_empty() {
            return Ok(());
        }
        for event in newest_first.into_iter().map(|row| row.event) {
            if event.entry.seq <= seen {
                return Ok(());
            }
            before = event.entry.seq;
            let Some(EventPayload::Task(change)) = event.known_payload() else { continue };
            // An approval is of all that a dispatched agent will read.
            let addition = (is_approval && !change.action.words().is_empty()).then_some("has been added to");
            if let Some(what) = change_that_matters(&change.action).or(addition) {
                let message = format!("{number} {what} since you read it, so nothing was done.");
                return Err(revision.refusal(Code::TaskChanged, message));
            }
        }
    }
}

/// None for what leaves the task's report, state, owner, assignees and wording as they were.
fn change_that_matters(action: &TaskAction) -> Option<&'static str> {
    match action {
        TaskAction::Observe { .. } | TaskAction::Handoff(_) | TaskAction::Merge { .. } => None,
        TaskAction::Note { .. } | TaskAction::Link { .. } | TaskAction::Unlink { .. } => None,
        TaskAction::Attach { .. } | TaskAction::Detach { .. } | TaskAction::Approve {} => None,
        TaskAction::Done { .. } => Some("has had a new report"),
        TaskAction::Claim {} => Some("has been claimed"),
        TaskAction::Edit(_) => Some("has been edited"),
        _ => Some("has changed"),
    }
}
