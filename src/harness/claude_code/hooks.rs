//! Turns Claude Code's hook payloads into signals, and the daemon's replies into what it reads.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::permission::ToolUse;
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
use crate::model::bounded_json::BoundedJson;

/// Older versions take only what they have read of a hook's output by the time it exits, so a wake's hook stays on.
const LINGER_FOR_OLD_VERSIONS: Duration = Duration::from_millis(250);

/// The exit code with which a hook makes Claude Code start a turn with its stderr.
const WAKE_EXIT_CODE: u8 = 2;

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    hook_event_name: String,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    prompt_id: Option<String>,
    agent_id: Option<String>,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    prompt: String,
    tool_name: Option<String>,
    tool_input: Option<BoundedJson>,
    file_path: Option<PathBuf>,
    reason: Option<String>,
    background_tasks: Option<Vec<IgnoredAny>>,
    /// After a failed model call, it is what the person is shown in the model's place.
    last_assistant_message: Option<String>,
}

impl Payload {
    fn tool_use(&self) -> ToolUse<'_> {
        ToolUse {
            name: self.tool_name.as_deref().unwrap_or_default(),
            input: self.tool_input.as_ref().map_or_else(|| json!({}), |input| input.value.clone()),
        }
    }

    fn is_tool_input_cut(&self) -> bool {
        self.tool_input.as_ref().is_some_and(|input| input.is_cut)
    }
}

pub fn handle(run: &HookRun) -> Result<Output> {
    let payload: Payload = run.input()?;
    if !is_from_claude_code(run.env, &payload) {
        return Ok(Output::default());
    }
    if let Some(agent_id) = &payload.agent_id {
        return Ok(identify_subagent(run.event, agent_id, &payload).map(Output::from).unwrap_or_default());
    }
    let session = session(run.env, &payload);
    if run.event == "session-start" {
        export_session(run.env, &session)?;
    }
    if run.is_headless() {
        return Ok(Output::default());
    }

    if run.event == "relay" {
        return relay(run, &payload, &session);
    }

    let (signal, park) = signal_and_park(run, &payload)?;
    let park = park.filter(|_| may_park(run.env));
    if signal.is_none() && park.is_none() {
        return Ok(Output::default());
    }
    prepare(run, &payload, &session)?;
    let mut hook = Hook { signal, turn: payload.prompt_id.clone(), park, ..Hook::of(session) };
    if hook.signal == Some(Signal::Failed) {
        hook.resets_at = payload.last_assistant_message.as_deref().and_then(reset_time::find);
    }
    hook.words = match hook.signal {
        Some(Signal::Question) => payload.tool_use().question(),
        Some(_) => payload.last_assistant_message.clone(),
        None => None,
    };
    let reply = run.report(hook)?;
    Ok(output(run, payload, reply))
}

/// A subagent's prompt never gets here, and must not: one in the background shows no dialog until this hook has ended.
fn relay(run: &HookRun, payload: &Payload, session: &SessionInfo) -> Result<Output> {
    let tool_use = payload.tool_use();
    if !may_park(run.env) || tool_use.question().is_some() || payload.is_tool_input_cut() {
        return Ok(Output::default());
    }
    tool_use.relay(run, &session.key)
}

/// What an event tells the daemon, and whether its hook then waits for a wake. `setup` says which event each hook has.
fn signal_and_park(run: &HookRun, payload: &Payload) -> Result<(Option<Signal>, Option<Park>)> {
    let has_background_tasks = payload.background_tasks.as_ref().is_some_and(|tasks| !tasks.is_empty());
    Ok(match run.event {
        "session-start" => (Some(payload.source.into()), None),
        "prompt" => (Some(Signal::Prompt { tags: envelope::opening_tags(&payload.prompt) }), None),
        "pre-tool" => (Some(Signal::ToolStart), None),
        "pre-task" => (Some(Signal::SubagentStart), None),
        "tool" if payload.hook_event_name == "PostToolBatch" => (Some(Signal::Boundary { answers_needed: 0 }), None),
        "tool" => (Some(Signal::Boundary { answers_needed: 1 }), None),
        "permission" if payload.tool_use().question().is_some() => (Some(Signal::Question), None),
        "permission" => (Some(Signal::Permission), None),
        "interrupt" => (Some(Signal::Interrupted { rewinds: true }), None),
        "turn-end" => (Some(Signal::Stop), Some(Park::TurnEnd)),
        "stop" if has_background_tasks => (Some(Signal::StopAmidWork), Some(Park::Plain)),
        "stop" => (Some(Signal::Stop), Some(Park::Plain)),
        "failure" => (Some(Signal::Failed), Some(Park::Plain)),
        "wait" if payload.hook_event_name == "SessionStart" => (None, Some(Park::Opening)),
        "wait" => (None, Some(Park::Plain)),
        "spare" => (None, Some(Park::Spare)),
        // A watched file has changed. It may be one that another hook watches.
        "ring" if payload.file_path == Some(rewake_file(run.home, &payload.session_id)) => {
            (None, Some(Park::Requested))
        }
        "ring" => (None, None),
        "end" => (Some(Signal::End), None),
        _ => return Err(run.unknown_event()),
    })
}

