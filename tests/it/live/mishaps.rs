//! A turn is cut short, and the session neither goes deaf nor hears anything twice.

use std::fs;

use serde_json::{Value, json};

use super::agent;
use super::harness::{Harness, Kind};
use super::model::{Gate, Step};
use crate::machine::{Machine, command_of, until};

played_by!(a_wake_that_esc_cut_short_is_not_sent_again: claude, codex, omp, opencode, pi, copilot, kilo);
fn a_wake_that_esc_cut_short_is_not_sent_again(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let gate = Gate::default();
    agent.model.when("Think this over", [Step::say("Too late").behind(&gate)]);
    let seq = agent.tell("Think this over");
    agent.interrupt(&gate);
    agent.wait_idle();
    assert_eq!(agent.receipt(seq).as_deref(), Some("handed"));

    agent.assert_wakes_for("After the interruption");
    agent.assert_delivered_once("Think this over");
    agent.wait_received(seq);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_claude_that_watches_no_file_still_wakes_after_esc() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    agent::init(&machine);
    let path = machine.home.join(".claude/settings.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("FileChanged").unwrap();
    fs::write(path, settings.to_string()).unwrap();
    claude.start();
    claude.join(&machine.seat(&["peer"]));

    for round in 1..=2 {
        let gate = Gate::default();
        let body = format!("Think over number {round}");
        claude.model.when(&body, [Step::say("Too late").behind(&gate)]);
        claude.tell(&body);
        claude.interrupt(&gate);
        claude.assert_wakes_for(&format!("After interruption {round}"));
    }
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_claude_whose_watched_folder_was_deleted_still_wakes_after_esc() {
    let machine = Machine::new();
    let claude = Harness::seated(&machine, Kind::Claude);
    fs::remove_dir_all(machine.aboard_home.join("state/bells")).unwrap();

    for round in 1..=2 {
        let gate = Gate::default();
        let body = format!("Think over number {round}");
        claude.model.when(&body, [Step::say("Too late").behind(&gate)]);
        claude.tell(&body);
        claude.interrupt(&gate);
        claude.assert_wakes_for(&format!("After interruption {round}"));
    }
}

played_by!(a_message_that_rode_with_an_interrupted_prompt_arrives_once: every);
fn a_message_that_rode_with_an_interrupted_prompt_arrives_once(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let seq = agent.hear(&["For your information"]);
    let gate = Gate::default();
    agent.model.when("A false start", [Step::say("Too late").behind(&gate)]);
    agent.prompt("A false start");
    agent.interrupt(&gate);
    if kind == Kind::Qwen {
        // No hook tells of its Esc, so the message is taken back after some seconds, and backs off. Being quiet, it then
        // needs a later turn to ride with.
        until("the message to be taken back", || agent.receipt(seq).as_deref() == Some("waiting"));
        until("a later turn to bring it", || {
            agent.assert_wakes_for(&format!("Turn {}", agent.model.request_count()));
            agent.model.latest().shows("For your information")
        });
    }

    agent.assert_wakes_for("After the interruption");
    agent.wait_received(seq);
    agent.assert_delivered_once("For your information");
}

played_by!(a_failed_model_call_shows_as_limited_and_drops_nothing: every);
fn a_failed_model_call_shows_as_limited_and_drops_nothing(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    agent.model.when("While the model is down", [Step::fail(kind.fatal_status())]);
    let seq = agent.tell("While the model is down");
    agent.wait_presence("limited");
    assert_eq!(agent.receipt(seq).as_deref(), Some("handed"));

    let posted = machine.ok(&["say", "--as", "peer", "--to", &agent.name, "It is up again"]);
    assert_eq!(posted["recipients"][0]["reason"], "limited");
    agent.wait_received(seq);
    agent.wait_idle();
    agent.assert_delivered_once("While the model is down");
    agent.assert_delivered_once("It is up again");
}

played_by!(a_wake_that_the_users_own_hook_blocks_comes_later: claude, codex, copilot, qwen);
fn a_wake_that_the_users_own_hook_blocks_comes_later(machine: &Machine, kind: Kind) {
    let closed = machine.root.join("closed");
    let blocked = machine.root.join("blocked");
    let refusal = r#"echo '{"decision": "block", "reason": "Not now"}'"#;
    let guard = format!("[ -e {closed:?} ] || exit 0; echo >> {blocked:?}; {refusal}");
    machine.install_script("guard", &guard);
    let agent = Harness::install(machine, kind);
    agent.add_hook("UserPromptSubmit", "guard");
    let agent = agent.take_seat();

    fs::write(&closed, "").unwrap();
    let seq = agent.tell("Knock knock");
    until("the hook to block the wake", || blocked.exists());
    fs::remove_file(&closed).unwrap();
    assert_ne!(agent.receipt(seq).as_deref(), Some("received"));
    agent.wait_received(seq);
    agent.assert_delivered_once("Knock knock");

    // No hook follows a typed prompt that is blocked, so the session must be found to be idle.
    agent.wait_idle();
    fs::remove_file(&blocked).unwrap();
    fs::write(&closed, "").unwrap();
    agent.prompt("Typed in vain");
    until("the hook to block the prompt", || blocked.exists());
    fs::remove_file(&closed).unwrap();
    agent.assert_wakes_for("Not deaf");
}

played_by!(what_a_killed_session_was_handed_goes_to_the_next: every);
fn what_a_killed_session_was_handed_goes_to_the_next(machine: &Machine, kind: Kind) {
    let mut agent = Harness::seated(machine, kind);
    let gate = Gate::default();
    agent.model.when("Handed over", [Step::say("Too late").behind(&gate)]);
    let handed = agent.tell("Handed over");
    gate.wait_reached();
    agent.kill();
    // Codex's conversation runs in its app-server, which outlives the terminal.
    agent.stop_server();
    let late = agent.tell("Sent to the dead");
    agent.wait_presence("no_session");
    assert_eq!(agent.reason(handed).as_deref(), Some("no_session"));

    agent.start();
    agent.run(&format!("aboard resume {}", agent.name));
    agent.wait_received(handed);
    agent.wait_received(late);
    let latest = agent.model.latest();
    let marks: Vec<_> = latest.messages().map(|it| (it.seq, it.attributes.contains_key("redelivered"))).collect();
    assert_eq!(marks, [(handed, true), (late, false)]);
}

played_by!(mail_that_shares_its_turn_with_a_later_report_comes_once: claude);
fn mail_that_shares_its_turn_with_a_later_report_comes_once(machine: &Machine, kind: Kind) {
    let agent = Harness::install(machine, kind);
    machine.install_script("report", r#"until [ -e "$HOME/$1" ]; do sleep 0.05; done; echo "Report: $1" >&2; exit 2"#);
    for name in ["earlier", "later"] {
        agent.add_hook_entry("SessionStart", json!({"command": format!("report {name}"), "asyncRewake": true}));
    }
    let agent = agent.take_seat();
    let gate = Gate::default();
    agent.model.when("Take your time", [Step::say("ok").behind(&gate)]);
    agent.prompt("Take your time");
    gate.wait_reached();
    // Both reports queue behind this turn. The message rides with the first, and the hooks then name only the second.
    let seq = agent.hear(&["Between two reports"]);
    for name in ["earlier", "later"] {
        machine.write(name, "");
        let is_waiting = |pid| command_of(pid).contains(&format!("report {name}"));
        until("the report to be made", || !machine.processes().into_iter().any(is_waiting));
    }
    gate.open();

    assert!(agent.model.wait_for("Between two reports").shows("Report: later"), "they did not share a turn");
    agent.wait_received(seq);
    agent.assert_wakes_for("And no second copy");
    agent.assert_delivered_once("Between two reports");
}
