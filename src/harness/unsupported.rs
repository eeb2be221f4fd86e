//! Harnesses that aboard recognises and does nothing else for.
//!
//! They read the skill that `init` installs for others, so their agents run aboard's commands. Such an agent has no
//! hooks and cannot be woken, but it must not be taken for its person.

use std::path::PathBuf;

use super::Harness;
use super::identity::DetectedHarness;
use crate::home::Env;

pub struct Unsupported {
    name: &'static str,
    title: &'static str,
    /// Each is set in the commands that its agent runs, and not in its person's own terminals.
    variables: &'static [&'static str],
}

pub const RECOGNISED: &[Unsupported] = &[Unsupported { name: "cursor", title: "Cursor", variables: &["CURSOR_AGENT"] }];

/// The sign that many harnesses set beside their own, and so is believed only when there is no other.
pub const ANY_OTHER: Unsupported = Unsupported { name: "agent", title: "this harness", variables: &["AI_AGENT"] };

impl Harness for Unsupported {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn folder(&self, _env: &Env) -> Option<PathBuf> {
        None
    }

    /// With no hooks nothing would say when the session ends, so its id is not used, and it holds no seat.
    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        let variable = self.variables.iter().find(|variable| env.is_on(variable))?;
        DetectedHarness::without_id(env, variable)
    }
}
