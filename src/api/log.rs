//! A board's log: all that has happened on it, as one timeline in words.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{TaskEntry, tolerant};
use crate::model::message::Sender;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time};

/// A place in a log. `12` is event 12, and `12.7` a change of presence that came after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct LogPosition {
    pub seq: Seq,
    /// 0 for the event itself.
    pub change: i64,
}

impl LogPosition {
    pub fn of_event(seq: Seq) -> LogPosition {
        LogPosition { seq, change: 0 }
    }
}

impl fmt::Display for LogPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.change == 0 { write!(f, "{}", self.seq) } else { write!(f, "{}.{}", self.seq, self.change) }
    }
}

impl FromStr for LogPosition {
    type Err = String;

    fn from_str(text: &str) -> Result<LogPosition, String> {
        let text = text.trim().trim_start_matches('#');
        let (seq, change) = text.split_once('.').unwrap_or((text, "0"));
        match (seq.parse(), change.parse()) {
            (Ok(seq @ 0..), Ok(change @ 0..)) => Ok(LogPosition { seq, change }),
            _ => Err("expected a position in the log, such as 12".to_owned()),
        }
    }
}

impl From<LogPosition> for String {
    fn from(position: LogPosition) -> String {
        position.to_string()
    }
}

impl TryFrom<String> for LogPosition {
    type Error = String;

    fn try_from(text: String) -> Result<LogPosition, String> {
        text.parse()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LogEntry {
    /// `12` for event 12, and such as `12.7` for a change of presence after it.
    #[schema(value_type = String)]
    pub position: LogPosition,
    pub at: Time,
    /// `message`, `question`, `decision`, `session`, `prompt`, `model`, or the kind of any other event, such as `task`.
    pub kind: String,
    /// The member who did it.
    pub by: Name,
    /// Who that is to the reader, where the entry can hold their words.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub sender: Option<Sender>,
    pub task: Option<TaskRef>,
    /// The first line is aboard's own sentence. Any others are what the member wrote.
    pub text: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Log {
    /// Oldest first.
    pub events: Vec<LogEntry>,
    /// If there is more: the `before` of the next page, or its `after` if this page was asked for with one.
    #[schema(value_type = Option<String>)]
    pub next: Option<LogPosition>,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LogFilter {
    /// The oldest entries after this position. Without it, the newest.
    #[param(value_type = Option<String>)]
    pub after: Option<LogPosition>,
    #[param(value_type = Option<String>)]
    pub before: Option<LogPosition>,
    /// Nothing from before this time.
    pub since: Option<Time>,
    /// Only this task's steps, the messages about it, and what befell its owner while it was active.
    pub task: Option<TaskRef>,
    /// Only what this member did, what befell it, and the messages that name, mention or answer it.
    pub member: Option<Name>,
    /// Only the steps of tasks.
    pub steps: Option<bool>,
    /// 50 by default; at most 1,000.
    pub limit: Option<u32>,
}

impl TaskEntry {
    /// Such as `@ann claimed T-1`.
    pub fn sentence(&self, task: TaskRef) -> String {
        let by = &self.by;
        let did = match &*self.action {
            "new" => "made",
            "edit" => "edited",
            "claim" => "claimed",
            "assign" => "assigned",
            "note" => "wrote a note on",
            "drop" => "dropped",
            "cancel" => "cancelled",
            "done" => "reported",
            "accept" => "accepted",
            "reject" => "rejected",
            "reopen" => "reopened",
            "approve" => "approved",
            "link" => "added a link to",
            "unlink" => "removed a link from",
            "observe" => "fetched a link of",
            "handoff" => "wrote a handoff for",
            "take" => "took over",
            "attach" => "put a session on",
            "detach" => "took a session off",
            "dispatch" => "dispatched",
            "recall" => "recalled",
            "merge" if self.text == "asked" => "asked for the merge of",
            "merge" if self.text == "started" => "had their machine start the merge of",
            "merge" => "had their machine give up the merge of",
            "retract" => "retracted words of",
            "retracted" => return format!("@{by} took a step on {task}, which has been retracted"),
            other => return format!("@{by} took a step on {task}: {other}"),
        };
        match &*self.action {
            "new" if !self.text.is_empty() => format!("@{by} {did} {task} for {}", self.text),
            "assign" if self.text.is_empty() => format!("@{by} {did} {task} to nobody"),
            "assign" => format!("@{by} {did} {task} to {}", self.text),
            _ => format!("@{by} {did} {task}"),
        }
    }

    /// What goes below the sentence, which already names any assignees and a merge's stage.
    pub fn words(&self) -> &str {
        if matches!(&*self.action, "new" | "assign" | "merge") { "" } else { &self.text }
    }
}
