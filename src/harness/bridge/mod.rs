//! The hooks of harnesses that load a script of ours. The script runs `aboard hook HARNESS EVENT` with a small JSON
//! object on stdin, and whatever it is to show the model comes back as plain text on stdout.

mod script;

use std::path::PathBuf;

use serde::Deserialize;

pub use self::script::{defining_aboard, script};
use super::hook::{Output, Run, Source};
use crate::api::Result;
use crate::control::{Park, Reply, SessionInfo, SessionKey, Signal};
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
}

pub fn hook(harness: &'static str, run: &Run) -> Result<Output> {
    let input: Input = run.input()?;
    let signal = match run.event {
        "wait" => None,
        "session-start" => Some(input.source.into()),
        "prompt" => Some(Signal::Prompt { tags: envelope::opening_tags(&input.prompt) }),
        "working" => Some(Signal::Working),
        "pre-tool" => Some(Signal::Step),
        "answered" => Some(Signal::Answered),
        "tool" => Some(Signal::Boundary { answers_needed: 1 }),
        "permission" => Some(Signal::Permission),
        "turn-end" => Some(Signal::Stop),
        "interrupt" => Some(Signal::Interrupted { rewinds: false }),
        "failure" => Some(Signal::Failed),
        "end" => Some(Signal::End),
        _ => return Err(run.unknown_event()),
    };
    let key = SessionKey { harness: Name::fixed(harness), id: input.session_id };
    let session = SessionInfo { key, pid: Some(input.pid), project: input.cwd, folder: None };
    let park = signal.is_none().then_some(Park::Plain);
    Ok(match run.tell(session, signal, input.turn, park)? {
        Reply::Context(stdout) | Reply::Wake(stdout) => Output { stdout, ..Output::default() },
        _ => Output::default(),
    })
}
