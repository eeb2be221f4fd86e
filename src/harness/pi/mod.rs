//! pi, through an extension that it loads. Most of the code is shared with omp, in `harness::pi_family`.

use std::path::PathBuf;
use std::rc::Rc;

use super::executable::on_path;
use super::headless::OpenHeadless;
use super::identity::DetectedHarness;
use super::pi_family::rpc::{self, Dialect};
use super::pi_family::{self, SessionFiles};
use super::setup::{InstallItem, Setup, Site};
use super::terminal::{Dialog, Terminal};
use super::transcripts::Transcripts;
use super::{Harness, LaunchOptions, Waking, bridge, hook};
use crate::api::Result;
use crate::home::Env;

const RPC: Dialect = Dialect { harness: "pi", list_commands: "get_commands", turn_end: "agent_settled" };

pub struct Pi;

/// The arguments of every start, in a terminal or headless.
fn common_arguments(options: &LaunchOptions) -> Vec<String> {
    let mut arguments = Vec::new();
    // pi takes no `--flag=value`.
    for (flag, value) in [("--session", &options.resume), ("--model", &options.model)] {
        arguments.extend(value.iter().flat_map(|value| [flag.to_owned(), value.clone()]));
    }
    arguments.extend_from_slice(&options.args);
    arguments
}

impl Harness for Pi {
    fn name(&self) -> &'static str {
        RPC.harness
    }

    fn title(&self) -> &'static str {
        "pi"
    }

    /// omp reads the same variable, so it is no sign of pi by itself.
    fn folder(&self, env: &Env) -> Option<PathBuf> {
        let moved = env.absolute_path("PI_CODING_AGENT_DIR").filter(|_| on_path(env, "pi").next().is_some());
        moved.or_else(|| Some(env.user_home().ok()?.join(".pi/agent")))
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        let Some(main) = DetectedHarness::from_session_variable(env, self.name()) else {
            let without_id = |variable| DetectedHarness::without_id(env, variable);
            return without_id("PI_SESSION_ID").or_else(|| without_id("PI_CODING_AGENT"));
        };
        // A session that our extension does not follow has been started by the main one, as a subagent is.
        let subagent = env.var("PI_SESSION_ID").is_some_and(|own| main.id.as_deref() != Some(own));
        Some(DetectedHarness { subagent, ..main })
    }

    fn hooks(&self) -> Option<hook::Handler> {
        Some(bridge::handle_hook)
    }

    fn waking(&self) -> Option<&'static dyn Waking> {
        Some(&bridge::ScriptWaking)
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&Pi)
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(Rc::new(|options, env| rpc::open(&RPC, options, common_arguments(options), env)))
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&SessionFiles)
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&Pi)
    }
}

impl Terminal for Pi {
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        [common_arguments(options), vec!["--".to_owned(), prompt.to_owned()]].concat()
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--session".to_owned(), id.to_owned()]
    }

    fn dialogs(&self) -> &'static [Dialog] {
        &[Dialog { on_screen: "Trust project folder", asks: "whether you trust this folder" }]
    }
}

impl Setup for Pi {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".pi")?;
        let content = pi_family::extension(include_str!("extension.ts"), self, site.aboard);
        Ok(vec![
            InstallItem::skill(&folder.join("skills")),
            // In a folder of its own: omp may keep its `aboard.ts` in the same place, and pi passes over a file that a
            // `.gitignore` in `extensions` names, as that of a worktree would.
            InstallItem { path: folder.join("extensions/aboard-pi/index.ts"), content },
        ])
    }
}
