//! Gemini CLI, which aboard only drives headless.

use serde_json::json;

use super::Driver;
use crate::live::model::Model;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::Machine;

pub struct Gemini;

pub fn install(machine: &Machine, model: &Model) -> Gemini {
    tools::link(machine, "gemini", "gemini");
    tools::link(machine, "node22", "node");
    machine.set("GEMINI_API_KEY", "dummy");
    machine.set("GOOGLE_GEMINI_BASE_URL", &model.url);
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
        // Otherwise it first asks a model which model to use.
        "model": {"name": "gemini-2.5-pro"},
        "privacy": {"usageStatisticsEnabled": false},
    });
    machine.write(".gemini/settings.json", settings.to_string());
    Gemini
}

impl Driver for Gemini {
    fn program(&self) -> &'static str {
        "gemini"
    }

    fn open<'m>(&self, _machine: &'m Machine, _args: &[&str]) -> Terminal<'m> {
        panic!("no scene opens Gemini CLI in a terminal")
    }

    fn starts_slowly(&self) -> bool {
        true
    }

    fn input_line<'s>(&self, _screen: &'s str) -> Option<&'s str> {
        None
    }
}
