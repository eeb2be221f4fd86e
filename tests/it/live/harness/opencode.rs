//! OpenCode, kept from fetching models, plugins and language servers.

use serde_json::json;

use super::Driver;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::{Machine, TIMEOUT, poll};

pub struct OpenCode;

pub fn install(machine: &Machine, model_url: &str) -> OpenCode {
    tools::link(machine, "opencode", "opencode");
    for feature in ["AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"] {
        machine.set(&format!("OPENCODE_DISABLE_{feature}"), "1");
    }
    machine.set("npm_config_offline", "true");
    machine.set("npm_config_fetch_retries", "0");
    let provider = json!({
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": format!("{model_url}/v1"), "apiKey": "dummy"},
        "models": {"mock-model": {}},
    });
    let config = json!({"model": "scripted/mock-model", "provider": {"scripted": provider}});
    machine.write(".config/opencode/opencode.json", format!("{config:#}\n"));
    OpenCode
}

impl Driver for OpenCode {
    fn program(&self) -> &'static str {
        "opencode"
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        let terminal = Terminal::open(machine, &[&["opencode"], args].concat());
        // Starting takes it many seconds of processor time, which a busy machine stretches past the usual wait.
        let is_ready = poll(4 * TIMEOUT, || terminal.screen().contains("mock-model scripted")).is_some();
        assert!(is_ready, "OpenCode did not start");
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        // Upwards from the box's bottom edge: the model's name, a margin, the text.
        screen.lines().rev().skip_while(|line| !line.contains('╹')).nth(3)
    }

    fn resume_argument(&self) -> &'static str {
        "--session"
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
