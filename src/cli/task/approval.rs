//! `aboard task approve`, which shows all that it approves.

use super::view;
use crate::api::{Code, Error, LogPage, Result, TaskStep, WhichHandoff};
use crate::cli::actor::Actor;
use crate::cli::{Context, Outcome, handoff};
use crate::model::task::TaskRef;

/// A dispatched agent reads the task's history and its handoff too, so those are part of what is approved.
pub fn approve(context: &Context, Actor { client, board, flags, .. }: &Actor, task: TaskRef) -> Result<Outcome> {
    let approved = client.step(board, task, &TaskStep::Approve {}).map_err(|error| match error.code {
        Code::TaskWrongState => {
            Error { hint: format!("To accept a report: aboard task accept{flags} {task}"), ..error }
        }
        _ => error,
    })?;
    let mut text = view::page(context, &client.task(board, task, &LogPage::default())?, "", flags);
    if approved.task.handoff.is_some() {
        text += &handoff::note_and_chain(context, &client.handoff(board, task, &WhichHandoff::default())?, flags);
    }
    context.print(&approved, || text + "It is approved as it stands. Whatever others add to it voids that.")
}
