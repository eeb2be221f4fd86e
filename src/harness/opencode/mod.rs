//! OpenCode, through a plugin that it loads. Headless, it speaks the Agent Client Protocol. aboard does not read its
//! transcripts, which are in a database.
//!
//! `plugin.ts` runs inside OpenCode, and does through `harness::bridge` what hooks do in other harnesses. [`OpenCode`]
//! has its other capabilities in a file each. Nothing here decides when to wake a session.

mod setup;
mod terminal;

use std::path::PathBuf;

use super::headless::OpenHeadless;
use super::identity::{DetectedHarness, SESSION_ARGUMENT, ToolCall};
use super::setup::Setup;
use super::terminal::Terminal;
use super::{Harness, Waking, acp, bridge, hook};
use crate::home::Env;

/// OpenCode, or a harness that is built on it and differs only in its names.
pub struct OpenCode {
    /// Also that of its program, and of its folder of settings.
    pub name: &'static str,
    pub title: &'static str,
    /// What it sets in every command that it runs.
    pub variable: &'static str,
    pub project_folder: &'static str,
}

pub const OPENCODE: OpenCode =
    OpenCode { name: "opencode", title: "OpenCode", variable: "OPENCODE", project_folder: ".opencode" };

impl Harness for OpenCode {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        let config = env.folder("XDG_CONFIG_HOME", ".config")?;
        Some(config.join(self.name))
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        DetectedHarness::from_session_variable(env, self.name())
            .or_else(|| DetectedHarness::without_id(env, self.variable))
    }

    /// The argument is believed only from OpenCode, where our plugin overwrites it. Elsewhere a model could write it.
    fn detect_tool_caller(&self, _env: &Env, call: &ToolCall) -> Option<DetectedHarness> {
        if call.client != self.name() {
            return None;
        }
        DetectedHarness::parse(call.arguments.get(SESSION_ARGUMENT)?.as_str()?, self.name())
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(bridge::handle_hook)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&bridge::ScriptWaking)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(self)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(acp::Agent { keeps_failed_prompt: true, ..acp::Agent::new(self.name, &["acp"]) }.driver())
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(self)
    }
}
