//! What Qwen Code needs installed, and the settings that keep it from working.

use super::{Qwen, qwen_home};
use crate::api::{Code, Result};
use crate::harness::executable::Version;
use crate::harness::setup::{Check, Content, Hook, HookOptions, InstallItem, Level, Setup, Site, hooks_switched_off};
use crate::home::Env;

const START: &str = r#"qwen --input-file "$(mktemp)""#;
const RULE: &str = "Bash(aboard *)";
/// Qwen Code reads a timeout of 1,000 or more as milliseconds. This is 23 days, near the most that its timers take.
const WAIT_TIMEOUT: u32 = 2_000_000_000;

fn hooks() -> Vec<Hook> {
    let notification = |matcher, action| Hook { matcher: Some(matcher), ..Hook::new("Notification", action) };
    let options = HookOptions { timeout: WAIT_TIMEOUT, r#async: true, ..HookOptions::default() };
    vec![
        Hook::new("SessionStart", "session-start"),
        Hook { options: options.clone(), ..Hook::new("SessionStart", "open") },
        Hook::new("UserPromptSubmit", "prompt"),
        Hook::new("PreToolUse", "pre-tool"),
        Hook::new("PostToolBatch", "tool"),
        notification("permission_prompt", "permission"),
        notification("idle_prompt", "idle"),
        Hook { options, ..notification("idle_prompt", "wait") },
        Hook::new("Stop", "stop"),
        Hook::new("StopFailure", "failure"),
        Hook::new("SessionEnd", "end"),
    ]
}

impl Setup for Qwen {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".qwen")?;
        let settings = folder.join("settings.json");
        let rule = Content::Rule { rule: RULE, spellings: &[RULE, "Bash(aboard:*)", "Shell(aboard *)"] };
        Ok(vec![
            InstallItem::skill(&folder.join("skills")),
            InstallItem { path: settings.clone(), content: Content::Hooks(hooks()) },
            InstallItem { path: settings, content: rule },
        ])
    }

    fn vital_hooks(&self) -> &'static [&'static [&'static str]] {
        &[&["session-start"], &["open"], &["prompt"], &["idle"], &["wait"], &["stop"], &["failure"]]
    }

    fn reads_comments(&self) -> bool {
        true
    }

    fn after_init(&self) -> String {
        format!("Restart Qwen Code as `{START}`. Without that file, nothing wakes it when it is idle.")
    }

    fn obstacles(&self, env: &Env, _version: Option<Version>) -> Vec<Check> {
        let message = "An idle session is woken only if it watches an input file, as one that aboard starts does. \
                       In any other, mail comes with your next prompt, after a tool, or as a turn ends.";
        let mut checks = vec![Check::new("idle wake", Level::Info, Code::NoIdleWake, message, START)];
        let mut folders = qwen_home(env).into_iter().chain([env.cwd.join(".qwen")]);
        checks.extend(folders.find_map(|folder| hooks_switched_off(&folder.join("settings.json"))));
        checks
    }
}
