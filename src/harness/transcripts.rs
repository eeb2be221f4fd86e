//! A harness's own record of its sessions, which aboard only ever reads. Each harness's folder has its [`Transcripts`].

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::api::{Result, Speaker};
use crate::home::Env;
use crate::model::Time;
use crate::model::session::{SessionState, StateSource};

/// What the start of a transcript says of its session.
#[derive(Clone)]
pub struct Header {
    pub id: String,
    pub folder: PathBuf,
    pub branch: Option<String>,
    pub started_at: Option<Time>,
    pub is_subagent: bool,
}

/// What one record of a transcript adds to the conversation.
pub enum Item {
    Said(Speaker, String),
    /// The model has had its last word in a turn or, with false, the turn was cut off.
    Ended(bool),
    /// By the id that [`Transcripts::subagent`] takes.
    Subagent(String),
    /// Content of this kind, which is not text or is not known here.
    Unknown(String),
}

/// A session that the harness itself says is open.
#[derive(Clone, Copy, PartialEq)]
pub struct LiveSession {
    pub state: SessionState,
    pub source: StateSource,
    /// Where a person can see it.
    pub attended: bool,
}

/// `folder` is always the harness's own.
pub trait Transcripts: Sync {
    /// The transcripts that may be of sessions under these folders. Each has its session's id in its name.
    fn list(&self, folder: &Path, roots: &[PathBuf]) -> Vec<DirEntry>;

    /// None until the record that names the session.
    fn header(&self, record: &Value) -> Option<Header>;

    fn read(&self, record: &Value) -> Vec<Item>;

    fn subagent(&self, folder: &Path, transcript: &Path, id: &str) -> Option<PathBuf>;

    /// False if the harness is known to have deleted this session.
    fn can_resume(&self, _id: &str, _env: &Env) -> bool {
        true
    }

    /// The open sessions by id. Empty if the harness has no channel of its own that lists them.
    fn open_sessions(&self, _folder: &Path) -> Vec<(String, LiveSession)> {
        Vec::new()
    }

    /// The channel that knows of every open session, so that any other is closed.
    fn knows_all(&self, _folder: &Path) -> Option<StateSource> {
        None
    }

    /// Gives an open session a prompt over its live channel. Only its transcript shows whether it arrived.
    fn attach(&self) -> Option<Attach> {
        None
    }
}

/// Takes the harness's folder, the session's id and the text.
pub type Attach = fn(&Path, &str, &str) -> Result<()>;

/// The `.jsonl` files that are `depth` folders down. No link is followed.
pub(super) fn files_in(folder: &Path, depth: usize, enters: &dyn Fn(&str) -> bool) -> Vec<DirEntry> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.file_type() {
            Ok(kind) if depth == 0 && kind.is_file() && name.ends_with(".jsonl") => found.push(entry),
            Ok(kind) if depth > 0 && kind.is_dir() && enters(&name) => {
                found.extend(files_in(&entry.path(), depth - 1, enters));
            }
            _ => {}
        }
    }
    found
}

pub fn time(value: &Value) -> Option<Time> {
    value.as_str()?.to_owned().try_into().ok()
}

pub(super) fn word(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// Content as all three harnesses store it: a string, or blocks. `other` reads a block that is not plain text.
pub(super) fn blocks(voice: Speaker, content: &Value, other: &dyn Fn(&Value) -> Option<Vec<Item>>) -> Vec<Item> {
    let read = |block: &Value| match block.as_str().or(block["text"].as_str()) {
        Some(text) => vec![Item::Said(voice, text.to_owned())],
        None => other(block).unwrap_or_else(|| vec![Item::Unknown(word(&block["type"]).unwrap_or_default())]),
    };
    match content {
        Value::Null => Vec::new(),
        Value::Array(blocks) => blocks.iter().flat_map(read).collect(),
        single => read(single),
    }
}

pub(super) fn plain(voice: Speaker, content: &Value) -> Vec<Item> {
    blocks(voice, content, &|_| None)
}

pub(super) fn tool_call(name: &Value, input: &Value) -> Item {
    let input = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
    Item::Said(Speaker::ToolCall, format!("{} {input}", name.as_str().unwrap_or("tool")))
}
