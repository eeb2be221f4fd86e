//! A retracted body is gone from everywhere that the server keeps it, and the record still verifies.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::http::{Api, MESSAGES};
use super::{board_with, bodies, each, say, text};
use crate::machine::{Machine, until};

/// The first of these that is in any file of the server's.
fn on_disk(machine: &Machine, needles: &[String]) -> Option<String> {
    let files = fs::read_dir(machine.aboard_home.join("data")).unwrap().map(|entry| entry.unwrap().path());
    let contents: Vec<_> = files.map(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()).collect();
    needles.iter().find(|needle| contents.iter().any(|file| file.contains(*needle))).cloned()
}

#[test]
fn it_is_no_longer_read_found_or_delivered() {
    let machine = board_with(&["ann", "bob", "cat", "dan"]);
    let person = Api::person(&machine);
    let stream = person.stream();
    let dan = person.agent("dan");
    let seq = say(&machine, "ann", &["--expect-reply", "the word is marmalade"]);
    say(&machine, "bob", &["--reply", &seq, "take that back"]);
    assert_eq!(bodies(&dan.ok("POST", "/v1/me/inbox/claim", json!({}))), ["the word is marmalade"]);

    let retracted = machine.ok(&["retract", &seq, "--as", "ann"])["message"].take();
    assert_eq!(json!([retracted["body"], retracted["retracted"], retracted["replies"]]), json!(["", true, 1]));
    stream.find(r#""kind":"retraction""#);
    assert_eq!(bodies(&machine.ok(&["read"])), ["", "take that back"]);
    assert!(text(&machine, &["read"]).contains("→ all · retracted"));
    assert!(bodies(&machine.ok(&["search", "marmalade"])).is_empty());
    assert_eq!(bodies(&machine.ok(&["search", "back"])), ["take that back"]);
    assert!(bodies(&machine.ok(&["inbox", "--as", "cat"])).is_empty());
    let receipts = machine.ok(&["read", "--receipts", &seq])["recipients"].take();
    assert_eq!((each(&receipts, "name"), each(&receipts, "state")), (vec!["bob", "dan"], vec!["answered", "received"]));

    let events = machine.ok(&["audit", "verify"])["events"].take();
    machine.ok(&["retract", &seq]);
    assert_eq!(machine.ok(&["audit", "verify"])["events"], events);
}

#[test]
fn an_agent_retracts_only_its_own_and_every_reader_still_verifies() {
    let machine = board_with(&["ann", "bob", "cat"]);
    Api::person(&machine).ok("PATCH", "/v1/boards/general", json!({"policy": "recommended"}));
    let [seen, unseen] = ["seen", "unseen"].map(|body| {
        machine.ok(&["inbox", "--as", "bob"]);
        say(&machine, "ann", &["--to", "@bob", body])
    });
    assert_eq!(machine.refused(&["retract", &seen, "--as", "bob"]), "forbidden");
    assert_eq!(machine.refused(&["retract", &seen, "--as", "cat"]), "message_not_found");
    assert_eq!(machine.refused(&["retract", "1"]), "message_not_found");
    machine.ok(&["retract", &seen, "--as", "ann"]);
    machine.ok(&["board", "archive"]);
    machine.ok(&["retract", &unseen, "--board", "general"]);
    for reader in [&["--as", "ann"][..], &["--as", "bob"], &["--as", "cat"], &["--me"]] {
        assert_eq!(machine.ok(&[&["audit", "verify", "--board", "general"], reader].concat())["ok"], true);
    }
}

#[test]
fn a_late_retry_does_not_bring_it_back() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let keyed = person.with("Idempotency-Key", "once");
    let seq = keyed.post(json!({"body": "marmalade"}))["message"]["seq"].take();
    person.ok("DELETE", &format!("{MESSAGES}/{seq}"), Value::Null);
    let again = keyed.post(json!({"body": "marmalade"}))["message"].take();
    assert_eq!((&again["seq"], &again["body"]), (&seq, &json!("")));
    assert_eq!(keyed.refused("POST", "/v1/boards", r#"{"name":"other"}"#), "422 idempotency_key_reused");
}

#[test]
fn no_byte_of_it_stays_in_the_files_of_a_running_server() {
    let machine = super::sqlite_board_with(&["ann"]);
    let person = Api::person(&machine);
    let mut posts = Vec::new();
    // Enough, and of enough sizes, for pages to split and overflow and for the index to merge its parts.
    for number in 0..120 {
        let word: String = std::iter::repeat_with(fastrand::lowercase).take(32).collect();
        let draft = json!({"body": format!("{word} ").repeat([1, 3, 20, 400][number % 4])});
        let seq = person.with("Idempotency-Key", &number.to_string()).post(draft.clone())["message"]["seq"].take();
        let event = &person.get(&format!("/v1/boards/general/events?limit=1&after={}", seq.as_i64().unwrap() - 1));
        let salt = event["events"][0]["salt"].as_str().unwrap().to_owned();
        // The index leaves out what a word has in common with the one before it.
        posts.push((seq, [word[8..].to_owned(), salt, hex::encode(&Sha256::digest(draft.to_string())[..16])]));
    }
    for (seq, traces) in posts.iter().step_by(7) {
        assert!(traces.chunks(1).all(|trace| on_disk(&machine, trace).is_some()), "the scan is blind to {traces:?}");
        person.ok("DELETE", &format!("{MESSAGES}/{seq}"), Value::Null);
        assert_eq!(on_disk(&machine, traces), None);
    }
}

#[test]
fn a_long_read_only_delays_the_wiping() {
    let machine = super::sqlite_board_with(&["ann"]);
    let traces = ["marmalade".to_owned()];
    let seq = say(&machine, "ann", &["marmalade"]);
    assert!(on_disk(&machine, &traces).is_some());
    let backup = rusqlite::Connection::open(machine.aboard_home.join("data/aboard.db")).unwrap();
    backup.execute_batch("BEGIN").unwrap();
    assert_eq!(backup.query_row("SELECT body FROM messages", [], |row| row.get(0)), Ok(traces[0].clone()));
    machine.ok(&["retract", &seq]);
    say(&machine, "ann", &["writes go on"]);
    drop(backup);
    until("the files to be wiped", || on_disk(&machine, &traces).is_none());
}
