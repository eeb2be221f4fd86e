//! A task's events as lines of its history.

use crate::api::{Deed, Event, Happening, Step, TaskChange, TaskEntry};
use crate::model::name::mentioned;

pub(super) fn entry(event: Event) -> Option<TaskEntry> {
    let Happening::Task(change) = event.happening()? else { return None };
    let action = change.deed.action();
    let text = match change.deed {
        Deed::New(task) => mentioned(&task.assignees),
        Deed::Edit(TaskChange { title, goal, acceptance, needs }) => {
            let fields = [
                title.map(|_| "title"),
                goal.map(|_| "goal"),
                acceptance.map(|_| "criteria"),
                needs.map(|_| "dependencies"),
            ];
            fields.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
        Deed::Observe { url, observed } => format!("{url}: {}", observed.summary()),
        Deed::Handoff(note) => {
            format!("version {}{}", note.version, note.to.map(|to| format!(", for @{to}")).unwrap_or_default())
        }
        Deed::Take { version, from } => format!("version {version}, from @{from}"),
        Deed::Dispatch { dispatch, agent } => format!("{dispatch}, to @{agent}"),
        Deed::Recall { dispatch } => format!("{dispatch} started no session"),
        Deed::Step(Step::Attach { session } | Step::Detach { session }) => session.to_string(),
        Deed::Step(Step::Claim {} | Step::Approve {}) => String::new(),
        Deed::Step(Step::Assign { assignees }) => mentioned(&assignees),
        Deed::Step(Step::Note { text } | Step::Done { text } | Step::Reject { text }) => text,
        Deed::Step(Step::Drop { text } | Step::Cancel { text } | Step::Accept { text }) => text.unwrap_or_default(),
        Deed::Step(Step::Link { url } | Step::Unlink { url }) => url,
    };
    Some(TaskEntry { seq: event.link.seq, at: event.link.at, by: event.link.actor, action, text })
}
