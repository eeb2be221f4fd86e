//! Turns Qwen Code's hook payloads into signals, and the daemon's replies into what it reads.

use std::path::PathBuf;

use serde::Deserialize;

use super::input_file::{InputFile, WAKE_PROMPT, WaitingWake};
use super::{NAME, qwen_pid_for_hook};
use crate::api::Result;
use crate::control::{Hook, Park, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope;
use crate::harness::hook::{HookRun, HookSpecificOutput, Output, Source};
use crate::harness::{reset_time, session_note};
use crate::home::files;
use crate::home::process::Process;
use crate::model::{Name, Time};

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    hook_event_name: String,
    timestamp: Time,
    cwd: Option<PathBuf>,
    prompt_id: Option<String>,
    agent_id: Option<String>,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    prompt: String,
    last_assistant_message: Option<String>,
}

pub fn handle(run: &HookRun) -> Result<Output> {
    if run.env.var("QWEN_PROJECT_DIR").is_none() || run.is_headless() {
        return Ok(Output::default());
    }
    let payload: Payload = run.input()?;
    // The results of tools are submitted as an empty prompt.
    if payload.agent_id.is_some() || (run.event == "prompt" && payload.prompt.is_empty()) {
        return Ok(Output::default());
    }
    let key = SessionKey { harness: Name::fixed(NAME), id: payload.session_id.clone() };
    let session = SessionInfo { key, pid: qwen_pid_for_hook(run.env), project: payload.cwd.clone(), folder: None };
    let waiting_wake = WaitingWake::of(run.home, &session.key);
    let wake = if payload.prompt.contains(WAKE_PROMPT) { waiting_wake.take()? } else { None };
    let last_prompt_note = session_note::path(run.home, &session.key, "prompted");
    let signal = match run.event {
        "open" => return listen(run, &session, Park::Opening),
        "wait" => return listen(run, &session, Park::Plain),
        "session-start" => {
            end_earlier_session(run, &session)?;
            payload.source.into()
        }
        "prompt" => {
            files::write_json(&last_prompt_note, &payload.timestamp)?;
            Signal::Prompt { tags: envelope::opening_tags(wake.as_ref().unwrap_or(&payload.prompt)) }
        }
        "pre-tool" => Signal::ToolStart,
        "tool" => Signal::Boundary { answers_needed: 0 },
        "permission" => Signal::Permission,
        "stop" => Signal::Stop,
        "failure" => Signal::Failed,
        // Qwen Code does not wait for this hook, and the id in it may be any turn's. So only its time shows that it is late.
        "idle" if files::read_json(&last_prompt_note)? > Some(payload.timestamp) => return Ok(Output::default()),
        "idle" => Signal::Idle,
        "end" => {
            waiting_wake.take()?;
            files::remove(&last_prompt_note)?;
            files::remove(&open_session_note(run, &session))?;
            input_file(&session).map_or(Ok(()), |file| file.remove_if_ours(run.home))?;
            Signal::End
        }
        _ => return Err(run.unknown_event()),
    };
    let words = payload.last_assistant_message;
    let resets_at = words.as_deref().filter(|_| signal == Signal::Failed).and_then(reset_time::find);
    let park = (signal == Signal::Stop).then_some(Park::NextPrompt);
    let hook = Hook { signal: Some(signal), turn: payload.prompt_id, park, words, resets_at, ..Hook::of(session) };
    Ok(match (run.report(hook)?, wake) {
        // As in `context`: in this conversation, our real tags begin with `&lt;`.
        (Reply::Wake(text), _) => Output::next_prompt(&text.replace("&lt;", "&amp;lt;")),
        // A wake that still waits may have been given up, and then its mail is in this text.
        (Reply::Context(text), _) => {
            waiting_wake.take()?;
            context(payload.hook_event_name, &text)
        }
        (_, Some(wake)) => context(payload.hook_event_name, &wake),
        (_, None) => Output::default(),
    })
}

/// Qwen Code escapes `<` and `>` in this text, and not `&`. A tag that a sender forged, which we have escaped already,
/// would then look just like one of ours.
fn context(hook_event_name: String, text: &str) -> Output {
    let additional_context = Some(text.replace('&', "&amp;"));
    HookSpecificOutput { hook_event_name, additional_context, ..HookSpecificOutput::default() }.into()
}

/// Says which session that process has open.
fn open_session_note(run: &HookRun, session: &SessionInfo) -> PathBuf {
    run.home.session_notes().join(format!("qwen-{}", session.pid.unwrap_or_default()))
}

/// `/resume` and `/branch` leave a session with no hook to say so. Its wakes would start turns in this one.
fn end_earlier_session(run: &HookRun, session: &SessionInfo) -> Result<()> {
    if session.pid.is_none() {
        return Ok(());
    }
    let note = open_session_note(run, session);
    if let Some(key) = files::read_json::<SessionKey>(&note)?.filter(|earlier| *earlier != session.key) {
        WaitingWake::of(run.home, &key).take()?;
        run.report(Hook { signal: Some(Signal::End), ..Hook::of(SessionInfo { key, ..session.clone() }) })?;
    }
    files::write_json(&note, &session.key)
}

fn input_file(session: &SessionInfo) -> Option<InputFile> {
    InputFile::of(Process::find(session.pid?)?)
}

/// Passes on each wake, until the daemon lets this hook go for a newer one.
fn listen(run: &HookRun, session: &SessionInfo, mut park: Park) -> Result<Output> {
    let Some(input_file) = input_file(session) else { return Ok(Output::default()) };
    while let Reply::Wake(text) = run.report(Hook { park: Some(park), ..Hook::of(session.clone()) })? {
        WaitingWake::of(run.home, &session.key).keep(&text)?;
        input_file.submit_wake_prompt()?;
        park = Park::Plain;
    }
    Ok(Output::default())
}
