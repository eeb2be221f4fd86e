//! pi, which needs a newer Node than the tests' own.

use serde_json::json;

use super::Driver;
use crate::live::model::{Dialect, Model, Speaker};
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::Machine;

pub struct Pi;

pub fn install(machine: &Machine, model: &Model) -> Pi {
    tools::link(machine, "pi", "pi");
    tools::link(machine, "node22", "node");
    machine.set("PI_OFFLINE", "1");
    let provider = json!({
        "api": "anthropic-messages",
        "baseUrl": model.url,
        "apiKey": "dummy",
        "compat": {"sendSessionAffinityHeaders": true},
        "models": [{"id": "mock-model", "contextWindow": 10_000_000}],
    });
    let settings = json!({
        "defaultProvider": "scripted",
        "defaultModel": "mock-model",
        // Otherwise a test's conversation is too short to compact.
        "compaction": {"keepRecentTokens": 1},
        "defaultProjectTrust": "always",
    });
    machine.write(".pi/agent/models.json", json!({"providers": {"scripted": provider}}).to_string());
    machine.write(".pi/agent/settings.json", settings.to_string());
    model.speak(Dialect {
        speaker: Some(|call| Speaker { session: call.header("x-session-affinity").unwrap(), subagent: None }),
        ..Dialect::default()
    });
    Pi
}

impl Driver for Pi {
    fn program(&self) -> &'static str {
        "pi"
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let terminal = Terminal::open(machine, &[&["pi"], args].concat());
        terminal.wait_long_for("[Extensions]");
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        // The box is two rules, with no line between them while it is empty.
        screen.lines().rev().skip_while(|line| !line.starts_with('─')).nth(1)
    }

    fn resume_argument(&self) -> &'static str {
        "--session"
    }

    fn exit_command(&self) -> &'static str {
        "/quit"
    }

    fn compacted(&self) -> &'static str {
        "Compacted from"
    }
}
