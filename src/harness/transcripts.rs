//! The capability of reading a harness's own record of its sessions. aboard never writes to it.

use std::fs::{DirEntry, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::api::{Result, Speaker};
use crate::home::Env;
use crate::model::bounded_json::BoundedJson;
use crate::model::session::{SessionState, StateSource};
use crate::model::{Time, lenient_json};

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
    Text(Speaker, String),
    /// The model has given its final reply of a turn.
    TurnCompleted,
    /// The turn was interrupted, or its model call failed.
    TurnCutOff,
    /// The harness keeps a prompt that came from outside back, until its person accepts it.
    PromptHeld,
    /// A subagent was started. [`Transcripts::subagent_transcript`] takes this id.
    Subagent(String),
    /// Content of this kind, which is not text or is not known here.
    Unknown(String),
}

/// A session that the harness itself says is open.
#[derive(Clone, Copy, PartialEq)]
pub struct LiveSession {
    pub state: SessionState,
    pub source: StateSource,
    /// Whether it runs where a person can see it.
    pub attended: bool,
}

/// In every method, `folder` is the harness's own folder, such as `~/.claude`. A record is one line of a transcript.
pub trait Transcripts: Sync {
    /// The transcripts that may be of sessions under the roots. Each has its session's id in its name.
    fn list(&self, folder: &Path, roots: &[PathBuf]) -> Vec<DirEntry>;

    /// None unless this record names its session.
    fn header(&self, record: &Value) -> Option<Header>;

    fn read(&self, record: &Value) -> Vec<Item>;

    fn subagent_transcript(&self, folder: &Path, transcript: &Path, id: &str) -> Option<PathBuf>;

    /// False if the harness is known to have deleted this session.
    fn can_resume(&self, _id: &str, _env: &Env) -> bool {
        true
    }

    /// The open sessions by id. Empty if the harness has no channel of its own that lists them.
    fn open_sessions(&self, _folder: &Path) -> Vec<(String, LiveSession)> {
        Vec::new()
    }

    /// The source of [`Transcripts::open_sessions`], if that lists every open session, so that any other is closed.
    fn complete_source(&self, _folder: &Path) -> Option<StateSource> {
        None
    }

    /// The harness's own way to give a prompt to a session that is open in a terminal. With None, our script does that.
    /// Only the transcript shows whether it arrived.
    fn prompt_sender(&self) -> Option<SendPrompt> {
        None
    }
}

/// Takes the harness's folder, the session's id and the text.
pub type SendPrompt = fn(&Path, &str, &str) -> Result<()>;

/// The `.jsonl` files that are `depth` folders down. Only folders whose name passes `enters` are entered, and no
/// symlink is followed.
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

/// The records within the last so many bytes that hold `word`, which spares the parsing of all the others.
pub(super) fn recent_records(path: &Path, bytes: u64, word: &str) -> impl Iterator<Item = Value> {
    let offset = path.metadata().map_or(0, |file| file.len().saturating_sub(bytes));
    let file = File::open(path).ok().filter(|mut file| file.seek(SeekFrom::Start(offset)).is_ok());
    let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    let with_word = lines.filter(move |line| String::from_utf8_lossy(line).contains(word));
    with_word.filter_map(|line| lenient_json::from_slice::<BoundedJson>(&line).ok()).map(|record| record.value)
}

pub fn time(value: &Value) -> Option<Time> {
    value.as_str()?.to_owned().try_into().ok()
}

pub(super) fn non_empty(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// Reads content that is a string, a block or a list of blocks. `read_other` is given each block that is not text,
/// and returns None for one that it does not know.
pub(super) fn read_content(
    speaker: Speaker,
    content: &Value,
    read_other: fn(&Value) -> Option<Vec<Item>>,
) -> Vec<Item> {
    let blocks = match content {
        Value::Null => &[],
        Value::Array(blocks) => blocks.as_slice(),
        single => std::slice::from_ref(single),
    };
    let mut items = Vec::new();
    for block in blocks {
        if let Some(text) = block.as_str().or(block["text"].as_str()) {
            items.push(Item::Text(speaker, text.to_owned()));
        } else if let Some(known) = read_other(block) {
            items.extend(known);
        } else {
            items.push(Item::Unknown(non_empty(&block["type"]).unwrap_or_default()));
        }
    }
    items
}

/// Reads content in which only text is expected.
pub(super) fn read_text(speaker: Speaker, content: &Value) -> Vec<Item> {
    read_content(speaker, content, |_| None)
}

pub(super) fn tool_call(name: &Value, input: &Value) -> Item {
    let input = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
    Item::Text(Speaker::ToolCall, format!("{} {input}", name.as_str().unwrap_or("tool")))
}
