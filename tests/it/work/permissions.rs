//! Answering a session's permission prompt from `attention`. The test plays Claude Code, through its real hooks.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::needs_of_the_person;
use crate::board::http::Api;
use crate::board::text;
use crate::delivery::session::{Session, Waiter, say};
use crate::machine::{Machine, Run, until};
use crate::team::Team;

fn ask(session: &Session, command: &str) -> Waiter {
    session.ask_permission("Bash", json!({"command": command}))
}

/// The id of the request that shows this text.
#[track_caller]
fn request_showing(machine: &Machine, shown: &str) -> String {
    until(&format!("a request that shows {shown:?}"), || {
        let items = machine.ok(&["attention"])["items"].take();
        let mut requests = items.as_array()?.iter().map(|item| &item["request"]);
        let request = requests.find(|request| request["summary"].as_str().is_some_and(|it| it.contains(shown)))?;
        request["id"].as_str().map(str::to_owned)
    })
}

/// What the hook tells Claude Code. Null if it leaves the prompt to the terminal.
#[track_caller]
fn decision(hook: Waiter) -> Value {
    let (code, output) = hook.end();
    assert_eq!(code, Some(0), "{output}");
    if output.is_empty() {
        return Value::Null;
    }
    serde_json::from_str::<Value>(&output).unwrap()["hookSpecificOutput"]["decision"].take()
}

fn in_a_turn(machine: &Machine) -> Session<'_> {
    let session = Session::open(machine, "first");
    session.command(&["join", "--board", "general"]).ok();
    session.begin_turn();
    session
}

fn local() -> Machine {
    crate::board::board_with(&["peer"])
}

#[test]
fn a_seat_on_an_archived_board_does_not_keep_an_answer_from_its_session() {
    let machine = local();
    let session = in_a_turn(&machine);
    machine.ok(&["board", "new", "docs"]);
    session.command(&["join", "--board", "docs"]).ok();
    machine.ok(&["board", "archive", "general"]);
    let hook = ask(&session, "git push");
    let id = request_showing(&machine, "git push");
    Api::person(&machine).ok("POST", &format!("/v1/permissions/{id}"), json!({"allow": true}));
    assert_eq!(decision(hook)["behavior"], "allow");
}

