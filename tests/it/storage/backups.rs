//! `aboard storage`. Under `scripts/with-postgres`, the servers here are on PostgreSQL too.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::load::Load;
use super::{bodies, history, host, new_agent, replica};
use crate::board::http::{Api, MESSAGES};
use crate::delivery::session::{Session, numbers, say};
use crate::machine::{Machine, Run};
use crate::postgres::Database;
use crate::team::server::TeamServer;

fn read(machine: &Machine) -> Vec<String> {
    bodies(machine.ok(&["read"])["messages"].as_array().unwrap()).into_iter().map(String::from).collect()
}

#[test]
fn a_backup_taken_under_load_is_one_moment_and_a_running_server_goes_back_to_it() {
    let machine = host();
    let server = TeamServer::start(&machine);
    let admin = server.admin();
    let data = server.data.to_str().unwrap();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    let load = Load::start(std::slice::from_ref(&admin));
    load.let_write(30);
    let events = machine.ok(&["storage", "backup", "b.db", "--data", data])["events"].as_u64().unwrap() as usize;
    load.let_write(10);
    let acknowledged = load.stop();
    assert_eq!(machine.project.join("b.db").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&machine.project).unwrap().count(), 1);

    let stream = admin.stream();
    let old_epoch = epoch(&admin);
    assert_eq!(machine.refused(&["storage", "restore", "b.db", "--data", data]), "database_not_empty");
    assert_eq!(history(&admin, 0), acknowledged);
    machine.ok(&["storage", "restore", "b.db", "--data", data, "--replace"]);
    stream.rest();
    assert!(events > 30);
    assert_eq!(history(&admin, 0), acknowledged[..events - 1]);
    assert_eq!(
        admin.with("Aboard-Epoch", &old_epoch).refused("POST", MESSAGES, r#"{"body":"x"}"#),
        "409 epoch_changed"
    );
    let posted = admin.with("Aboard-Epoch", &epoch(&admin)).post(json!({"body": "afterwards"}));
    assert_eq!(posted["message"]["seq"], events + 1);
}

fn epoch(api: &Api) -> String {
    api.stream().find("data:").split('"').nth(3).unwrap().to_owned()
}

#[test]
fn a_seated_session_carries_on_after_its_own_server_is_restored() {
    restore_under_a_session(&Machine::new(), &[]);
}

#[test]
fn a_seated_session_carries_on_after_a_running_team_server_is_restored() {
    let machine = host();
    let server = TeamServer::start(&machine);
    assert_eq!(machine.command(&["login", &server.url]).run_with_input(server.admin_key()).code, Some(0));
    restore_under_a_session(&machine, &["--data", server.data.to_str().unwrap()]);
}

fn restore_under_a_session(machine: &Machine, which: &[&str]) {
    // At the time of the backup, another session has the seat.
    let earlier = Session::seated(machine);
    machine.ok(&[&["storage", "backup", "b.db"], which].concat());
    earlier.command(&["leave"]).ok();
    let session = Session::open(machine, "second");
    session.command(&["resume", "claude"]).ok();
    let lost = say(machine, &["--me", "After the backup"]);
    let (_, waiter) = session.woken(session.start_hook("stop", "Stop"));
    session.wait_receipt(lost, "received");

    machine.ok(&[&["storage", "restore", "b.db", "--replace"], which].concat());
    assert_eq!(say(machine, &["--me", "After the restore"]), lost);
    let (wake, _waiter) = session.woken(waiter);
    assert!(numbers(&wake) == [lost] && wake.contains("After the restore"), "{wake}");
    session.wait_receipt(lost, "received");
    session.command(&["say", "Still here"]).ok();
    assert_eq!(read(machine), ["After the restore", "Still here"]);
}

