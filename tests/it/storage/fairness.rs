//! Writes that wait for a lock: whom they hold up, and what becomes of them.

use postgres::Client;
use serde_json::{Value, json};

use super::{at_once, bodies, history, new_agent, team};
use crate::board::http::MESSAGES;
use crate::machine::{Run, poll, until};
use crate::team::Team;
use crate::team::server::TeamServer;

/// Another replica, which has this board's lock until it is dropped.
pub fn holding(server: &TeamServer, board: &str) -> Client {
    let mut rival = server.database.as_ref().unwrap().client();
    rival.batch_execute(&format!("BEGIN; SELECT 1 FROM boards WHERE name = '{board}' FOR UPDATE")).unwrap();
    rival
}

pub fn waiting_connections(server: &TeamServer) -> i64 {
    server.count_rows("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_held_board_takes_one_connection_and_its_refused_writes_spoil_no_others() {
    let (server, admin) = team();
    admin.ok("POST", "/v1/boards", json!({"name": "other"}));
    admin.ok("POST", "/v1/boards/general/tasks", json!({"title": "Heard of"}));
    let rival = holding(&server, "general");
    let post = |number: usize| {
        let draft = match number % 8 {
            // The first is refused before it has written anything, and the second after.
            3 => json!({"body": "refused", "reply_to": 999}),
            6 => json!({"body": "refused", "task": "T-1", "to": ["@nobody"]}),
            _ => json!({"body": format!("{number:02}")}),
        };
        let keyed = admin.with("Idempotency-Key", &number.to_string());
        until("an answer", || {
            Some(keyed.send("POST", MESSAGES, draft.to_string().as_bytes()).0).filter(|it| *it != 503)
        })
    };
    let statuses = std::thread::scope(|scope| {
        let posters = scope.spawn(|| at_once(24, post));
        until("a post to wait", || waiting_connections(&server) > 0);
        admin.ok("POST", "/v1/boards/other/messages", json!({"body": "not held up"}));
        assert!(waiting_connections(&server) <= 1);
        drop(rival);
        posters.join().unwrap()
    });
    let is_good = |number: &usize| ![3, 6].contains(&(number % 8));
    assert_eq!(statuses, (0..24).map(|number| if is_good(&number) { 200 } else { 404 }).collect::<Vec<_>>());
    let messages = history(&admin, 0);
    let mut stored = bodies(&messages);
    stored.sort_unstable();
    assert_eq!(stored, (0..24).filter(is_good).map(|number| format!("{number:02}")).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_heartbeat_locks_boards_in_their_own_order_and_not_in_the_requests() {
    let (server, admin) = team();
    admin.ok("POST", "/v1/boards", json!({"name": "later"}));
    let seat = |board| -> Value {
        json!({"agent": new_agent(&admin, board, "ann")["agent"]["id"], "generation": 0, "presence": "idle"})
    };
    let report = json!({"seats": [seat("later"), seat("general")]}).to_string();
    let mut rival = holding(&server, "general");
    std::thread::scope(|scope| {
        scope.spawn(|| until("the heartbeat", || admin.send("POST", "/v1/presence", report.as_bytes()).0 == 200));
        until("the heartbeat to wait", || waiting_connections(&server) > 0);
        let second_lock = rival.batch_execute("SELECT 1 FROM boards WHERE name = 'later' FOR UPDATE NOWAIT");
        drop(rival);
        second_lock.expect("the heartbeat holds no board while it waits for an earlier one");
    });
}

#[test]
fn a_command_waits_for_as_long_as_a_restore_holds_the_database() {
    let team = Team::new();
    let restore = team.server.hold_database();
    let refusals = || team.server.log().matches(r#""error":"database_busy""#).count();
    let said = std::thread::scope(|scope| {
        let sayer = scope.spawn(|| team.alex.command(&["say", "--me", "Worth the wait"]).run());
        // Each refusal takes two seconds, and any other kind is given up on after ten.
        poll(2 * crate::machine::TIMEOUT, || refusals() >= 7 || sayer.is_finished());
        drop(restore);
        sayer.join().unwrap()
    });
    assert!(said.code == Some(0) && said.stderr.contains("aiting") && refusals() >= 7, "{said:#?}");
    assert_eq!(bodies(&history(&team.server.admin(), 0)), ["Worth the wait"]);
}
