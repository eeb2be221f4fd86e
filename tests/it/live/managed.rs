//! An organisation's settings, and rules that deny. Each test has an `/etc` of its own, in a mount namespace.

use std::fs;

use super::agent;
use super::harness::{Harness, Kind};
use super::tools;
use crate::machine::{Machine, Run};
use crate::setup::Diagnosis;

/// The words that run a program with the machine's folder `etc` as `/etc`.
fn with_own_etc(machine: &Machine) -> String {
    fs::create_dir_all(machine.root.join("etc")).unwrap();
    format!("bwrap --dev-bind / / --bind {}/etc /etc", machine.root.display())
}

fn faults(machine: &Machine) -> Vec<String> {
    let line = format!("{} aboard doctor --json", with_own_etc(machine));
    Diagnosis(machine.program("sh").args(["-c", &line]).run()).faults()
}

#[test]
#[ignore = "needs the real harnesses and bubblewrap: run make test"]
fn doctor_says_what_claude_does_under_managed_settings() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    agent::init(&machine);
    assert_eq!(faults(&machine), [""; 0]);
    let policy = machine.root.join("etc/claude-code");
    machine.write(policy.join("managed-settings.json"), r#"{"permissions": {"deny": ["Bash(aboard say *)"]}}"#);
    machine.write(policy.join("managed-settings.d/10-hooks.json"), r#"{"allowManagedHooksOnly": true}"#);

    let found =
        ["error claude-code managed hooks: hooks_disabled", "error claude-code permission rules: commands_denied"];
    assert_eq!(faults(&machine), found);

    machine.seat(&["peer"]);
    fs::remove_file(machine.bin.join("claude")).unwrap();
    let real = tools::folder().join("bin/claude");
    machine.install_script("claude", &format!("exec {} {} \"$@\"", with_own_etc(&machine), real.display()));
    claude.start();
    assert!(claude.run("aboard join --board general").contains("No hook of aboard's has run"));
    assert!(claude.run("aboard say hello").contains("denied"));
}

#[test]
#[ignore = "needs the real harnesses and bubblewrap: run make test"]
fn doctor_finds_codexs_requirements_and_rules() {
    let machine = Machine::new();
    let codex = Harness::install(&machine, Kind::LoneCodex);
    agent::init(&machine);
    codex.prepare();
    assert_eq!(faults(&machine), [""; 0]);

    let own_rule = r#"prefix_rule(pattern=["aboard", ["say", "ask"]], decision="prompt")"#;
    machine.write(".codex/rules/own.rules", own_rule);
    assert_eq!(faults(&machine), ["warning codex permission rules: allow_rule_missing"]);

    let requirements = "allow_managed_hooks_only = true\n[rules]\n\
                        prefix_rules = [{ pattern = [{ token = 'aboard' }], decision = 'forbidden' }]";
    machine.write(machine.root.join("etc/codex/requirements.toml"), requirements);
    let found = ["error codex hook trust: hooks_disabled", "error codex permission rules: commands_denied"];
    assert_eq!(faults(&machine), found);
    let shown = machine.program("sh").args(["-c", &format!("{} aboard doctor", with_own_etc(&machine))]).run().stdout;
    assert!(shown.contains("allow_managed_hooks_only"), "{shown}");
}
