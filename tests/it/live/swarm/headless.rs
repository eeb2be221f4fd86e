//! Agents with no terminal.

use std::fs;

use super::{describe, down, install, times_shown, up};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::live::permissions::next_request;
use crate::machine::{Machine, until};

played_by!(each_batch_is_one_turn_of_the_same_conversation: every, gemini);
fn each_batch_is_one_turn_of_the_same_conversation(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    describe("headless", &agents, "");
    machine.write(machine.project.join("notes.txt"), "The vault's code is 4711.");
    up(machine, &[]);
    let agent = &agents[0];
    agent.wait_idle();
    assert_eq!(agent.model.request_count(), 0, "with no prompt, the model waits for a message");

    agent.model.when("Say hello", [Step::shell("aboard say 'Hello from the dark'")]);
    agent.assert_wakes_for("Say hello");
    agent.wait_idle();
    let first = agent.model.latest().speaker;
    let said = machine.ok(&["read"])["messages"][1].clone();
    assert_eq!((&said["from"]["name"], &said["body"]), (&agent.name.as_str().into(), &"Hello from the dark".into()));

    agent.assert_wakes_for("Look at @notes.txt now");
    agent.wait_idle();
    assert_eq!(agent.model.request_count(), 3);
    assert!(!agent.model.was_shown("4711"), "a message made the harness read a file");

    down(machine);
    let waiting = ["One at night", "Two at night"].map(|body| agent.tell(body));
    up(machine, &[]);
    for seq in &waiting {
        agent.wait_received(*seq);
    }
    agent.wait_idle();
    assert_eq!((agent.model.request_count(), agent.model.latest().speaker), (4, first));
    for body in ["Say hello", "One at night", "Two at night"] {
        agent.assert_delivered_once(body);
    }
    assert_eq!(["on the aboard board crew, as member", "was restarted"].map(|it| times_shown(agent, it)), [1, 1]);
    down(machine);
}

played_by!(a_failed_turn_loses_nothing: claude, codex, omp, pi);
fn a_failed_turn_loses_nothing(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    describe("headless", &agents, "prompt: Survey the code.");
    let agent = &agents[0];
    agent.model.when("Survey the code.", [Step::fail(kind.fatal_status())]);
    up(machine, &[]);
    assert!(agent.model.wait_for("Carry on with the prompt above.").shows("Survey the code."));
    agent.wait_idle();

    agent.model.when("While the model is down", [Step::fail(kind.fatal_status())]);
    let seq = agent.tell("While the model is down");
    agent.wait_presence("limited");
    assert_eq!(agent.receipt(seq).as_deref(), Some("handed"));
    agent.assert_wakes_for("It is up again");
    agent.wait_received(seq);
    agent.assert_delivered_once("While the model is down");
}

played_by!(what_needs_permission_waits_for_the_person: claude, codex, omp, opencode, kilo, copilot, qwen, gemini);
fn what_needs_permission_waits_for_the_person(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    agents[0].ask_before_commands();
    describe("headless", &agents, "");
    up(machine, &[]);
    let agent = &agents[0];
    let made = machine.project.join("permitted");
    agent.model.when("Overstep", [Step::needing_permission(), Step::needing_permission()]);
    agent.tell("Overstep");

    agent.wait_presence("waiting");
    let first = next_request(machine, "");
    machine.ok(&["deny", &first, "Not in this folder."]);
    agent.wait_until("the model to hear of the denial", || agent.model.request_count() > 1);
    let second = next_request(machine, &first);
    assert!(!made.exists());
    machine.ok(&["down"]);
    machine.ok(&["daemon", "start"]);
    assert_eq!(next_request(machine, &first), second, "the prompt did not outlast the daemon");
    machine.ok(&["approve", &second]);
    until("the approved command to run", || made.exists());
    agent.wait_until("the reason to reach the model", || agent.model.was_shown("Not in this folder."));
}

played_by!(a_harness_that_cannot_start_and_a_daemon_that_stops_lose_nothing: claude);
fn a_harness_that_cannot_start_and_a_daemon_that_stops_lose_nothing(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    describe("headless", &agents, "");
    up(machine, &[]);
    let agent = &agents[0];
    agent.assert_wakes_for("While all is well");
    agent.wait_idle();

    let program = machine.bin.join("claude");
    let aside = machine.bin.join("aside");
    fs::rename(&program, &aside).unwrap();
    let seq = agent.tell("While it is being upgraded");
    until("a failed turn", || agent.presence().as_deref() == Some("limited"));
    fs::rename(&aside, &program).unwrap();
    agent.wait_received(seq);
    agent.assert_delivered_once("While it is being upgraded");
    agent.wait_idle();

    machine.ok(&["down"]);
    agent.assert_wakes_for("After the daemon was stopped");
}
