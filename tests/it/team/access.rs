//! Every route, as every kind of caller.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::gates::Gates;
use super::server::TeamServer;
use crate::board::http::Api;
use crate::devices::played::{Played, facts, progress};
use crate::machine::Machine;

/// Each caller's name, its kind of credential, and whether its person is an admin.
///
/// The board is private, and neither the stranger nor the admin is on it. `agent` is the member's and is called
/// `worker`. `other agent` is the admin's, on another board. `browser` and `device` are the member's.
pub const CALLERS: [(&str, &str, bool); 11] = [
    ("nobody", "none", false),
    ("revoked", "none", false),
    ("stranger", "key", false),
    ("admin", "key", true),
    ("member", "key", false),
    ("owner", "key", false),
    ("agent", "agent", false),
    ("other agent", "agent", false),
    ("browser", "browser", false),
    ("admin's browser", "browser", true),
    ("device", "device", false),
];

/// In what is said on the board, and in what only the member may read.
pub const BOARD_SECRET: &str = "for-the-board";
pub const OWN_SECRET: &str = "for-the-member";

/// A status for each of the first eight [`CALLERS`]. Those of the rest follow from what the route admits.
#[rustfmt::skip]
pub const ROUTES: &[(&str, &str, [u16; 8])] = &[
    ("GET /healthz",                                      "",                                   [200, 200, 200, 200, 200, 200, 200, 200]),
    ("GET /metrics",                                      "",                                   [401, 401, 403, 200, 403, 403, 403, 403]),
    ("GET /v1/storage",                                   "",                                   [401, 401, 403, 200, 403, 403, 403, 403]),
    ("PATCH /v1/storage/retention",                       r#"{"diffs_seconds":9999999}"#,       [401, 401, 403, 200, 403, 403, 403, 403]),
    ("GET /invite/{secret}",                              "",                                   [200, 200, 200, 200, 200, 200, 200, 200]),
    ("GET /v1/openapi.json",                              "",                                   [200, 200, 200, 200, 200, 200, 200, 200]),
    ("GET /v1/stream",                                    "",                                   [401, 401, 200, 200, 200, 200, 200, 200]),
    ("GET /v1/me",                                        "",                                   [401, 401, 200, 200, 200, 200, 200, 200]),
    ("PATCH /v1/me",                                      r#"{"others":"hold"}"#,               [401, 401, 200, 200, 200, 200, 403, 403]),
    ("GET /v1/keys",                                      "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("POST /v1/keys",                                     r#"{"name":"new"}"#,                  [401, 401, 200, 200, 200, 200, 403, 403]),
    ("DELETE /v1/keys/{name}",                            "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("POST /v1/browser/links",                            "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("POST /v1/browser/session",                          "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("DELETE /v1/browser/session",                        "",                                   [401, 401, 403, 403, 403, 403, 403, 403]),
    ("GET /v1/me/bookmarks",                              "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("PUT /v1/me/bookmarks/{board}",                      r#"{"seq":1}"#,                       [401, 401, 404, 404, 200, 200, 403, 403]),
    ("POST /v1/me/notifications",                         r#"{"step":"claim","receiver":"r","holder":"h","items":[]}"#, [401, 401, 200, 200, 200, 200, 403, 403]),
    ("GET /v1/people",                                    "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("POST /v1/people",                                   r#"{"invite":"INVITE","handle":"NEW"}"#, [200, 200, 200, 200, 200, 200, 200, 200]),
    ("PATCH /v1/people/{handle}",                         r#"{"role":"member"}"#,               [401, 401, 403, 200, 403, 403, 403, 403]),
    ("POST /v1/people/{handle}/rename",                   r#"{"handle":"NEW"}"#,                [401, 401, 403, 200, 403, 403, 403, 403]),
    ("DELETE /v1/people/{handle}",                        "",                                   [401, 401, 403, 200, 403, 403, 403, 403]),
    ("POST /v1/links",                                    "",                                   [401, 401, 403, 200, 403, 403, 403, 403]),
    ("DELETE /v1/links/{id}",                             "",                                   [401, 401, 403, 200, 403, 403, 403, 403]),
    ("POST /v1/me/links",                                 r#"{"invite":"INVITE"}"#,             [401, 401, 200, 200, 200, 200, 403, 403]),
    ("GET /v1/boards",                                    "",                                   [401, 401, 200, 200, 200, 200, 200, 200]),
    ("POST /v1/boards",                                   r#"{"name":"NEW"}"#,                  [401, 401, 200, 200, 200, 200, 403, 403]),
    ("GET /v1/boards/{board}",                            "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("PATCH /v1/boards/{board}",                          r#"{"title":"A title"}"#,             [401, 401, 404, 404, 200, 200, 200, 404]),
    ("PATCH /v1/boards/{board}",                          r#"{"paused":true}"#,                 [401, 401, 404, 404, 200, 200, 403, 404]),
    ("PATCH /v1/boards/{board}",                          r#"{"policy":"starter"}"#,            [401, 401, 404, 404, 403, 200, 403, 404]),
    ("PUT /v1/boards/{board}/people/{handle}",            r#"{"owner":true}"#,                  [401, 401, 404, 404, 403, 200, 403, 403]),
    ("DELETE /v1/boards/{board}/people/{handle}",         "",                                   [401, 401, 404, 404, 403, 200, 403, 403]),
    ("GET /v1/boards/{board}/events",                     "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/log",                        "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/invites",                   "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/invites",                                   "",                                   [401, 401, 200, 200, 200, 200, 200, 200]),
    ("GET /v1/invites/{code}",                            "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("DELETE /v1/invites/{code}",                         "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("GET /v1/boards/{board}/agents",                     "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/agents",                    "",                                   [401, 401, 404, 404, 200, 200, 403, 403]),
    ("PATCH /v1/boards/{board}/agents/{name}",            r#"{"mode":"off"}"#,                  [401, 401, 404, 404, 200, 403, 403, 403]),
    ("DELETE /v1/boards/{board}/agents/{name}",           "",                                   [401, 401, 404, 404, 200, 200, 403, 403]),
    ("POST /v1/boards/{board}/agents/{name}/tokens",      "",                                   [401, 401, 404, 404, 200, 403, 403, 403]),
    ("POST /v1/boards/{board}/messages",                  r#"{"body":"Hello"}"#,                [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/messages",                   "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/messages/{seq}",             "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("DELETE /v1/boards/{board}/messages/{seq}",          "",                                   [401, 401, 404, 404, 403, 200, 403, 404]),
    ("GET /v1/boards/{board}/messages/{seq}/receipts",    "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/messages/{seq}/dismiss",    "",                                   [401, 401, 404, 404, 200, 200, 403, 403]),
    ("POST /v1/boards/{board}/messages/{seq}/reactions",  r#"{"emoji":"eyes"}"#,                [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/search?q=word",              "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/me/inbox?board={board}",                    "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/me/inbox/claim",                           r#"{"board":"BOARD"}"#,               [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/me/inbox/ack",                             r#"{"board":"BOARD","seqs":[]}"#,     [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/me/inbox/restore",                         r#"{"board":"BOARD","seqs":[]}"#,     [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/me/inbox/skip",                            r#"{"board":"BOARD"}"#,               [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/me/inbox/release",                         r#"{"board":"BOARD","seqs":[],"holder":"h"}"#, [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/me/seat",                                   "",                                   [401, 401, 403, 403, 403, 403, 200, 200]),
    ("PUT /v1/me/seat",                                   r#"{"session":"one"}"#,               [401, 401, 403, 403, 403, 403, 200, 200]),
    ("DELETE /v1/me/seat",                                "",                                   [401, 401, 403, 403, 403, 403, 200, 200]),
    ("POST /v1/presence",                                 r#"{"seats":[]}"#,                    [401, 401, 200, 200, 200, 200, 403, 403]),
    ("POST /v1/permissions/{request}",                    r#"{"allow":true}"#,                  [401, 401, 409, 409, 409, 409, 403, 403]),
    ("GET /v1/boards/{board}/tasks",                      "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/tasks",                     r#"{"title":"More"}"#,                [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/tasks/{task}",               "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("PATCH /v1/boards/{board}/tasks/{task}",             r#"{"goal":"Less"}"#,                 [401, 401, 404, 404, 200, 200, 403, 404]),
    ("POST /v1/boards/{board}/tasks/{task}/steps",        r#"{"action":"note","text":"Hi"}"#,   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/tasks/{task}/steps",        r#"{"action":"cancel"}"#,             [401, 401, 404, 404, 200, 200, 403, 404]),
    ("GET /v1/boards/{board}/tasks/{task}/diff",          "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("PUT /v1/boards/{board}/tasks/{task}/diff",          r#"{"commit":"a","diff":"","cut":false}"#, [401, 401, 404, 404, 403, 403, 403, 404]),
    ("POST /v1/boards/{board}/tasks/{task}/merge",        r#"{"commit":"a"}"#,                  [401, 401, 404, 404, 409, 409, 403, 403]),
    ("PATCH /v1/boards/{board}/tasks/{task}/merge",       "",                                   [401, 401, 404, 404, 409, 409, 403, 403]),
    ("GET /v1/me/merges",                                 "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("DELETE /v1/boards/{board}/task-entries/{seq}",      "",                                   [401, 401, 404, 404, 404, 404, 404, 404]),
    ("POST /v1/boards/{board}/locks/wait",                r#"{"name":"held"}"#,                 [401, 401, 403, 403, 403, 403, 200, 404]),
    ("POST /v1/boards/{board}/next-task",                 "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/tasks/{task}/evidence",     r#"{"url":"URL","problem":"No"}"#,    [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/tasks/{task}/handoff",       "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/tasks/{task}/handoff",      r#"{"text":"Yours"}"#,                [401, 401, 404, 404, 200, 200, 403, 404]),
    ("POST /v1/boards/{board}/tasks/{task}/handoff/take", "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("GET /v1/boards/{board}/grants",                     "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/grants",                    r#"{"agent":"worker","scopes":["accept"]}"#, [401, 401, 404, 404, 200, 403, 403, 403]),
    ("POST /v1/boards/{board}/grants/{grant}/confirm",    "",                                   [401, 401, 404, 404, 200, 403, 403, 403]),
    ("DELETE /v1/boards/{board}/grants/{grant}",          "",                                   [401, 401, 404, 404, 200, 200, 403, 403]),
    ("GET /v1/boards/{board}/locks",                      "",                                   [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/locks",                     r#"{"name":"free"}"#,                 [401, 401, 404, 404, 200, 200, 200, 404]),
    ("POST /v1/boards/{board}/locks/release",             r#"{"name":"held"}"#,                 [401, 401, 404, 404, 200, 200, 409, 404]),
    ("GET /v1/me/evidence?host=example.com",              "",                                   [401, 401, 200, 200, 200, 200, 200, 200]),
    ("GET /v1/me/attention",                              "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("GET /v1/devices",                                   "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("POST /v1/devices",                                  r#"{"name":"NEW"}"#,                  [401, 401, 200, 200, 200, 200, 403, 403]),
    ("PATCH /v1/devices/{device}",                        r#"{"starts":5}"#,                    [401, 401, 404, 404, 200, 404, 403, 403]),
    ("DELETE /v1/devices/{device}",                       "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("PUT /v1/boards/{board}/rules/{device}",             r#"{"harness":"codex","project":"p"}"#, [401, 401, 404, 404, 200, 404, 403, 403]),
    ("DELETE /v1/boards/{board}/rules/{device}",          "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("POST /v1/device/report",                            "",                                   [401, 401, 401, 401, 401, 401, 401, 401]),
    ("POST /v1/device/work",                              "",                                   [401, 401, 401, 401, 401, 401, 401, 401]),
    ("PUT /v1/device/dispatches/{dispatch}/{mark}",       "PROGRESS",                           [401, 401, 401, 401, 401, 401, 401, 401]),
    ("PUT /v1/device/captures/{mark}",                    "",                                   [401, 401, 401, 401, 401, 401, 401, 401]),
    ("GET /v1/sessions",                                  "",                                   [401, 401, 200, 200, 200, 200, 403, 403]),
    ("POST /v1/sessions",                                 r#"{"harness":"x","native_id":"x","project":"p"}"#, [401, 401, 200, 200, 200, 200, 403, 403]),
    ("GET /v1/sessions/{session}",                        "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("PATCH /v1/sessions/{session}",                      r#"{"project":"p"}"#,                 [401, 401, 404, 404, 200, 404, 403, 403]),
    ("GET /v1/sessions/{session}/history",                "",                                   [401, 401, 404, 404, 200, 404, 200, 403]),
    ("POST /v1/sessions/{session}/history",               "",                                   [401, 401, 404, 404, 200, 404, 200, 403]),
    ("DELETE /v1/sessions/{session}/history",             "",                                   [401, 401, 404, 404, 200, 404, 403, 403]),
    ("POST /v1/boards/{board}/dispatches",                r#"{"session":"{session}","prompt":"Go"}"#, [401, 401, 404, 404, 200, 404, 403, 404]),
    ("GET /v1/dispatches",                                "",                                   [401, 401, 200, 200, 200, 200, 200, 200]),
    ("GET /v1/dispatches/{dispatch}",                     "",                                   [401, 401, 404, 404, 200, 404, 404, 404]),
    ("POST /v1/dispatches/{dispatch}/steps",              r#"{"action":"cancel"}"#,             [401, 401, 404, 404, 200, 404, 404, 404]),
];

/// A board with all its callers, made anew after each write so that no row of the table depends on another.
pub struct Scene {
    callers: [Api; 11],
    blanks: Vec<(&'static str, String)>,
}

impl Scene {
    pub fn new(server: &TeamServer, number: usize) -> Scene {
        let admin = server.admin();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let link = || admin.ok("POST", "/v1/links", json!({}));
        let secret = |link: &Value| text(&link["link"]).rsplit('/').next().unwrap().to_owned();
        let [stranger, member, owner, third] = ["stranger", "member", "owner", "third"].map(|name| {
            let asked = json!({"invite": secret(&link()), "handle": format!("{name}-{number}")});
            admin.bearing(&text(&admin.ok("POST", "/v1/people", asked)["key"]["secret"]))
        });
        let board = format!("board-{number}");
        let other = format!("other-{number}");
        owner.ok("POST", "/v1/boards", json!({"name": board}));
        admin.ok("POST", "/v1/boards", json!({"name": other}));
        for name in ["member", "third"] {
            owner.ok("PUT", &format!("/v1/boards/{board}/people/{name}-{number}"), json!({}));
        }
        let [agent, other_agent] = [(&member, &board), (&admin, &other)].map(|(person, board)| {
            admin.bearing(&text(
                &person.ok("POST", &format!("/v1/boards/{board}/agents"), json!({"name": "worker"}))["token"],
            ))
        });
        let revoked = admin.bearing(&text(&member.ok("POST", "/v1/keys", json!({"name": "old"}))["key"]["secret"]));
        member.ok("DELETE", "/v1/keys/old", Value::Null);
        member.ok("POST", "/v1/keys", json!({"name": "worker"}));
        let open = link();
        let posted =
            third.ok("POST", &format!("/v1/boards/{board}/messages"), json!({"body": format!("word {BOARD_SECRET}")}));
        let post = |who: &Api, path: &str, body| who.ok("POST", &format!("/v1/boards/{board}/{path}"), body);
        post(&third, "tasks", json!({"title": BOARD_SECRET}));
        post(&third, "tasks/T-1/steps", json!({"action": "link", "url": "https://example.com/"}));
        post(&third, "tasks/T-1/handoff", json!({"text": BOARD_SECRET}));
        post(&third, "locks", json!({"name": "held"}));
        let granted = post(&member, "grants", json!({"agent": "worker", "scopes": ["history"]}));
        let device = Played::enrol(&member, "box");
        device.list(&[facts("one")]);
        let session = member.get("/v1/sessions")["sessions"][0]["id"].take();
        let dispatched = post(&member, "dispatches", json!({"session": session, "prompt": OWN_SECRET}));
        let blanks = vec![
            ("{device}", "box".to_owned()),
            ("{session}", text(&session)),
            ("{dispatch}", text(&dispatched["dispatch"]["id"])),
            ("{mark}", "any".to_owned()),
            ("PROGRESS", progress(1, "claimed", Value::Null).to_string()),
            ("{request}", "P-0".to_owned()),
            ("{task}", "T-1".to_owned()),
            ("{grant}", granted["grant"]["id"].to_string()),
            ("URL", "https://example.com/".to_owned()),
            ("{code}", text(&member.ok("POST", &format!("/v1/boards/{board}/invites"), json!({}))["join"]["code"])),
            ("{seq}", posted["message"]["seq"].to_string()),
            ("{name}", "worker".to_owned()),
            ("{handle}", format!("third-{number}")),
            ("{id}", text(&open["invite"]["id"])),
            ("{secret}", secret(&open)),
            ("INVITE", secret(&open)),
            ("NEW", format!("new-{number}")),
            ("{board}", board.clone()),
            ("BOARD", board),
        ];
        let [browser, admins_browser] = [&member, &admin].map(Api::in_a_browser);
        let nobody = server.api();
        let callers =
            [nobody, revoked, stranger, admin, member, owner, agent, other_agent, browser, admins_browser, device.0];
        Scene { callers, blanks }
    }

    pub fn caller(&self, name: &str) -> &Api {
        &self.callers[CALLERS.iter().position(|(caller, ..)| *caller == name).unwrap()]
    }

    pub fn fill(&self, text: &str) -> String {
        self.blanks.iter().fold(text.to_owned(), |text, (blank, value)| text.replace(blank, value))
    }
}

#[test]
fn every_route_is_in_the_table() {
    let served: BTreeSet<String> = Gates::of(&TeamServer::start(&Machine::new())).routes().into_iter().collect();
    assert_eq!(served, ROUTES.iter().map(|(route, ..)| route.split('?').next().unwrap().to_owned()).collect());
}

/// A browser is answered as its person's key is, wherever it is admitted.
fn expected_status(gates: &Gates, route: &str, listed: &[u16; 8], index: usize) -> u16 {
    let (caller, kind, is_admin) = CALLERS[index];
    let is_admitted = gates.admits(route, kind, is_admin);
    match (caller, route) {
        ("browser" | "admin's browser", "DELETE /v1/browser/session") => 200,
        // It takes a sign-in code with no credential, and otherwise a key.
        ("browser" | "admin's browser", "POST /v1/browser/session") => 403,
        ("device", "POST /v1/browser/session") => 401,
        ("browser" | "admin's browser", _) if is_admitted => listed[if is_admin { 3 } else { 4 }],
        ("device", "PUT /v1/device/dispatches/{dispatch}/{mark}") => 404,
        ("device", _) if is_admitted => 200,
        ("device", _) => 401,
        ("browser" | "admin's browser", _) => {
            if route.contains("/v1/device/") {
                401
            } else {
                403
            }
        }
        _ => listed[index],
    }
}

#[test]
fn every_route_answers_every_kind_of_caller_as_the_table_says() {
    let machine = Machine::new();
    let mut server = TeamServer::start(&machine);
    let gates = Gates::of(&server);
    let mut scenes = 1..;
    let mut scene = Scene::new(&server, 0);
    let mut wrong = Vec::new();
    for (row, (route, body, listed)) in ROUTES.iter().enumerate() {
        let (method, path) = route.split_once(' ').unwrap();
        // So many refusals from one address would meet the limit on guessing, which a restart forgets.
        if row % 4 == 3 {
            server.restart();
        }
        for (index, (caller, kind, is_admin)) in CALLERS.into_iter().enumerate() {
            let expected = expected_status(&gates, route, listed, index);
            if !gates.admits(route, kind, is_admin) && !matches!(expected, 401 | 403) {
                wrong.push(format!("{route} does not admit {caller}, and the table expects {expected}"));
            }
            let status = scene.callers[index].open(method, &scene.fill(path), scene.fill(body).as_bytes()).status();
            if status != expected {
                wrong.push(format!("{route} {body} as {caller}: {status}, not {expected}"));
            }
            let is_repeatable = method == "GET" || path.starts_with("/v1/me/") && !path.ends_with("links");
            if status == 200 && !is_repeatable {
                scene = Scene::new(&server, scenes.next().unwrap());
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}
