//! The entries of a log in words: a sentence of aboard's own, and below it whatever the member wrote.

use crate::api::{ChangedBoardSettings, Event, EventPayload, Grant, LogEntry, LogPosition, Message, TaskAction};
use crate::model::Name;
use crate::model::message::Sender;
use crate::model::task::TaskRef;
use crate::model::wake::Presence;
use crate::service::task;
use crate::store::log::PresenceChange;

fn text(sentence: String, words: &str) -> String {
    if words.trim().is_empty() { sentence } else { format!("{sentence}\n{words}") }
}

pub fn of_message(message: &Message) -> LogEntry {
    let Message { seq, post, .. } = message;
    let by = &post.from.name;
    let to = post.to.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let (kind, what) = match (post.reply_to, post.option) {
        (Some(question), Some(option)) => ("decision", format!("chose option {option} of #{question}")),
        _ if post.expects_reply => ("question", format!("asked {to}")),
        (Some(parent), None) => ("message", format!("replied to #{parent}")),
        (None, _) => ("message", format!("wrote to {to}")),
    };
    let about = post.task.map(|task| format!(" about {task}")).unwrap_or_default();
    let retracted = if message.retracted { ", retracted" } else { "" };
    LogEntry {
        position: LogPosition::of_event(*seq),
        at: message.at,
        kind: kind.to_owned(),
        by: by.clone(),
        sender: Some(message.sender),
        task: post.task,
        text: text(format!("@{by} {what}{about} (#{seq}{retracted})"), &post.text()),
    }
}

pub fn of_presence(PresenceChange { position, at, agent, task, was, presence }: PresenceChange) -> LogEntry {
    let (kind, what) = match (was, presence) {
        (_, Presence::NoSession) => ("session", "went offline"),
        (_, Presence::Waiting) => ("prompt", "stopped at a prompt"),
        (_, Presence::Limited) => ("model", "cannot go on: its model is failing"),
        (Presence::Waiting, _) => ("prompt", "is past its prompt"),
        (Presence::Limited, _) => ("model", "is trying its model again"),
        _ => ("session", "came online"),
    };
    let holding = task.map(|task| format!(" (on {task})")).unwrap_or_default();
    let text = format!("@{agent} {what}{holding}");
    LogEntry { position, at, kind: kind.to_owned(), by: agent, sender: None, task, text }
}

/// `task` is the task in whose history the event is, and `sender` who its actor is to the reader.
pub fn of_event(event: Event, task: Option<TaskRef>, sender: Sender) -> LogEntry {
    let entry = event.entry.clone();
    let text = match (task, event.known_payload()) {
        (Some(task), _) => task_step(event, task, sender),
        (None, Some(payload)) => other_event(&entry.actor, payload),
        (None, None) => None,
    };
    LogEntry {
        position: LogPosition::of_event(entry.seq),
        at: entry.at,
        text: text.unwrap_or_else(|| format!("@{}: {}", entry.actor, entry.kind.replace('_', " "))),
        kind: entry.kind,
        by: entry.actor,
        sender: task.map(|_| sender),
        task,
    }
}

fn task_step(event: Event, task: TaskRef, sender: Sender) -> Option<String> {
    let title = match event.known_payload() {
        Some(EventPayload::Task(change)) => match change.action {
            TaskAction::New(new) => Some(new.title),
            _ => None,
        },
        _ => None,
    };
    let step = task::log::entry(event, sender)?;
    Some(text(step.sentence(task), title.as_deref().unwrap_or(step.words())))
}

/// None for a kind that has no sentence of its own.
fn other_event(actor: &Name, payload: EventPayload) -> Option<String> {
    Some(match payload {
        EventPayload::BoardCreated { .. } => format!("@{actor} made the board"),
        EventPayload::BoardChanged(change) => format!("@{actor} {} the board", board_change(&change)),
        EventPayload::PersonJoined { handle, .. } => format!("@{handle} joined"),
        EventPayload::PersonChanged { handle, owner: true } => format!("@{handle} now owns the board"),
        EventPayload::PersonChanged { handle, owner: false } => format!("@{handle} no longer owns the board"),
        EventPayload::AgentJoined { name, role, .. } => format!("@{name} joined as {role}"),
        EventPayload::AgentChanged { name, .. } => format!("@{actor} changed how @{name} gets its messages"),
        EventPayload::AgentRemoved { name } | EventPayload::PersonRemoved { handle: name } => {
            format!("@{actor} removed @{name}")
        }
        EventPayload::Retraction { message } => format!("@{actor} retracted #{message}"),
        EventPayload::Brake(brake) => format!("The loop brake holds @{}'s messages to @{}", brake.from, brake.to),
        EventPayload::Granted(Grant { id, agent, scopes, .. }) => {
            let scopes = scopes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            format!("@{actor} granted {scopes} to @{agent} (grant {id})")
        }
        EventPayload::GrantSuspended { id } => format!("Grant {id} waits to be confirmed"),
        EventPayload::GrantConfirmed { id } => format!("@{actor} confirmed grant {id}"),
        EventPayload::GrantRevoked { id } => format!("@{actor} revoked grant {id}"),
        EventPayload::Locked(lock) => text(format!("@{actor} took a lock"), &lock.name),
        EventPayload::Unlocked(lock) => text(format!("@{actor} released a lock"), &lock.name),
        EventPayload::Permission { agent, request, allow } => {
            format!(
                "@{actor} {} what @{agent} asked permission for ({request})",
                if allow { "approved" } else { "denied" }
            )
        }
        EventPayload::Stall { task, what } => format!("@{actor} was told that {task} stands still: {what}"),
        EventPayload::Dispatch(it) => format!("{} to {} on {}: {}", it.dispatch, it.harness, it.device, it.what),
        EventPayload::RuleSet { device, harness } => format!("@{actor} set a rule for {harness} on {device}"),
        EventPayload::RuleEnded { device } => format!("@{actor} ended the rule for {device}"),
        _ => return None,
    })
}

fn board_change(change: &ChangedBoardSettings) -> &'static str {
    match (change.archived, change.paused) {
        (Some(true), _) => "archived",
        (Some(false), _) => "restored",
        (_, Some(true)) => "paused",
        (_, Some(false)) => "resumed",
        _ => "changed the settings of",
    }
}