#[test]
fn a_backup_restores_on_a_new_machine_with_its_search_and_its_retractions() {
    let old = Machine::new();
    let new = Machine::on_sqlite();
    old.seat(&["ann"]);
    let [kept, gone] = ["café opens", "café closes"].map(|body| say(&old, &["--as", "ann", body]));
    old.ok(&["retract", &gone.to_string()]);
    let file = old.project.join("b.db");
    old.ok(&["storage", "backup", "b.db"]);
    new.ok(&["storage", "restore", file.to_str().unwrap()]);
    assert_eq!(new.ok(&["audit", "verify"]), old.ok(&["audit", "verify"]));
    assert_eq!(bodies(new.ok(&["search", "cafe"])["messages"].as_array().unwrap()), ["café opens"]);
    new.ok(&["retract", &kept.to_string()]);
    assert_eq!(new.ok(&["search", "cafe"])["messages"], json!([]));
}

#[test]
fn a_mistake_or_a_damaged_backup_changes_nothing() {
    let machine = Machine::new();
    assert_eq!(machine.refused(&["storage", "backup", "b.db"]), "database_missing");
    machine.seat(&["ann"]);
    say(&machine, &["--me", "pay 10"]);
    machine.ok(&["storage", "backup", "b.db"]);
    say(&machine, &["--me", "later"]);
    fs::write(machine.project.join("notes"), "some notes").unwrap();
    fs::create_dir(machine.project.join("forged")).unwrap();
    let forged = machine.project.join("forged/aboard.db");
    fs::copy(machine.project.join("b.db"), &forged).unwrap();
    let forgery = "UPDATE events SET payload = replace(payload, '10', '99')";
    rusqlite::Connection::open(forged).unwrap().execute(forgery, []).unwrap();
    for (arguments, code) in [
        (&["backup", "notes"][..], "file_exists"),
        (&["backup", "nowhere/b.db"], "file_error"),
        (&["restore", "b.db"], "database_not_empty"),
        (&["restore", "missing.db", "--replace"], "database_missing"),
        (&["restore", "notes", "--replace"], "database_foreign"),
        (&["restore", "forged/aboard.db", "--replace"], "record_broken"),
        (&["restore", "b.db", "--replace", "--board", "general"], "usage"),
        (&["copy", "--data", "forged"], "usage"),
        (&["copy", "--database", "mysql://db"], "database_url_invalid"),
    ] {
        assert_eq!(machine.refused(&[&["storage"], arguments].concat()), code, "{arguments:?}");
    }
    assert_eq!(read(&machine), ["pay 10", "later"]);
    let kept = machine.run(&["storage", "backup", "evidence.db", "--data", "forged", "--json"]);
    assert_eq!((kept.code, &kept.json()["broken"]), (Some(3), &json!([{"board": "general", "seq": 3}])));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_copy_in_postgresql_answers_as_the_original_did_and_takes_new_writes() {
    let machine = host();
    let database = Database::create();
    machine.seat(&["ann", "bob"]);
    let person = Api::person(&machine);
    for number in 0..120 {
        person.post(json!({"body": format!("naïve \u{1f600} '?1' {number}")}));
    }
    machine.ok(&["say", "--as", "ann", "--reply", "5", "an answer"]);
    machine.ok(&["react", "5", "tada", "--me"]);
    let secret = machine.ok(&["keys", "create", "kept"])["key"]["secret"].take();
    let paths = ["messages?limit=1000", "events", "messages/5/receipts", "search?q=naive+17"];
    let answers =
        |api: &Api| -> Vec<Value> { paths.iter().map(|path| api.get(&format!("/v1/boards/general/{path}"))).collect() };
    let before = answers(&person);
    machine.ok(&["down"]);

    let copy = ["storage", "copy", "--database", &database.url];
    assert_eq!(machine.ok(&copy)["events"], 125);
    assert_eq!(machine.refused(&copy), "database_not_empty");
    let server = replica(&machine, &database.url);
    let person = server.api().bearing(secret.as_str().unwrap());
    assert_eq!(answers(&person), before);
    person.ok("POST", "/v1/boards", json!({"name": "other"}));
    new_agent(&person, "general", "cat");
    assert_eq!(person.post(json!({"body": "next"}))["message"]["seq"], 127);
}
