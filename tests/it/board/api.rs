//! The HTTP API, as any program meets it.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::http::{Api, MESSAGES};
use super::{board_with, bodies, say};

#[test]
fn only_loopback_names_are_answered() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    for host in ["localhost", "LOCALHOST:7400", "127.0.0.1:1", "[::1]", "[::1]:7400"] {
        assert_eq!(person.with("Host", host).get("/healthz")["ok"], true);
    }
    for host in ["board.example", "localhost.example", "127.0.0.1.example:7400"] {
        for path in ["/healthz", MESSAGES, "/nowhere"] {
            assert_eq!(person.with("Host", host).refused("GET", path, ""), "403 host_not_allowed");
        }
    }
}

#[test]
fn a_bad_request_is_refused_in_our_shape_and_stores_nothing() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let before = machine.ok(&["audit", "verify"]);
    let long = json!({ "body": "x".repeat(65_537) }).to_string();
    let crowd = json!({ "body": "x", "to": vec!["@ann"; 51] }).to_string();
    let deep = format!(r#"{{"body":"x","to":{}"#, "[".repeat(5000));
    for (body, refusal) in [
        (r#"{"body": "#, "400 invalid_request"),
        ("", "400 message_empty"),
        (&deep, "400 invalid_request"),
        (r#"{"body": 7}"#, "400 invalid_request"),
        (r#"{"body": "\ud800"}"#, "400 invalid_request"),
        (r#"{"body": "x", "from": "ann"}"#, "400 invalid_request"),
        (r#"{"body": " \n"}"#, "400 message_empty"),
        (r#"{"body": "a\u0000b"}"#, "400 invalid_text"),
        (r#"{"body": "x", "to": ["@anne"]}"#, "404 member_not_found"),
        (r#"{"body": "x", "to": ["role:boss"]}"#, "404 role_not_found"),
        (r#"{"body": "x", "reply_to": 99}"#, "404 message_not_found"),
        (&long, "413 message_too_long"),
        (&crowd, "400 too_many_targets"),
    ] {
        assert_eq!(person.refused("POST", MESSAGES, body), refusal, "{body:.60}");
    }
    assert_eq!(person.refused("POST", MESSAGES, b"{\"body\": \"\xff\"}"), "400 invalid_request");
    for query in ["limit=0", "limit=1001", "after=x", "aftre=1"] {
        assert_eq!(person.refused("GET", &format!("{MESSAGES}?{query}"), ""), "400 invalid_request");
    }
    assert_eq!(person.refused("GET", "/v1/boards/genral/messages", ""), "404 board_not_found");
    assert_eq!(person.refused("GET", "/v2", ""), "404 route_not_found");
    assert_eq!(person.refused("DELETE", MESSAGES, ""), "405 method_not_allowed");
    assert_eq!(Api::anonymous(&machine).refused("GET", MESSAGES, ""), "401 unauthorized");
    assert_eq!(person.bearing("wrong").refused("GET", MESSAGES, ""), "401 unauthorized");
    assert_eq!(machine.ok(&["audit", "verify"]), before);
}

#[test]
fn extreme_numbers_are_answered_and_do_not_stop_the_server() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let server = machine.ok(&["status"])["server"].clone();
    let seq = say(&machine, "ann", &["one"]);
    for number in [i64::MIN, -1, 0, i64::MAX] {
        for name in ["after", "before", "around"] {
            assert!(person.get(&format!("{MESSAGES}?{name}={number}&thread={seq}"))["messages"].is_array());
        }
        assert!(person.get(&format!("/v1/boards/general/events?after={number}"))["events"].is_array());
        assert_eq!(person.refused("GET", &format!("{MESSAGES}/{number}"), ""), "404 message_not_found");
    }
    assert_eq!(machine.ok(&["status"])["server"], server);
}

#[test]
fn an_agents_token_reaches_its_own_board_and_nothing_of_its_persons() {
    let machine = board_with(&["ann", "bob"]);
    machine.ok(&["board", "new", "other"]);
    let ann = Api::person(&machine).agent("ann");
    assert_eq!(ann.post(json!({ "body": "hello" }))["message"]["from"]["name"], "ann");
    assert_eq!(ann.refused("GET", "/v1/boards/other/messages", ""), "404 board_not_found");
    assert_eq!(ann.refused("GET", "/v1/stream?board=other", ""), "404 board_not_found");
    for (method, path, body) in [
        ("POST", "/v1/keys", r#"{"name":"mine"}"#),
        ("POST", "/v1/boards", r#"{"name":"mine"}"#),
        ("POST", "/v1/boards/general/agents", "{}"),
        ("POST", "/v1/boards/general/agents/bob/tokens", "{}"),
        ("PATCH", "/v1/boards/general/agents/ann", r#"{"mode":"all"}"#),
        ("DELETE", "/v1/boards/general/agents/bob", ""),
        ("PATCH", "/v1/boards/general", r#"{"paused":false}"#),
        ("PATCH", "/v1/me", r#"{"midturn":"my-agents"}"#),
    ] {
        assert_eq!(ann.refused(method, path, body), "403 forbidden", "{method} {path}");
    }
}

#[test]
fn an_agent_is_not_told_the_code_for_a_reserved_role() {
    let machine = crate::machine::Machine::new();
    machine.ok(&["pair", "coordinator", "--name", "ann"]);
    machine.ok(&["invite", "--role", "coordinator"]);
    let ann = Api::person(&machine).agent("ann");
    assert_eq!(super::each(&ann.get("/v1/invites")["invites"], "role"), ["worker"]);
}

#[test]
fn a_key_names_one_request_of_one_caller() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let ann = person.agent("ann").with("Idempotency-Key", "k");
    let keyed = person.with("Idempotency-Key", "k");
    let first = keyed.post(json!({ "body": "once" }));
    assert_eq!(keyed.post(json!({ "body": "once" })), first);
    assert_eq!(keyed.refused("POST", MESSAGES, r#"{"body":"other"}"#), "422 idempotency_key_reused");
    ann.post(json!({ "body": "hers" }));
    assert_eq!(bodies(&person.get(MESSAGES)), ["once", "hers"]);

    let join = || person.with("Idempotency-Key", "j").ok("POST", "/v1/boards/general/agents", json!({}));
    assert_eq!(join()["token"], join()["token"]);
    assert_eq!(person.get("/v1/boards/general/agents")["agents"].as_array().unwrap().len(), 2);
}

#[test]
fn the_stream_carries_what_its_caller_may_read_until_the_caller_is_removed() {
    let machine = board_with(&["ann", "bob"]);
    machine.ok(&["board", "new", "other"]);
    let stream = Api::person(&machine).agent("ann").stream();
    say(&machine, "me", &["elsewhere", "--board", "other"]);
    say(&machine, "bob", &["two\nlines"]);
    stream.find("event: message");
    let message: Value = serde_json::from_str(stream.find("data:").strip_prefix("data:").unwrap()).unwrap();
    assert_eq!((&message["body"], &message["sender"]), (&json!("two\nlines"), &json!("owner_agent")));
    machine.ok(&["agents", "remove", "ann", "--board", "general"]);
    assert!(!stream.rest().concat().contains("elsewhere"));
}

#[test]
fn racing_claims_give_each_message_to_one() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let ann = person.agent("ann");
    let mut posted: Vec<String> = (0..60).map(|number| format!("message {number}")).collect();
    for body in &posted {
        person.post(json!({ "body": body }));
    }
    let take_all = || {
        let claim = || ann.ok("POST", "/v1/me/inbox/claim", json!({ "limit": 1 }))["messages"][0]["body"].clone();
        std::iter::from_fn(|| claim().as_str().map(String::from)).collect::<Vec<_>>()
    };
    let mut taken: Vec<String> = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(take_all)).into_iter().flat_map(|racer| racer.join().unwrap()).collect()
    });
    taken.sort();
    posted.sort();
    assert_eq!(taken, posted);
}

#[test]
fn a_replaced_session_takes_nothing_and_its_mail_is_marked_redelivered() {
    let machine = board_with(&["ann"]);
    let ann = Api::person(&machine).agent("ann");
    say(&machine, "me", &["hello"]);
    let generation = ann.ok("PUT", "/v1/me/seat", json!({ "session": "one" }))["generation"].clone();
    let claim = json!({ "holder": "one", "generation": generation });
    assert_eq!(bodies(&ann.ok("POST", "/v1/me/inbox/claim", claim.clone())), ["hello"]);
    assert!(bodies(&machine.ok(&["inbox", "--as", "ann"])).is_empty());
    assert_eq!(ann.refused("PUT", "/v1/me/seat", r#"{"session":"two"}"#), "409 agent_seat_held");
    machine.ok(&["leave", "--as", "ann"]);
    assert_eq!(ann.refused("POST", "/v1/me/inbox/claim", claim.to_string()), "409 seat_lost");
    assert_eq!(machine.ok(&["inbox", "--as", "ann"])["messages"][0]["redelivered"], true);
}

#[test]
fn the_openapi_document_is_whole_and_the_manual_lists_its_routes() {
    let machine = board_with(&["ann"]);
    let anonymous = Api::anonymous(&machine);
    let document = anonymous.get("/v1/openapi.json");
    let text = document.to_string();
    for reference in text.split(r##""$ref":"#"##).skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "{reference} is not defined");
    }
    assert_eq!(document["components"]["schemas"]["Midturn"]["enum"], json!(["owner-only", "my-agents"]));
    let mut routes = BTreeSet::new();
    let parameter = Regex::new(r"\{\w+\}").unwrap();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let method = method.to_uppercase();
            assert!(operation["summary"].is_string() && operation["responses"]["default"].is_object(), "{path}");
            if operation["security"].is_null() {
                let named = path.replace("{task}", "T-1").replace("{session}", "S-1").replace("{dispatch}", "D-1");
                let filled = parameter.replace_all(&named, "1");
                assert_eq!(anonymous.refused(&method, &filled, ""), "401 unauthorized", "{method} {path}");
            }
            routes.insert(format!("{method} {path}"));
        }
    }
    let rows =
        include_str!("../../../docs/api.md").lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    assert_eq!(rows.filter(|cell| cell.contains(" /")).map(String::from).collect::<BTreeSet<_>>(), routes);
}
