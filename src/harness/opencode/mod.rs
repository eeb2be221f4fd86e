//! OpenCode, through a script that it loads.

mod setup;

use super::hook::{Output, Run};
use super::identity::Sighting;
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

    fn hook(&self, run: &Run) -> Result<Output> {
        bridge::hook(self.name(), run)
    }
}
