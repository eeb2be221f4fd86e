//! Claude Code's transcripts, its registry of running sessions, and their inbox sockets.

use std::fs::DirEntry;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::session_registry::{RegistryEntry, running};
use super::{ClaudeCode, config_folder};
use crate::api::{Code, Error, Result, Speaker};
use crate::harness::transcripts::{
    Attach, Header, Item, LiveSession, Transcripts, blocks, files_in, plain, time, tool_call, word,
};
use crate::home::Env;
use crate::model::session::{SessionState, StateSource};

/// A longer name of a project's folder is cut here, and ends in a hash.
const NAME_KEPT: usize = 200;

/// How it names the folder of a project's transcripts. Different paths can get the same name.
fn encoded(project: &Path) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    project.to_string_lossy().encode_utf16().take(NAME_KEPT).map(plain).collect()
}

impl Transcripts for ClaudeCode {
    fn list(&self, folder: &Path, roots: &[PathBuf]) -> Vec<DirEntry> {
        let starts: Vec<String> = roots.iter().map(|root| encoded(root)).collect();
        files_in(&folder.join("projects"), 1, &|name| starts.iter().any(|start| name.starts_with(start)))
    }

    fn header(&self, record: &Value) -> Option<Header> {
        Some(Header {
            id: word(&record["sessionId"])?,
            folder: word(&record["cwd"])?.into(),
            branch: word(&record["gitBranch"]).filter(|branch| branch != "HEAD"),
            started_at: time(&record["timestamp"]),
            is_subagent: record["isSidechain"] == true,
        })
    }

    fn read(&self, record: &Value) -> Vec<Item> {
        let (message, attachment) = (&record["message"], &record["attachment"]);
        let other = |block: &Value| match block["type"].as_str()? {
            "tool_use" => Some(vec![tool_call(&block["name"], &block["input"])]),
            "tool_result" => Some(plain(Speaker::ToolResult, &block["content"])),
            "thinking" | "redacted_thinking" => Some(Vec::new()),
            _ => None,
        };
        match record["type"].as_str().unwrap_or_default() {
            "user" => {
                let mut items = blocks(Speaker::User, &message["content"], &other);
                let is_stop = |it: &Item| matches!(it, Item::Said(Speaker::User, text) if text.starts_with("[Request interrupted"));
                items.extend(items.iter().any(is_stop).then_some(Item::Ended(false)));
                items.extend(word(&record["toolUseResult"]["agentId"]).map(Item::Subagent));
                items
            }
            "assistant" if record["isApiErrorMessage"] == true => vec![Item::Ended(false)],
            // What it writes in the model's name, as when it resumes a turn that was cut off.
            "assistant" if message["model"] == "<synthetic>" => vec![Item::Ended(false)],
            "assistant" => {
                let mut items = blocks(Speaker::Assistant, &message["content"], &other);
                items.extend((message["stop_reason"] == "end_turn" && !items.is_empty()).then_some(Item::Ended(true)));
                items
            }
            "system" if record["subtype"] == "stop_hook_summary" => vec![Item::Ended(true)],
            "attachment" if attachment["type"] == "queued_command" => plain(Speaker::User, &attachment["prompt"]),
            "attachment" if attachment["type"] == "hook_additional_context" => {
                plain(Speaker::User, &attachment["content"])
            }
            _ => Vec::new(),
        }
    }

    /// Those of subagents' own subagents are in the same folder.
    fn subagent(&self, _folder: &Path, transcript: &Path, id: &str) -> Option<PathBuf> {
        let beside = transcript.parent().filter(|parent| parent.ends_with("subagents"));
        let folder = beside.map_or_else(|| transcript.with_extension("").join("subagents"), Path::to_owned);
        Some(folder.join(format!("agent-{id}.jsonl")))
    }

    fn open_sessions(&self, folder: &Path) -> Vec<(String, LiveSession)> {
        let sighted = |entry: RegistryEntry| {
            let state = match &*entry.status {
                "busy" => SessionState::Working,
                "waiting" => SessionState::Waiting,
                _ => SessionState::Idle,
            };
            let attended = !entry.entrypoint.starts_with("sdk");
            (entry.session_id, LiveSession { state, source: StateSource::Registry, attended })
        };
        running(folder).map(sighted).collect()
    }

    /// Claude Code deletes old transcripts by itself.
    fn can_resume(&self, id: &str, env: &Env) -> bool {
        let Some(folder) = config_folder(env) else { return false };
        let Ok(projects) = folder.join("projects").read_dir() else { return false };
        projects.flatten().any(|project| project.path().join(format!("{id}.jsonl")).exists())
    }

    /// Old versions keep no registry.
    fn knows_all(&self, folder: &Path) -> Option<StateSource> {
        folder.join("sessions").is_dir().then_some(StateSource::Registry)
    }

    fn attach(&self) -> Option<Attach> {
        Some(post)
    }
}

fn post(folder: &Path, id: &str, text: &str) -> Result<()> {
    let refused = |why: String| Error::new(Code::WakeRefused, why, "Close the session, and send it again.");
    let socket = running(folder).find(|entry| entry.session_id == id).and_then(|entry| entry.messaging_socket_path);
    let socket = socket.ok_or_else(|| refused("This Claude Code has no inbox.".to_owned()))?;
    let mut stream = UnixStream::connect(socket).map_err(|cause| refused(format!("Its inbox is shut: {cause}.")))?;
    // With the id, a session that has been cleared meanwhile drops it.
    let line = json!({"type": "user", "message": {"role": "user", "content": text}, "session_id": id});
    stream.set_write_timeout(Some(Duration::from_secs(10))).map_err(Error::internal)?;
    stream.write_all(format!("{line}\n").as_bytes()).map_err(Error::internal)
}
