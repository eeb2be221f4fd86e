//! Copilot CLI, offline, with the scripted model as its own provider.

use serde_json::json;

use super::Driver;
use crate::live::model::{Call, Dialect, Model, Speaker};
use crate::live::terminal::Terminal;
use crate::live::{long_command, tools};
use crate::machine::Machine;

pub struct Copilot {
    loads_extensions: bool,
}

pub fn install(machine: &Machine, model: &Model) -> Copilot {
    tools::link(machine, "copilot", "copilot");
    for (name, value) in [
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_MODEL", "claude-sonnet-4.5"),
        ("COPILOT_PROVIDER_TYPE", "anthropic"),
        ("COPILOT_PROVIDER_API_KEY", "dummy-for-a-scripted-model"),
        ("COPILOT_PROVIDER_BASE_URL", &model.url),
        ("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "10000000"),
    ] {
        machine.set(name, value);
    }
    // It would unpack 200 MB of itself into each scratch home.
    machine.set("COPILOT_CACHE_HOME", tools::folder().join("copilot/unpacked"));
    machine.write(".copilot/config.json", json!({"trustedFolders": [machine.root]}).to_string());
    let subagent_input = |prompt: &str| json!({"name": "helper", "description": "Help", "prompt": prompt, "agent_type": "general-purpose", "mode": "sync"});
    model.speak(Dialect { speaker: Some(speaker), subagent_input: Some(subagent_input), ..Dialect::default() });
    Copilot { loads_extensions: true }
}

/// No header names the session, but the system prompt has its folder.
fn speaker(call: &Call) -> Speaker {
    let system = call.body["system"].to_string();
    let session = system.split_once("session-state/").expect("it names its session's folder").1[..36].to_owned();
    Speaker { session, subagent: system.contains("As a sub-agent").then(String::new) }
}

impl Copilot {
    pub fn without_extensions(self) -> Copilot {
        Copilot { loads_extensions: false }
    }
}

impl Driver for Copilot {
    fn program(&self) -> &'static str {
        "copilot"
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let allowed = format!("--allow-tool=shell(aboard:*),shell({})", long_command::PROGRAM);
        let mut command = vec!["copilot", &allowed];
        command.extend(self.loads_extensions.then_some("--experimental"));
        let terminal = Terminal::open(machine, &[&command, args].concat());
        terminal.wait_long_for("/ commands");
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        screen.lines().rfind(|line| line.starts_with('❯'))
    }

    fn hooks_file(&self) -> Option<&'static str> {
        Some(".copilot/hooks/own.json")
    }

    fn compacted(&self) -> &'static str {
        "Compaction completed"
    }

    fn loses_enter(&self) -> bool {
        true
    }

    fn interrupt(&self, terminal: &Terminal) {
        terminal.press("Escape");
        terminal.wait_for("again");
        terminal.press("Escape");
    }
}
