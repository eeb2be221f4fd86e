//! Claude Code. A parked `asyncRewake` hook wakes it, and its session registry says whether it is idle.

mod archive;
mod headless;
mod hooks;
mod launch;
mod setup;
mod subagent;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::archive::Archive;
use super::hook::{Output, Run};
use super::identity::{self, Sighting, ToolCall};
use super::{Harness, Probe, ProbeAnswer, Status, WakeMethod};
use crate::api::Result;
use crate::control::SessionInfo;
use crate::home::{Env, Home, files, process};
use crate::model::chain::sha256;

const NAME: &str = "claude-code";
const ID_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";

pub struct ClaudeCode;

fn config_folder(env: &Env) -> Option<PathBuf> {
    env.absolute_path("CLAUDE_CONFIG_DIR").or_else(|| Some(env.user_home().ok()?.join(".claude")))
}

fn pid(env: &Env) -> Option<u32> {
    env.var("CLAUDE_PID")?.parse().ok()
}

/// A file that the session watches. Writing to it runs our FileChanged hook.
fn rewake_file(home: &Home, session_id: &str) -> PathBuf {
    home.state.join("bells").join(&sha256(session_id)[..24])
}

/// What a running Claude Code writes down about itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Registered {
    session_id: String,
    #[serde(default)]
    status: String,
    #[serde(default)]
    entrypoint: String,
    messaging_socket_path: Option<PathBuf>,
}

fn registered(folder: &Path, pid: u32) -> Option<Registered> {
    files::read_json(&folder.join(format!("sessions/{pid}.json"))).ok().flatten()
}

impl Harness for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn seat_name(&self) -> &'static str {
        "claude"
    }

    fn sighting(&self, env: &Env) -> Option<Sighting> {
        let own = env.var(ID_VARIABLE).map(|id| Sighting {
            variable: ID_VARIABLE,
            id: Some(id.to_owned()),
            pid: pid(env),
            ..Sighting::default()
        });
        let sighting = match (Sighting::marked(env, NAME), own) {
            (Some(marked), Some(own)) if identity::innermost(env, &[marked.variable, own.variable]) == 1 => own,
            (marked, own) => marked.or(own).or_else(|| Sighting::bare(env, "CLAUDECODE"))?,
        };
        Some(Sighting { folder: config_folder(env), ..sighting })
    }

    /// The id in a server's environment is stale after `/clear`, and the one in the registry is not.
    fn tool_caller(&self, env: &Env, call: &ToolCall) -> Option<Sighting> {
        let folder = config_folder(env).filter(|_| call.client == NAME)?;
        let (pid, entry) = process::ancestors().find_map(|it| Some((it.pid, registered(&folder, it.pid)?)))?;
        Some(Sighting { id: Some(entry.session_id), pid: Some(pid), folder: Some(folder), ..Sighting::default() })
    }

    fn is_sandboxed(&self, env: &Env) -> bool {
        env.var("SANDBOX_RUNTIME").is_some()
    }

    fn archive(&self) -> Option<&'static dyn Archive> {
        Some(&ClaudeCode)
    }

    fn hook(&self, run: &Run) -> Result<Output> {
        hooks::run(run)
    }

    /// Hooks alone cannot say: a blocked prompt is followed by none, and a queued one starts its turn with none.
    fn probe(&self, session: &SessionInfo, _probe: &Probe) -> ProbeAnswer {
        let entry = session.folder.as_ref().zip(session.pid).and_then(|(folder, pid)| registered(folder, pid));
        let status = match entry.filter(|entry| entry.session_id == session.key.id).as_ref().map(|e| &*e.status) {
            Some("idle") => Status::Idle,
            Some("busy") => Status::Busy,
            Some("waiting") => Status::Waiting,
            _ => Status::Unknown,
        };
        ProbeAnswer { status, ..ProbeAnswer::default() }
    }

    fn wake_method(&self) -> WakeMethod {
        WakeMethod::RewakeHook
    }

    fn request_hook(&self, session: &SessionInfo, home: &Home) {
        if let Ok(mut file) = files::open_private(&rewake_file(home, &session.key.id)) {
            let _ = file.write_all(b".");
        }
    }
}
