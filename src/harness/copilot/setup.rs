//! What Copilot needs installed, and the settings that keep it from working.

use std::path::{Path, PathBuf};

use super::terminal::{EXTENSIONS_FEATURE, FEATURES_VARIABLE};
use super::{ALLOW_ABOARD, Copilot, copilot_home};
use crate::api::{Code, Result};
use crate::harness::bridge;
use crate::harness::executable::Version;
use crate::harness::setup::{
    Check, Content, Hook, InstallItem, Level, Setup, Site, hooks_switched_off, is_switched_on,
};
use crate::home::Env;

pub fn hooks_file(folder: &Path) -> PathBuf {
    folder.join("hooks/aboard.json")
}

/// Copilot also takes hooks in Claude Code's form, and then gives them payloads in that form.
fn hooks() -> Vec<Hook> {
    vec![
        Hook::new("SessionStart", "session-start"),
        Hook::new("UserPromptSubmit", "prompt"),
        Hook::new("PreToolUse", "pre-tool"),
        Hook::new("PostToolUse", "tool"),
        Hook::new("PostToolUseFailure", "tool"),
        Hook::new("Notification", "dialog"),
        Hook::new("PreCompact", "compact"),
        Hook::new("ErrorOccurred", "failure"),
        Hook::new("Stop", "stop"),
        Hook::new("SessionEnd", "end"),
    ]
}

impl Setup for Copilot {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".github")?;
        let extension = bridge::defining_aboard(include_str!("extension.mjs"), self, site.aboard);
        Ok(vec![
            InstallItem::skill(&folder.join("skills")),
            InstallItem { path: hooks_file(&folder), content: Content::Hooks(hooks()) },
            InstallItem { path: folder.join("extensions/aboard/extension.mjs"), content: extension },
        ])
    }

    fn after_init(&self) -> String {
        format!(
            "Restart Copilot CLI as `copilot --experimental '{ALLOW_ABOARD}'`. Without the first, nothing wakes it when \
             it is idle. Without the second, it asks before each aboard command."
        )
    }

    fn vital_hooks(&self) -> &'static [&'static [&'static str]] {
        &[&["session-start"], &["prompt"], &["stop"], &["failure"]]
    }

    fn obstacles(&self, env: &Env, _version: Option<Version>) -> Vec<Check> {
        let Some(path) = copilot_home(env).map(|home| home.join("settings.json")) else { return Vec::new() };
        [hooks_switched_off(&path), extensions_switched_off(&path, env)].into_iter().flatten().collect()
    }
}

fn extensions_switched_off(settings: &Path, env: &Env) -> Option<Check> {
    let is_flagged = env.var(FEATURES_VARIABLE).is_some_and(|features| features.contains(EXTENSIONS_FEATURE));
    let message = "Copilot CLI loads no extensions, so nothing wakes an idle session. Its mail comes with your next \
                   prompt, after a tool, or as a turn ends. A session that aboard starts is woken all the same.";
    let fix = "Start it once as `copilot --experimental`, which it remembers.";
    let check = Check::new("idle wake", Level::Warning, Code::NoIdleWake, message, fix);
    (!is_switched_on(settings, "experimental") && !is_flagged).then_some(check)
}
