//! Codex's transcripts, which it calls rollouts, and what its shared app-server says of them.
//! Its databases are never opened.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Codex, NAME, queue, threads};
use crate::api::{Result, Speaker};
use crate::control::{SessionInfo, SessionKey};
use crate::harness::Status;
use crate::harness::transcripts::{
    Header, Item, LiveSession, SendPrompt, Transcripts, files_in, non_empty, read_text, time, tool_call,
};
use crate::home;
use crate::model::Name;
use crate::model::session::{SessionState, StateSource};

impl Transcripts for Codex {
    /// Rollouts are filed by day, so only a rollout's first line tells whether it is under a root.
    fn list(&self, folder: &Path, _roots: &[PathBuf]) -> Vec<DirEntry> {
        let mut found = files_in(&folder.join("sessions"), 3, &|_| true);
        found.extend(files_in(&folder.join("archived_sessions"), 0, &|_| true));
        found
    }

    fn header(&self, record: &Value) -> Option<Header> {
        if record["type"] != "session_meta" {
            return None;
        }
        let meta = &record["payload"];
        Some(Header {
            id: non_empty(&meta["id"])?,
            folder: non_empty(&meta["cwd"])?.into(),
            branch: non_empty(&meta["git"]["branch"]),
            started_at: time(&meta["timestamp"]),
            is_subagent: !meta["source"]["subagent"].is_null(),
        })
    }

    fn read(&self, record: &Value) -> Vec<Item> {
        let item = &record["payload"];
        match (record["type"].as_str().unwrap_or_default(), item["type"].as_str().unwrap_or_default()) {
            ("event_msg", "task_complete") if item["error"].is_null() => vec![Item::TurnCompleted],
            ("event_msg", "task_complete" | "turn_aborted") => vec![Item::TurnCutOff],
            ("response_item", "message") if item["role"] == "assistant" => {
                read_text(Speaker::Assistant, &item["content"])
            }
            // Codex reports that a subagent has ended in the user's role, though that begins no turn.
            ("response_item", "message") if item["role"] == "user" => {
                let text = item["content"][0]["text"].as_str().unwrap_or_default();
                let speaker =
                    if text.starts_with("<subagent_notification>") { Speaker::ToolResult } else { Speaker::User };
                read_text(speaker, &item["content"])
            }
            ("response_item", "message" | "reasoning") => Vec::new(),
            ("response_item", "function_call") => vec![tool_call(&item["name"], &item["arguments"])],
            ("response_item", "custom_tool_call") => vec![tool_call(&item["name"], &item["input"])],
            ("response_item", "local_shell_call" | "web_search_call") => {
                vec![tool_call(&item["type"], &item["action"])]
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                let mut items = read_text(Speaker::ToolResult, &item["output"]);
                if let Some(id) = started_subagent(&item["output"]) {
                    items.push(Item::Subagent(id));
                }
                items
            }
            ("response_item", kind) => vec![Item::Unknown(kind.to_owned())],
            _ => Vec::new(),
        }
    }

    fn subagent_transcript(&self, folder: &Path, _transcript: &Path, id: &str) -> Option<PathBuf> {
        let suffix = format!("-{id}.jsonl");
        let mut rollouts = self.list(folder, &[]).into_iter();
        rollouts.find(|entry| entry.file_name().to_string_lossy().ends_with(&suffix)).map(|entry| entry.path())
    }

    fn open_sessions(&self, folder: &Path) -> Vec<(String, LiveSession)> {
        let mut sessions = Vec::new();
        for (id, status) in threads::statuses(folder) {
            let state = match status {
                Status::Idle | Status::Failed => SessionState::Idle,
                Status::Busy => SessionState::Working,
                Status::Waiting => SessionState::Waiting,
                Status::Gone | Status::Unknown => continue,
            };
            sessions.push((id, LiveSession { state, source: StateSource::AppServer, attended: true }));
        }
        sessions
    }

    fn prompt_sender(&self) -> Option<SendPrompt> {
        Some(enqueue)
    }
}

/// The tool that starts a subagent answers with JSON that holds its id.
fn started_subagent(tool_output: &Value) -> Option<String> {
    let output: Value = serde_json::from_str(tool_output.as_str()?).ok()?;
    non_empty(&output["agent_id"])
}

fn enqueue(folder: &Path, id: &str, text: &str) -> Result<()> {
    let key = SessionKey { harness: Name::fixed(NAME), id: id.to_owned() };
    queue::add(&SessionInfo { key, pid: None, project: None, folder: Some(folder.to_owned()) }, &home::nonce(), text)
}