/// What must be done before the daemon is told of an event.
fn prepare(run: &HookRun, payload: &Payload, session: &SessionInfo) -> Result<()> {
    match run.event {
        "session-start" => files::create_folder(&rewake_folder(run.home))?,
        "tool" if payload.tool_name.as_deref() == Some("Task") => {
            run.report(Hook { signal: Some(Signal::SubagentEnd), ..Hook::of(session.clone()) })?;
        }
        "end" => {
            files::remove(&rewake_file(run.home, &payload.session_id))?;
            // The process lives on, so a daemon that missed this would keep the seat for it.
            if matches!(payload.reason.as_deref(), Some("clear" | "resume")) {
                BackgroundProcess::Daemon.ensure(run.home, run.env)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn output(run: &HookRun, payload: Payload, reply: Reply) -> Output {
    let is_new_version = gives_its_id(run.env, &payload);
    let additional_context = match reply {
        Reply::Wake(stderr) => {
            let linger = if is_new_version { Duration::ZERO } else { LINGER_FOR_OLD_VERSIONS };
            return Output { stderr, code: WAKE_EXIT_CODE, linger, ..Output::default() };
        }
        Reply::Context(text) => Some(text),
        _ => None,
    };
    let starts_watching = run.event == "session-start" && is_new_version;
    let watch_paths = starts_watching.then(|| vec![rewake_file(run.home, &payload.session_id)]);
    if additional_context.is_none() && watch_paths.is_none() {
        return Output::default();
    }
    let hook_event_name = payload.hook_event_name;
    HookSpecificOutput { hook_event_name, additional_context, watch_paths, updated_input: None }.into()
}

/// Mail belongs to the main conversation, so all that a subagent's hooks do is add its id to its uses of aboard.
fn identify_subagent(event: &str, agent_id: &str, payload: &Payload) -> Option<HookSpecificOutput> {
    if event != "pre-tool" || payload.is_tool_input_cut() {
        return None;
    }
    let Value::Object(mut input) = payload.tool_input.as_ref()?.value.clone() else { return None };
    if payload.tool_name.as_ref().is_some_and(|name| name.starts_with("mcp__aboard__")) {
        input.insert(SUBAGENT_ARGUMENT.into(), agent_id.into());
    } else {
        let command = subagent::with_id(input.get("command")?.as_str()?, agent_id)?;
        input.insert("command".into(), command.into());
    }
    let hook_event_name = payload.hook_event_name.clone();
    Some(HookSpecificOutput { hook_event_name, updated_input: Some(input), ..HookSpecificOutput::default() })
}

/// A variable alone is no proof, since a harness that was started inside Claude Code inherits it.
fn is_from_claude_code(env: &Env, payload: &Payload) -> bool {
    // A transcript is `projects/PROJECT/ID.jsonl`.
    let transcripts = payload.transcript_path.as_deref().and_then(|path| path.ancestors().nth(2));
    let has_its_transcript = transcripts.is_some_and(|folder| folder.ends_with("projects"));
    gives_its_id(env, payload) || (has_its_transcript && env.var("CLAUDE_PROJECT_DIR").is_some())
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
    if env.var(ID_VARIABLE) == Some(&session.key.id) {
        return Ok(());
    }
    let Some(path) = env.absolute_path("CLAUDE_ENV_FILE") else { return Ok(()) };
    let pid = session.pid.map(|pid| pid.to_string()).unwrap_or_default();
    let value = format!("{NAME}:{pid}:{}", session.key.id);
    let value = shlex::try_quote(&value).map_err(Error::internal)?;
    writeln!(files::open_private(&path)?, "export {SESSION_VARIABLE}={value}").map_err(Error::file(&path))
}

/// With nobody attending, as under `--print`, a parked hook holds up the whole process.
fn may_park(env: &Env) -> bool {
    let entrypoint = env.var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
    env.var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0") && !entrypoint.starts_with("sdk")
}
