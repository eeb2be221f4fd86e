//! Claude Code's transcripts, its registry of running sessions, and their inbox sockets.

use std::fs::DirEntry;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::session_registry::{RegistryEntry, running};
use super::settings::Settings;
use super::{ClaudeCode, config_folder};
use crate::api::{Code, Error, Result, Speaker};
use crate::harness::transcripts::{
    Header, Item, LiveSession, SendPrompt, Transcripts, files_in, non_empty, read_content, read_text, time, tool_call,
};
use crate::home::{Env, System};
use crate::model::session::{SessionState, StateSource};

/// A longer name of a project's folder is cut here, and ends in a hash.
const NAME_KEPT: usize = 200;

/// How Claude Code names the folder of a project's transcripts. Different paths can get the same name.
fn project_folder_name(project: &Path) -> String {
    let safe_char = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    project.to_string_lossy().encode_utf16().take(NAME_KEPT).map(safe_char).collect()
}

impl Transcripts for ClaudeCode {
    fn list(&self, folder: &Path, roots: &[PathBuf]) -> Vec<DirEntry> {
        let prefixes: Vec<String> = roots.iter().map(|root| project_folder_name(root)).collect();
        files_in(&folder.join("projects"), 1, &|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    }

    fn header(&self, record: &Value) -> Option<Header> {
        Some(Header {
            id: non_empty(&record["sessionId"])?,
            folder: non_empty(&record["cwd"])?.into(),
            branch: non_empty(&record["gitBranch"]).filter(|branch| branch != "HEAD"),
            started_at: time(&record["timestamp"]),
            is_subagent: record["isSidechain"] == true,
        })
    }

    fn read(&self, record: &Value) -> Vec<Item> {
        let attachment = &record["attachment"];
        match record["type"].as_str().unwrap_or_default() {
            "user" => read_user_record(record),
            "assistant" => read_assistant_record(record),
            "system" if record["subtype"] == "stop_hook_summary" => vec![Item::TurnCompleted],
            "system" if record["content"].as_str().is_some_and(tells_of_held_prompt) => vec![Item::PromptHeld],
            "attachment" if attachment["type"] == "queued_command" => read_text(Speaker::User, &attachment["prompt"]),
            "attachment" if attachment["type"] == "hook_additional_context" => {
                read_text(Speaker::User, &attachment["content"])
            }
            _ => Vec::new(),
        }
    }

    /// A subagent's own subagents have their transcripts in the same folder as its own.
    fn subagent_transcript(&self, _folder: &Path, transcript: &Path, id: &str) -> Option<PathBuf> {
        let folder = match transcript.parent() {
            Some(parent) if parent.ends_with("subagents") => parent.to_owned(),
            _ => transcript.with_extension("").join("subagents"),
        };
        Some(folder.join(format!("agent-{id}.jsonl")))
    }

    fn open_sessions(&self, folder: &Path) -> Vec<(String, LiveSession)> {
        let live_session = |entry: RegistryEntry| {
            let state = match &*entry.status {
                "busy" => SessionState::Working,
                "waiting" => SessionState::Waiting,
                _ => SessionState::Idle,
            };
            let attended = !entry.entrypoint.starts_with("sdk");
            (entry.session_id, LiveSession { state, source: StateSource::Registry, attended })
        };
        running(folder).map(live_session).collect()
    }

    /// Claude Code deletes old transcripts by itself.
    fn can_resume(&self, id: &str, env: &Env) -> bool {
        let Some(folder) = config_folder(env) else { return false };
        let Ok(projects) = folder.join("projects").read_dir() else { return false };
        projects.flatten().any(|project| project.path().join(format!("{id}.jsonl")).exists())
    }

    /// Old versions keep no registry.
    fn complete_source(&self, folder: &Path) -> Option<StateSource> {
        folder.join("sessions").is_dir().then_some(StateSource::Registry)
    }

    fn prompt_sender(&self) -> Option<SendPrompt> {
        Some(send_to_inbox_socket)
    }
}

/// Another Claude Code names itself when it sends a message, and aboard does not.
fn tells_of_held_prompt(notice: &str) -> bool {
    notice.starts_with("Held peer message") && notice.contains("from an unidentified session")
}

fn read_user_record(record: &Value) -> Vec<Item> {
    let mut items = read_content(Speaker::User, &record["message"]["content"], read_block);
    let is_interruption =
        |item: &Item| matches!(item, Item::Text(Speaker::User, text) if text.starts_with("[Request interrupted"));
    if items.iter().any(is_interruption) {
        items.push(Item::TurnCutOff);
    }
    if let Some(id) = non_empty(&record["toolUseResult"]["agentId"]) {
        items.push(Item::Subagent(id));
    }
    items
}

fn read_assistant_record(record: &Value) -> Vec<Item> {
    let message = &record["message"];
    // Claude Code writes a synthetic message in the model's name, as when it resumes a turn that was cut off.
    if record["isApiErrorMessage"] == true || message["model"] == "<synthetic>" {
        return vec![Item::TurnCutOff];
    }
    let mut items = read_content(Speaker::Assistant, &message["content"], read_block);
    if message["stop_reason"] == "end_turn" && !items.is_empty() {
        items.push(Item::TurnCompleted);
    }
    items
}

fn read_block(block: &Value) -> Option<Vec<Item>> {
    match block["type"].as_str()? {
        "tool_use" => Some(vec![tool_call(&block["name"], &block["input"])]),
        "tool_result" => Some(read_text(Speaker::ToolResult, &block["content"])),
        "thinking" | "redacted_thinking" => Some(Vec::new()),
        _ => None,
    }
}

fn send_to_inbox_socket(folder: &Path, id: &str, text: &str) -> Result<()> {
    let refused = |why: String| Error::new(Code::WakeRefused, why, "Close the session, and send it again.");
    let entry = running(folder).find(|entry| entry.session_id == id);
    let inbox = entry.and_then(|entry| Some((entry.messaging_socket_path?, entry.cwd)));
    let (socket, project) = inbox.ok_or_else(|| refused("This Claude Code has no inbox.".to_owned()))?;
    // It would drop the prompt, and leave no trace of that.
    let settings = Settings::read(folder, &project, System::CURRENT);
    if settings.layers().any(|layer| layer.get("/crossSessionInbound") == "refuse") {
        return Err(refused("Its \"crossSessionInbound\" setting refuses messages from outside.".to_owned()));
    }
    let mut stream = UnixStream::connect(socket).map_err(|cause| refused(format!("Its inbox is shut: {cause}.")))?;
    // With the id, a session that has been cleared meanwhile drops the prompt.
    let line = json!({"type": "user", "message": {"role": "user", "content": text}, "session_id": id});
    System::CURRENT.socket_option(stream.set_write_timeout(Some(Duration::from_secs(10)))).map_err(Error::internal)?;
    stream.write_all(format!("{line}\n").as_bytes()).map_err(Error::internal)
}
