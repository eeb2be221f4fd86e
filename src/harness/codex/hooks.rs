//! Turns Codex's hook payloads into signals. None of its hooks parks.

use std::path::PathBuf;

use serde::Deserialize;

use super::{NAME, approvals, codex_home};
use crate::api::Result;
use crate::control::{Hook, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope;
use crate::harness::hook::{HookRun, HookSpecificOutput, Output, Source};
use crate::harness::reset_time;
use crate::home::process;
use crate::model::Name;

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    hook_event_name: String,
    /// Null in a conversation that is not saved.
    transcript_path: Option<PathBuf>,
    model: Option<String>,
    cwd: Option<PathBuf>,
    turn_id: Option<String>,
    thread_id: Option<String>,
    agent_id: Option<String>,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    prompt: String,
    kind: Option<String>,
    status: Option<String>,
    /// Why a model call failed.
    error: Option<String>,
    last_assistant_message: Option<String>,
}

impl Payload {
    /// Codex sets no variable for its hooks. It names each transcript `rollout-…`, and with none it names its model.
    fn is_from_codex(&self) -> bool {
        match &self.transcript_path {
            Some(path) => path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rollout-")),
            // A closing conversation has no model, and its end changes nothing for a session that is not known.
            None => self.model.is_some() || self.hook_event_name == "SessionEnd",
        }
    }
}

pub fn handle(run: &HookRun) -> Result<Output> {
    let payload: Payload = run.input()?;
    if !payload.is_from_codex() {
        return Ok(Output::default());
    }
    let key = SessionKey { harness: Name::fixed(NAME), id: payload.session_id };
    let mut session = SessionInfo { key, pid: None, project: payload.cwd, folder: codex_home(run.env) };
    let subagent = payload.thread_id.filter(|thread| *thread != session.key.id).or(payload.agent_id);
    if run.event == approvals::RELAY_EVENT {
        approvals::relay(run, &session, subagent.as_ref().unwrap_or(&session.key.id))?;
        return Ok(Output::default());
    }
    if run.event == "permission" && !run.is_headless() {
        approvals::start_relay(run)?;
    }
    if subagent.is_some() {
        return Ok(Output::default());
    }
    let signal = match run.event {
        "session-start" => payload.source.into(),
        "prompt" => Signal::Prompt { tags: envelope::opening_tags(&payload.prompt) },
        // A tool can end before the model call that asked for it does, so the next answer may be that one.
        "tool" => Signal::Boundary { answers_needed: 2 },
        "model" => match (payload.kind.as_deref(), payload.status.as_deref()) {
            (Some("sampling"), Some("completed")) => Signal::Answered,
            (Some("sampling"), Some("failed")) => Signal::Failed,
            _ => return Ok(Output::default()),
        },
        "permission" => Signal::Permission,
        "stop" => Signal::Stop,
        "interrupt" => Signal::Interrupted { rewinds: false },
        "end" => Signal::End,
        _ => return Err(run.unknown_event()),
    };
    // Finding the process costs more than the rest of the hook, and once a turn is enough.
    if matches!(signal, Signal::Start(_) | Signal::Prompt { .. }) {
        session.pid = process::parent_past_shells();
    }
    let resets_at = payload.error.as_deref().and_then(reset_time::find);
    let words = payload.error.or(payload.last_assistant_message);
    let hook = Hook { signal: Some(signal), turn: payload.turn_id, resets_at, words, ..Hook::of(session) };
    let Reply::Context(text) = run.report(hook)? else {
        return Ok(Output::default());
    };
    let output = HookSpecificOutput {
        hook_event_name: payload.hook_event_name,
        additional_context: Some(text),
        ..HookSpecificOutput::default()
    };
    Ok(output.into())
}
