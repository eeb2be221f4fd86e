//! What Claude Code needs, version by version. An older one drops the user's whole settings file over one event or
//! rule that it does not know, so each is written only from a version that is known to take it.

use super::settings::Settings;
use super::{ClaudeCode, config_folder, obstacles};
use crate::api::{Code, Error, Result};
use crate::harness::executable::Version;
use crate::harness::setup::{Check, Content, Hook, HookOptions, InstallItem, Level, Mcp, Setup, Site};
use crate::home::{Env, System};

// Each of these is the first version that is known to have the feature.
const OLDEST: Version = Version(2, 0, 22);
const PERMISSION_REQUEST: Version = Version(2, 0, 45);
const TOOL_FAILURE: Version = Version(2, 0, 56);
const REWAKE: Version = Version(2, 1, 64);
/// 2.0.56 ignores a settings file that starts with a byte-order mark, and the versions between are untried.
const READS_BOM: Version = Version(2, 1, 64);
const AGENT_ID: Version = Version(2, 1, 69);
const STOP_FAILURE: Version = Version(2, 1, 78);
const WILDCARD_RULES: Version = Version(2, 1, 78);
const FILE_CHANGED: Version = Version(2, 1, 83);
const TOOL_BATCH: Version = Version(2, 1, 118);
const REWAKE_LABELS: Version = Version(2, 1, 118);
const INTERRUPT: Version = Version(2, 1, 358);
/// After a wake that ends in Esc, a hook must still be parked. Parking one with each prompt delays the wake's request.
/// So from the version on which the FileChanged hook is proved, a spare is parked at the stop before instead.
const SPARE: Version = Version(2, 1, 358);
/// It shows a permission dialog while the hook runs, so a hook that waits for an answer locks nobody out.
const RELAY: Version = Version(2, 1, 358);

/// A command leaves the sandbox only if every part of its line has an exception. In 2.1.220 one part was enough.
pub const SANDBOX_EXCEPTIONS_ARE_SAFE: Version = Version(2, 1, 358);

pub const SANDBOX_EXCEPTION: &str = "aboard *";
const PREFIX_RULE: &str = "Bash(aboard:*)";
const WILDCARD_RULE: &str = "Bash(aboard *)";
/// In seconds. Past 2^31 ms Node's timer fires at once, and 2.1.64 to 2.1.83 then drop the hook and the typed prompt.
const LONGEST_TIMEOUT: u32 = 24 * 24 * 60 * 60;
pub const UPDATE: &str = "Update Claude Code, then run: aboard init";

fn hooks(version: Version) -> Vec<Hook> {
    let labelled = version >= REWAKE_LABELS;
    let plain = |event, action| Hook {
        event,
        matcher: None,
        action,
        options: HookOptions { timeout: 30, ..HookOptions::default() },
    };
    let parked = |event, action| Hook {
        options: HookOptions {
            timeout: LONGEST_TIMEOUT,
            async_rewake: true,
            rewake_message: labelled.then_some("Message from the aboard board:"),
            rewake_summary: labelled.then_some("aboard message"),
            ..HookOptions::default()
        },
        ..plain(event, action)
    };
    let waiting = |event, action| Hook {
        options: HookOptions { timeout: LONGEST_TIMEOUT, ..HookOptions::default() },
        ..plain(event, action)
    };
    let before_tool = |tool, action| Hook { matcher: Some(tool), ..plain("PreToolUse", action) };
    let future = Version(u32::MAX, 0, 0);
    let table = [
        (OLDEST..future, plain("SessionStart", "session-start")),
        (REWAKE..future, parked("SessionStart", "wait")),
        (OLDEST..future, plain("UserPromptSubmit", "prompt")),
        (REWAKE..SPARE, parked("UserPromptSubmit", "wait")),
        (OLDEST..AGENT_ID, before_tool("Task", "pre-task")),
        (AGENT_ID..future, before_tool("Bash|mcp__aboard__.*", "pre-tool")),
        (OLDEST..TOOL_BATCH, plain("PostToolUse", "tool")),
        (TOOL_FAILURE..TOOL_BATCH, plain("PostToolUseFailure", "tool")),
        (TOOL_BATCH..future, plain("PostToolBatch", "tool")),
        (PERMISSION_REQUEST..future, plain("PermissionRequest", "permission")),
        (RELAY..future, waiting("PermissionRequest", "relay")),
        (OLDEST..REWAKE, plain("Stop", "turn-end")),
        (SPARE..future, parked("Stop", "spare")),
        (REWAKE..future, parked("Stop", "stop")),
        (STOP_FAILURE..future, parked("StopFailure", "failure")),
        (INTERRUPT..future, plain("Interrupt", "interrupt")),
        (FILE_CHANGED..future, parked("FileChanged", "ring")),
        (OLDEST..future, plain("SessionEnd", "end")),
    ];
    table.into_iter().filter(|(versions, _)| versions.contains(&version)).map(|(_, hook)| hook).collect()
}

