//! omp's session files. What an open session is doing is known only from our extension.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Omp;
use crate::api::Speaker;
use crate::harness::transcripts::{Header, Item, Transcripts, blocks, files_in, plain, time, tool_call, word};

impl Transcripts for Omp {
    /// How it names a project's folder depends on where the project is, so the header is what tells.
    fn list(&self, folder: &Path, _roots: &[PathBuf]) -> Vec<DirEntry> {
        files_in(&folder.join("sessions"), 1, &|_| true)
    }

    fn header(&self, record: &Value) -> Option<Header> {
        let session = (record["type"] == "session").then_some(record)?;
        let (id, folder) = (word(&session["id"])?, word(&session["cwd"])?.into());
        Some(Header { id, folder, branch: None, started_at: time(&session["timestamp"]), is_subagent: false })
    }

    fn read(&self, record: &Value) -> Vec<Item> {
        let message = &record["message"];
        let other = |block: &Value| match block["type"].as_str()? {
            "toolCall" => Some(vec![tool_call(&block["name"], &block["arguments"])]),
            "thinking" | "redactedThinking" => Some(Vec::new()),
            _ => None,
        };
        match (record["type"].as_str().unwrap_or_default(), message["role"].as_str().unwrap_or_default()) {
            ("custom_message", _) => plain(Speaker::User, &record["content"]),
            ("message", "user" | "developer") => plain(Speaker::User, &message["content"]),
            ("message", "assistant") => {
                let mut items = blocks(Speaker::Assistant, &message["content"], &other);
                let reason = &message["stopReason"];
                items.extend((reason != "toolUse").then(|| Item::Ended(reason != "error" && reason != "aborted")));
                items
            }
            ("message", "toolResult") => {
                let lists = ["progress", "results"].map(|list| message["details"][list].as_array());
                let agents = lists.into_iter().flatten().flatten().filter(|_| message["toolName"] == "task");
                let mut items = plain(Speaker::ToolResult, &message["content"]);
                items.extend(agents.filter_map(|agent| word(&agent["id"])).map(Item::Subagent));
                // This is how a subagent ends.
                items.extend((message["toolName"] == "yield").then_some(Item::Ended(true)));
                items
            }
            ("message", role) => vec![Item::Unknown(role.to_owned())],
            _ => Vec::new(),
        }
    }

    fn subagent(&self, _folder: &Path, transcript: &Path, id: &str) -> Option<PathBuf> {
        Some(transcript.with_extension("").join(format!("{id}.jsonl")))
    }
}
