//! Claude Code. A parked `asyncRewake` hook wakes it, and its session registry says whether it is idle.
//!
//! [`ClaudeCode`] has each capability in a file of its own: `hooks`, `waking`, `terminal`, `headless`, `transcripts`
//! and `setup`. Nothing here decides when to wake a session: the daemon's machine does, through its `RewakeHook`.

mod headless;
mod hooks;
mod obstacles;
mod permission;
mod session_registry;
mod settings;
mod setup;
mod subagent;
mod terminal;
mod transcripts;
mod waking;

use std::path::PathBuf;

use super::headless::OpenHeadless;
use super::identity::{self, DetectedHarness, ToolCall};
use super::setup::Setup;
use super::terminal::Terminal;
use super::transcripts::Transcripts;
use super::{Harness, Waking, hook};
use crate::home::{Env, process};

const NAME: &str = "claude-code";
const ID_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";

pub struct ClaudeCode;

fn config_folder(env: &Env) -> Option<PathBuf> {
    env.folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn pid(env: &Env) -> Option<u32> {
    env.var("CLAUDE_PID")?.parse().ok()
}

impl Harness for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn program(&self) -> &'static str {
        "claude"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        config_folder(env)
    }

    /// A new version gives its commands the session's id, and for an old one our hook does. Both variables are set
    /// when one version runs inside the other.
    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        let by_our_hook = DetectedHarness::from_session_variable(env, NAME);
        let by_claude = env.var(ID_VARIABLE).map(|id| DetectedHarness {
            variable: ID_VARIABLE,
            id: Some(id.to_owned()),
            pid: pid(env),
            ..DetectedHarness::default()
        });
        let detected = match (by_our_hook, by_claude) {
            (Some(by_our_hook), Some(by_claude)) => {
                let innermost = identity::innermost(env, &[by_our_hook.variable, by_claude.variable]);
                if innermost == 0 { by_our_hook } else { by_claude }
            }
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => DetectedHarness::without_id(env, "CLAUDECODE")?,
        };
        Some(DetectedHarness { folder: config_folder(env), ..detected })
    }

    /// The id in an MCP server's environment is stale after `/clear`, and the one in the session registry is not.
    fn detect_tool_caller(&self, env: &Env, call: &ToolCall) -> Option<DetectedHarness> {
        if call.client != NAME {
            return None;
        }
        let folder = config_folder(env)?;
        process::ancestors().find_map(|ancestor| {
            let entry = session_registry::entry(&folder, ancestor.pid)?;
            Some(DetectedHarness {
                id: Some(entry.session_id),
                pid: Some(ancestor.pid),
                folder: Some(folder.clone()),
                ..DetectedHarness::default()
            })
        })
    }

    fn is_sandboxed(&self, env: &Env) -> bool {
        env.var("SANDBOX_RUNTIME").is_some()
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(hooks::handle)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&ClaudeCode)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&ClaudeCode)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(std::rc::Rc::new(headless::open))
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&ClaudeCode)
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&ClaudeCode)
    }
}
