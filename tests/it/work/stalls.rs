//! If a task is unfinished and nothing will move it, its person hears, and they hear nothing while work is moving.
//!
//! The test plays Claude Code through its real hooks. `daemon::simulation` has the cases that take minutes.

use serde_json::{Value, json};

use super::{notices, task};
use crate::board::http::Api;
use crate::board::{board_with, say, text};
use crate::delivery::session::{Session, Waiter};
use crate::machine::{Machine, Run, until};
use crate::team::Team;

fn impatient_board() -> Machine {
    let machine = board_with(&["script"]);
    machine.ok(&["board", "tasks", "--idle-after", "1s"]);
    machine
}

fn working<'m>(machine: &'m Machine, name: &str) -> Session<'m> {
    let session = Session::open(machine, name);
    session.command(&["join", "--board", "general", "--name", name]).ok();
    session.begin_turn();
    session
}

/// A new task, in the hands of a new agent that is in a turn.
fn at_work<'m>(machine: &'m Machine, name: &str) -> Session<'m> {
    let session = working(machine, name);
    let number = task(machine, "me", &["new", "A part"])["ref"].take();
    session.command(&["task", "claim", number.as_str().unwrap()]).ok();
    session
}

fn end_turn(session: &Session, words: &str) -> Waiter {
    session.start_hook_with("stop", "Stop", json!({"last_assistant_message": words}))
}

fn items(machine: &Machine) -> Vec<Value> {
    machine.ok(&["attention"])["items"].as_array().unwrap().clone()
}

