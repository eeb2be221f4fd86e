//! A task's events as lines of its history.

use crate::api::{EditedTask, Event, EventPayload, TaskAction, TaskEntry};
use crate::model::chain::ChainEntry;
use crate::model::message::Sender;
use crate::model::name::mentioned;

pub fn entry(event: Event, sender: Sender) -> Option<TaskEntry> {
    let (action, text) = match event.known_payload() {
        Some(EventPayload::Task(change)) => (change.action.name(), text(change.action)),
        None if event.payload.is_none() => ("retracted".to_owned(), String::new()),
        _ => return None,
    };
    let ChainEntry { seq, at, actor, .. } = event.entry;
    Some(TaskEntry { seq, at, by: actor, sender: Some(sender), action, text })
}

fn text(action: TaskAction) -> String {
    match action {
        TaskAction::Retract(retraction) => {
            format!("#{} ({})", retraction.events.last().copied().unwrap_or_default(), retraction.was)
        }
        TaskAction::New(task) => mentioned(&task.assignees),
        TaskAction::Edit(EditedTask { title, goal, acceptance, needs, priority }) => {
            let fields = [
                title.map(|_| "title"),
                goal.map(|_| "goal"),
                acceptance.map(|_| "criteria"),
                needs.map(|_| "dependencies"),
                priority.map(|_| "priority"),
            ];
            fields.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
        TaskAction::Observe { url, observed } => format!("{url}: {}", observed.summary()),
        TaskAction::Handoff(note) => {
            format!("version {}{}", note.version, note.to.map(|to| format!(", for @{to}")).unwrap_or_default())
        }
        TaskAction::Take { version, from } => format!("version {version}, from @{from}"),
        TaskAction::Dispatch { dispatch, agent } => format!("{dispatch}, to @{agent}"),
        TaskAction::Recall { dispatch } => format!("{dispatch} has ended"),
        TaskAction::Attach { session } | TaskAction::Detach { session } => session.to_string(),
        TaskAction::Claim {} | TaskAction::Approve {} | TaskAction::Unknown { .. } => String::new(),
        TaskAction::Assign { assignees } => mentioned(&assignees),
        TaskAction::Merge { stage } => stage.to_string(),
        TaskAction::Accept { text, merged: Some(merged) } => {
            format!("Merged into {} as {:.12}. {}", merged.base, merged.commit, text.unwrap_or_default())
                .trim_end()
                .to_owned()
        }
        TaskAction::Note { text } | TaskAction::Done { text, .. } => text,
        TaskAction::Reject { text } | TaskAction::Reopen { text } => text,
        TaskAction::Drop { text } | TaskAction::Cancel { text } | TaskAction::Accept { text, .. } => {
            text.unwrap_or_default()
        }
        TaskAction::Link { url } | TaskAction::Unlink { url } => url,
    }
}
