//! What Codex needs. It ignores an event that it does not know, so every version gets the same.

use super::{Codex, codex_home, rules, trust};
use crate::api::{Code, Result};
use crate::harness::executable::Version;
use crate::harness::setup::{Check, Content, Hook, HookOptions, InstallItem, Level, Mcp, Setup, Site};
use crate::home::{Env, files};

const UNLOAD_DELAY: &str = "thread_unload_delay_secs";
const RULES: &str = "\
# Codex's sandbox blocks the sockets through which aboard reaches its board, so aboard runs outside it.
prefix_rule(pattern=[\"aboard\"], decision=\"allow\")
";

/// Any change here makes every user review the hooks again.
fn hooks() -> Vec<Hook> {
    let hook = |event, action, timeout, additional_context_limit| Hook {
        event,
        matcher: None,
        action,
        options: HookOptions { timeout, additional_context_limit, ..HookOptions::default() },
    };
    // Codex warns of a limit on an event that adds no context, and of more than 3 seconds for the last two.
    let context_limit = Some(8192);
    vec![
        hook("SessionStart", "session-start", 30, context_limit),
        hook("UserPromptSubmit", "prompt", 30, context_limit),
        hook("PostToolUse", "tool", 30, context_limit),
        hook("PostModelRequest", "model", 30, None),
        hook("PermissionRequest", "permission", 30, None),
        hook("Stop", "stop", 30, None),
        hook("Interrupt", "interrupt", 3, None),
        hook("SessionEnd", "end", 3, None),
    ]
}

impl Setup for Codex {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".codex")?;
        let root = match site.project {
            Some(project) => project.to_owned(),
            None => site.env.user_home()?,
        };
        Ok(vec![
            InstallItem::skill(&root.join(".agents/skills")),
            InstallItem { path: folder.join("hooks.json"), content: Content::Hooks(hooks()) },
            InstallItem { path: folder.join("rules/aboard.rules"), content: Content::RuleFile(RULES) },
        ])
    }

    fn mcp(&self, site: &Site) -> Result<Mcp> {
        Ok(Mcp::Toml(site.folder(self, ".codex")?.join("config.toml")))
    }

    fn after_init(&self) -> String {
        "Restart Codex. When it says that hooks need review, trust aboard's: it runs none until you do.".to_owned()
    }

    fn after_hooks_moved(&self) -> Option<&'static str> {
        Some("Codex trusts a hook by its place in the file, and some of yours move up. Trust them again in /hooks.")
    }

    fn vital_hooks(&self) -> &'static [&'static [&'static str]] {
        &[&["session-start"], &["prompt"], &["tool"], &["model"], &["permission"], &["stop"], &["interrupt"], &["end"]]
    }

    fn trusts_hooks_by_line(&self) -> bool {
        true
    }

    /// Codex tells nobody that a terminal has left a thread. All that shows is the thread's being unloaded.
    fn obstacles(&self, env: &Env, _version: Option<Version>) -> Vec<Check> {
        let Some(config) = codex_home(env).map(|home| home.join("config.toml")) else { return Vec::new() };
        let text = files::read(&config).ok().flatten().unwrap_or_default();
        if text.parse::<toml_edit::DocumentMut>().is_ok_and(|settings| settings.contains_key(UNLOAD_DELAY)) {
            return Vec::new();
        }
        let message =
            "After /new, or once its terminal has closed, a thread keeps its seat for a minute, and can be woken.";
        let fix = format!("To free it at once, put this at the top of {}: {UNLOAD_DELAY} = 0", config.display());
        vec![Check::new("left threads", Level::Info, Code::AgentSeatHeld, message, fix)]
    }

    fn inspect(&self, env: &Env) -> Vec<Check> {
        [trust::check(env)].into_iter().chain(rules::check(env)).collect()
    }
}
