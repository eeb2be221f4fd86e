//! A session that has stopped, or whose wake was lost, goes on with nobody's help. These wait out real timers.

use std::fs;
use std::time::Duration;

use super::harness::{Harness, Kind};
use super::model::{Gate, Step};
use super::tools;
use crate::delivery::stalls::diagnosis;
use crate::machine::{Machine, TIMEOUT, poll, until};

/// For what follows a timer of up to a minute.
#[track_caller]
fn wait_long(what: &str, probe: impl FnMut() -> bool) {
    assert!(poll(Duration::from_mins(1) + TIMEOUT, probe).is_some(), "waited in vain for {what}");
}

played_by!(a_turn_that_fails_after_a_tool_is_restarted: every);
fn a_turn_that_fails_after_a_tool_is_restarted(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    agent.model.when("Do the job", [Step::shell("echo half done"), Step::fail(kind.fatal_status())]);
    agent.wait_received(agent.tell("Do the job"));
    agent.wait_presence("limited");

    wait_long("the turn to be restarted", || agent.model.was_shown("Carry on where you left off"));
    agent.wait_idle();
    agent.assert_delivered_once("Do the job");
}

played_by!(the_restart_waits_for_the_end_of_a_usage_limit: subscribed_claude, codex);
fn the_restart_waits_for_the_end_of_a_usage_limit(machine: &Machine, kind: Kind) {
    machine.set("TZ", "Asia/Tokyo");
    let agent = Harness::seated(machine, kind);
    agent.model.when("Do the job", [Step::shell("echo half done"), Step::usage_limit(Duration::from_mins(210))]);
    agent.tell("Do the job");
    let check = diagnosis(machine, "model_fails");
    assert!(check["message"].as_str().unwrap().ends_with("Its turn is restarted in 3h."), "{check}");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_push_that_a_lone_codex_lost_is_sent_again() {
    let machine = Machine::new();
    let agent = Harness::install(&machine, Kind::LoneCodex);
    let real = tools::folder().join("bin/codex");
    let lost = machine.root.join("lost");
    fs::remove_file(machine.bin.join("codex")).unwrap();
    machine.install_script("codex", &format!("[ \"$1\" = queue ] && mkdir {lost:?} && exit 0\nexec {real:?} \"$@\""));
    let agent = agent.take_seat();

    let first = agent.tell("Lost on the way");
    until("the push to be lost", || lost.exists());
    let second = agent.tell("Behind it");
    wait_long("both to arrive", || {
        [first, second].iter().all(|seq| agent.receipt(*seq).as_deref() == Some("received"))
    });
    agent.assert_delivered_once("Lost on the way");
    agent.assert_delivered_once("Behind it");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_lone_codex_whose_queue_esc_has_paused_is_named_by_doctor_and_gets_one_copy() {
    let machine = Machine::new();
    let agent = Harness::seated(&machine, Kind::LoneCodex);
    let gate = Gate::default();
    agent.model.when("A false start", [Step::say("Too late").behind(&gate)]);
    agent.prompt("A false start");
    agent.interrupt(&gate);

    let seq = agent.tell("Into the paused queue");
    let log = machine.aboard_home.join("state/daemon.log");
    wait_long("a second push", || fs::read_to_string(&log).unwrap().matches("bundle handed").count() >= 2);
    assert!(diagnosis(&machine, "delivery_stuck")["fix"].as_str().unwrap().contains("any prompt"));
    agent.prompt("Any prompt");
    agent.wait_received(seq);
    agent.assert_wakes_for("Behind whatever was queued");
    agent.assert_delivered_once("Into the paused queue");
}