/// Such as `stalled idle T-1 ann`.
fn outline(item: &Value) -> String {
    let parts = [&item["kind"], &item["cause"], &item["task"]["ref"], &item["agent"]["name"]];
    parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

/// Waits until the list is exactly this one item.
#[track_caller]
fn hears(machine: &Machine, expected: &str) -> Value {
    until(expected, || Some(items(machine)).filter(|items| items.iter().map(outline).eq([expected]))?.pop())
}

/// Makes a stall that is due later than any that there may be, and asserts that only `expected` is listed with it.
#[track_caller]
fn hears_only(machine: &Machine, expected: &[&str]) {
    let new =
        |rest: &[&str]| task(machine, "me", &[&["new", "A clock"], rest].concat())["ref"].as_str().unwrap().to_owned();
    let needed = new(&["--assign", "@alex"]);
    let blocked = new(&["--needs", &needed]);
    task(machine, "me", &["cancel", &needed]);
    until("time to pass", || items(machine).iter().any(|item| item["task"]["ref"] == *blocked));
    task(machine, "me", &["cancel", &blocked]);
    assert_eq!(items(machine).iter().map(outline).collect::<Vec<_>>(), expected);
}

/// Runs the first command that the item gives.
#[track_caller]
fn cure(machine: &Machine, item: &Value) {
    let words = shlex::split(item["commands"][0].as_str().unwrap()).unwrap();
    machine.ok(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn an_idle_agent_is_listed_with_its_words_until_it_moves() {
    let machine = impatient_board();
    machine.set("DB_PASSWORD", "hunter2hunter2");
    let ann = at_work(&machine, "ann");
    let hook = ann.ask_permission("Bash", json!({"command": "git commit"}));
    let request = until("a request", || items(&machine).pop()?["request"]["id"].as_str().map(str::to_owned));
    machine.ok(&["deny", &request]);
    hook.end();
    hears_only(&machine, &[]);

    let waiter = end_turn(&ann, &format!("{} I tried hunter2hunter2.\nShould ties go first?", "é".repeat(3000)));
    let first = hears(&machine, "stalled idle T-1 ann");
    let words = first["last_words"].as_str().unwrap();
    assert!(words.ends_with("Should ties go first?") && words.len() <= 2000 && !words.contains("hunter2"), "{words}");
    assert_eq!(first["refused"], json!(["git commit"]));
    assert_eq!(first["title"], "T-1 stands still: @ann is idle, and nothing will wake it");
    assert!(text(&machine, &["attention"]).contains("│ Should ties go first?"));

    cure(&machine, &first);
    assert_eq!(items(&machine), [] as [Value; 0]);
    let (_, _waiter) = ann.woken(waiter);
    let second = hears(&machine, "stalled idle T-1 ann");
    assert!(
        second["id"] != first["id"] && second["last_words"].is_null() && second["refused"] == json!([]),
        "{second}"
    );
    task(&machine, "ann", &["done", "T-1", "Done"]);
    hears_only(&machine, &["review T-1"]);
}

#[test]
fn a_task_that_it_filed_for_its_person_hides_no_stall_and_a_busy_successor_is_waited_for() {
    let machine = impatient_board();
    let ann = at_work(&machine, "ann");
    ann.command(&["task", "new", "A bug that I found"]).ok();
    task(&machine, "me", &["claim", "T-2"]);
    let _waiter = end_turn(&ann, "Which index?");
    hears(&machine, "stalled idle T-1 ann");

    let _bob = working(&machine, "bob");
    ann.command(&["handoff", "write", "T-1", "The index is next.", "--to", "bob"]).ok();
    hears_only(&machine, &[]);
}

#[test]
fn a_failing_model_and_an_ended_session_are_listed_with_their_reasons() {
    let machine = impatient_board();
    let ann = at_work(&machine, "ann");
    let _waiter = ann.start_hook_with("failure", "StopFailure", json!({"last_assistant_message": "API Error: 529"}));
    let limited = hears(&machine, "limited T-1 ann");
    assert!(limited["why"] == "API Error: 529" && limited["next_try"].is_string(), "{limited}");

    ann.kill();
    hears(&machine, "exited T-1 ann");
    machine.ok(&["board", "tasks", "--stale-after", "1s"]);
    let [exited, stale] =
        ["exited", "stale"].map(|kind| until(kind, || items(&machine).into_iter().find(|it| it["kind"] == kind)));
    assert_eq!(stale["explained_by"], exited["id"]);
    assert!(text(&machine, &["attention"]).starts_with("1 thing for you"));
    task(&machine, "me", &["cancel", "T-1"]);
    assert_eq!(items(&machine), [] as [Value; 0]);
}

#[test]
fn a_ready_task_is_listed_unless_somebody_is_at_work_who_may_take_it() {
    let machine = impatient_board();
    for title in ["One", "Two", "Three"] {
        task(&machine, "me", &["new", title]);
    }
    assert_eq!(hears(&machine, "unclaimed T-1")["more"], 2);
    let ann = working(&machine, "ann");
    hears_only(&machine, &[]);

    let waiter = end_turn(&ann, "Hello.");
    let unclaimed = hears(&machine, "unclaimed T-1 ann");
    cure(&machine, &unclaimed);
    let (_, _waiter) = ann.woken(waiter);
    hears(&machine, "stalled not_claimed T-1 ann");

    task(&machine, "me", &["assign", "T-1", "@script"]);
    hears_only(&machine, &["unclaimed T-2 ann", "stalled no_session T-1 script"]);
}

#[test]
fn a_pause_a_delivery_mode_and_a_cancelled_dependency_are_each_one_item_with_its_cure() {
    let machine = impatient_board();
    let ann = at_work(&machine, "ann");
    let bob = at_work(&machine, "bob");
    machine.ok(&["board", "pause"]);
    let _waiters = [end_turn(&ann, "Hm."), end_turn(&bob, "Hm.")];
    hears_only(&machine, &["stalled paused T-1 ann"]);
    task(&machine, "bob", &["done", "T-2", "Done"]);
    task(&machine, "me", &["accept", "T-2"]);
    machine.ok(&["delivery", "off", "--as", "ann"]);
    cure(&machine, &hears(&machine, "stalled paused T-1 ann"));
    cure(&machine, &hears(&machine, "stalled delivery T-1 ann"));
    hears(&machine, "stalled idle T-1 ann");

    machine.ok(&["agents", "remove", "bob"]);
    let next = task(&machine, "me", &["new", "Next", "--needs", "T-1,T-2"])["ref"].take();
    let next = next.as_str().unwrap();
    hears_only(&machine, &["stalled idle T-1 ann"]);
    task(&machine, "me", &["cancel", "T-1"]);
    cure(&machine, &hears(&machine, &format!("stalled blocked {next}")));
    let freed = task(&machine, "me", &["show", next]);
    assert_eq!((&freed["ready"], &freed["needs"]), (&json!(true), &json!(["T-2"])));
}

#[test]
fn an_agent_that_waits_for_a_person_or_for_one_at_work_has_not_stalled() {
    let machine = impatient_board();
    let ann = at_work(&machine, "ann");
    let bob = working(&machine, "bob");
    let seq = ann.command(&["ask", "Which way?"]).ok()["message"]["seq"].to_string();
    let waiter = end_turn(&ann, "I have asked.");
    hears_only(&machine, &["decision"]);

    say(&machine, "me", &["--reply", &seq, "Ask bob."]);
    ann.prompt(&waiter.wake());
    ann.command(&["say", "--to", "@bob", "Please look at my branch."]).ok();
    let _anns = end_turn(&ann, "Over to bob.");
    hears_only(&machine, &[]);

    bob.command(&["inbox"]).ok();
    let _bobs = end_turn(&bob, "It looks fine.");
    hears(&machine, "stalled idle T-1 ann");
}

#[test]
fn an_assignee_that_was_removed_is_not_waited_for() {
    let machine = impatient_board();
    let ann = working(&machine, "ann");
    task(&machine, "me", &["new", "For either", "--assign", "@ann,@script"]);
    ann.command(&["inbox"]).ok();
    machine.ok(&["agents", "remove", "script"]);
    let _waiter = end_turn(&ann, "Hm.");
    hears(&machine, "stalled not_claimed T-1 ann");
}

#[test]
fn a_pause_is_an_item_for_each_person_whose_agent_it_holds() {
    let team = Team::new();
    team.alex.ok(&["board", "tasks", "--idle-after", "1s"]);
    let [sam, kim] = ["sam", "kim"].map(|handle| team.colleague(handle));
    let sessions = [at_work(&sam, "ann"), at_work(&kim, "bob")];
    team.alex.ok(&["board", "pause"]);
    let _waiters = sessions.each_ref().map(|session| end_turn(session, "Hm."));
    hears(&sam, "stalled paused T-1 ann");
    hears(&kim, "stalled paused T-2 bob");
}

#[test]
fn a_coordinator_is_told_first_and_once() {
    let machine = Machine::new();
    machine.ok(&["board", "new", "general", "--template", "coordinator"]);
    machine.ok(&["board", "tasks", "--idle-after", "2s"]);
    machine.ok(&["join", "--board", "general", "--name", "lead", "--role", "coordinator"]);
    let lead = Session::open(&machine, "lead");
    lead.command(&["resume", "lead"]).ok();
    lead.begin_turn();
    task(&machine, "me", &["new", "The whole"]);
    lead.command(&["task", "claim", "T-1"]).ok();
    let ann = working(&machine, "ann");
    lead.command(&["task", "new", "A part", "--assign", "@ann"]).ok();
    ann.command(&["task", "claim", "T-2"]).ok();
    ann.command(&["inbox"]).ok();
    lead.command(&["inbox"]).ok();

    let mut leads = end_turn(&lead, "Waiting for ann.");
    let anns = end_turn(&ann, "My private doubts.");
    until("the coordinator to be woken", || {
        let listed = items(&machine);
        let is_woken = leads.process.child().try_wait().unwrap().is_some();
        assert!(is_woken || listed.is_empty(), "{listed:#?}");
        is_woken
    });
    let (wake, _leads) = lead.woken(leads);
    assert!(wake.contains("T-2 stands still: @ann is idle") && !wake.contains("private"), "{wake}");
    assert_eq!(hears(&machine, "stalled idle T-2 ann")["coordinator"], "lead");

    say(&machine, "lead", &["--to", "@ann", "Go on."]);
    let (_, _anns) = ann.woken(anns);
    assert_eq!(hears(&machine, "stalled idle T-2 ann")["coordinator"], Value::Null);
    assert_eq!(notices(&machine, "lead"), [] as [String; 0]);
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn last_words_reach_a_team_server_only_with_leave_and_only_their_own_person() {
    let team = Team::new();
    let sam = team.colleague("sam");
    team.alex.ok(&["board", "tasks", "--idle-after", "1s"]);
    let bob = at_work(&sam, "bob");
    let _waiter = end_turn(&bob, "My private doubts.");
    let withheld = hears(&sam, "stalled idle T-1 bob");
    assert!(withheld["last_words"].is_null() && withheld["withheld"] == true, "{withheld}");

    sam.ok(&["servers", "relay", &team.server.url]);
    until("the words", || items(&sam).iter().any(|item| item["last_words"] == "My private doubts."));
    let owners = hears(&team.alex, "stalled idle T-1 bob");
    assert_eq!((&owners["id"], &owners["last_words"]), (&withheld["id"], &Value::Null));
    let api: Api = team.api_of(&team.alex);
    assert!(
        !format!("{} {}", api.get("/v1/boards/general/agents"), api.get("/v1/boards/general/events"))
            .contains("doubts")
    );
}

#[test]
fn say_tells_when_a_busy_agent_really_gets_a_message() {
    let machine = board_with(&["script"]);
    let ann = working(&machine, "ann");
    let cases = [
        (&["--me"][..], "at its next tool call"),
        (&["--as", "script", "--urgent"], "at its next tool call"),
        (&["--as", "script"], "gets this when that turn ends"),
    ];
    for (number, (who, promise)) in cases.into_iter().enumerate() {
        let body = format!("Message {number}");
        let reported = text(&machine, &[&["say", "--to", "@ann", &body], who].concat());
        assert!(reported.contains(promise), "{reported}");
    }
    let mut shown = String::new();
    until("both to arrive", || {
        shown += &ann.boundary();
        shown.contains("Message 0") && shown.contains("Message 1")
    });
    assert!(!shown.contains("Message 2"), "{shown}");
}

#[test]
fn the_cure_for_an_agent_that_was_started_here_names_it() {
    let machine = impatient_board();
    machine.install_script("claude", "echo '2.1.358 (Claude Code)'");
    machine.install_script(
        "aboard-launcher-idle",
        r#"echo '{"protocol": 1, "handle": "one", "attach": "look", "running": true}'"#,
    );
    machine.ok(&["init", "--yes", "--harness", "claude-code"]);
    task(&machine, "me", &["new", "A part"]);
    machine.ok(&[
        "start",
        "T-1",
        "--here",
        "--harness",
        "claude-code",
        "--name",
        "ann",
        "--launcher",
        "idle",
        "--wait",
        "0",
    ]);
    let commands = hears(&machine, "stalled no_session T-1 ann")["commands"].take();
    assert_eq!(
        [&commands[0], &commands[1]],
        ["aboard attach --board general ann", "aboard start --board general T-1 --name ann"]
    );
}
