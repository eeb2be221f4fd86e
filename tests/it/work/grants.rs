use serde_json::json;

use super::{ann_at_work, needs_of_the_person, refused, task};
use crate::board::http::Api;
use crate::delivery::session::Session;
use crate::machine::{Machine, Run, until};

#[test]
fn a_grant_covers_its_scopes_its_tasks_and_its_time_whatever_the_client() {
    let machine = ann_at_work();
    task(&machine, "me", &["new", "Another"]);
    let bob = Api::person(&machine).agent("bob");
    let step =
        |task: &str, body: &str| bob.send("POST", &format!("/v1/boards/general/tasks/{task}/steps"), body.as_bytes()).0;
    let assign = r#"{"action":"assign","assignees":["cat"]}"#;
    assert_eq!(
        [step("T-2", assign), step("T-1", r#"{"action":"drop"}"#), step("T-1", r#"{"action":"cancel"}"#)],
        [403; 3]
    );
    assert_eq!(refused(&machine, "ann", &["task", "edit", "T-1", "--accept", "Anything"]), "scope_denied");

    let id = machine.ok(&["grant", "add", "@Bob", "Assign", "--task", "T-2"])["grant"]["id"].to_string();
    assert_eq!([step("T-2", assign), step("T-1", assign), step("T-2", r#"{"action":"accept"}"#)], [200, 403, 403]);
    assert_eq!(refused(&machine, "bob", &["task", "new", "More", "--assign", "cat"]), "scope_denied");
    assert_eq!(
        bob.refused("POST", "/v1/boards/general/grants", r#"{"agent":"bob","scopes":["accept"]}"#),
        "403 forbidden"
    );
    machine.ok(&["grant", "revoke", &id]);
    assert_eq!(step("T-2", assign), 403);

    machine.ok(&["grant", "add", "bob", "assign", "--for", "1s"]);
    until("the grant to expire", || machine.ok(&["grant", "list"])["grants"] == json!([]));
    assert_eq!(step("T-2", assign), 403);
}

#[test]
fn nobody_who_ever_owned_a_task_may_accept_it() {
    let machine = ann_at_work();
    task(&machine, "ann", &["drop", "T-1"]);
    task(&machine, "bob", &["claim", "T-1"]);
    task(&machine, "bob", &["done", "T-1", "Done"]);
    for agent in ["ann", "bob", "cat"] {
        assert_eq!(refused(&machine, agent, &["task", "accept", "T-1"]), "scope_denied");
        machine.ok(&["grant", "add", agent, "accept"]);
    }
    for agent in ["ann", "bob"] {
        assert_eq!(refused(&machine, agent, &["task", "accept", "T-1"]), "scope_denied");
    }
    assert_eq!(task(&machine, "cat", &["accept", "T-1"])["state"], "accepted");
}

#[test]
fn a_grant_does_not_pass_to_another_session_until_it_is_confirmed() {
    let machine = Machine::new();
    let first = Session::seated(&machine);
    task(&machine, "me", &["new", "A part"]);
    let assign = ["task", "assign", "T-1", "peer"];
    assert_eq!(first.command(&["grant", "add", "claude", "assign"]).refused(), "human_command_in_session");
    let id = machine.ok(&["grant", "add", "claude", "assign"])["grant"]["id"].to_string();
    first.command(&assign).ok();

    let second = first.clear("second");
    second.wait_presence("no_session");
    assert_eq!(second.command(&assign).args(["--as", "claude"]).refused(), "scope_denied");
    second.command(&["resume", "claude"]).ok();
    let refusal = second.command(&assign).run().stderr;
    assert!(refusal.contains("scope_denied") && refusal.contains(&format!("grant confirm {id}")), "{refusal}");
    assert_eq!(needs_of_the_person(&machine), "grant");
    machine.ok(&["grant", "confirm", &id]);
    second.command(&assign).ok();
}

#[test]
fn a_coordinator_may_assign_once_a_person_has_given_it_that_role() {
    let machine = Machine::new();
    let own_choice = Session::open(&machine, "one");
    let invited = Session::open(&machine, "two");
    let hand_out = ["task", "new", "A part", "--assign", "alex"];
    own_choice.command(&["pair", "coordinator"]).ok();
    assert_eq!(own_choice.command(&hand_out).refused(), "scope_denied");
    assert_eq!(needs_of_the_person(&machine), "grant");

    let line = machine.ok(&["invite", "--role", "coordinator"])["join"]["line"].take();
    invited.command(&["join", line.as_str().unwrap()]).ok();
    assert_eq!(invited.command(&hand_out).ok()["task"]["assignees"], json!(["alex"]));

    own_choice.command(&["board", "new", "empty", "--template", "coordinator"]).ok();
    let stranger = Session::open(&machine, "three");
    assert_eq!(stranger.command(&["invite", "--board", "empty", "--role", "coordinator"]).refused(), "role_not_given");
}
