//! Nothing acknowledged is lost or doubled when replicas race or die, or PostgreSQL does.

use serde_json::{Value, json};

use super::load::Load;
use super::proxy::{Fault, Proxy};
use super::{at_once, bodies, history, host, new_agent, next_message, replicas};
use crate::board::http::MESSAGES;
use crate::machine::{Machine, until};
use crate::postgres::{Cluster, Database};

#[track_caller]
pub fn assert_chains_hold(machine: &Machine, url: &str) {
    assert_eq!(machine.ok(&["storage", "backup", "check.db", "--database", url])["ok"], true);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_killed_under_load_loses_nothing_and_the_others_stream_has_it_all() {
    let machine = host();
    let database = Database::create();
    let ([_survivor, mut victim], admins) = replicas(&machine, [&database.url; 2]);
    let stream = admins[0].stream();
    let load = Load::start(&admins);
    load.let_write(60);
    victim.kill();
    load.wait_for_a_retry();
    load.let_write(60);
    let acknowledged = load.stop();
    assert_eq!(history(&admins[0], 0), acknowledged);
    assert_eq!(acknowledged.iter().map(|_| next_message(&stream)).collect::<Vec<_>>(), acknowledged);
    assert_chains_hold(&machine, &database.url);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_outlast_a_crash_of_postgresql() {
    let machine = host();
    let mut cluster = Cluster::start();
    let (servers, admins) = replicas(&machine, [&cluster.url(); 2]);
    let stream = admins[0].stream();
    let load = Load::start(&admins);
    load.let_write(40);
    cluster.crash();
    load.wait_for_a_retry();
    assert_eq!(admins[1].refused("GET", "/healthz", ""), "503 database_unreachable");
    // It ends, and so its reader knows to fetch what it missed.
    stream.rest();
    cluster.start_again();
    load.let_write(40);
    let acknowledged = load.stop();
    assert_eq!(history(&admins[1], 0), acknowledged);
    until("a stream to stay open", || {
        let stream = admins[0].stream();
        let posted = admins[1].post(json!({"body": "back"}));
        stream.try_find(&format!(r#""seq":{}"#, posted["message"]["seq"]))
    });
    assert_chains_hold(&machine, &cluster.url());
    assert!(servers.iter().all(|server| !server.log().contains(Cluster::PASSWORD)));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_command_whose_commit_is_never_answered_posts_once() {
    let machine = host();
    let database = Database::create();
    let proxy = Proxy::before(&database);
    machine.write(machine.aboard_home.join("data/database-url"), &proxy.url);
    machine.seat(&["ann"]);
    proxy.cause(Fault::LoseCommitsAnswer);
    machine.ok(&["say", "--as", "ann", "once"]);
    assert!(proxy.is_spent());
    assert_eq!(bodies(machine.ok(&["read"])["messages"].as_array().unwrap()), ["once"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_replica_commits_and_never_announces_reaches_the_others_streams() {
    let machine = host();
    let database = Database::create();
    let proxy = Proxy::before(&database);
    let ([_survivor, mut victim], [here, there]) = replicas(&machine, [&database.url, &proxy.url]);
    let ann = here.bearing(new_agent(&here, "general", "ann")["token"].as_str().unwrap());
    let admins = here.stream();
    let anns = ann.stream();
    proxy.cause(Fault::HoldNotifications);
    there.post(json!({"body": "unannounced"}));
    assert_eq!(next_message(&anns)["body"], "unannounced");
    there.ok("PATCH", "/v1/boards/general/agents/ann", json!({"mode": "all"}));
    anns.find("event: seat");
    there.ok("DELETE", "/v1/boards/general/agents/ann", Value::Null);
    victim.kill();
    admins.find("agent_removed");
    anns.rest();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_key_at_two_replicas_at_once_makes_one_change_and_one_answer() {
    let machine = host();
    let database = Database::create();
    let (_servers, admins) = replicas(&machine, [&database.url; 2]);
    for round in 0..10 {
        let name = format!("n{round}");
        for (path, body) in [(MESSAGES, json!({"body": name})), ("/v1/keys", json!({"name": name}))] {
            let key = format!("{path} {round}");
            let answers =
                at_once(4, |index| admins[index % 2].with("Idempotency-Key", &key).ok("POST", path, body.clone()));
            assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:#?}");
        }
    }
    assert_eq!(history(&admins[0], 0).len(), 10);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn rules_that_span_boards_hold_across_replicas() {
    let machine = host();
    let database = Database::create();
    let (_servers, admins) = replicas(&machine, [&database.url; 2]);
    for round in 0..8 {
        let body = json!({"name": format!("n{round}")}).to_string();
        for path in ["/v1/boards", "/v1/keys"] {
            let mut statuses = at_once(4, |index| admins[index % 2].send("POST", path, body.as_bytes()).0);
            statuses.sort_unstable();
            assert_eq!(statuses, [200, 409, 409, 409], "{path}");
        }
        // Two keys that revoke each other must not lock their person out.
        let names = [format!("a{round}"), format!("b{round}")];
        let keys =
            names.clone().map(|name| admins[0].ok("POST", "/v1/keys", json!({"name": name}))["key"]["secret"].take());
        let mut statuses = at_once(2, |index| {
            let caller = admins[index].bearing(keys[index].as_str().unwrap());
            caller.send("DELETE", &format!("/v1/keys/{}", names[1 - index]), b"").0
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 401]);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_that_meets_a_deadlock_is_run_again() {
    let machine = host();
    let database = Database::create();
    let (_servers, [admin, _]) = replicas(&machine, [&database.url; 2]);
    admin.ok("POST", "/v1/boards", json!({"name": "other"}));
    let seat =
        |board| json!({"agent": new_agent(&admin, board, "ann")["agent"]["id"], "generation": 0, "presence": "idle"});
    let report = json!({"seats": [seat("general"), seat("other")]});
    let mut rival = database.client();
    let mut watcher = database.client();
    // Whichever side looks for the deadlock is the one undone, and the replica looks after a second.
    rival.batch_execute("SET deadlock_timeout = '1min'; BEGIN").unwrap();
    rival.batch_execute("SELECT 1 FROM boards WHERE name = 'other' FOR UPDATE").unwrap();
    std::thread::scope(|scope| {
        let reporter = scope.spawn(|| admin.ok("POST", "/v1/presence", report));
        let waiting =
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'";
        until("the replica to wait for the second board", || !watcher.query(waiting, &[]).unwrap().is_empty());
        rival.batch_execute("SELECT 1 FROM boards WHERE name = 'general' FOR UPDATE; COMMIT").unwrap();
        assert_eq!(reporter.join().unwrap()["lost"].as_array().unwrap().len(), 2);
    });
}
