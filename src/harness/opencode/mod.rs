//! OpenCode, through a plugin that it loads. aboard neither drives it headless nor reads its transcripts.
//!
//! `plugin.ts` runs inside OpenCode, and does through `harness::bridge` what hooks do in other harnesses. [`OpenCode`]
//! has its other capabilities in a file each. Nothing here decides when to wake a session.

mod setup;
mod terminal;

use std::path::PathBuf;

use super::identity::{DetectedHarness, SESSION_ARGUMENT, ToolCall};
use super::setup::Setup;
use super::terminal::Terminal;
use super::{Harness, Waking, bridge, hook};
use crate::home::Env;

pub struct OpenCode;

impl Harness for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        let config = env.absolute_path("XDG_CONFIG_HOME").or_else(|| Some(env.user_home().ok()?.join(".config")))?;
        Some(config.join("opencode"))
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        DetectedHarness::from_session_variable(env, self.name())
            .or_else(|| DetectedHarness::without_id(env, "OPENCODE"))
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

    fn terminal(&self) -> Option<&'static dyn Terminal> {
        Some(&OpenCode)
    }

    fn setup(&self) -> Option<&'static dyn Setup> {
        Some(&OpenCode)
    }
}
