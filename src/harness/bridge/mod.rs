//! The hooks of harnesses that load a script of ours, as omp and OpenCode do.
//!
//! The harness's own script maps its events onto the `Connection` of `connection.ts`. That runs
//! `aboard hook HARNESS EVENT` with a small JSON object on stdin, which [`handle_hook`] reads. Whatever the model is to
//! be shown comes back as plain text on stdout. Nothing here knows any one harness's events.

mod script;

use std::path::PathBuf;

use serde::Deserialize;

pub use self::script::{defining_aboard, script};
use super::hook::{HookRun, Output, Source};
use super::{WakeMethod, Waking, relay, reset_time};
use crate::api::Result;
use crate::control::{Hook, Park, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope;
use crate::model::Name;

#[derive(Deserialize)]
struct Input {
    session_id: String,
    pid: u32,
    cwd: Option<PathBuf>,
    turn: Option<String>,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    prompt: String,
    /// For `wait`: the event that ended `turn`, told again in case that hook never reached the daemon.
    ending: Option<String>,
    /// Why a model call failed.
    #[serde(default)]
    error: String,
    /// The model's last reply, or its question.
    #[serde(default)]
    words: String,
    /// For `relay`: the tool that a permission prompt is about, and its exact command or input.
    #[serde(default)]
    tool: String,
    #[serde(default)]
    action: String,
}

/// The script keeps one `wait` hook parked, and starts a turn with what that prints.
pub struct ScriptWaking;

impl Waking for ScriptWaking {
    fn method(&self) -> WakeMethod {
        WakeMethod::ParkedHook
    }
}

pub fn handle_hook(run: &HookRun) -> Result<Output> {
    let input: Input = run.input()?;
    let key = SessionKey { harness: Name::fixed(run.harness), id: input.session_id };
    if run.event == "relay" {
        let verdict = run.offer(&relay::prompt(&key, &input.tool, input.action, run.env))?;
        let stdout = verdict.map_or("", |verdict| if verdict.allow { "allow" } else { "deny" }).to_owned();
        return Ok(Output { stdout, ..Output::default() });
    }
    let park = (run.event == "wait").then_some(Park::Plain);
    let signal = match input.ending.as_deref().unwrap_or(run.event) {
        "wait" => None,
        "session-start" => Some(input.source.into()),
        "prompt" => Some(Signal::Prompt { tags: envelope::opening_tags(&input.prompt) }),
        "working" => Some(Signal::Working),
        "pre-tool" => Some(Signal::ToolStart),
        "answered" => Some(Signal::Answered),
        "tool" => Some(Signal::Boundary { answers_needed: 1 }),
        "permission" => Some(Signal::Permission),
        "question" => Some(Signal::Question),
        "turn-end" => Some(Signal::Stop),
        "interrupt" => Some(Signal::Interrupted { rewinds: false }),
        "failure" => Some(Signal::Failed),
        "end" => Some(Signal::End),
        _ => return Err(run.unknown_event()),
    };
    let session = SessionInfo { key, pid: Some(input.pid), project: input.cwd, folder: None };
    let resets_at = if signal == Some(Signal::Failed) { reset_time::find(&input.error) } else { None };
    let words =
        Some(if signal == Some(Signal::Failed) { input.error } else { input.words }).filter(|it| !it.is_empty());
    Ok(match run.report(Hook { signal, turn: input.turn, park, resets_at, words, ..Hook::of(session) })? {
        Reply::Context(stdout) | Reply::Wake(stdout) => Output { stdout, ..Output::default() },
        _ => Output::default(),
    })
}
