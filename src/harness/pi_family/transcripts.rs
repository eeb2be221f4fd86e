//! The session files of omp and pi. What an open session is doing is known only from our extension.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::api::Speaker;
use crate::harness::transcripts::{
    Header, Item, Transcripts, files_in, non_empty, read_content, read_text, time, tool_call,
};

pub struct SessionFiles;

impl Transcripts for SessionFiles {
    /// How a project's folder is named depends on where the project is, so the header is what tells.
    fn list(&self, folder: &Path, _roots: &[PathBuf]) -> Vec<DirEntry> {
        files_in(&folder.join("sessions"), 1, &|_| true)
    }

    fn header(&self, record: &Value) -> Option<Header> {
        if record["type"] != "session" {
            return None;
        }
        Some(Header {
            id: non_empty(&record["id"])?,
            folder: non_empty(&record["cwd"])?.into(),
            branch: None,
            started_at: time(&record["timestamp"]),
            is_subagent: false,
        })
    }

    fn read(&self, record: &Value) -> Vec<Item> {
        let message = &record["message"];
        match (record["type"].as_str().unwrap_or_default(), message["role"].as_str().unwrap_or_default()) {
            ("custom_message", _) => read_text(Speaker::User, &record["content"]),
            ("message", "user" | "developer") => read_text(Speaker::User, &message["content"]),
            ("message", "assistant") => read_assistant_message(message),
            ("message", "toolResult") => read_tool_result(message),
            ("message", "system") => Vec::new(),
            ("message", role) => vec![Item::Unknown(role.to_owned())],
            _ => Vec::new(),
        }
    }

    fn subagent_transcript(&self, _folder: &Path, transcript: &Path, id: &str) -> Option<PathBuf> {
        Some(transcript.with_extension("").join(format!("{id}.jsonl")))
    }
}

fn read_assistant_message(message: &Value) -> Vec<Item> {
    let mut items = read_content(Speaker::Assistant, &message["content"], read_block);
    match message["stopReason"].as_str() {
        Some("toolUse") => {}
        Some("error" | "aborted") => items.push(Item::TurnCutOff),
        _ => items.push(Item::TurnCompleted),
    }
    items
}

fn read_block(block: &Value) -> Option<Vec<Item>> {
    match block["type"].as_str()? {
        "toolCall" => Some(vec![tool_call(&block["name"], &block["arguments"])]),
        "thinking" | "redactedThinking" => Some(Vec::new()),
        _ => None,
    }
}

fn read_tool_result(message: &Value) -> Vec<Item> {
    let mut items = read_text(Speaker::ToolResult, &message["content"]);
    if message["toolName"] == "task" {
        for list in ["progress", "results"] {
            let subagents = message["details"][list].as_array().into_iter().flatten();
            items.extend(subagents.filter_map(|subagent| non_empty(&subagent["id"])).map(Item::Subagent));
        }
    }
    // A subagent ends its turn by calling this tool.
    if message["toolName"] == "yield" {
        items.push(Item::TurnCompleted);
    }
    items
}
