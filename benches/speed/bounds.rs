//! What one member can cost a server and its other members, and how long moving a database takes.

use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::caller::Caller;
use crate::figures::{compare, medians, ms_since, peak_mib, quantile};
use crate::fleet::{Board, Fleet};
use crate::machine::{Machine, until};
use crate::postgres::Database;
use crate::pretend;
use crate::team::server::TeamServer;

const SEATS_ON_TWO_BOARDS: usize = 50;
const SPAN: Duration = Duration::from_secs(2);

pub fn run() {
    readers_that_stall();
    deleting_histories();
    beside_a_flood("SQLite", &Fleet::on_sqlite(SEATS_ON_TWO_BOARDS));
    crowded_transcript();
}

pub fn on_postgres() {
    beside_a_flood("PostgreSQL", &Fleet::on_postgres(SEATS_ON_TWO_BOARDS, 1));
    for messages in [20_000, 200_000] {
        copy(messages);
    }
}

fn readers_that_stall() {
    let server = TeamServer::start(&pretend::machine());
    let key = server.admin_key();
    let caller = Caller::new(&server.url);
    caller.call(&key, "POST", "/v1/boards", json!({"name": "general"}));
    let never_read = |path: &str| -> Vec<TcpStream> { (0..20).map(|_| server.send_head(&key, path, "")).collect() };
    let _streams = never_read("GET /v1/stream");
    for _ in 0..1500 {
        caller.call(&key, "POST", "/v1/boards/general/messages", json!({"body": "wordy ".repeat(32 * 1024 / 6)}));
    }
    println!("20 streams that are not read, 1,500 posts of 32 KiB: at most {:.0} MiB", peak_mib(server.pid()));
    let _pages = never_read("GET /v1/boards/general/messages?limit=1000");
    thread::sleep(SPAN * 3);
    println!("and 20 pages of 1,000 that are not read: at most {:.0} MiB", peak_mib(server.pid()));
}

/// The milliseconds that each post to a board takes, one after another.
fn time_posts(caller: &Caller, board: &Board, goes_on: impl Fn() -> bool) -> Vec<f64> {
    let mut times = Vec::new();
    while times.is_empty() || goes_on() {
        let began = Instant::now();
        post(caller, board, 24);
        times.push(ms_since(began));
        thread::sleep(Duration::from_millis(10));
    }
    times
}

fn random_words() -> String {
    (0..25).map(|_| format!("word{} ", fastrand::u16(..5000))).collect()
}

/// The body starts with a time, as the fleet's streams expect.
fn post(caller: &Caller, board: &Board, seat: usize) {
    let message = json!({"body": format!("0 {}", random_words()), "to": ["@a0"]});
    caller.call(&board.seats[seat].token, "POST", &format!("{}/messages", board.path), message);
}

fn beside_a_flood(what: &str, fleet: &Fleet) {
    let caller = fleet.caller(0);
    let mut alone = || {
        let began = Instant::now();
        quantile(time_posts(&caller, &fleet.boards[0], || began.elapsed() < SPAN), 0.5)
    };
    let alone_again = alone;
    let mut flooded = || {
        let is_over = &AtomicBool::new(false);
        thread::scope(|threads| {
            for seat in 1..=24 {
                threads.spawn(move || {
                    let caller = fleet.caller(0);
                    while !is_over.load(Ordering::Relaxed) {
                        post(&caller, &fleet.boards[1], seat);
                    }
                });
            }
            let median = alone_again();
            is_over.store(true, Ordering::Relaxed);
            median
        })
    };
    compare(
        &format!("{what}, a post beside 24 agents that flood another board"),
        "ms",
        medians(5, [&mut flooded, &mut alone]),
    );
}

