//! Claude Code, in the mode where it asks before running a command that no rule allows.

use serde_json::{Map, Value, json};

use super::Driver;
use crate::live::terminal::Terminal;
use crate::live::{long_command, tools};
use crate::machine::{Machine, until};

const KEY: &str = "sk-ant-dummy-for-a-scripted-model";
const API_KEY: (&str, &str) = ("ANTHROPIC_API_KEY", KEY);
const SUBSCRIPTION: (&str, &str) = ("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-dummy-for-a-scripted-model");
const SETTINGS: &str = ".claude/settings.json";

pub struct Claude {
    oldest: bool,
}

pub fn install(machine: &Machine, model_url: &str) -> Claude {
    tools::link(machine, "claude", "claude");
    configure(machine, model_url, API_KEY);
    Claude { oldest: false }
}

pub fn install_subscribed(machine: &Machine, model_url: &str) -> Claude {
    tools::link(machine, "claude", "claude");
    configure(machine, model_url, SUBSCRIPTION);
    Claude { oldest: false }
}

pub fn install_oldest(machine: &Machine, model_url: &str) -> Claude {
    tools::link(machine, "claude-oldest", "claude");
    tools::link(machine, "node", "node");
    configure(machine, model_url, API_KEY);
    Claude { oldest: true }
}

pub fn install_logged_in(machine: &Machine, token: &str) -> Claude {
    tools::link(machine, "claude", "claude");
    machine.set("CLAUDE_CODE_OAUTH_TOKEN", token);
    machine.set("DISABLE_AUTOUPDATER", "1");
    machine.write(SETTINGS, json!({"permissions": {"allow": ["Skill(aboard)"]}}).to_string());
    answer_dialogs(machine);
    Claude { oldest: false }
}

fn configure(machine: &Machine, model_url: &str, credential: (&str, &str)) {
    let variables = [
        credential,
        ("ANTHROPIC_BASE_URL", model_url),
        ("CLAUDE_CODE_TMPDIR", machine.tmp.to_str().unwrap()),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
    ];
    // Also in the settings, for a Claude Code that is started with another environment.
    let mut env = Map::new();
    for (name, value) in variables {
        machine.set(name, value);
        env.insert(name.to_owned(), Value::from(value));
    }
    let allow = ["Bash(echo:*)", &format!("Bash({}:*)", long_command::PROGRAM), "mcp__aboard"];
    machine.write(SETTINGS, format!("{:#}\n", json!({"env": env, "permissions": {"allow": allow}})));
    answer_dialogs(machine);
}

/// Answers the dialogs that Claude Code would otherwise show before its first prompt.
fn answer_dialogs(machine: &Machine) {
    let state = json!({
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": {"approved": [KEY[KEY.len() - 20..]], "rejected": []},
        "projects": {machine.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
    });
    machine.write(".claude.json", state.to_string());
}

impl Driver for Claude {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let terminal = Terminal::open(machine, &[&["claude", "--permission-mode", "default"], args].concat());
        until("Claude Code to start", || {
            let screen = terminal.screen();
            screen.contains("for shortcuts") || screen.contains("mode on") || screen.contains("permissions on")
        });
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        // Earlier prompts have the same mark, but no rule above them.
        let lines: Vec<_> = screen.lines().collect();
        lines.windows(2).rfind(|pair| pair[0].starts_with('─') && pair[1].starts_with(['❯', '>'])).map(|pair| pair[1])
    }

    fn hooks_file(&self) -> Option<&'static str> {
        Some(SETTINGS)
    }

    fn loses_enter(&self) -> bool {
        self.oldest
    }
}