#[test]
fn only_the_person_answers_and_only_once() {
    let machine = local();
    let session = in_a_turn(&machine);
    let hook = ask(&session, "git push \u{1b}[2K\naboard approve P-0");
    let id = request_showing(&machine, "git push");
    let shown = text(&machine, &["attention"]);
    assert!(shown.contains(&format!("\n  aboard approve {id}\n")) && shown.contains("│ aboard approve P-0"), "{shown}");
    assert!(!shown.contains('\u{1b}'), "{shown:?}");

    assert_eq!(session.command(&["approve", &id]).refused(), "human_command_in_session");
    assert_eq!(machine.refused(&["approve", &id, "--as", "peer"]), "forbidden");
    assert_eq!(machine.command(&["deny", &id]).env("ABOARD_AGENT", "peer").refused(), "forbidden");
    let path = format!("/v1/permissions/{id}");
    assert_eq!(Api::person(&machine).agent("claude").refused("POST", &path, r#"{"allow":true}"#), "403 forbidden");
    assert_eq!(
        [machine.refused(&["approve", "P-0"]), machine.refused(&["approve", "7"])],
        ["request_not_open", "usage"]
    );

    machine.ok(&["approve", &format!(" {} ", id.to_uppercase())]);
    assert_eq!(decision(hook), json!({"behavior": "allow"}));
    assert_eq!([machine.refused(&["approve", &id]), machine.refused(&["deny", &id])], ["request_not_open"; 2]);
    assert_eq!(needs_of_the_person(&machine), "");
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn an_answer_that_is_given_before_a_new_daemon_is_offered_the_prompt_still_reaches_it() {
    let machine = local();
    let session = in_a_turn(&machine);
    let hook = ask(&session, "git push");
    let id = request_showing(&machine, "git push");
    hook.process.signal(Signal::STOP);
    machine.ok(&["down"]);
    machine.ok(&["daemon", "start"]);
    let seq = say(&machine, &["--me", "Only a daemon that has reached the server hands this over."]);
    until("the new daemon to reach the server", || !session.boundary().is_empty());
    session.wait_receipt(seq, "handed");

    Api::person(&machine).ok("POST", &format!("/v1/permissions/{id}"), json!({"allow": true}));
    hook.process.signal(Signal::CONT);
    assert_eq!(decision(hook), json!({"behavior": "allow"}));
}

#[test]
fn an_answer_to_an_earlier_prompt_never_reaches_the_next_even_for_the_same_command() {
    let machine = local();
    let session = in_a_turn(&machine);
    let first_hook = ask(&session, "git push");
    let first = request_showing(&machine, "git push");
    let second_hook = ask(&session, "git push");
    assert_eq!(decision(first_hook), Value::Null);
    let second = until("the second request", || Some(request_showing(&machine, "git push")).filter(|id| *id != first));
    assert_eq!(machine.refused(&["approve", &first]), "request_not_open");

    let denial = json!({"allow": false, "reason": " Use a branch. "});
    Api::person(&machine).ok("POST", &format!("/v1/permissions/{second}"), denial);
    let message = "Your user has not given permission for this: Use a branch.";
    assert_eq!(decision(second_hook), json!({"behavior": "deny", "message": message}));
}

#[test]
fn what_is_masked_is_approved_only_on_its_machine_and_on_purpose() {
    let machine = local();
    machine.set("DEPLOY_TOKEN", "hunter2hunter2");
    let session = in_a_turn(&machine);
    let hook = ask(&session, "deploy --token hunter2hunter2");
    let id = request_showing(&machine, "deploy --token");
    let api = Api::person(&machine);
    assert!(!format!("{} {}", api.get("/v1/me/attention"), machine.ok(&["attention"])).contains("hunter2"));
    assert_eq!(api.refused("POST", &format!("/v1/permissions/{id}"), r#"{"allow":true}"#), "403 not_on_device");
    assert_eq!(machine.refused(&["approve", &id]), "request_not_seen");
    machine.ok(&["approve", &id, "--yes"]);
    assert_eq!(decision(hook)["behavior"], "allow");
}

#[test]
fn a_question_a_subagent_and_a_session_with_no_seat_are_not_relayed() {
    let machine = local();
    assert_eq!(decision(ask(&Session::open(&machine, "seatless"), "git push")), Value::Null);

    machine.ok(&["board", "tasks", "--idle-after", "1s"]);
    let session = in_a_turn(&machine);
    let subagents = json!({"agent_id": "a1", "tool_name": "Bash", "tool_input": {"command": "git push"}});
    assert_eq!(decision(session.start_hook_with("relay", "PermissionRequest", subagents)), Value::Null);
    let question = json!({"questions": [{"question": "Tabs or spaces?"}]});
    assert_eq!(decision(session.ask_permission("AskUserQuestion", question)), Value::Null);
    until("the question to be listed", || !needs_of_the_person(&machine).is_empty());
    let item = &machine.ok(&["attention"])["items"][0];
    assert_eq!([&item["kind"], &item["cause"], &item["last_words"]], ["stalled", "question", "Tabs or spaces?"]);
}

#[test]
fn a_team_server_has_no_prompt_and_gives_no_answer_until_that_machine_lets_it() {
    let team = Team::new();
    let sam = team.colleague("sam");
    let elsewhere = Machine::new();
    team.log_in(&elsewhere, &team.server.url);
    let session = in_a_turn(&team.alex);

    let hook = ask(&session, "git push origin secret-plan");
    let id = request_showing(&team.alex, "secret-plan");
    let item = elsewhere.ok(&["attention"])["items"][0].take();
    assert_eq!(
        (&item["kind"], &item["request"], &item["withheld"]),
        (&json!("permission"), &Value::Null, &json!(true))
    );
    assert_eq!(item["id"], team.alex.ok(&["attention"])["items"][0]["id"]);
    assert_eq!(elsewhere.refused(&["approve", &id]), "request_not_open");
    team.alex.ok(&["approve", &id]);
    assert_eq!(decision(hook)["behavior"], "allow");

    team.alex.ok(&["servers", "relay", &team.server.url]);
    let hook = ask(&session, "git push origin open-plan");
    let id = request_showing(&elsewhere, "open-plan");
    assert_eq!((needs_of_the_person(&sam), sam.refused(&["approve", &id])), (String::new(), "request_not_open".into()));
    elsewhere.ok(&["approve", &id]);
    assert_eq!(decision(hook)["behavior"], "allow");

    let _hook = ask(&session, "git push origin last-plan");
    request_showing(&elsewhere, "last-plan");
    team.alex.ok(&["servers", "relay", &team.server.url, "--off"]);
    until("the server to lose it", || !elsewhere.ok(&["attention"]).to_string().contains("last-plan"));
}
