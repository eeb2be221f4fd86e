//! Our entries among the user's hooks: `{"hooks": {EVENT: [{"matcher", "hooks": [HANDLER]}]}}`.

use serde::Serialize;
use serde_json::Value;

use super::command_line;
use super::document::Document;
use crate::api::{Error, Result};
use crate::harness;
use crate::harness::setup::{AboardCommand, Hook, HookOptions};

const HOOKS: &str = "hooks";

#[derive(Serialize)]
struct Group<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<&'a str>,
    hooks: [Handler<'a>; 1],
}

#[derive(Serialize)]
struct Handler<'a> {
    r#type: &'static str,
    command: String,
    #[serde(flatten)]
    options: &'a HookOptions,
}

/// One hook of ours in a file.
pub struct Entry {
    pub event: String,
    pub runs: AboardCommand,
    pub action: String,
    line: String,
    /// The hook's index among the event's groups, and then among that group's handlers.
    group: String,
    handler: String,
    /// Whether the person has left it in a group of its own.
    is_alone: bool,
}

impl Entry {
    fn keys(&self) -> Vec<&str> {
        let group = [HOOKS, &self.event, &self.group];
        if self.is_alone { group.to_vec() } else { [&group[..], &[HOOKS, &self.handler]].concat() }
    }
}

/// The events in which something changed.
#[derive(Default)]
pub struct Edits {
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub removed: Vec<String>,
    /// Whether a hook of the user's now has another index.
    pub moved_others: bool,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.updated.is_empty() && self.removed.is_empty()
    }
}

pub fn entries(document: &Document, harness: &str, aboard: &AboardCommand) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for event in document.names(&[HOOKS])? {
        // What is not a list of groups, such as a note to self, holds nothing of ours.
        let is_list = |keys: &[&str]| document.get::<Vec<serde::de::IgnoredAny>>(keys).map(|list| list.is_some());
        if !event.starts_with(char::is_uppercase) || !is_list(&[HOOKS, &event])? {
            continue;
        }
        for group in document.indices(&[HOOKS, &event])? {
            let list = [HOOKS, &event, &group, HOOKS];
            let handlers = if is_list(&list)? { document.indices(&list)? } else { Vec::new() };
            for handler in &handlers {
                let line = document.get::<String>(&[&list[..], &[handler, "command"]].concat())?;
                if let Some(line) = line
                    && let Some(found) = command_line::recognise(&line, harness, aboard)
                {
                    entries.push(Entry {
                        event: event.clone(),
                        runs: found.aboard,
                        action: found.action,
                        line,
                        group: group.clone(),
                        handler: handler.clone(),
                        is_alone: handlers.len() == 1,
                    });
                }
            }
        }
    }
    Ok(entries)
}

/// Makes our hooks in a file exactly those wanted. One that is there is rewritten where it stands, and a new one goes
/// last, because Codex trusts the user's hooks by their places.
pub fn reconcile(document: &mut Document, harness: &str, aboard: &AboardCommand, wanted: &[Hook]) -> Result<Edits> {
    let mut unmatched = entries(document, harness, aboard)?;
    let mut edits = Edits::default();
    let is_trusted_by_line =
        harness::named(harness).and_then(|it| it.setup()).is_some_and(|it| it.trusts_hooks_by_line());
    for hook in wanted {
        // An older form of a line is kept while it works, since the harness would skip a new one until it is trusted.
        let does_the_same = |entry: &&Entry| is_trusted_by_line && entry.runs == *aboard && entry.action == hook.action;
        let kept_line = unmatched.iter().find(does_the_same).map(|entry| entry.line.clone());
        let command = kept_line.unwrap_or_else(|| command_line::write(aboard, harness, hook.action));
        let group =
            Group { matcher: hook.matcher, hooks: [Handler { r#type: "command", command, options: &hook.options }] };
        let fits = |entry: &Entry| {
            let matcher = document.get::<String>(&[HOOKS, &entry.event, &entry.group, "matcher"]).ok().flatten();
            entry.event == hook.event && (entry.is_alone || matcher.as_deref() == hook.matcher)
        };
        let Some(entry) = unmatched.iter().position(fits).map(|index| unmatched.remove(index)) else {
            document.push(&[HOOKS, hook.event], &group)?;
            edits.added.push(hook.event.to_owned());
            continue;
        };
        let keys = entry.keys();
        let changed =
            if entry.is_alone { update(document, &keys, &group) } else { update(document, &keys, &group.hooks[0]) };
        if changed? {
            edits.updated.push(entry.event);
        }
    }
    // From the end, so that the places of those still to go do not change.
    for mut entry in unmatched.into_iter().rev() {
        entry.is_alone = document.indices(&[HOOKS, &entry.event, &entry.group, HOOKS])?.len() == 1;
        edits.moved_others |= remove(document, &entry, harness, aboard)?;
        edits.removed.insert(0, entry.event);
    }
    Ok(edits)
}

/// Compares meanings, so that a file which another tool has reformatted or sorted is left alone.
fn update(document: &mut Document, keys: &[&str], wanted: &impl Serialize) -> Result<bool> {
    let differs = document.get::<Value>(keys)? != Some(serde_json::to_value(wanted).map_err(Error::internal)?);
    if differs {
        document.replace(keys, wanted)?;
    }
    Ok(differs)
}

/// True if a hook of the user's moves up into the gap.
fn remove(document: &mut Document, entry: &Entry, harness: &str, aboard: &AboardCommand) -> Result<bool> {
    let keys = entry.keys();
    let (index, list) = keys.split_last().expect("an entry has keys");
    let ours = entries(document, harness, aboard)?;
    let is_theirs = |later: &String| !ours.iter().any(|entry| entry.keys() == [list, &[later]].concat());
    let moves_others = document.indices(list)?.iter().skip_while(|earlier| earlier != index).any(is_theirs);
    document.remove(&keys)?;
    Ok(moves_others)
}
