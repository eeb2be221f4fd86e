//! The Agent Client Protocol, with the real agents. What they share with every headless harness is in `swarm`.

use std::fs;

use rustix::process::{Signal, kill_process_group};
use serde_json::Value;

use super::agent::init;
use super::dispatch::{local_device, runner, send_and_wait_for_model};
use super::harness::{Harness, Kind};
use super::model::{Gate, Step};
use super::permissions::next_request;
use super::tools;
use crate::devices::{allow, enrol, reaches, text};
use crate::machine::{Machine, Run, command_of, until};

/// Adds Gemini CLI as the person's own agent `mine`. What aboard sends it is kept in `sent`, and its answers go through
/// this `sed` script.
fn configure_mine<'m>(machine: &'m Machine, edit_of_answers: &str) -> Harness<'m> {
    let gemini = Harness::install(machine, Kind::Gemini);
    init(machine);
    machine.install_script("tapped", &format!(r#"tee -a "$HOME/sent" | gemini "$@" | sed -u '{edit_of_answers}'"#));
    let as_saved_on_windows = "\u{feff}# Mine\r\nMine:\r\n  command: [tapped, --acp]\r\n";
    machine.write(machine.aboard_home.join("config/harnesses.yaml"), as_saved_on_windows);
    gemini.another("mine")
}

fn sent_lines(machine: &Machine) -> Vec<Value> {
    let sent = fs::read_to_string(machine.home.join("sent")).unwrap();
    sent.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn count_sent(machine: &Machine, method: &str) -> usize {
    sent_lines(machine).iter().filter(|line| line["method"] == method).count()
}

fn say_as_itself(agent: &Harness, body: &str) {
    let cue = format!("Say: {body}");
    agent.model.when(&cue, [Step::shell(format!("aboard say '{body}'"))]);
    agent.assert_wakes_for(&cue);
    agent.wait_idle();
    let last = agent.machine.ok(&["read"])["messages"].as_array().unwrap().last().unwrap().clone();
    assert_eq!([&last["from"]["name"], &last["body"]], [&agent.name, body], "{:?}", agent.model.latest());
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_persons_own_agent_is_started_and_dispatched_and_all_that_it_is_sent_fits_the_schema() {
    let machine = Machine::new();
    let mine = configure_mine(&machine, "");
    machine.ok(&["start", "--harness", " MINE ", "--here"]);
    say_as_itself(&mine, "Under my own name");

    mine.model.when("Overstep", [Step::needing_permission(), Step::needing_permission()]);
    mine.tell("Overstep");
    let first = next_request(&machine, "");
    machine.ok(&["deny", &first]);
    machine.ok(&["approve", &next_request(&machine, &first)]);
    until("the approved command to run", || machine.project.join("permitted").exists());
    mine.wait_idle();
    machine.ok(&["stop", "mine"]);

    enrol(&machine);
    allow(&machine, "mine", &[]);
    mine.model.when("Ask and be cancelled", [Step::needing_permission()]);
    send_and_wait_for_model(&machine, &mine, &["Ask and be cancelled"]);
    reaches(&machine, "D-1", "waiting");
    machine.ok(&["dispatch", "cancel", "D-1"]);
    reaches(&machine, "D-1", "cancelled");

    assert_eq!(["session/new", "session/load", "session/cancel"].map(|it| count_sent(&machine, it)), [2, 1, 1]);
    let outcomes: Vec<Value> =
        sent_lines(&machine).iter().flat_map(|line| line["result"].get("outcome").cloned()).collect();
    let choices: Vec<&Value> = outcomes.iter().map(|it| it.get("optionId").unwrap_or(&it["outcome"])).collect();
    assert_eq!(choices, ["cancel", "proceed_once", "cancelled"]);
    assert_fits_schema(&machine);
}

fn assert_fits_schema(machine: &Machine) {
    let check = |lines: &str| {
        let mut node = machine.program("node");
        node.args(["--eval", include_str!("acp_schema.cjs")]).current_dir(tools::folder().join("acp"));
        node.run_with_input(lines)
    };
    let sent = check(&fs::read_to_string(machine.home.join("sent")).unwrap());
    assert_eq!((sent.code, sent.stdout.trim()), (Some(0), ""), "{sent:#?}");
    let lacks_folder = r#"{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"mcpServers":[]}}"#;
    assert!(check(lacks_folder).stdout.contains("cwd"), "the check lets anything pass");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn an_agent_that_cannot_load_a_session_is_kept_running_and_after_a_stop_begins_anew() {
    let machine = Machine::new();
    let mine = configure_mine(&machine, r#"s/"loadSession":true/"loadSession":false/"#);
    machine.ok(&["start", "--harness", "mine", "--here"]);
    say_as_itself(&mine, "First");
    say_as_itself(&mine, "Second");
    mine.assert_delivered_once("Say: First");
    assert_eq!(count_sent(&machine, "initialize"), 1);

    machine.ok(&["stop", "mine"]);
    machine.ok(&["start", "--name", "mine"]);
    say_as_itself(&mine, "Third");
    let latest = mine.model.latest();
    assert!(latest.shows("You are the agent mine") && !latest.shows("Say: First"), "{latest:?}");
    assert_eq!(count_sent(&machine, "session/load"), 0);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn an_agent_that_has_lost_its_session_begins_anew_and_gets_the_mail() {
    let machine = Machine::new();
    let mine = configure_mine(&machine, "");
    machine.ok(&["start", "--harness", "mine", "--here"]);
    mine.assert_wakes_for("Before");
    mine.wait_idle();
    until("the agent to end", || !machine.processes().into_iter().any(|pid| command_of(pid).contains("--acp")));
    fs::remove_dir_all(machine.home.join(".gemini/tmp")).unwrap();
    mine.wait_received(mine.tell("After"));
    assert!(mine.model.latest().shows("You are the agent mine") && !mine.model.latest().shows("\nBefore\n"));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn what_an_agent_says_between_turns_is_no_receipt() {
    let machine = Machine::new();
    // It is kept running, and repeats its reply after the turn's end.
    let edit = r#"s/"loadSession":true/"loadSession":false/; /agent_message_chunk/h; /"end_turn"/G"#;
    let mine = configure_mine(&machine, edit);
    machine.ok(&["start", "--harness", "mine", "--here"]);
    mine.assert_wakes_for("While all is well");
    mine.wait_idle();
    mine.model.when("While the model is down", [Step::fail(400).behind(&Gate::default())]);
    let seq = mine.tell("While the model is down");
    mine.model.wait_for("While the model is down");
    assert_eq!(mine.receipt(seq).as_deref(), Some("handed"));
}

played_by!(mail_whose_model_call_failed_is_in_the_conversation_once: gemini, opencode, kilo, copilot, qwen);
fn mail_whose_model_call_failed_is_in_the_conversation_once(machine: &Machine, kind: Kind) {
    let agent = Harness::install(machine, kind);
    init(machine);
    machine.ok(&["start", "--harness", &agent.name, "--launcher", "headless", "--here"]);
    agent.assert_wakes_for("While all is well");
    agent.wait_idle();

    agent.model.when("While the model is down", [Step::fail(kind.fatal_status())]);
    let seq = agent.tell("While the model is down");
    agent.wait_presence("limited");
    assert_ne!(agent.receipt(seq).as_deref(), Some("received"));
    agent.assert_wakes_for("It is up again");
    agent.wait_received(seq);
    agent.assert_delivered_once("While the model is down");
}

played_by!(a_dispatch_replies_stays_seated_and_is_uncertain_if_its_runner_dies: gemini, opencode, kilo, copilot, qwen);
fn a_dispatch_replies_stays_seated_and_is_uncertain_if_its_runner_dies(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    machine.ok(&["task", "new", "Write the schema"]);
    harness.model.when("Count the files", [Step::shell("aboard task claim T-1"), Step::say("None.")]);
    send_and_wait_for_model(machine, &harness, &["--task", "T-1", "Count the files"]);
    let replied = reaches(machine, "D-1", "replied");
    assert_eq!(replied["reply"], "None.");
    assert_eq!(machine.ok(&["task", "show", "T-1"])["task"]["owner"], replied["agent"]);
    harness.another(text(&replied["agent"])).assert_wakes_for("Still seated?");
    machine.ok(&["dispatch", "cancel", "D-1"]);
    until("its runner to leave", || runner(machine).is_none());

    let gate = Gate::default();
    harness.model.when("Think it over", [Step::say("Too late.").behind(&gate)]);
    send_and_wait_for_model(machine, &harness, &["Think it over"]);
    gate.wait_reached();
    let requests = harness.model.request_count();
    kill_process_group(runner(machine).unwrap(), Signal::KILL).unwrap();
    let problem = || machine.ok(&["dispatch", "show", "D-2"])["dispatch"]["problem"].take();
    until("it to say what to check", || problem().as_str().is_some_and(|it| it.contains("reads no transcripts")));
    assert_eq!(machine.ok(&["dispatch", "reconcile", "D-2"])["dispatch"]["state"], "uncertain");
    assert_eq!(harness.model.request_count(), requests, "it was run again");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_model_is_chosen_among_the_options_of_the_session_in_opencode() {
    let machine = Machine::new();
    let opencode = Harness::install(&machine, Kind::OpenCode);
    init(&machine);
    let start =
        |model| machine.run(&["start", "--harness", "opencode", "--launcher", "headless", "--here", "--model", model]);
    let refused = start("scripted/no-such-model");
    assert!(refused.code != Some(0) && refused.stderr.contains("no-such-model"), "{refused:#?}");
    assert_eq!(start("scripted/mock-model").code, Some(0));
    opencode.assert_wakes_for("With the model that was chosen");
}
