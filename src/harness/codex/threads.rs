//! Asking the shared app-server about its threads, which are Codex's sessions.

use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::app_server::{AppServer, Fault};
use crate::api::Dialog;
use crate::control::SessionInfo;
use crate::harness::{ProbeAnswer, Status};

/// The types of a thread's items that only a model's answer makes.
pub const MODEL_ITEM_TYPES: [&str; 7] =
    ["agentMessage", "reasoning", "plan", "fileChange", "mcpToolCall", "dynamicToolCall", "commandExecution"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub data: Vec<T>,
    pub next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct ThreadRead {
    thread: Thread,
}

#[derive(Deserialize)]
struct Thread {
    status: ThreadStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ThreadStatus {
    r#type: String,
    /// What an active thread waits for, such as an approval.
    #[serde(default)]
    active_flags: Vec<String>,
}

/// Connects to the shared app-server of the session's `CODEX_HOME`.
pub fn connect(session: &SessionInfo) -> Result<AppServer, Fault> {
    AppServer::connect(session.folder.as_deref().ok_or(Fault::Absent)?)
}

pub fn loaded_ids(server: &mut AppServer) -> Vec<String> {
    server.call::<Page<String>>("thread/loaded/list", json!({})).map(|page| page.data).unwrap_or_default()
}

/// None if the thread is not loaded.
pub fn status(server: &mut AppServer, thread: &str) -> Result<Option<Status>, Fault> {
    Ok(probe(server, thread)?.map(|answer| answer.status))
}

/// As `status`, with what the thread waits for.
pub fn probe(server: &mut AppServer, thread: &str) -> Result<Option<ProbeAnswer>, Fault> {
    let status = server.call::<ThreadRead>("thread/read", json!({"threadId": thread}))?.thread.status;
    let dialog = (status.active_flags == ["waitingOnUserInput"]).then_some(Dialog::Question);
    let status = match &*status.r#type {
        "notLoaded" => None,
        "idle" => Some(Status::Idle),
        // A failed turn leaves this until the next one starts.
        "systemError" => Some(Status::Failed),
        "active" if status.active_flags.is_empty() => Some(Status::Busy),
        "active" => Some(Status::Waiting),
        _ => Some(Status::Unknown),
    };
    Ok(status.map(|status| ProbeAnswer { status, dialog, ..ProbeAnswer::default() }))
}

/// The id and status of every thread that the app-server has loaded.
pub fn statuses(codex_home: &Path) -> Vec<(String, Status)> {
    let Ok(mut server) = AppServer::connect(codex_home) else { return Vec::new() };
    let mut statuses = Vec::new();
    for id in loaded_ids(&mut server) {
        if let Ok(Some(status)) = status(&mut server, &id) {
            statuses.push((id, status));
        }
    }
    statuses
}
