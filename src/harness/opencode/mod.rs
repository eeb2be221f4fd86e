//! OpenCode, through a script that it loads.

mod launch;
mod setup;

use super::hook::{Output, Run};
use super::identity::{SESSION_ARGUMENT, Sighting, ToolCall};
use super::{Harness, bridge};
use crate::api::Result;
use crate::home::Env;

pub struct OpenCode;

impl Harness for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn seat_name(&self) -> &'static str {
        "opencode"
    }

    fn sighting(&self, env: &Env) -> Option<Sighting> {
        Sighting::marked(env, self.name()).or_else(|| Sighting::bare(env, "OPENCODE"))
    }

    /// Only here does a plugin overwrite the argument, which a model could otherwise write itself.
    fn tool_caller(&self, _env: &Env, call: &ToolCall) -> Option<Sighting> {
        let mark = call.arguments.get(SESSION_ARGUMENT)?.as_str().filter(|_| call.client == self.name())?;
        Sighting::of_mark(mark, self.name())
    }

    fn hook(&self, run: &Run) -> Result<Output> {
        bridge::hook(self.name(), run)
    }
}
