//! Codex. Its hooks say what happens, and its app-server takes wakes and says what became of them.

mod app_server;
mod archive;
mod headless;
mod hooks;
mod launch;
mod queue;
mod setup;
mod trust;

use std::path::PathBuf;

use super::archive::Archive;
use super::hook::{Output, Run};
use super::identity::{Sighting, ToolCall};
use super::{Harness, Probe, ProbeAnswer, Pusher, WakeMethod};
use crate::api::Result;
use crate::control::SessionInfo;
use crate::home::{Env, process};

const NAME: &str = "codex";

pub struct Codex;

fn codex_home(env: &Env) -> Option<PathBuf> {
    env.absolute_path("CODEX_HOME").or_else(|| Some(env.user_home().ok()?.join(".codex")))
}

impl Harness for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn seat_name(&self) -> &'static str {
        NAME
    }

    fn sighting(&self, env: &Env) -> Option<Sighting> {
        let thread = env.var("CODEX_THREAD_ID")?;
        let root = env.var("CODEX_SESSION_ID").unwrap_or(thread);
        Some(Sighting {
            variable: "CODEX_THREAD_ID",
            id: Some(root.to_owned()),
            pid: None,
            folder: codex_home(env),
            subagent: thread != root,
        })
    }

    fn tool_caller(&self, _env: &Env, call: &ToolCall) -> Option<Sighting> {
        let thread = call.meta.get("threadId")?.as_str()?;
        let root = call.meta.get("sessionId").and_then(|id| id.as_str()).unwrap_or(thread);
        Some(Sighting { id: Some(root.to_owned()), subagent: thread != root, ..Sighting::default() })
    }

    /// On Linux no variable tells, but the sandbox has process ids of its own, and is the first of them.
    fn is_sandboxed(&self, env: &Env) -> bool {
        let is_sandbox =
            |first: process::Ancestor| first.name == "bwrap" || first.name.to_string_lossy().starts_with("codex-linux");
        env.var("CODEX_SANDBOX").is_some() || process::init_process().is_some_and(is_sandbox)
    }

    fn archive(&self) -> Option<&'static dyn Archive> {
        Some(&Codex)
    }

    fn hook(&self, run: &Run) -> Result<Output> {
        hooks::run(run)
    }

    fn wake_method(&self) -> WakeMethod {
        WakeMethod::Push
    }

    fn pusher(&self) -> Option<&dyn Pusher> {
        Some(&queue::Queue)
    }

    fn probe(&self, session: &SessionInfo, probe: &Probe) -> ProbeAnswer {
        queue::probe(session, probe)
    }
}
