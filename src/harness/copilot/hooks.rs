//! Turns Copilot's hook payloads, and our extension's calls, into signals. Its turns have no ids.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::setup::hooks_file;
use super::{NAME, copilot_home, copilot_pid};
use crate::api::Result;
use crate::control::{Hook, Opening, Park, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope::{self, notice};
use crate::harness::hook::{HookRun, Output, Source};
use crate::harness::transcripts::recent_records;
use crate::harness::{reset_time, session_note};
use crate::home::{Env, files};
use crate::model::Name;

/// The hook before a compaction can add no text. It leaves this note, so that the next one gives the reminder.
const COMPACTED_NOTE: &str = "compacted";
const SEARCHED_FOR_LAST_WORDS: u64 = 256 << 10;

#[derive(Deserialize)]
struct Payload {
    #[serde(alias = "sessionId")]
    session_id: String,
    cwd: Option<PathBuf>,
    #[serde(alias = "agentId")]
    agent_id: Option<String>,
    transcript_path: Option<PathBuf>,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    prompt: String,
    #[serde(default)]
    notification_type: String,
    /// With a dialog: what it asks. From the extension: the model's latest reply.
    message: Option<String>,
    #[serde(default)]
    error: Value,
    #[serde(default)]
    error_context: String,
}

pub fn handle(run: &HookRun) -> Result<Output> {
    // VS Code reads the same folders of hooks, and sets no such variable.
    let Some(pid) = copilot_pid(run.env) else { return Ok(Output::default()) };
    let payload: Payload = run.input()?;
    if payload.agent_id.is_some() || is_second_copy(run.env) {
        return Ok(Output::default());
    }
    let key = SessionKey { harness: Name::fixed(NAME), id: payload.session_id.clone() };
    let compacted_note = session_note::path(run.home, &key, COMPACTED_NOTE);
    let session = SessionInfo { key, pid: Some(pid), project: payload.cwd.clone(), folder: None };
    let mut texts = Vec::new();
    match run.event {
        "compact" => files::write(&compacted_note, b"")?,
        "end" => files::remove(&compacted_note)?,
        "prompt" | "tool" if compacted_note.exists() => {
            let start = Hook { signal: Some(Signal::Start(Opening::Compacted)), ..Hook::of(session.clone()) };
            if let Reply::Context(reminder) = run.report(start)? {
                texts.push(reminder);
            }
            files::remove(&compacted_note)?;
        }
        _ => {}
    }
    let Some(hook) = hook_for(run, payload, session)? else { return Ok(Output::default()) };
    let stdout = match run.report(hook)? {
        Reply::Wake(text) if run.event == "stop" => return Ok(Output::next_prompt(&text)),
        Reply::Wake(text) => notice::as_prompt(&text),
        Reply::Context(text) => context(&[texts, vec![text]].concat()),
        _ => context(&texts),
    };
    Ok(Output { stdout, ..Output::default() })
}

/// Copilot runs both the person's hooks and a project's, and a second report of a prompt would look like a new turn.
fn is_second_copy(env: &Env) -> bool {
    let Some(global_file) = copilot_home(env).and_then(|home| hooks_file(&home).canonicalize().ok()) else {
        return false;
    };
    let own_file = env.absolute_path("COPILOT_HOOK_DIR").and_then(|dir| dir.join("aboard.json").canonicalize().ok());
    own_file.is_some_and(|own_file| own_file != global_file)
}

/// None if the event tells the daemon nothing.
fn hook_for(run: &HookRun, payload: Payload, session: SessionInfo) -> Result<Option<Hook>> {
    let mut hook = Hook::of(session);
    hook.signal = match run.event {
        "session-start" => Some(payload.source.into()),
        "prompt" => Some(Signal::Prompt { tags: envelope::opening_tags(&payload.prompt) }),
        "pre-tool" => Some(Signal::ToolStart),
        "tool" => Some(Signal::Boundary { answers_needed: 1 }),
        "dialog" if payload.notification_type == "permission_prompt" => Some(Signal::Permission),
        "dialog" if payload.notification_type == "elicitation_dialog" => {
            hook.words = payload.message;
            Some(Signal::Question)
        }
        "failure" if payload.error_context == "model_call" => {
            hook.words = payload.error["message"].as_str().map(str::to_owned);
            hook.resets_at = hook.words.as_deref().and_then(reset_time::find);
            Some(Signal::Failed)
        }
        "stop" => {
            hook.words = payload.transcript_path.and_then(last_words);
            hook.park = Some(Park::NextPrompt);
            Some(Signal::Stop)
        }
        "end" => Some(Signal::End),
        "dialog" | "failure" | "compact" => return Ok(None),

        // The rest come from the extension.
        "working" => Some(Signal::Working),
        "idle" => {
            hook.words = payload.message;
            Some(Signal::Idle)
        }
        "interrupt" => Some(Signal::Interrupted { rewinds: false }),
        "rewind" => Some(Signal::Interrupted { rewinds: true }),
        "open" | "wait" => {
            hook.park = Some(if run.event == "open" { Park::Opening } else { Park::Plain });
            None
        }
        _ => return Err(run.unknown_event()),
    };
    Ok(Some(hook))
}

fn last_words(transcript: PathBuf) -> Option<String> {
    let replies = recent_records(&transcript, SEARCHED_FOR_LAST_WORDS, "assistant.message");
    let last = replies.filter(|record| record["type"] == "assistant.message" && record["agentId"].is_null()).last()?;
    last["data"]["content"].as_str().map(str::to_owned)
}

fn context(texts: &[String]) -> String {
    if texts.is_empty() { String::new() } else { json!({"additionalContext": texts.join("\n\n")}).to_string() }
}
