//! omp, through an extension that it loads.
//!
//! `extension.ts` runs inside omp, and does through `harness::bridge` what hooks do in other harnesses. [`Omp`] has its
//! other capabilities in a file each. Nothing here decides when to wake a session.

mod headless;
mod setup;
mod terminal;
mod transcripts;

use std::path::PathBuf;

use super::headless::OpenHeadless;
use super::identity::DetectedHarness;
use super::setup::Setup;
use super::terminal::Terminal;
use super::transcripts::Transcripts;
use super::{Harness, Waking, bridge, hook};
use crate::home::Env;

pub struct Omp;

impl Harness for Omp {
    fn name(&self) -> &'static str {
        "omp"
    }

    fn title(&self) -> &'static str {
        "omp"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        let root = env.user_home().ok().map(|home| home.join(env.var("PI_CONFIG_DIR").unwrap_or(".omp")));
        let profile = env.var("OMP_PROFILE").or_else(|| env.var("PI_PROFILE"));
        match profile {
            None | Some("default") => env.absolute_path("PI_CODING_AGENT_DIR").or_else(|| Some(root?.join("agent"))),
            Some(profile) => Some(root?.join("profiles").join(profile).join("agent")),
        }
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        DetectedHarness::from_session_variable(env, self.name()).or_else(|| DetectedHarness::without_id(env, "OMPCODE"))
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(bridge::handle_hook)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&bridge::ScriptWaking)
    }

    fn terminal(&self) -> Option<&'static dyn Terminal> {
        Some(&Omp)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(headless::open)
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&Omp)
    }

    fn setup(&self) -> Option<&'static dyn Setup> {
        Some(&Omp)
    }
}
