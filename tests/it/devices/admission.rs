//! The allowance and the limit on children.

use serde_json::{Value, json};

use super::played::{Played, WHERE, new, progress, replied, scene};
use super::text;
use crate::board::each;
use crate::board::http::Api;
use crate::machine::Machine;
use crate::postgres::Database;
use crate::storage::{at_once, host, new_agent, replicas};

fn limit(machine: &Machine, options: &[&str]) {
    machine.ok(&[&["auto", "limit", "--device", "box"], options].concat());
}

#[test]
fn a_coordinator_has_an_allowance_and_one_live_child_which_has_none() {
    let (machine, device) = scene();
    let go = new(&["--as", "lead", "Go"]);
    machine.ok(&["grant", "add", "lead", "dispatch"]);
    limit(&machine, &["--allowance", "3 / Day"]);
    let child = text(&machine.ok(&go)["dispatch"]["agent"]).to_owned();
    assert_eq!((&*child, &*machine.refused(&go)), ("codex-box", "child_limit"));
    machine.ok(&["grant", "add", &child, "dispatch"]);
    assert_eq!(machine.refused(&new(&["--as", &child, "Go"])), "child_limit");

    // What never started costs nothing, and what is uncertain may still be running.
    device.report(&device.newest(), progress(1, "refused", Value::Null));
    machine.ok(&go);
    device.report(&device.newest(), progress(1, "uncertain", Value::Null));
    assert_eq!(machine.refused(&go), "child_limit");
    device.finish();
    machine.ok(&go);
    let order = device.newest();
    let mut costly = replied(&device.newest(), 1);
    costly["cost_micros"] = 2_500_000.into();
    device.report(&order, costly);
    limit(&machine, &["--cost", "$2.50"]);
    assert_eq!(machine.refused(&go), "allowance_spent");
    limit(&machine, &["--cost", "0"]);
    machine.ok(&["board", "pause"]);
    assert_eq!(machine.refused(&go), "policy_denied");
    machine.ok(&["board", "resume"]);
    machine.ok(&go);
    device.finish();
    assert_eq!(machine.refused(&go), "allowance_spent");
    machine.ok(&new(&["A person is not held to it."]));
    assert_eq!(machine.ok(&["devices"])["devices"][0]["spent"], json!({"starts": 3, "cost_micros": 2_500_000}));
}

