//! `init`, `uninstall` and `doctor`, with scripts in place of the harnesses' programs.

mod doctor;
mod hook_lines;
mod init;
mod mcp;
mod obstacles;
mod services;
mod settings;
mod uninstall;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::machine::{Finished, Machine};

const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = ".claude/skills/aboard/SKILL.md";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_RULES: &str = ".codex/rules/aboard.rules";
const NEWEST_CLAUDE: &str = "2.1.358";
const INIT: [&str; 3] = ["init", "--yes", "--allow-commands"];

/// A person's settings, with hooks in an event that aboard uses and in one that it does not.
const THEIRS: &str = r#"{
  "model": "opus",
  "permissions": {
    "allow": [
      "Bash(git status)"
    ],
    "deny": []
  },
  "hooks": {
    "Stop": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "notify-send 'terminé'"
          }
        ]
      }
    ],
    "Notification": [
      { "matcher": "", "hooks": [{ "type": "command", "command": "say \u0068i" }] }
    ]
  },
  "cleanupPeriodDays": 3.0e1
}
"#;

/// A machine that has Claude Code, and no harness that the computer under it may have.
fn with_claude() -> Machine {
    let machine = Machine::new();
    machine.set("PATH", &machine.bin);
    install_claude(&machine, NEWEST_CLAUDE);
    machine
}

fn with_claude_and_codex() -> Machine {
    let machine = with_claude();
    machine.install_script("codex", "echo codex-cli 0.177.3");
    machine
}

fn install_claude(machine: &Machine, version: &str) {
    machine.install_script("claude", &format!("echo '{version} (Claude Code)'"));
}

#[track_caller]
fn read(machine: &Machine, path: impl AsRef<Path>) -> String {
    fs::read_to_string(machine.home.join(path)).unwrap()
}

#[track_caller]
fn read_json(machine: &Machine, path: impl AsRef<Path>) -> Value {
    serde_json::from_str(read(machine, path).trim_start_matches('\u{feff}')).unwrap()
}

/// Changes a file as a harness does, by writing all of it again in its own layout.
fn rewrite(machine: &Machine, path: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = read_json(machine, path);
    change(&mut settings);
    machine.write(path, format!("{settings:#}\n"));
}

/// The commands of an event's hooks, in order.
fn commands(settings: &Value, event: &str) -> Vec<String> {
    let groups = settings["hooks"][event].as_array().into_iter().flatten();
    let handlers = groups.flat_map(|group| group["hooks"].as_array().unwrap());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

/// Everything under a folder: what each file holds, and where each link leads.
fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let contents = match path.read_link() {
            Ok(target) => format!("-> {}", target.display()),
            Err(_) => fs::read(&path).unwrap_or_default().escape_ascii().to_string(),
        };
        if !path.is_symlink() {
            found.extend(tree(&path));
        }
        found.insert(path, contents);
    }
    found
}

/// The paths of a report's `changes` or `kept`.
fn paths(list: &Value) -> Vec<PathBuf> {
    list.as_array().unwrap().iter().map(|item| item["path"].as_str().unwrap().into()).collect()
}

/// What `doctor --json` said.
#[derive(Debug)]
pub struct Diagnosis(pub Finished);

impl Diagnosis {
    pub fn of(machine: &Machine) -> Self {
        Self(machine.run(&["doctor", "--json"]))
    }

    pub fn after_fix(machine: &Machine) -> Self {
        Self(machine.run(&["doctor", "--fix", "--json"]))
    }

    #[track_caller]
    pub fn check(&self, name: &str) -> Value {
        let found = self.checks().into_iter().find(|check| check["name"] == name);
        found.unwrap_or_else(|| panic!("no check called {name:?}: {self:#?}"))
    }

    /// Each warning and error, as `level name: code`. Every one must come with a fix, and an error with exit code 3.
    #[track_caller]
    pub fn faults(&self) -> Vec<String> {
        let mut faults = self.checks();
        faults.retain(|check| check["level"] == "warning" || check["level"] == "error");
        let has_error = faults.iter().any(|check| check["level"] == "error");
        assert_eq!(self.0.code, Some(if has_error { 3 } else { 0 }), "{self:#?}");
        assert!(faults.iter().all(|check| check["fix"].as_str().is_some_and(|fix| !fix.is_empty())), "{self:#?}");
        let word = |check: &Value, field: &str| check[field].as_str().unwrap().to_owned();
        faults.iter().map(|it| format!("{} {}: {}", word(it, "level"), word(it, "name"), word(it, "code"))).collect()
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        assert!(self.faults().is_empty(), "{self:#?}");
    }

    #[track_caller]
    fn checks(&self) -> Vec<Value> {
        self.0.json()["checks"].as_array().unwrap_or_else(|| panic!("no checks: {self:#?}")).clone()
    }
}