/// Each hook that came after the oldest version, and what it is for.
const LATER_HOOKS: [(Version, &str, &str); 8] = [
    (PERMISSION_REQUEST, "PermissionRequest", "shows a permission prompt as waiting"),
    (TOOL_FAILURE, "PostToolUseFailure", "delivers after a failed tool"),
    (AGENT_ID, "PreToolUse on Bash", "marks a subagent's commands"),
    (STOP_FAILURE, "StopFailure", "sees a failed model call"),
    (FILE_CHANGED, "FileChanged", "wakes a session whose parked hook is gone"),
    (TOOL_BATCH, "PostToolBatch", "delivers once for each step"),
    (INTERRUPT, "Interrupt", "sees Esc"),
    (RELAY, "PermissionRequest that waits", "lets you answer a permission prompt from elsewhere"),
];

impl Setup for ClaudeCode {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".claude")?;
        // A project's settings.json is committed, and a hook names a path on this machine.
        let settings = folder.join(if site.project.is_some() { "settings.local.json" } else { "settings.json" });
        let version = site.version.unwrap_or(OLDEST);
        let rule = if version >= WILDCARD_RULES { WILDCARD_RULE } else { PREFIX_RULE };
        let sandbox_exception = (version >= SANDBOX_EXCEPTIONS_ARE_SAFE).then_some(SANDBOX_EXCEPTION);
        Ok(vec![
            InstallItem::skill(&folder.join("skills")),
            InstallItem { path: settings.clone(), content: Content::Hooks(hooks(version)) },
            InstallItem {
                path: settings.clone(),
                content: Content::Rule { rule, spellings: &[PREFIX_RULE, WILDCARD_RULE] },
            },
            InstallItem { path: settings, content: Content::SandboxException(sandbox_exception) },
        ])
    }

    /// MCP servers are listed in `.claude.json`, which every running session rewrites, so aboard does not edit it.
    fn mcp(&self, site: &Site) -> Result<Mcp> {
        let home = site.aboard.home.as_ref().map(|home| format!("ABOARD_HOME={home}"));
        let scope = if site.project.is_some() { "local" } else { "user" };
        let mut words = vec!["claude", "mcp", "add", "--scope", scope, "aboard"];
        if let Some(home) = &home {
            words.extend(["--env", home]);
        }
        words.extend(["--", &site.aboard.program, "mcp"]);
        let line = shlex::try_join(words).map_err(Error::internal)?;
        Ok(Mcp::ByHand(format!("Give Claude Code the MCP tools with: {line}")))
    }

    fn depends_on_version(&self) -> bool {
        true
    }

    fn reads_bom(&self, version: Option<Version>) -> bool {
        version.is_none_or(|version| version >= READS_BOM)
    }

    /// A wrapper may print other versions first, such as Node's.
    fn read_version(&self, line: &str) -> Option<Version> {
        Version::parse(line.split_once(" (Claude Code)")?.0.rsplit(' ').next()?)
    }

    fn limits(&self, version: Option<Version>) -> Vec<Check> {
        let Some(version) = version else {
            let message = format!(
                "`claude --version` gave no version, so `aboard init` writes only the hooks that {OLDEST} runs. \
                 Those cannot wake an idle session."
            );
            let fix = "Put claude on PATH, then run: aboard init";
            return vec![Check::new("version", Level::Warning, Code::HarnessVersionUnknown, message, fix)];
        };
        if version < OLDEST {
            let message = format!("Claude Code {version} gets no hooks: aboard needs {OLDEST} or later.");
            return vec![Check::new("version", Level::Error, Code::HarnessTooOld, message, UPDATE)];
        }
        let mut limits = Vec::new();
        if version < REWAKE {
            let message =
                format!("Before {REWAKE} nothing can wake an idle session: its messages wait for your next prompt.");
            limits.push(Check::new("idle wake", Level::Warning, Code::NoIdleWake, message, UPDATE));
        }
        let mut left_out = String::new();
        for (since, event, purpose) in LATER_HOOKS {
            if version < since {
                left_out += &format!("\n  {event} (from {since}) {purpose}");
            }
        }
        if !left_out.is_empty() {
            let message = format!("Left out, because {version} is not known to run them:{left_out}");
            limits.push(Check::new("later hooks", Level::Info, Code::HooksLeftOut, message, UPDATE));
        }
        limits
    }

    fn vital_hooks(&self) -> &'static [&'static [&'static str]] {
        &[&["session-start"], &["prompt"], &["tool"], &["stop", "turn-end"], &["end"]]
    }

    fn obstacles(&self, env: &Env, version: Option<Version>) -> Vec<Check> {
        let Some(folder) = config_folder(env) else { return Vec::new() };
        obstacles::check(&Settings::read(&folder, &env.cwd, System::CURRENT), version)
    }
}
