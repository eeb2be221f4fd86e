//! Seats that nobody uses any more.

use serde_json::{Value, json};

use super::{agent, new_agent, seqs, team};
use crate::board::http::Api;
use crate::board::{bodies, each, text};
use crate::team::Team;
use crate::team::server::TeamServer;

fn leave_for_days(server: &TeamServer, names: &str) {
    let ago = 4 * 24 * 3600 * 1000;
    server
        .run_sql(&format!("UPDATE members SET used_at = 0, presence_at = presence_at - {ago} WHERE name IN ({names})"));
}

fn reached(sender: &Api, message: Value) -> String {
    each(&sender.post(message)["recipients"], "name").join(" ")
}

#[test]
fn a_retired_seat_is_spared_messages_to_all_and_gets_each_once_when_it_is_back() {
    let (server, admin) = team();
    let [ann, peeker, claimer, taker] = ["ann", "peeker", "claimer", "taker"].map(|name| agent(&admin, name));
    let question = taker.post(json!({"body": "asked", "to": ["@ann"]}))["message"]["seq"].take();
    assert_eq!(reached(&admin, json!({"body": "before"})), "ann peeker claimer taker");
    leave_for_days(&server, "'peeker', 'claimer', 'taker'");

    assert_eq!(reached(&admin, json!({"body": "missed"})), "ann");
    assert_eq!(reached(&ann, json!({"body": "named", "to": ["@peeker"]})), "peeker");
    assert_eq!(reached(&ann, json!({"body": "for all and @claimer"})), "claimer");
    assert_eq!(reached(&ann, json!({"body": "answered", "reply_to": question})), "taker");
    let taken_back = admin.post(json!({"body": "retracted"}))["message"]["seq"].take();
    admin.ok("DELETE", &format!("/v1/boards/general/messages/{taken_back}"), Value::Null);
    assert_eq!(admin.refused("POST", "/v1/boards/general/agents", r#"{"name": "taker"}"#), "409 name_taken");

    assert_eq!(bodies(&peeker.get("/v1/me/inbox")), ["before", "missed", "named", "for all and @claimer"]);
    let claimed = claimer.ok("POST", "/v1/me/inbox/claim", json!({}));
    assert_eq!(bodies(&claimed), ["before", "missed", "for all and @claimer"]);
    assert_eq!(seqs(&taker.ok("PUT", "/v1/me/seat", json!({"session": "new"}))["pending"]).len(), 4);
    assert_eq!(reached(&admin, json!({"body": "after"})), "ann peeker claimer taker");
}

#[test]
fn a_role_reaches_a_retired_agent_only_if_no_other_has_it() {
    let (server, admin) = team();
    let ann = agent(&admin, "ann");
    agent(&admin, "bob");
    leave_for_days(&server, "'bob'");
    admin.post(json!({"body": "to all"}));
    assert_eq!(reached(&admin, json!({"body": "one", "to": ["role:member"]})), "ann");
    assert_eq!(reached(&ann, json!({"body": "to the others", "to": ["role:member"]})), "bob");
    leave_for_days(&server, "'ann'");
    admin.post(json!({"body": "to all"}));
    assert_eq!(reached(&admin, json!({"body": "two", "to": ["role:member"]})), "ann bob");
}

#[test]
fn a_session_that_slept_for_days_comes_back_with_its_heartbeat() {
    let (server, admin) = team();
    let ann = agent(&admin, "ann");
    let seat = ann.ok("PUT", "/v1/me/seat", json!({"session": "asleep"}));
    server.run_sql("UPDATE members SET alive_until = 1 WHERE name = 'ann'");
    leave_for_days(&server, "'ann'");
    assert_eq!(reached(&admin, json!({"body": "missed"})), "");
    let heartbeat = json!({"agent": seat["agent"]["id"], "generation": seat["generation"], "presence": "idle"});
    admin.ok("POST", "/v1/presence", json!({"seats": [heartbeat]}));
    assert_eq!(seqs(&ann.get("/v1/me/seat")["pending"]).len(), 1);
}

#[test]
fn an_agent_that_only_listens_is_in_use() {
    let (server, admin) = team();
    let bot = agent(&admin, "bot");
    leave_for_days(&server, "'bot'");
    let stream = bot.stream();
    assert_eq!(reached(&admin, json!({"body": "to all"})), "bot");
    stream.find("event: mail");
}

#[test]
fn a_full_board_retires_the_seat_that_has_been_unused_longest() {
    let (server, admin) = team();
    let first = agent(&admin, "first");
    // With the admin and `first` they make 1,000, and all of them have a session.
    server.run_sql(
        "INSERT INTO members (board_id, person_id, name, kind, role, presence, presence_at, alive_until)
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 998)
         SELECT board_id, person_id, 'busy' || n, kind, role, 'idle', presence_at, presence_at + 3600000
         FROM numbers, members WHERE name = 'first'",
    );
    let newest = admin.bearing(new_agent(&admin, "general", "newest")["token"].as_str().unwrap());
    assert_eq!(first.get("/v1/me")["agent"]["retired"], true);
    newest.ok("PUT", "/v1/me/seat", json!({"session": "open"}));
    assert_eq!(admin.refused("POST", "/v1/boards/general/agents", "{}"), "409 board_full");
}

#[test]
fn agents_lists_the_retired_only_when_asked_and_a_command_brings_one_back() {
    let team = Team::new();
    for name in ["ann", "gone"] {
        team.alex.ok(&["join", "--board", "general", "--name", name]);
    }
    leave_for_days(&team.server, "'gone'");
    let listed = text(&team.alex, &["agents"]);
    assert!(listed.contains("1 agent ") && !listed.contains("@gone") && listed.contains("1 retired agent"), "{listed}");
    assert!(text(&team.alex, &["agents", "--all"]).lines().any(|it| it.contains("@gone") && it.contains("retired")));
    team.alex.ok(&["say", "--as", "gone", "Back"]);
    assert!(text(&team.alex, &["agents"]).contains("@gone"));
}

#[test]
fn a_question_to_a_retired_agent_hides_no_stall() {
    let (server, admin) = team();
    admin.ok("PATCH", "/v1/boards/general", json!({"idle_seconds": 1}));
    let [ann, _] = ["ann", "old"].map(|name| agent(&admin, name));
    let seat = ann.ok("PUT", "/v1/me/seat", json!({"session": "one"}));
    ann.ok("POST", "/v1/boards/general/tasks", json!({"title": "Work"}));
    ann.ok("POST", "/v1/boards/general/tasks/T-1/steps", json!({"action": "claim"}));
    ann.post(json!({"body": "Which?", "to": ["@old"], "expects_reply": true}));
    leave_for_days(&server, "'old'");
    assert_eq!(reached(&ann, json!({"body": "Anybody?"})), "");
    let heartbeat = json!({"agent": seat["agent"]["id"], "generation": seat["generation"], "presence": "idle"});
    admin.ok("POST", "/v1/presence", json!({"seats": [heartbeat]}));
    crate::machine::until("the stall", || admin.get("/v1/me/attention")["items"][0]["cause"] == "idle");
}
