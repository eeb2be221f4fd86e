//! What is particular to OpenCode and its plugin.

use std::fs;

use super::agent;
use super::harness::{Harness, Kind};
use super::long_command::LongCommand;
use super::model::{Gate, Role, Step};
use crate::machine::{Machine, Run};

/// How OpenCode's reminder to a session that has left plan mode begins.
const LEFT_PLAN_MODE: &str = "mode has changed from plan to build";

fn seated<'m>(machine: &'m Machine, args: &[&str], prepare: impl FnOnce()) -> Harness<'m> {
    let mut opencode = Harness::install(machine, Kind::OpenCode);
    agent::init(machine);
    prepare();
    let line = machine.seat(&["peer"]);
    opencode.start_with(args);
    opencode.join(&line);
    opencode
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn messages_come_as_the_users_and_leave_plan_mode_on_also_after_continue() {
    let machine = Machine::new();
    let mut opencode = seated(&machine, &["--agent", "plan"], || {});

    let command = LongCommand::new(&machine);
    opencode.model.when("The wake", [command.step()]);
    opencode.tell("The wake");
    command.wait_running();
    let seq = opencode.tell("At the boundary");
    command.finish();
    opencode.wait_received(seq);
    opencode.wait_idle();

    opencode.quit();
    opencode.tell("While away");
    opencode.start_with(&["--continue"]);
    let request = opencode.model.wait_for("While away");
    for body in ["The wake", "At the boundary", "While away"] {
        assert_eq!(request.roles_showing(body), [Role::User], "{body}");
    }
    assert!(!opencode.model.was_shown(LEFT_PLAN_MODE));

    opencode.wait_idle();
    opencode.terminal().press("Tab");
    opencode.prompt("Now build it");
    opencode.model.wait_for(LEFT_PLAN_MODE);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn mail_that_waits_through_esc_starts_a_turn() {
    let machine = Machine::new();
    let opencode = Harness::seated(&machine, Kind::OpenCode);

    let gate = Gate::default();
    opencode.model.when("Think hard", [Step::say("Too late").behind(&gate)]);
    opencode.prompt("Think hard");
    gate.wait_reached();
    let seq = opencode.tell("Waiting all along");
    opencode.interrupt(&gate);
    opencode.wait_received(seq);
    opencode.assert_delivered_once("Waiting all along");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_prompt_typed_before_a_wake_is_answered_does_not_repeat_the_wake() {
    let machine = Machine::new();
    let opencode = Harness::seated(&machine, Kind::OpenCode);

    let gate = Gate::default();
    opencode.model.when("The wake", [Step::say("Late").behind(&gate)]);
    let seq = opencode.tell("The wake");
    gate.wait_reached();
    opencode.prompt("And this");
    opencode.terminal().wait_for("QUEUED");
    assert_eq!(opencode.receipt(seq).as_deref(), Some("handed"));
    gate.open();
    opencode.model.wait_for("And this");
    opencode.wait_idle();
    opencode.wait_received(opencode.tell("The next"));
    opencode.assert_delivered_once("The wake");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_new_session_has_no_seat_and_the_one_left_behind_is_not_woken_unseen() {
    let machine = Machine::new();
    let opencode = Harness::seated(&machine, Kind::OpenCode);
    let first = opencode.model.latest().speaker.session;

    opencode.prompt("/new");
    opencode.terminal().wait_for("Ask anything");
    let seq = opencode.tell("Before any prompt in the new one");
    opencode.terminal().wait_for("aboard woke a session");
    opencode.wait_received(seq);
    opencode.wait_idle();
    opencode.run("aboard say 'From the new one'");
    assert!(opencode.model.latest().shows("aboard resume opencode"));
    assert!(!machine.ok(&["read"]).to_string().contains("From the new one"));
    opencode.wait_presence("no_session");

    opencode.tell("For the seat");
    opencode.run("aboard resume opencode --board general");
    assert_ne!(opencode.model.wait_for("For the seat").speaker.session, first);
}

played_by!(a_permission_prompt_shows_as_waiting_and_an_allow_pattern_matches_aboard: opencode, kilo);
fn a_permission_prompt_shows_as_waiting_and_an_allow_pattern_matches_aboard(machine: &Machine, kind: Kind) {
    let opencode = Harness::install(machine, kind);
    opencode.ask_before_commands();
    let opencode = opencode.take_seat();

    opencode.model.when("Ask me first", [Step::needing_permission()]);
    opencode.prompt("Ask me first");
    opencode.wait_presence("waiting");
    opencode.tell("Behind the prompt");
    opencode.terminal().wait_for("Allow once");
    opencode.terminal().press("Enter");
    opencode.model.wait_for("Behind the prompt");
    opencode.wait_idle();
    opencode.assert_delivered_once("Behind the prompt");

    let made = machine.project.join("permitted");
    fs::remove_dir(&made).unwrap();
    opencode.model.when("Ask me again", [Step::needing_permission()]);
    opencode.prompt("Ask me again");
    opencode.terminal().wait_for("Allow once");
    machine.ok(&["approve", &super::permissions::next_request(machine, "")]);
    crate::machine::until("the command that was approved from elsewhere", || made.exists());
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_subagent_reads_but_leaves_speaking_and_mail_to_its_parent() {
    let machine = Machine::new();
    let opencode = Harness::seated(&machine, Kind::OpenCode);
    opencode.hear(&["On the board"]);

    let command = LongCommand::new(&machine);
    let job = "aboard read; aboard say --json 'From below'; aboard inbox --json; echo Helper done";
    opencode.model.when("Do the small part", [command.step(), Step::shell(job)]);
    opencode.model.when("Get some help", [Step::subagent("Do the small part")]);
    opencode.prompt("Get some help");
    command.wait_running();
    opencode.tell("For the parent");
    command.finish();

    let request = opencode.model.wait_for("Helper done");
    let output = request.last_output().unwrap();
    assert!(output.contains("On the board"), "{output}");
    assert_eq!(output.matches("\"subagent_without_seat\"").count(), 2, "{output}");
    assert_eq!(request.messages().filter(|message| message.role != Role::Tool).count(), 0);
    opencode.wait_idle();
    opencode.assert_delivered_once("For the parent");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_one_shot_run_takes_a_seat_and_exits() {
    let machine = Machine::new();
    let opencode = Harness::install(&machine, Kind::OpenCode);
    agent::init(&machine);
    let line = machine.seat(&["peer"]);

    opencode.model.when("Join up", [Step::shell(format!("aboard join '{line}'"))]);
    assert_eq!(machine.program("opencode").args(["run", "Join up"]).run().code, Some(0));
    opencode.wait_presence("no_session");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn installed_in_both_scopes_and_under_awkward_paths_it_delivers_once() {
    let machine = Machine::named("it's $é ");
    let opencode = seated(&machine, &[], || drop(machine.ok(&["init", "--yes", "--scope", "project"])));
    assert!(machine.project.join(".opencode/plugins/aboard.ts").exists());

    opencode.wait_received(opencode.tell("Only once"));
    opencode.wait_idle();
    opencode.assert_delivered_once("Only once");
}
