//! Refusing a step on a task that has changed since its caller read it.

use super::revision::Revision;
use crate::api::{Code, Deed, Happening, Result, Step};
use crate::model::Seq;
use crate::store::{Tx, record};

const EVENTS_AT_A_TIME: u32 = 50;

/// `seen` is the task's `seq` as the caller read it.
pub(super) fn require_unchanged(tx: &mut Tx, revision: &Revision, seen: Seq) -> Result<()> {
    let number = revision.task.number;
    let mut before = Seq::MAX;
    loop {
        let newest_first = record::of_task(tx, &revision.place.board, number, before, EVENTS_AT_A_TIME)?;
        if newest_first.is_empty() {
            return Ok(());
        }
        for event in newest_first {
            if event.link.seq <= seen {
                return Ok(());
            }
            before = event.link.seq;
            let Some(Happening::Task(change)) = event.happening() else { continue };
            if let Some(what) = change_that_matters(&change.deed) {
                let message = format!("{number} {what} since you read it, so nothing was done.");
                return Err(revision.refusal(Code::TaskChanged, message));
            }
        }
    }
}

/// None for what leaves the task's report, state, owner, assignees and wording as they were.
fn change_that_matters(deed: &Deed) -> Option<&'static str> {
    match deed {
        Deed::Observe { .. } | Deed::Handoff(_) => None,
        Deed::Step(Step::Note { .. } | Step::Link { .. } | Step::Unlink { .. }) => None,
        Deed::Step(Step::Attach { .. } | Step::Detach { .. } | Step::Approve {}) => None,
        Deed::Step(Step::Done { .. }) => Some("has had a new report"),
        Deed::Step(Step::Claim {}) => Some("has been claimed"),
        Deed::Edit(_) => Some("has been edited"),
        _ => Some("has changed"),
    }
}
