//! Codex's rollouts, and what its shared app-server says of them. Its databases are never opened.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Codex, NAME, queue};
use crate::api::{Result, Speaker};
use crate::control::{SessionInfo, SessionKey};
use crate::harness::Status;
use crate::harness::transcripts::{
    Attach, Header, Item, LiveSession, Transcripts, files_in, plain, time, tool_call, word,
};
use crate::home;
use crate::model::Name;
use crate::model::session::{SessionState, StateSource};

impl Transcripts for Codex {
    /// They are filed by day, so only a rollout's first line tells whether it is under a root.
    fn list(&self, folder: &Path, _roots: &[PathBuf]) -> Vec<DirEntry> {
        let mut found = files_in(&folder.join("sessions"), 3, &|_| true);
        found.extend(files_in(&folder.join("archived_sessions"), 0, &|_| true));
        found
    }

    fn header(&self, record: &Value) -> Option<Header> {
        let meta = (record["type"] == "session_meta").then_some(&record["payload"])?;
        Some(Header {
            id: word(&meta["id"])?,
            folder: word(&meta["cwd"])?.into(),
            branch: word(&meta["git"]["branch"]),
            started_at: time(&meta["timestamp"]),
            is_subagent: !meta["source"]["subagent"].is_null(),
        })
    }

    fn read(&self, record: &Value) -> Vec<Item> {
        let item = &record["payload"];
        match (record["type"].as_str().unwrap_or_default(), item["type"].as_str().unwrap_or_default()) {
            ("event_msg", "task_complete") => vec![Item::Ended(item["error"].is_null())],
            ("event_msg", "turn_aborted") => vec![Item::Ended(false)],
            ("response_item", "message") if item["role"] == "assistant" => plain(Speaker::Assistant, &item["content"]),
            // Codex's own word that a subagent has ended begins no turn.
            ("response_item", "message") if item["role"] == "user" => {
                let text = item["content"][0]["text"].as_str().unwrap_or_default();
                let voice =
                    if text.starts_with("<subagent_notification>") { Speaker::ToolResult } else { Speaker::User };
                plain(voice, &item["content"])
            }
            ("response_item", "message" | "reasoning") => Vec::new(),
            ("response_item", "function_call") => vec![tool_call(&item["name"], &item["arguments"])],
            ("response_item", "custom_tool_call") => vec![tool_call(&item["name"], &item["input"])],
            ("response_item", "local_shell_call" | "web_search_call") => {
                vec![tool_call(&item["type"], &item["action"])]
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                let spawned = serde_json::from_str::<Value>(item["output"].as_str().unwrap_or_default());
                let mut items = plain(Speaker::ToolResult, &item["output"]);
                items.extend(spawned.ok().and_then(|it| word(&it["agent_id"])).map(Item::Subagent));
                items
            }
            ("response_item", kind) => vec![Item::Unknown(kind.to_owned())],
            _ => Vec::new(),
        }
    }

    fn subagent(&self, folder: &Path, _transcript: &Path, id: &str) -> Option<PathBuf> {
        let end = format!("-{id}.jsonl");
        let mut rollouts = self.list(folder, &[]).into_iter();
        rollouts.find(|entry| entry.file_name().to_string_lossy().ends_with(&end)).map(|entry| entry.path())
    }

    fn open_sessions(&self, folder: &Path) -> Vec<(String, LiveSession)> {
        let sighted = |(id, status)| {
            let state = match status {
                Status::Idle | Status::Failed => SessionState::Idle,
                Status::Busy => SessionState::Working,
                Status::Waiting => SessionState::Waiting,
                Status::Gone | Status::Unknown => return None,
            };
            Some((id, LiveSession { state, source: StateSource::AppServer, attended: true }))
        };
        queue::statuses(folder).into_iter().filter_map(sighted).collect()
    }

    fn attach(&self) -> Option<Attach> {
        Some(enqueue)
    }
}

fn enqueue(folder: &Path, id: &str, text: &str) -> Result<()> {
    let key = SessionKey { harness: Name::fixed(NAME), id: id.to_owned() };
    queue::add(&SessionInfo { key, pid: None, project: None, folder: Some(folder.to_owned()) }, &home::nonce(), text)
}