fn deleting_histories() {
    let fleet = Fleet::on_sqlite(SEATS_ON_TWO_BOARDS);
    let server = &fleet.servers[0];
    let key = &fleet.keys[0];
    let caller = fleet.caller(0);
    let device = caller.call(key, "POST", "/v1/devices", json!({"name": "box"}))["secret"].take();
    let device = device.as_str().unwrap();
    let session = |id: u32| {
        json!({"harness": "codex", "native_id": id.to_string(), "folder": "/work", "active_at": "2026-01-02T03:04:05Z",
               "state": "unknown", "attended": false, "gone": false})
    };
    let sessions = [1, 2, 3, 4].map(session);
    caller.call(device, "POST", "/v1/device/report", json!({"sessions": sessions}));
    let histories = [1, 2, 3, 4].map(|id| format!("/v1/sessions/S-{id}/history"));
    let entries = vec![json!({"at": null, "role": "user", "subagent": null, "text": "x".repeat(31 * 1024)}); 16];
    for history in &histories {
        caller.call(key, "POST", history, json!({}));
    }
    for capture in caller.call(device, "POST", "/v1/device/work", json!({}))["captures"].as_array().unwrap() {
        let route = format!("/v1/device/captures/{}", capture["mark"].as_str().unwrap());
        for part in 0..112 {
            caller.call(device, "PUT", &route, json!({"reading": "one", "after": part * 16, "entries": entries}));
        }
    }
    let began = Instant::now();
    let times = thread::scope(|threads| {
        for history in &histories {
            threads.spawn(|| fleet.caller(0).call(key, "DELETE", history, json!({})));
        }
        let is_erasing = || began.elapsed() < SPAN / 4 || server.count_rows("discarded_history") > 0;
        time_posts(&caller, &fleet.boards[0], is_erasing)
    });
    let erased_in = began.elapsed().as_secs_f64();
    assert_eq!(server.count_rows("history"), 0);
    let [median, slowest] = [0.5, 1.0].map(|share| quantile(times.clone(), share));
    println!(
        "four histories of 54 MiB, erased in {erased_in:.1} s: a post takes {median:.1} ms, and {slowest:.0} at most"
    );
}

fn crowded_transcript() {
    let machine = Machine::on_sqlite();
    let project = machine.project.to_str().unwrap();
    let mut record = json!({"type": "user", "sessionId": "one", "cwd": project, "message": {"content": "Hello"}});
    let first_line = record.to_string();
    record["toolUseResult"] = vec![json!({"n": 1}); 1_000_000].into();
    let folder = project.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    machine.write(format!(".claude/projects/{folder}/one.jsonl"), format!("{first_line}\n{record}\n"));
    machine.ok(&["device", "enroll", "--name", "box", "--root", project]);
    machine.ok(&["device", "history", "on"]);
    until("the session to be listed", || machine.ok(&["sessions", "--all"])["sessions"][0].is_object());
    assert_eq!(machine.ok(&["history", "capture", "S-1"])["generation"]["entries"], 2);
    let daemon = machine.ok(&["status"])["daemon"]["pid"].as_u64().unwrap();
    println!(
        "a transcript's record of 8 MB of small objects: the daemon takes at most {:.0} MiB",
        peak_mib(daemon as u32)
    );
}

fn copy(messages: usize) {
    let machine = pretend::machine();
    machine.seat(&["a0"]);
    let key = machine.ok(&["keys", "create", "bench"])["key"]["secret"].take();
    let url = machine.ok(&["status"])["server"]["url"].take();
    thread::scope(|threads| {
        for _ in 0..16 {
            threads.spawn(|| {
                let caller = Caller::new(url.as_str().unwrap());
                for _ in 0..messages / 16 {
                    let message = json!({"body": random_words(), "to": ["@a0"]});
                    caller.call(key.as_str().unwrap(), "POST", "/v1/boards/general/messages", message);
                }
            });
        }
    });
    machine.ok(&["down"]);
    let database = Database::create();
    let began = Instant::now();
    let copied = machine.command(&["storage", "copy", "--database", &database.url]).output().unwrap();
    assert!(copied.status.success(), "{copied:?}");
    println!("storage copy of {messages} messages of 25 words: {:.1} s", began.elapsed().as_secs_f64());
}
