//! Turns Claude Code's hook payloads into signals, and the daemon's replies into what it reads.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::waking::{rewake_file, rewake_folder};
use super::{ID_VARIABLE, NAME, config_folder, subagent};
use crate::api::{Error, Result};
use crate::control::{Hook, Park, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope;
use crate::harness::hook::{HookRun, HookSpecificOutput, Output, Source};
use crate::harness::identity::{SESSION_VARIABLE, SUBAGENT_ARGUMENT};
use crate::harness::reset_time;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, files, process};
use crate::model::Name;

/// Older versions take what they have read of a hook's output by the time it exits, which may be nothing.
const SLOW_READER: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    hook_event_name: String,
    cwd: Option<PathBuf>,
    prompt_id: Option<String>,
    agent_id: Option<String>,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    prompt: String,
    tool_name: Option<String>,
    tool_input: Option<Map<String, Value>>,
    file_path: Option<PathBuf>,
    reason: Option<String>,
    background_tasks: Option<Vec<IgnoredAny>>,
    /// After a failed model call, what the person is shown in the model's place.
    last_assistant_message: Option<String>,
}

pub fn handle(run: &HookRun) -> Result<Output> {
    let payload: Payload = run.input()?;
    if let Some(agent_id) = &payload.agent_id {
        return Ok(in_subagent(run.event, agent_id, &payload));
    }
    let session = session(run.env, &payload);
    let rewake_file = || rewake_file(run.home, &payload.session_id);
    let mut specific = HookSpecificOutput::default();
    let (signal, park) = match run.event {
        "session-start" if run.is_headless() => return export_session(run.env, &session).map(|()| Output::default()),
        _ if run.is_headless() => return Ok(Output::default()),
        "session-start" => {
            export_session(run.env, &session)?;
            files::create_folder(&rewake_folder(run.home))?;
            specific.watch_paths = gives_its_id(run.env, &payload).then(|| vec![rewake_file()]);
            (Some(payload.source.into()), None)
        }
        "prompt" => (Some(Signal::Prompt { tags: envelope::opening_tags(&payload.prompt) }), None),
        "pre-tool" => (Some(Signal::ToolStart), None),
        "pre-task" => (Some(Signal::SubagentStart), None),
        "tool" => {
            if payload.tool_name.as_deref() == Some("Task") {
                run.tell(Hook { signal: Some(Signal::SubagentEnd), ..Hook::of(session.clone()) })?;
            }
            (Some(Signal::Boundary { answers_needed: u8::from(payload.hook_event_name != "PostToolBatch") }), None)
        }
        "permission" => (Some(Signal::Permission), None),
        "interrupt" => (Some(Signal::Interrupted { rewinds: true }), None),
        "turn-end" => (Some(Signal::Stop), Some(Park::TurnEnd)),
        "stop" if payload.background_tasks.as_ref().is_some_and(|tasks| !tasks.is_empty()) => {
            (Some(Signal::StopAmidWork), Some(Park::Plain))
        }
        "stop" => (Some(Signal::Stop), Some(Park::Plain)),
        "failure" => (Some(Signal::Failed), Some(Park::Plain)),
        "wait" if payload.hook_event_name == "SessionStart" => (None, Some(Park::Opening)),
        "wait" => (None, Some(Park::Plain)),
        "spare" => (None, Some(Park::Spare)),
        "ring" if payload.file_path == Some(rewake_file()) => (None, Some(Park::Requested)),
        "ring" => return Ok(Output::default()),
        "end" => {
            files::remove(&rewake_file())?;
            // The process lives on, so a daemon that missed this would keep the seat for it.
            if matches!(payload.reason.as_deref(), Some("clear" | "resume")) {
                BackgroundProcess::Daemon.ensure(run.home, run.env)?;
            }
            (Some(Signal::End), None)
        }
        _ => return Err(run.unknown_event()),
    };
    let park = park.filter(|_| may_park(run.env));
    if signal.is_none() && park.is_none() {
        return Ok(Output::default());
    }
    let linger = if gives_its_id(run.env, &payload) { Duration::ZERO } else { SLOW_READER };
    let failure = payload.last_assistant_message.filter(|_| signal == Some(Signal::Failed));
    let resets_at = failure.and_then(|failure| reset_time::find(&failure));
    match run.tell(Hook { signal, turn: payload.prompt_id, park, resets_at, ..Hook::of(session) })? {
        Reply::Wake(stderr) => return Ok(Output { stderr, code: 2, linger, ..Output::default() }),
        Reply::Context(text) => specific.additional_context = Some(text),
        _ if specific.watch_paths.is_none() => return Ok(Output::default()),
        _ => {}
    }
    Ok(HookSpecificOutput { hook_event_name: payload.hook_event_name, ..specific }.into())
}

/// Mail belongs to the main conversation, so all that a subagent's hooks do is mark its commands and tool calls.
fn in_subagent(event: &str, agent_id: &str, payload: &Payload) -> Output {
    let marked = payload.tool_input.clone().filter(|_| event == "pre-tool").and_then(|mut input| {
        if payload.tool_name.as_ref().is_some_and(|name| name.starts_with("mcp__aboard__")) {
            input.insert(SUBAGENT_ARGUMENT.into(), agent_id.into());
        } else {
            let command = subagent::mark(input.get("command")?.as_str()?, agent_id)?;
            input.insert("command".into(), command.into());
        }
        let hook_event_name = payload.hook_event_name.clone();
        Some(HookSpecificOutput { hook_event_name, updated_input: Some(input), ..HookSpecificOutput::default() })
    });
    marked.map(Output::from).unwrap_or_default()
}

/// Older versions set no variables of their own, and may have inherited those of a newer one that runs them.
fn gives_its_id(env: &Env, payload: &Payload) -> bool {
    env.var(ID_VARIABLE) == Some(&payload.session_id)
}

fn session(env: &Env, payload: &Payload) -> SessionInfo {
    SessionInfo {
        key: SessionKey { harness: Name::fixed(NAME), id: payload.session_id.clone() },
        pid: super::pid(env).filter(|_| gives_its_id(env, payload)).or_else(process::parent_past_shells),
        project: env.absolute_path("CLAUDE_PROJECT_DIR").or_else(|| payload.cwd.clone()),
        folder: config_folder(env),
    }
}

/// Gives the session's commands its id, where Claude Code does not.
fn export_session(env: &Env, session: &SessionInfo) -> Result<()> {
    let needed = env.var(ID_VARIABLE) != Some(&session.key.id);
    let Some(path) = env.absolute_path("CLAUDE_ENV_FILE").filter(|_| needed) else { return Ok(()) };
    let value = format!("{NAME}:{}:{}", session.pid.map(|pid| pid.to_string()).unwrap_or_default(), session.key.id);
    let value = shlex::try_quote(&value).map_err(Error::internal)?;
    writeln!(files::open_private(&path)?, "export {SESSION_VARIABLE}={value}").map_err(Error::file(&path))
}

/// With nobody attending, as under `--print`, a parked hook holds up the whole process.
fn may_park(env: &Env) -> bool {
    let entrypoint = env.var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
    env.var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0") && !entrypoint.starts_with("sdk")
}
