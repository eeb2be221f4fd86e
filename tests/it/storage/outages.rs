//! Faults that take long to play out. `make test-long` runs them.

use rustix::process::Signal;
use serde_json::json;

use super::fairness::{holding, waiting_connections};
use super::load::Load;
use super::replicas::assert_chains_hold;
use super::{history, host, next_message, replica, replicas, team};
use crate::board::http::MESSAGES;
use crate::machine::{TIMEOUT, poll, until};
use crate::postgres::Cluster;

#[test]
#[ignore = "needs PostgreSQL"]
fn failover_to_a_synchronous_standby_under_load_loses_and_doubles_nothing() {
    let machine = host();
    let mut primary = Cluster::start();
    let standby = primary.synchronous_standby();
    let hosts = format!("127.0.0.1:{},127.0.0.1:{}", primary.port, standby.port);
    let url = format!("postgres://aboard:{}@{hosts}/postgres?target_session_attrs=read-write", Cluster::PASSWORD);
    let (_servers, admins) = replicas(&machine, [&url; 2]);
    let stream = admins[0].stream();
    let load = Load::start(&admins);
    load.let_write(200);
    primary.crash();
    load.wait_for_a_retry();
    stream.rest();
    assert_eq!(standby.psql("SELECT pg_promote()"), "t");
    load.let_write(200);
    let acknowledged = load.stop();
    assert_eq!(history(&admins[1], 0), acknowledged);
    until("a stream to carry the other replica's post", || {
        let stream = admins[0].stream();
        let posted = admins[1].post(json!({"body": "back"}));
        stream.try_find(&format!(r#""seq":{}"#, posted["message"]["seq"]))
    });
    assert_chains_hold(&machine, &url);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_that_freezes_with_a_board_locked_loses_the_lock_and_catches_up() {
    let machine = host();
    let (server, admin) = team();
    let url = &server.database.as_ref().unwrap().url;
    let victim = replica(&machine, url);
    let at_victim = victim.api().bearing(&server.admin_key());
    let victims_stream = at_victim.stream();
    let post = |api: &crate::board::http::Api| {
        api.with("Idempotency-Key", "one").send("POST", MESSAGES, br#"{"body": "sent twice"}"#)
    };
    let rival = holding(&server, "general");
    let mut acknowledged = std::thread::scope(|scope| {
        let frozen_request = scope.spawn(|| post(&at_victim));
        until("the victim to wait for the board", || waiting_connections(&server) > 0);
        victim.signal(Signal::STOP);
        drop(rival);
        let load = Load::start(std::slice::from_ref(&admin));
        load.wait_for_a_retry();
        load.let_write(40);
        let acknowledged = load.stop();
        victim.signal(Signal::CONT);
        assert_eq!(frozen_request.join().unwrap().0, 503);
        acknowledged
    });
    let [here, there] = [&admin, &at_victim].map(post);
    assert_eq!(here, there);
    acknowledged.push(here.1["message"].clone());
    assert_eq!(history(&at_victim, 0), acknowledged);
    assert_eq!(acknowledged.iter().map(|_| next_message(&victims_stream)).collect::<Vec<_>>(), acknowledged);
    assert_chains_hold(&machine, url);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn readers_that_take_nothing_are_cut_off() {
    let (server, admin) = team();
    let key = server.admin_key();
    let _stream = server.send_head(&key, "GET /v1/stream", "");
    for _ in 0..140 {
        admin.post(json!({"body": "-".repeat(65_000)}));
    }
    let _pages: Vec<_> = (0..32).map(|_| server.send_head(&key, &format!("GET {MESSAGES}?limit=1000"), "")).collect();
    until("the unread pages to use up the quota", || admin.send("GET", "/v1/me", b"").0 == 503);
    let has_no_stream = || {
        let metrics = admin.open("GET", "/metrics", b"").into_body().read_to_string().unwrap();
        metrics.contains("aboard_streams 0")
    };
    assert!(poll(4 * TIMEOUT, has_no_stream).is_some());
}
