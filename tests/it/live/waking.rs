//! An idle session is woken, once, and nothing that its person is doing comes to harm.

use std::time::Duration;

use super::harness::{Harness, Kind};
use super::model::{Gate, Role, Step};
use crate::machine::Machine;

played_by!(a_message_wakes_an_idle_session: every);
fn a_message_wakes_an_idle_session(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let gate = Gate::default();
    agent.model.when("Is the build green?", [Step::say("Yes").behind(&gate)]);
    let seq = agent.hear(&["--to", &agent.name, "Is the build green?"]);

    gate.wait_reached();
    assert_eq!(agent.receipt(seq).as_deref(), Some("handed"), "nothing is received until the model answers");
    agent.wait_presence("working");
    gate.open();
    agent.wait_received(seq);
    agent.wait_idle();
    agent.assert_delivered_once("Is the build green?");
    assert_eq!(agent.model.latest().roles_showing("Is the build green?"), [Role::User]);
}

played_by!(a_half_typed_draft_survives_a_wake: every);
fn a_half_typed_draft_survives_a_wake(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    agent.draft("Rename the par");
    agent.assert_wakes_for("A word in between");
    agent.wait_idle();
    assert!(!agent.model.was_shown("Rename the par"));

    agent.prompt("ser module");
    agent.model.wait_for("Rename the parser module");
}

played_by!(twenty_quick_wakes_in_a_row_all_arrive: every);
fn twenty_quick_wakes_in_a_row_all_arrive(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let bodies: Vec<String> = (1..=20).map(|number| format!("Quick one, number {number}.")).collect();
    for body in &bodies {
        agent.wait_received(agent.hear(&["--to", &agent.name, body]));
    }

    let latest = agent.model.latest();
    assert_eq!(latest.messages().map(|message| message.body.clone()).collect::<Vec<_>>(), bodies);
    assert!(latest.messages().all(|message| message.role == Role::User), "{latest:?}");
}

played_by!(a_long_turn_and_a_burst_cost_two_turns: every);
fn a_long_turn_and_a_burst_cost_two_turns(machine: &Machine, kind: Kind) {
    const PAST_EVERY_TIMER: Duration = Duration::from_secs(17);
    let agent = Harness::seated(machine, kind);
    let before = agent.model.request_count();
    let gate = Gate::default();
    agent.model.when("Take your time", [Step::say("Done").behind(&gate).after(PAST_EVERY_TIMER)]);
    agent.tell("Take your time");
    gate.wait_reached();
    let burst: Vec<u64> =
        (1..=30).map(|number| agent.hear(&["--to", &agent.name, &format!("Part {number}")])).collect();
    assert_eq!(agent.reason(burst[29]).as_deref(), Some("busy"));
    gate.open();

    agent.wait_received(burst[29]);
    agent.wait_idle();
    assert_eq!(agent.model.request_count() - before, 2);
    assert_eq!(agent.model.latest().messages().skip(1).map(|message| message.seq).collect::<Vec<_>>(), burst);
}

played_by!(a_quiet_message_rides_with_the_next_prompt: every, oldest_claude);
fn a_quiet_message_rides_with_the_next_prompt(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let before = agent.model.request_count();
    let seq = agent.hear(&["The cache is warm now"]);
    assert_eq!(agent.reason(seq).as_deref(), Some("quiet"));

    agent.prompt("What is new?");
    let request = agent.model.wait_for("The cache is warm now");
    assert!(request.shows("What is new?") && request.number == before, "{request:?}");
    agent.wait_received(seq);
}

played_by!(a_prompt_typed_during_a_turn_and_a_message_both_arrive: every);
fn a_prompt_typed_during_a_turn_and_a_message_both_arrive(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let gate = Gate::default();
    agent.model.when("Start on the parser", [Step::say("Started").behind(&gate)]);
    agent.prompt("Start on the parser");
    gate.wait_reached();
    agent.prompt("And then the lexer");
    let seq = agent.hear(&["--to", &agent.name, "The lexer has moved"]);
    gate.open();

    agent.model.wait_for("And then the lexer");
    agent.wait_received(seq);
    agent.assert_wakes_for("Still there?");
    agent.assert_delivered_once("The lexer has moved");
}

played_by!(a_subagent_in_the_background_holds_up_no_wake: claude, codex, omp);
fn a_subagent_in_the_background_holds_up_no_wake(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let gate = Gate::default();
    agent.model.when("Do the slow part", [Step::say("Done").behind(&gate)]);
    agent.model.when("Get some help", [Step::subagent("Do the slow part"), Step::say("Help is on its way")]);
    agent.prompt("Get some help");
    gate.wait_reached();
    agent.terminal().wait_for("Help is on its way");
    agent.assert_wakes_for("While the helper works");
    agent.assert_wakes_for("And once more");
}

played_by!(where_nothing_wakes_mail_comes_by_hooks_and_say_and_doctor_tell_so: plain_copilot, plain_qwen);
fn where_nothing_wakes_mail_comes_by_hooks_and_say_and_doctor_tell_so(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let said = machine.run(&["say", "--me", "--to", &agent.name, "While you are idle"]).stdout;
    assert!(said.contains("nothing can wake its session"), "{said}");
    assert!(machine.run(&["doctor", "--json"]).stdout.contains("no_idle_wake"));

    let gate = Gate::default();
    agent.model.when("What is new?", [Step::say("Nothing").behind(&gate)]);
    agent.prompt("What is new?");
    gate.wait_reached();
    agent.assert_delivered_once("While you are idle");
    let seq = agent.hear(&["--to", &agent.name, "During the turn"]);
    gate.open();
    agent.wait_received(seq);
    agent.wait_idle();
    agent.assert_delivered_once("During the turn");
}
