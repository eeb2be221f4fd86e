//! Gemini CLI, headless through the Agent Client Protocol.
//!
//! In a terminal it is only recognised. It has no way in but the person's own input, so aboard does not wake it there.

use std::path::PathBuf;

use super::headless::OpenHeadless;
use super::identity::DetectedHarness;
use super::setup::{Content, InstallItem, Setup, Site};
use super::{Harness, acp};
use crate::api::Result;
use crate::home::Env;

const POLICY: &str = "\
[[rule]]
toolName = \"run_shell_command\"
commandPrefix = \"aboard\"
decision = \"allow\"
priority = 100
";

pub struct Gemini;

impl Harness for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        Some(env.absolute_path("GEMINI_CLI_HOME").or_else(|| env.user_home().ok())?.join(".gemini"))
    }

    fn detect(&self, env: &Env) -> Option<DetectedHarness> {
        DetectedHarness::without_id(env, "GEMINI_CLI")
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(acp::Agent { has_model_flag: true, ..acp::Agent::new(self.name(), &["--acp"]) }.driver())
    }

    fn setup(&self) -> Option<&dyn Setup> {
        Some(&Gemini)
    }
}

impl Setup for Gemini {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".gemini")?;
        let mut items = vec![InstallItem::skill(&folder.join("skills"))];
        // It reads no policy from a project.
        if site.project.is_none() {
            items.push(InstallItem { path: folder.join("policies/aboard.toml"), content: Content::RuleFile(POLICY) });
        }
        Ok(items)
    }

    fn after_init(&self) -> String {
        "Nothing wakes Gemini CLI in a terminal. `aboard start --harness gemini` runs it headless, where mail does."
            .into()
    }
}
