//! GitHub Copilot CLI. Its hooks say what happens in a turn, and carry mail into it.
//!
//! No hook can start a turn, or is told of Esc. `extension.mjs` does those two things, where Copilot loads extensions.
//! Headless, it speaks the Agent Client Protocol.

mod hooks;
mod setup;
mod terminal;

use std::path::{Path, PathBuf};

use super::headless::OpenHeadless;
use super::identity::DetectedHarness;
use super::setup::Setup;
use super::terminal::Terminal;
use super::{Harness, Waking, acp, bridge, hook};
use crate::home::{Env, process};

const NAME: &str = "copilot";
const ID_VARIABLE: &str = "COPILOT_AGENT_SESSION_ID";
/// Copilot has no setting for an allow rule, so one that aboard starts is given it here.
const ALLOW_ABOARD: &str = "--allow-tool=shell(aboard:*)";

pub struct Copilot;

fn copilot_home(env: &Env) -> Option<PathBuf> {
    env.folder("COPILOT_HOME", ".copilot")
}

/// Its commands, hooks and extensions are all told this.
fn copilot_pid(env: &Env) -> Option<u32> {
    env.var("COPILOT_LOADER_PID")?.parse().ok()
}

/// The session that the Copilot above this process has open. Of several, it is the one that was written to last.
fn open_session(sessions: &Path) -> Option<String> {
    let folders: Vec<PathBuf> = sessions.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
    let newest = process::ancestors().find_map(|ancestor| {
        let in_use = folders.iter().filter(|folder| folder.join(format!("inuse.{}.lock", ancestor.pid)).exists());
        in_use.max_by_key(|folder| folder.join("events.jsonl").metadata().and_then(|file| file.modified()).ok())
    })?;
    Some(newest.file_name()?.to_str()?.to_owned())
}

impl Harness for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        copilot_home(env)
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        let Some(id) = env.var(ID_VARIABLE) else { return DetectedHarness::without_id(env, "COPILOT_CLI") };
        // A subagent's commands are given an id of their own, under which Copilot keeps no folder.
        let sessions = copilot_home(env).map(|home| home.join("session-state"));
        let parent = sessions.filter(|sessions| !sessions.join(id).exists()).and_then(|it| open_session(&it));
        Some(DetectedHarness {
            variable: ID_VARIABLE,
            subagent: parent.is_some(),
            id: Some(parent.unwrap_or(id.to_owned())),
            pid: copilot_pid(env),
            folder: None,
        })
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(hooks::handle)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&bridge::ScriptWaking)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&Copilot)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        let agent = acp::Agent::new(NAME, &["--acp", ALLOW_ABOARD]);
        Some(
            acp::Agent { has_model_flag: true, keeps_failed_prompt: true, speaks_for_its_model: true, ..agent }
                .driver(),
        )
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&Copilot)
    }
}
