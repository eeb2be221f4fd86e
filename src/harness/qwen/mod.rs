//! Qwen Code. Its hooks say what happens in a turn, and one in the background wakes it, if it watches an input file.
//! Headless, it speaks the Agent Client Protocol.

mod hooks;
mod input_file;
mod setup;
mod terminal;

use std::path::PathBuf;

use super::headless::OpenHeadless;
use super::identity::DetectedHarness;
use super::setup::Setup;
use super::terminal::Terminal;
use super::{Harness, Waking, acp, bridge, hook};
use crate::home::{Env, process};

const NAME: &str = "qwen";
const ID_VARIABLE: &str = "QWEN_CODE_SESSION_ID";

pub struct Qwen;

fn qwen_home(env: &Env) -> Option<PathBuf> {
    env.folder("QWEN_HOME", ".qwen")
}

/// Qwen Code runs as a chain of processes. The one that has the session lists itself in `sessions`.
fn qwen_pid(env: &Env) -> Option<u32> {
    let id = env.var(ID_VARIABLE)?;
    let has_session = |pid: &u32| listing_of(env, *pid).is_some_and(|listing| listing.contains(id));
    process::ancestors().map(|ancestor| ancestor.pid).find(has_session)
}

/// As `/resume` opens another session, a hook can run before the listing names it. The hook's parent is Qwen Code then.
fn qwen_pid_for_hook(env: &Env) -> Option<u32> {
    qwen_pid(env).or_else(|| process::parent_past_shells().filter(|&pid| listing_of(env, pid).is_some()))
}

fn listing_of(env: &Env, pid: u32) -> Option<String> {
    std::fs::read_to_string(qwen_home(env)?.join(format!("sessions/{pid}.json"))).ok()
}

impl Harness for Qwen {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        qwen_home(env)
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        let Some(id) = env.var(ID_VARIABLE) else { return DetectedHarness::without_id(env, "QWEN_CODE") };
        Some(DetectedHarness {
            variable: ID_VARIABLE,
            id: Some(id.to_owned()),
            pid: qwen_pid(env),
            folder: None,
            subagent: env.var("QWEN_CODE_AGENT_ID").is_some(),
        })
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(hooks::handle)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&bridge::ScriptWaking)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&Qwen)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(
            acp::Agent { has_model_flag: true, keeps_failed_prompt: true, ..acp::Agent::new(NAME, &["--acp"]) }
                .driver(),
        )
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&Qwen)
    }
}
