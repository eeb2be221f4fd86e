//! Seeded random requests by every kind of caller, each on whatever those before it have left.

use std::io::Read;

use serde_json::{Value, json};

use super::access::{BOARD_SECRET, CALLERS, OWN_SECRET, ROUTES, Scene};
use super::gates::Gates;
use super::server::TeamServer;
use crate::board::http::Api;
use crate::machine::Machine;

const ACTS: usize = 250;
const ON_THE_BOARD: [&str; 5] = ["member", "owner", "agent", "browser", "device"];
/// The member, whose device and sessions they are.
const THE_MEMBER: [&str; 3] = ["member", "browser", "device"];

/// Beside the table's own requests, these move a task about and ask for starts.
const MORE: [(&str, &str); 10] = [
    ("POST /v1/boards/{board}/tasks/{task}/steps", r#"{"action":"claim"}"#),
    ("POST /v1/boards/{board}/tasks/{task}/steps", r#"{"action":"drop"}"#),
    ("POST /v1/boards/{board}/tasks/{task}/steps", r#"{"action":"approve"}"#),
    ("POST /v1/boards/{board}/tasks/{task}/steps", r#"{"action":"done","text":"Done"}"#),
    ("POST /v1/boards/{board}/tasks/{task}/steps", r#"{"action":"accept"}"#),
    ("POST /v1/boards/{board}/tasks/{task}/steps", r#"{"action":"reopen","text":"Again"}"#),
    ("POST /v1/boards/{board}/dispatches", r#"{"device":"box","harness":"codex","project":"p","prompt":"Go"}"#),
    ("PUT /v1/boards/{board}/rules/{device}", r#"{"harness":"codex","project":"p"}"#),
    ("POST /v1/boards/{board}/tasks", r#"{"title":"More"}"#),
    ("POST /v1/device/work", ""),
];

/// What the member and their board have, as far as any of these requests could change it.
#[derive(Debug, PartialEq)]
struct Holdings {
    events: usize,
    keys: Value,
    starts: Vec<Value>,
}

impl Holdings {
    fn of(scene: &Scene) -> Holdings {
        let member = scene.caller("member");
        let events = member.get(&scene.fill("/v1/boards/{board}/events?limit=1000"))["events"].take();
        let starts = member.get("/v1/dispatches?limit=1000")["dispatches"].as_array().unwrap().clone();
        let starts = starts.iter().map(|start| json!([start["id"], start["by_rule"], start["task"]])).collect();
        Holdings { events: events.as_array().unwrap().len(), keys: member.get("/v1/keys"), starts }
    }
}

/// A rule may start only a task in which, since the member wrote or approved it, nobody else has written.
fn assert_the_member_stands_behind(scene: &Scene, task: &str, act: &str) {
    let page = scene.caller("member").get(&scene.fill(&format!("/v1/boards/{{board}}/tasks/{task}")));
    let is_members = |entry: &&Value| entry["by"].as_str().unwrap().starts_with("member-");
    let log = page["log"].as_array().unwrap();
    let vouched =
        log.iter().rposition(|it| is_members(&it) && ["new", "approve"].contains(&it["action"].as_str().unwrap()));
    let since = &log[vouched.unwrap_or_else(|| panic!("{act} started {page:#}"))..];
    assert!(since.iter().filter(|entry| !is_members(entry)).all(|entry| entry["text"] == ""), "{act} started {page:#}");
}

fn send(api: &Api, method: &str, path: &str, body: &str) -> (u16, String) {
    let response = api.open(method, path, body.as_bytes());
    let status = response.status().as_u16();
    let mut answer = String::new();
    // A stream has no end.
    if path != "/v1/stream" {
        response.into_body().into_reader().read_to_string(&mut answer).unwrap();
    }
    (status, answer)
}

#[test]
fn random_acts_give_nobody_a_read_a_write_or_a_start_that_is_denied_them() {
    let machine = Machine::new();
    // Each request has an address of its own, so that the limit on guessing hides no wrong answer.
    let server = TeamServer::start_with(&machine, false, &["--trusted-proxy", "127.0.0.1"]);
    let gates = Gates::of(&server);
    let first_seed: usize = std::env::var("ACCESS_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut succeeded = 0;
    for seed in first_seed..first_seed + 4 {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let scene = Scene::new(&server, seed);
        let mut before = Holdings::of(&scene);
        for number in 0..ACTS {
            let from_the_table = ROUTES[random.usize(..ROUTES.len())];
            let (route, body) = if random.u8(..3) == 0 {
                MORE[random.usize(..MORE.len())]
            } else {
                (from_the_table.0, from_the_table.1)
            };
            let (caller, kind, is_admin) = CALLERS[random.usize(..CALLERS.len())];
            let (method, path) = route.split_once(' ').unwrap();
            let api = scene.caller(caller).with("X-Forwarded-For", &format!("10.{}.0.{number}", seed % 256));
            let (status, answer) = send(&api, method, &scene.fill(path), &scene.fill(body));
            let act = format!("seed {seed}, act {number}: {route} {body} as {caller} ({status})");
            succeeded += usize::from(status == 200);

            assert!(status < 500, "{act}: {answer}");
            assert!(gates.admits(route, kind, is_admin) || matches!(status, 401 | 403), "{act}");
            assert!(ON_THE_BOARD.contains(&caller) || !answer.contains(BOARD_SECRET), "{act}: {answer}");
            assert!(THE_MEMBER.contains(&caller) || !answer.contains(OWN_SECRET), "{act}: {answer}");

            let after = Holdings::of(&scene);
            // An admin's change to a person is recorded on each of that person's boards.
            let may_write = ON_THE_BOARD.contains(&caller) || (is_admin && path.starts_with("/v1/people/"));
            if status != 200 || method == "GET" || !may_write {
                assert_eq!(before, after, "{act}");
            }
            assert!(before.keys == after.keys || caller == "member", "{act}");
            for start in after.starts.iter().filter(|start| !before.starts.contains(start)) {
                match start[2].as_str().filter(|_| start[1] == true) {
                    Some(task) => assert_the_member_stands_behind(&scene, task, &act),
                    None => assert!(["member", "browser"].contains(&caller), "{act}"),
                }
            }
            before = after;
        }
    }
    assert!(succeeded > ACTS / 2, "only {succeeded} requests got through");
}
