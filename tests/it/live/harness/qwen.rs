//! Qwen Code, in the mode where it asks before running a command that no rule allows.

use serde_json::json;

use super::Driver;
use crate::live::model::{Call, Dialect, Model, Speaker};
use crate::live::terminal::Terminal;
use crate::live::{long_command, tools};
use crate::machine::Machine;

pub struct Qwen {
    watches_input_file: bool,
}

pub fn install(machine: &Machine, model: &Model) -> Qwen {
    tools::link(machine, "qwen", "qwen");
    tools::link(machine, "node22", "node");
    machine.set("SCRIPTED_MODEL_KEY", "dummy");
    let requests =
        json!({"maxRetries": 0, "contextWindowSize": 10_000_000, "customHeaders": {"x-session-id": "${session_id}"}});
    let provider =
        json!({"id": "mock-model", "envKey": "SCRIPTED_MODEL_KEY", "baseUrl": model.url, "generationConfig": requests});
    let settings = json!({
        "modelProviders": {"anthropic": [provider]},
        "model": {"name": "mock-model"},
        "security": {"auth": {"selectedType": "anthropic"}},
        "outboundCorrelation": {"allowDynamicHeaderValues": true},
        "general": {"enableAutoUpdate": false},
        "privacy": {"usageStatisticsEnabled": false},
        // Each of these two would make requests of its own that hold the conversation.
        "ui": {"enableFollowupSuggestions": false},
        "memory": {"enableManagedAutoMemory": false},
        "tools": {"approvalMode": "default", "useRipgrep": false},
        "permissions": {"allow": ["Agent", format!("Bash({} *)", long_command::PROGRAM), format!("Bash({})", long_command::PROGRAM)]},
    });
    machine.write(".qwen/settings.json", format!("{settings:#}\n"));
    let subagent_input = |prompt: &str| json!({"description": "Help", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false});
    model.speak(Dialect { speaker: Some(speaker), subagent_input: Some(subagent_input), read: Some(read) });
    Qwen { watches_input_file: true }
}

impl Qwen {
    pub fn without_input_file(self) -> Qwen {
        Qwen { watches_input_file: false }
    }
}

fn speaker(call: &Call) -> Speaker {
    let is_main = call.body["system"].to_string().contains("You are Qwen Code");
    Speaker { session: call.header("x-session-id").unwrap(), subagent: (!is_main).then(String::new) }
}

/// What a hook adds comes escaped once, which a model reads through.
fn read(text: String) -> String {
    let is_from_hook = text.contains("&lt;aboard-") && !text.contains("<aboard-");
    if is_from_hook { text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") } else { text }
}

impl Driver for Qwen {
    fn program(&self) -> &'static str {
        "qwen"
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let input_file = machine.tmp.join(format!("input-{}", fastrand::u32(..)));
        let mut command = vec!["qwen"];
        if self.watches_input_file {
            command.extend(["--input-file", input_file.to_str().unwrap()]);
        }
        let terminal = Terminal::open(machine, &[&command, args].concat());
        terminal.wait_long_for("Type your message");
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        screen.lines().rfind(|line| line.starts_with("> "))
    }

    fn hooks_file(&self) -> Option<&'static str> {
        Some(".qwen/settings.json")
    }

    fn loses_enter(&self) -> bool {
        true
    }

    fn starts_slowly(&self) -> bool {
        true
    }
}
