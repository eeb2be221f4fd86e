//! A team server under load.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::figures::{compare, medians, peak_mib, quantile, resident_mib};
use crate::fleet::Fleet;

const FEW_SEATS: usize = 500;
const MANY_SEATS: usize = 10_000;
const CROWD_SEATS: usize = 100_000;
/// Long enough for every seat to report, and for a sweep.
const CROWD_ROUND: Duration = Duration::from_secs(20);
const WRITERS: usize = 64;
const RATE: u32 = 500;
const ROUND: Duration = Duration::from_secs(3);
const MINUTE: Duration = Duration::from_mins(1);

pub fn posts() {
    flood("SQLite", &Fleet::on_sqlite(FEW_SEATS));
}

pub fn on_postgres() {
    for replicas in [1, 2] {
        let what = format!("PostgreSQL, replicas: {replicas}");
        let fleet = Fleet::on_postgres(FEW_SEATS, replicas);
        flood(&what, &fleet);
        let delays = fleet.pace(RATE / 5, ROUND * 3);
        let [p50, p99] = [0.5, 0.99].map(|share| quantile(delays.clone(), share));
        println!("{what}, {} posts a second: p50 {p50:.1} ms, p99 {p99:.1} ms", RATE / 5);
    }
    crate::bounds::on_postgres();
}

fn flood(what: &str, fleet: &Fleet) {
    let rates = medians(5, [&mut || fleet.flood(WRITERS, ROUND), &mut bare_commits]);
    compare(&format!("{what}, {WRITERS} writers, against bare commits"), "a second", rates);
}

/// Commits a second of SQLite alone: one row each, synced as the server syncs and on the same disk.
fn bare_commits() -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let database = rusqlite::Connection::open(folder.path().join("bare.db")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (body)").unwrap();
    let mut insert = database.prepare("INSERT INTO rows VALUES (?1)").unwrap();
    let began = Instant::now();
    let mut commits = 0;
    while began.elapsed() < ROUND / 2 {
        commits += insert.execute(["x".repeat(200)]).unwrap();
    }
    commits as f64 / began.elapsed().as_secs_f64()
}

pub fn scale() {
    against_few_seats(&Fleet::on_sqlite(MANY_SEATS), MANY_SEATS, 7, ROUND);
}

pub fn crowd() {
    let fleet = Fleet::on_sqlite(CROWD_SEATS);
    against_few_seats(&fleet, CROWD_SEATS, 3, CROWD_ROUND);
    println!("{WRITERS} writers, with no heartbeats: {:.0} posts a second", fleet.flood(WRITERS, ROUND));
}

fn against_few_seats(many: &Fleet, seats: usize, rounds: usize, round: Duration) {
    let few = &Fleet::on_sqlite(FEW_SEATS);
    let p99 = |fleet: &Fleet| quantile(fleet.pace(RATE, round), 0.99);
    let what = format!("p99 from post to stream, {seats} seats against {FEW_SEATS}");
    compare(&what, "ms", medians(rounds, [&mut || p99(many), &mut || p99(few)]));
    compare("the server's peak memory", "MiB", [many, few].map(|fleet| peak_mib(fleet.servers[0].pid())));
}

/// While the posts go on, streams open and close, a seat changes hands, and inboxes are emptied.
pub fn churn() {
    let fleet = Fleet::on_sqlite(MANY_SEATS);
    fleet.is_churning.store(true, std::sync::atomic::Ordering::Relaxed);
    let server = &fleet.servers[0];
    for minute in 1..=10 {
        let arrivals = thread::scope(|threads| {
            threads.spawn(|| churn_for_a_minute(&fleet));
            fleet.pace(RATE, MINUTE).len()
        });
        let log = server.data.join("aboard.db-wal").metadata().unwrap().len() as f64 / f64::from(1 << 20);
        println!("minute {minute}: {:.1} MiB, log {log:.1} MiB, {arrivals} arrivals", resident_mib(server.pid()));
    }
}

fn churn_for_a_minute(fleet: &Fleet) {
    let caller = fleet.caller(0);
    let began = Instant::now();
    while began.elapsed() < MINUTE {
        let seats = &fleet.any_board().seats;
        let reader = &seats[0].token;
        let mover = &seats[seats.len() / 2].token;
        let _open = fleet.caller(0).stream(mover);
        caller.call(mover, "DELETE", "/v1/me/seat", json!({}));
        caller.call(mover, "PUT", "/v1/me/seat", json!({"session": fastrand::u64(..).to_string()}));
        let claimed = caller.call(reader, "POST", "/v1/me/inbox/claim", json!({"holder": "bench", "limit": 100}));
        let seqs: Vec<_> = claimed["messages"].as_array().unwrap().iter().map(|message| &message["seq"]).collect();
        caller.call(reader, "POST", "/v1/me/inbox/ack", json!({"seqs": seqs}));
        thread::sleep(Duration::from_millis(50));
    }
}
