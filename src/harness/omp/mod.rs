//! omp, through an extension that it loads.
//!
//! `extension.ts` runs inside omp, and does through `harness::bridge` what hooks do in other harnesses. What omp shares
//! with pi is in `harness::pi_family`. Nothing here decides when to wake a session.

mod setup;
mod terminal;

use std::path::PathBuf;
use std::rc::Rc;

use super::pi_family::SessionFiles;
use super::pi_family::rpc::{self, Dialect};

use super::headless::OpenHeadless;
use super::identity::DetectedHarness;
use super::setup::Setup;
use super::terminal::Terminal;
use super::transcripts::Transcripts;
use super::{Harness, Waking, bridge, hook};
use crate::home::Env;

const RPC: Dialect = Dialect { harness: "omp", list_commands: "get_available_commands", turn_end: "agent_end" };

pub struct Omp;

/// None for the default profile.
fn profile(env: &Env) -> Option<&str> {
    env.var("OMP_PROFILE").or_else(|| env.var("PI_PROFILE")).filter(|profile| *profile != "default")
}

fn of_profile(root: PathBuf, env: &Env) -> PathBuf {
    match profile(env) {
        Some(profile) => root.join("profiles").join(profile),
        None => root,
    }
}

fn default_folder(env: &Env) -> Option<PathBuf> {
    let root = env.user_home().ok()?.join(env.var("PI_CONFIG_DIR").unwrap_or(".omp"));
    Some(of_profile(root, env).join("agent"))
}

impl Harness for Omp {
    fn name(&self) -> &'static str {
        "omp"
    }

    fn title(&self) -> &'static str {
        "omp"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        env.absolute_path("PI_CODING_AGENT_DIR").filter(|_| profile(env).is_none()).or_else(|| default_folder(env))
    }

    /// omp moves to `XDG_DATA_HOME` once it has a folder there, unless it was told of another folder.
    fn transcript_folder(&self, env: &Env) -> Option<PathBuf> {
        let folder = self.folder(env);
        let under_xdg = env.absolute_path("XDG_DATA_HOME").map(|data| of_profile(data.join("omp"), env));
        under_xdg.filter(|moved| moved.exists() && folder == default_folder(env)).or(folder)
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

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&Omp)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(Rc::new(|options, env| rpc::open(&RPC, options, terminal::common_arguments(options), env)))
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&SessionFiles)
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&Omp)
    }
}
