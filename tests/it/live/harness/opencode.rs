//! OpenCode, and Kilo, which is built on it. Both are kept from fetching models, plugins and language servers.

use serde_json::json;

use super::Driver;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::Machine;

pub struct OpenCode {
    program: &'static str,
}

pub fn install(machine: &Machine, model_url: &str, program: &'static str) -> OpenCode {
    tools::link(machine, program, program);
    for feature in ["AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"] {
        machine.set(&format!("{}_DISABLE_{feature}", program.to_uppercase()), "1");
    }
    machine.set("npm_config_offline", "true");
    machine.set("npm_config_fetch_retries", "0");
    let provider = json!({
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": format!("{model_url}/v1"), "apiKey": "dummy"},
        "models": {"mock-model": {}},
    });
    let mut config = json!({"model": "scripted/mock-model", "provider": {"scripted": provider}});
    if program == "kilo" {
        // Unlike OpenCode, it asks before a command by default.
        config["permission"] = json!({"bash": "allow"});
    }
    machine.write(config_file(program), format!("{config:#}\n"));
    OpenCode { program }
}

fn config_file(program: &str) -> String {
    format!(".config/{program}/{program}.json")
}

impl Driver for OpenCode {
    fn program(&self) -> &'static str {
        self.program
    }

    fn ask_before_commands(&self, machine: &Machine) {
        let permission = json!({"bash": {"*": "ask", "aboard *": "allow"}});
        super::edit_settings(machine, &config_file(self.program), |config| config["permission"] = permission);
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let terminal = Terminal::open(machine, &[&[self.program], args].concat());
        terminal.wait_long_for("mock-model scripted");
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        // Upwards from the box's bottom edge: the model's name, a margin, the text.
        screen.lines().rev().skip_while(|line| !line.contains('╹')).nth(3)
    }

    fn resume_argument(&self) -> &'static str {
        "--session"
    }

    fn starts_slowly(&self) -> bool {
        true
    }

    fn compacted(&self) -> &'static str {
        "Compaction · mock-model · "
    }

    fn interrupt(&self, terminal: &Terminal) {
        terminal.wait_for("esc interrupt");
        terminal.press("Escape");
        terminal.wait_for("again to interrupt");
        terminal.press("Escape");
    }
}
