//! What the real harnesses make of the files that `init` writes.

use std::fs;
use std::time::Duration;

use super::agent;
use super::harness::{Harness, Kind};
use super::model::Step;
use super::terminal::Terminal;
use super::tools;
use crate::machine::{Machine, poll, until};
use crate::setup::Diagnosis;

const OWN_HOOK: &str = "Seen by the hook";
/// Reaches the server, which Codex's sandbox forbids.
const COMMAND: &str = "aboard pair --json";

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn oldest_claude_keeps_the_persons_hook_and_runs_aboard_unasked() {
    keeps_the_persons_hook_and_runs_aboard_unasked(Kind::OldestClaude);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn claude_keeps_the_persons_hook_and_runs_aboard_unasked() {
    keeps_the_persons_hook_and_runs_aboard_unasked(Kind::Claude);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn codex_keeps_the_persons_hook_and_runs_aboard_unasked() {
    keeps_the_persons_hook_and_runs_aboard_unasked(Kind::Codex);
}

fn keeps_the_persons_hook_and_runs_aboard_unasked(kind: Kind) {
    let machine = Machine::new();
    let mut harness = Harness::install(&machine, kind);
    harness.add_hook("UserPromptSubmit", &format!("echo {OWN_HOOK}"));
    agent::init(&machine);
    harness.start();

    assert_seated(&harness, &harness.run(COMMAND));
    assert!(harness.model.was_shown(OWN_HOOK));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn claude_works_from_a_project_set_up() {
    works_from_a_project_set_up(Kind::Claude);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn codex_works_from_a_project_set_up() {
    works_from_a_project_set_up(Kind::Codex);
}

fn works_from_a_project_set_up(kind: Kind) {
    let machine = Machine::new();
    let mut harness = Harness::install(&machine, kind);
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    harness.start();

    assert_seated(&harness, &harness.run(COMMAND));
}

/// `doctor` finds a seat, and that our hooks have run in its session.
#[track_caller]
fn assert_seated(harness: &Harness, output: &str) {
    assert!(output.contains("Join Aboard board general"), "{output}");
    assert_eq!(Diagnosis::of(harness.machine).check("delivery")["message"], "1 seated session, nothing stuck");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn without_the_allow_rule_claude_asks() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    machine.ok(&["init", "--yes"]);
    claude.start();

    claude.model.when("Pair up", [Step::shell(COMMAND)]);
    claude.prompt("Pair up");

    claude.wait_permission_prompt();
    assert_eq!(claude.model.latest().last_output(), None);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn without_the_allow_rule_codex_is_told_of_its_sandbox() {
    let machine = Machine::new();
    let mut codex = Harness::install(&machine, Kind::Codex);
    machine.ok(&["init", "--yes"]);
    machine.ok(&["up"]);
    codex.start();
    let server = Diagnosis::of(&machine).check("server");

    let paired = codex.run(COMMAND);
    let examined = codex.run("aboard doctor");

    assert!(paired.contains("sandbox_blocked") && paired.contains("--allow-commands"), "{paired}");
    assert!(examined.contains("sandbox_blocked") && !examined.contains("unreachable"), "{examined}");
    let diagnosis = Diagnosis::of(&machine);
    assert_eq!(diagnosis.check("server"), server);
    assert_eq!(diagnosis.check("daemon")["level"], "ok");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn doctor_gives_the_oldest_claude_its_settings_back_after_a_downgrade() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::OldestClaude);
    claude.add_hook("UserPromptSubmit", &format!("echo {OWN_HOOK}"));
    let switch_to = |tool| {
        fs::remove_file(machine.bin.join("claude")).unwrap();
        tools::link(&machine, tool, "claude");
    };
    switch_to("claude");
    agent::init(&machine);
    switch_to("claude-oldest");
    assert_eq!(Diagnosis::of(&machine).check("claude-code hooks")["code"], "hooks_too_new");

    assert_eq!(Diagnosis::after_fix(&machine).faults(), ["warning claude-code idle wake: no_idle_wake"]);

    claude.start();
    assert!(claude.run("echo it runs").contains("it runs"));
    assert!(claude.model.was_shown(OWN_HOOK));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn codex_tells_doctor_whether_the_hooks_are_trusted() {
    let machine = Machine::new();
    let mut codex = Harness::install(&machine, Kind::Codex);
    agent::init(&machine);
    assert_eq!(Diagnosis::of(&machine).faults(), ["error codex hook trust: hooks_untrusted"]);

    // Starting it through the driver gives the person's consent.
    codex.start();
    agent::init(&machine);

    let diagnosis = Diagnosis::of(&machine);
    diagnosis.assert_sound();
    assert_eq!(diagnosis.check("codex hook trust")["level"], "ok");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn doctor_passes_on_why_codex_ignores_its_hooks_file() {
    let machine = Machine::new();
    let _codex = Harness::install(&machine, Kind::Codex);
    for (contents, reason) in [("\u{feff}{}", "line 1 column 1"), (r#"{"//": "Mine"}"#, "unknown field")] {
        machine.write(".codex/hooks.json", contents);
        agent::init(&machine);

        let trust = Diagnosis::of(&machine).check("codex hook trust");

        assert!(trust["code"] == "settings_ignored" && trust["message"].to_string().contains(reason), "{trust:#}");
    }
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn doctor_warns_when_codex_would_run_each_hook_twice() {
    let machine = Machine::new();
    let mut codex = Harness::install(&machine, Kind::Codex);
    agent::init(&machine);
    machine.ok(&["init", "--yes", "--scope", "project"]);
    codex.start();

    assert_eq!(Diagnosis::of(&machine).faults(), ["warning codex hook trust: hooks_doubled"]);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn doctor_names_a_stuck_message_and_its_fix_delivers_it() {
    let machine = Machine::new();
    // Nothing can wake this version.
    let mut claude = Harness::install(&machine, Kind::OldestClaude);
    agent::init(&machine);
    claude.start();
    claude.join(&machine.seat(&["writer"]));
    let seq = claude.tell("Are you there?");
    let delivery = || Diagnosis::of(&machine).check("delivery");

    let stuck =
        until("doctor to see the message wait", || Some(delivery()).filter(|it| it["code"] == "delivery_stuck"));
    assert!(stuck["message"].to_string().contains(&format!("woken for #{seq}")), "{stuck:#}");

    claude.prompt("Any news?");
    claude.wait_received(seq);
    claude.assert_delivered_once("Are you there?");
    assert_eq!(delivery()["level"], "ok");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn uninstall_under_an_open_claude_leaves_it_working_and_only_the_file_that_keeps_hooks_idle() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    claude.add_hook("UserPromptSubmit", &format!("echo {OWN_HOOK}"));
    let settings = || fs::read_to_string(machine.home.join(".claude/settings.json")).unwrap();
    let before = settings();
    agent::init(&machine);
    claude.start();
    claude.join(&machine.seat(&["writer"]));

    machine.ok(&["uninstall", "--data", "--yes"]);

    assert_eq!(settings(), before);
    let names = |folder: &str| {
        let entries = machine.aboard_home.join(folder).read_dir().unwrap();
        entries.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>()
    };
    let has_more = || names("") != ["state"] || names("state") != ["uninstalled"];
    // A parked hook that lived on would start the daemon again, and so make its files.
    assert_eq!(poll(Duration::from_secs(4), has_more), None);
    assert!(claude.run("echo it runs").contains("it runs"));
    assert!(!has_more());
}

#[test]
#[ignore = "needs a terminal: run make test"]
fn init_asks_first_and_never_overwrites_what_was_saved_meanwhile() {
    let machine = Machine::new();
    let settings = machine.write(".claude/settings.json", "{}");
    let answer = |word: &str, meanwhile: &str, outcome: &str| {
        let terminal = Terminal::open(&machine, &["sh", "-c", "aboard init --harness claude-code; read -r _"]);
        terminal.wait_for("Make these changes? [y/N]");
        assert!(terminal.screen().contains("update  ~/.claude/settings.json"));
        fs::write(&settings, meanwhile).unwrap();
        terminal.press(word);
        terminal.press("Enter");
        until(outcome, || terminal.screen().contains(outcome));
        fs::read_to_string(&settings).unwrap()
    };
    let edited = r#"{"model": "opus"}"#;

    assert_eq!(answer("n", "{}", "Nothing was changed."), "{}");
    assert_eq!(answer("y", edited, "settings_changed"), edited);
    assert!(!machine.home.join(".claude/skills").exists());
    assert!(answer("y", edited, "Changed 2 files.").contains("hook claude-code"));
}
