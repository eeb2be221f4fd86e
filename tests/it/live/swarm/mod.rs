//! `aboard swarm`, with nobody typing.

mod examples;
mod headless;
mod herdr;
mod launchers;
mod stalls;
mod start;
mod terminals;
mod three_features;
mod worktrees;

use serde_json::Value;

use super::agent::init;
use super::harness::{Harness, Kind};
use super::tools;
use crate::machine::{Machine, TIMEOUT, poll};

/// Installs and sets up these harnesses. Each one's agent is called after its command.
fn install<const N: usize>(machine: &Machine, kinds: [Kind; N]) -> [Harness<'_>; N] {
    tools::link(machine, "tmux", "tmux");
    machine.set("TMUX_TMPDIR", &machine.tmp);
    let harnesses = kinds.map(|kind| Harness::install(machine, kind));
    init(machine);
    for harness in &harnesses {
        harness.prepare();
    }
    harnesses
}

/// Writes a swarm of these agents, each with these further keys.
fn describe(launcher: &str, agents: &[Harness], keys: &str) {
    let entry = |Harness { name, .. }: &Harness| {
        let args =
            if name == "claude" && !keys.contains("args:") { "args: [--permission-mode, default], " } else { "" };
        format!("  - {{name: {name}, harness: {name}, {args}{keys}}}\n")
    };
    let machine = agents[0].machine;
    let entries = agents.iter().map(entry).collect::<String>();
    machine
        .write(machine.project.join("aboard.yaml"), format!("board: crew\nlauncher: {launcher}\nagents:\n{entries}"));
}

fn standings(machine: &Machine) -> Vec<Value> {
    machine.ok(&["swarm", "ps"])["agents"].as_array().unwrap().clone()
}

/// Several harnesses may take longer to start on a busy machine than one command is given.
#[track_caller]
fn up(machine: &Machine, options: &[&str]) {
    let mut last = None;
    let is_up = poll(4 * TIMEOUT, || {
        let finished = last.insert(machine.run(&[&["swarm", "up", "--wait", "30"], options].concat()));
        assert!(matches!(finished.code, Some(0 | 3)) && !finished.stderr.contains("exited"), "{finished:#?}");
        finished.code == Some(0)
    });
    assert!(is_up.is_some(), "{last:#?}");
}

#[track_caller]
fn down(machine: &Machine) {
    for agent in machine.ok(&["swarm", "down"])["agents"].as_array().unwrap() {
        assert_eq!((&agent["state"], &agent["seated"]), (&"stopped".into(), &false.into()), "{agent}");
    }
}

fn times_shown(agent: &Harness, text: &str) -> usize {
    agent.model.latest().roles_showing(text).len()
}
