//! `start`, `stop` and worktrees, with real git. The launcher runs nothing: `live::swarm` has the real harnesses.

mod commands;
mod preparing;
mod removing;
mod repositories;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::machine::{Finished, Machine, Run};

#[track_caller]
pub fn git(machine: &Machine, dir: &Path, line: &str) -> String {
    let mut command = machine.program("git");
    command.args(["-c", "user.name=Alex", "-c", "user.email=a@example.org", "-c", "protocol.file.allow=always"]);
    let finished = command.args(line.split(' ')).current_dir(dir).run();
    assert_eq!(finished.code, Some(0), "git {line}: {finished:#?}");
    finished.stdout.trim().to_owned()
}

#[track_caller]
pub fn commit(machine: &Machine, dir: &Path, file: &str, text: &str) -> String {
    machine.write(dir.join(file), text);
    git(machine, dir, &format!("add {file}"));
    git(machine, dir, &format!("commit -m {file}"));
    git(machine, dir, "rev-parse HEAD")
}

/// Makes the project a repository on `main`, in which agents can commit too.
pub fn make_repository(machine: &Machine) {
    machine.write(".gitconfig", "[user]\nname = Alex\nemail = a@example.org\n");
    git(machine, &machine.project, "init -b main");
    commit(machine, &machine.project, ".gitignore", ".env*\n*.log\n__pycache__/\nbuilt/\n");
}

/// A machine with a harness that is set up, and the launcher `idle`.
fn machine() -> Machine {
    let machine = Machine::new();
    machine.install_script("claude", "echo '2.1.358 (Claude Code)'");
    let reply = r#"{"protocol": 1, "handle": "one", "attach": "echo looked", "running": true}"#;
    machine.install_script("aboard-launcher-idle", &format!("echo '{reply}'"));
    machine.ok(&["init", "--yes", "--allow-commands", "--harness", "claude-code"]);
    machine
}

/// The same, with a repository and the open task T-1.
fn machine_with_task() -> Machine {
    let machine = machine();
    make_repository(&machine);
    machine.seat(&["peer"]);
    machine.ok(&["task", "new", "Serve stew"]);
    machine
}

const IDLE: [&str; 6] = ["--harness", "claude-code", "--launcher", "idle", "--wait", "0"];

#[track_caller]
fn try_start(machine: &Machine, arguments: &[&str]) -> Finished {
    machine.run(&[&["start", "--json"], &IDLE[..], arguments].concat())
}

/// Returns what it told the person on the way.
#[track_caller]
fn start(machine: &Machine, arguments: &[&str]) -> String {
    let finished = try_start(machine, arguments);
    assert_eq!(finished.code, Some(0), "{finished:#?}");
    finished.stderr
}

/// Asserts the code of a refusal, and that its message or hint names the cause.
#[track_caller]
fn assert_refused(finished: Finished, code: &str, cause: &str) {
    let error = &finished.json()["error"];
    assert!(error["code"] == code && error.to_string().contains(cause), "{finished:#?}");
}

#[track_caller]
fn stop(machine: &Machine, arguments: &[&str]) -> String {
    let finished = machine.run(&[&["stop"], arguments].concat());
    assert_eq!(finished.code, Some(0), "{finished:#?}");
    finished.stderr
}

/// The worktree of T-1.
fn tree(machine: &Machine) -> PathBuf {
    machine.project.join(".aboard-worktrees/general/T-1")
}

/// What an agent would be told first. The launcher has left its order unspent.
fn opening(machine: &Machine, board: &str, agent: &str) -> Value {
    let order = machine.aboard_home.join(format!("state/swarms/local/{board}/{agent}.order"));
    serde_json::from_slice::<Value>(&fs::read(order).unwrap()).unwrap()["opening"].take()
}