#[test]
fn a_task_has_one_live_child_until_it_is_handed_off() {
    let (machine, device) = scene();
    machine.ok(&["task", "new", "Ship it"]);
    machine.ok(&["task", "new", "Then this", "--needs", "T-1"]);
    assert_eq!(machine.refused(&new(&["--task", "T-2", "Go"])), "task_blocked");
    let first = new(&["--task", "T-1", "--key", "k", "Go"]);
    assert_eq!(machine.ok(&first)["dispatch"]["id"], machine.ok(&first)["dispatch"]["id"]);
    assert_eq!(machine.refused(&new(&["--task", "T-1", "--key", "k", "Stop"])), "idempotency_key_reused");
    assert_eq!(machine.refused(&["task", "claim", "T-1", "--as", "other"]), "task_not_yours");
    let order = device.newest();
    let mut seated = replied(&device.newest(), 1);
    seated["seated"] = true.into();
    device.report(&order, seated);
    assert_eq!(machine.ok(&["task", "claim", "T-1", "--as", "codex-box"])["task"]["sessions"], json!(["S-1"]));
    assert_eq!(machine.refused(&new(&["--task", "T-1", "Go"])), "child_limit");

    // A successor that never starts leaves the task where it was.
    let hand_off = [&["handoff", "write", "T-1", "Next: the index."], &WHERE[..]].concat();
    assert_eq!(machine.refused(&[&hand_off[..], &["--as", "codex-box"]].concat()), "scope_denied");
    machine.ok(&hand_off);
    device.report(&device.newest(), progress(1, "refused", Value::Null));
    let task = machine.ok(&["task", "show", "T-1"])["task"].take();
    assert_eq!((&task["owner"], &task["assignees"]), (&json!("codex-box"), &json!(["codex-box"])));
    let successor = text(&machine.ok(&hand_off)["dispatch"]["agent"]).to_owned();
    assert_eq!(device.newest()["brief"]["handoff"], true);
    assert_eq!(machine.refused(&["handoff", "take", "T-1", "--as", "other"]), "task_not_yours");
    let taken = machine.ok(&["handoff", "take", "T-1", "--as", &successor]);
    assert_eq!(each(&taken["chain"], "taken_by"), ["null", &successor]);
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_prompt_that_is_empty_too_long_or_holds_a_key_is_refused() {
    let (machine, _) = scene();
    let key = crate::team::new_key(&machine, "pasted");
    for (prompt, code) in
        [(" \r\n", "message_empty"), (&"x".repeat(33 << 10), "invalid_text"), (&key, "message_has_secret")]
    {
        assert_eq!(machine.refused(&new(&[prompt])), code);
    }
    assert_eq!(machine.refused(&new(&["--ttl", "8d", "Go"])), "invalid_request");
    assert_eq!(machine.ok(&["dispatch", "list"])["dispatches"], json!([]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_limits_hold_when_requests_race_on_two_replicas() {
    let machine = host();
    let database = Database::create();
    let (_servers, admins) = replicas(&machine, [&database.url; 2]);
    let admin = &admins[0];
    let coordinator = |board: &str, name: &str| {
        let token = new_agent(admin, board, name)["token"].take();
        admin.ok("POST", &format!("/v1/boards/{board}/grants"), json!({"agent": name, "scopes": ["dispatch"]}));
        (board.to_owned(), [0, 1].map(|index| admins[index].bearing(text(&token))))
    };
    let race = |racers: &[(String, [Api; 2])], device: &str, more: Value| {
        let mut body = json!({"device": device, "harness": "codex", "project": "/work", "prompt": "Go"});
        body.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        let mut outcomes = at_once(8, |index| {
            let (board, replicas) = &racers[index % racers.len()];
            let path = format!("/v1/boards/{board}/dispatches");
            let (_, answer) = replicas[index % 2].send("POST", &path, body.to_string().as_bytes());
            answer["dispatch"]["id"].as_str().or(answer["error"]["code"].as_str()).unwrap().to_owned()
        });
        outcomes.sort();
        outcomes.dedup();
        outcomes.iter().map(|it| if it.starts_with("D-") { "made" } else { it }).collect::<Vec<_>>().join(" ")
    };
    for round in 0..8 {
        let [one, two] = ["a", "b"].map(|letter| format!("{letter}{round}"));
        let _ = [&one, &two].map(|name| Played::enrol(admin, name));
        assert_eq!(race(&[coordinator("general", &format!("one{round}"))], &one, Value::Null), "made child_limit");
        assert_eq!(race(&[coordinator("general", &format!("key{round}"))], &one, json!({"key": "k"})), "made");
        let task = admin.ok("POST", "/v1/boards/general/tasks", json!({"title": "Ship it"}))["task"]["ref"].take();
        let many: Vec<_> = (0..8).map(|index| coordinator("general", &format!("c{round}-{index}"))).collect();
        assert_eq!(race(&many, &one, json!({"task": task})), "made child_limit");

        // On boards of their own, only the device's lock stands between them.
        admin.ok("PATCH", &format!("/v1/devices/{two}"), json!({"starts": 2}));
        let board = |index| {
            admin.ok("POST", "/v1/boards", json!({"name": format!("r{round}-{index}")}))["board"]["name"].take()
        };
        let apart: Vec<_> = (0..8).map(|index| coordinator(text(&board(index)), "lead")).collect();
        assert_eq!(race(&apart, &two, Value::Null), "made made allowance_spent");
    }
}
