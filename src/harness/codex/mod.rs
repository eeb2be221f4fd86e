//! Codex. Its hooks say what happens, and its app-server takes wakes and says what became of them.
//!
//! [`Codex`] has each capability in a file of its own, and that of waking in `queue`. `app_server` is the one JSON-RPC
//! client that they share. Nothing here decides when to wake a session: the daemon's machine does, through its `Push`.

mod app_server;
mod approvals;
mod headless;
mod hooks;
mod queue;
mod rules;
mod sandbox;
mod setup;
mod terminal;
mod threads;
mod transcripts;
mod trust;

use std::path::PathBuf;

use super::headless::OpenHeadless;
use super::identity::{DetectedHarness, ToolCall};
use super::setup::Setup;
use super::terminal::Terminal;
use super::transcripts::Transcripts;
use super::{Harness, Waking, hook};
use crate::home::{Env, process};

const NAME: &str = "codex";

pub struct Codex;

fn codex_home(env: &Env) -> Option<PathBuf> {
    env.folder("CODEX_HOME", ".codex")
}

impl Harness for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        codex_home(env)
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        let thread = env.var("CODEX_THREAD_ID")?;
        let root = env.var("CODEX_SESSION_ID").unwrap_or(thread);
        Some(DetectedHarness {
            variable: "CODEX_THREAD_ID",
            id: Some(root.to_owned()),
            pid: None,
            folder: codex_home(env),
            subagent: thread != root,
        })
    }

    fn detect_tool_caller(&self, _env: &Env, call: &ToolCall) -> Option<DetectedHarness> {
        let thread = call.meta.get("threadId")?.as_str()?;
        let root = call.meta.get("sessionId").and_then(|id| id.as_str()).unwrap_or(thread);
        Some(DetectedHarness { id: Some(root.to_owned()), subagent: thread != root, ..DetectedHarness::default() })
    }

    /// On Linux no variable says so. But the sandbox has its own process ids, and its program is process 1.
    fn is_sandboxed(&self, env: &Env) -> bool {
        let is_sandbox =
            |first: process::Ancestor| first.name == "bwrap" || first.name.to_string_lossy().starts_with("codex-linux");
        env.var("CODEX_SANDBOX").is_some() || process::init_process().is_some_and(is_sandbox)
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(hooks::handle)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&queue::Queue)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&Codex)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(std::rc::Rc::new(headless::open))
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&Codex)
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&Codex)
    }
}
