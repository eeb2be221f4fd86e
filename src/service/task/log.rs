//! A task's events as lines of its history.

use crate::api::{Event, EventPayload, TaskAction, TaskChange, TaskEntry, TaskStep};
use crate::model::name::mentioned;

pub(super) fn entry(event: Event) -> Option<TaskEntry> {
    let EventPayload::Task(change) = event.known_payload()? else { return None };
    let action = change.action.name();
    let text = match change.action {
        TaskAction::New(task) => mentioned(&task.assignees),
        TaskAction::Edit(TaskChange { title, goal, acceptance, needs }) => {
            let fields = [
                title.map(|_| "title"),
                goal.map(|_| "goal"),
                acceptance.map(|_| "criteria"),
                needs.map(|_| "dependencies"),
            ];
            fields.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
        TaskAction::Observe { url, observed } => format!("{url}: {}", observed.summary()),
        TaskAction::Handoff(note) => {
            format!("version {}{}", note.version, note.to.map(|to| format!(", for @{to}")).unwrap_or_default())
        }
        TaskAction::Take { version, from } => format!("version {version}, from @{from}"),
        TaskAction::Dispatch { dispatch, agent } => format!("{dispatch}, to @{agent}"),
        TaskAction::Recall { dispatch } => format!("{dispatch} started no session"),
        TaskAction::Step(TaskStep::Attach { session } | TaskStep::Detach { session }) => session.to_string(),
        TaskAction::Step(TaskStep::Claim {} | TaskStep::Approve {}) => String::new(),
        TaskAction::Step(TaskStep::Assign { assignees }) => mentioned(&assignees),
        TaskAction::Step(TaskStep::Note { text } | TaskStep::Done { text } | TaskStep::Reject { text }) => text,
        TaskAction::Step(TaskStep::Drop { text } | TaskStep::Cancel { text } | TaskStep::Accept { text }) => {
            text.unwrap_or_default()
        }
        TaskAction::Step(TaskStep::Link { url } | TaskStep::Unlink { url }) => url,
    };
    Some(TaskEntry { seq: event.entry.seq, at: event.entry.at, by: event.entry.actor, action, text })
}
