//! omp, on Bun.

use serde_json::json;

use super::Driver;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::Machine;

pub struct Omp;

pub fn install(machine: &Machine, model_url: &str) -> Omp {
    tools::link(machine, "omp", "omp");
    tools::link(machine, "bun", "bun");
    let provider = json!({
        "api": "anthropic-messages",
        "baseUrl": model_url,
        // Without this, omp poses as Claude Code and renames its tools.
        "auth": "apiKey",
        "apiKey": "dummy",
        "models": [{"id": "mock-model", "contextWindow": 10_000_000, "maxTokens": 8192}],
    });
    let config = json!({
        "modelRoles": {"default": "scripted/mock-model"},
        // Otherwise a test's conversation is too short to compact.
        "compaction": {"keepRecentTokens": 1},
        "startup": {"setupWizard": false, "checkUpdate": false},
    });
    // YAML parsers read JSON.
    machine.write(".omp/agent/models.yml", json!({"providers": {"scripted": provider}}).to_string());
    machine.write(".omp/agent/config.yml", config.to_string());
    Omp
}

impl Driver for Omp {
    fn program(&self) -> &'static str {
        "omp"
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let terminal = Terminal::open(machine, &[&["omp"], args].concat());
        terminal.wait_for("⬢ mock-model");
        terminal
    }

    fn ask_before_commands(&self, machine: &Machine) {
        super::edit_settings(machine, ".omp/agent/config.yml", |config| {
            config["tools"] = json!({"approvalMode": "write"});
            config["bash"] = json!({"patterns": [{"match": "aboard *", "approval": "allow"}]});
        });
    }

    fn compacted(&self) -> &'static str {
        "ctrl+o"
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        screen.lines().rfind(|line| line.starts_with("╰─"))
    }
}
