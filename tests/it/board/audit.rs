//! The record shows whatever is done to the database behind the server's back.

use std::fs;

use super::{say, sqlite_board_with};
use crate::machine::Machine;

const ERASE_EVENT: &str = "UPDATE events SET payload = NULL, salt = NULL WHERE seq = 4";
const ERASE_BODY: &str = "UPDATE messages SET body = '' WHERE seq = 4";

#[track_caller]
fn problems(machine: &Machine) -> String {
    let finished = machine.run(&["audit", "verify", "--json"]);
    assert_eq!((finished.code, &finished.json()["ok"]), (Some(3), &false.into()), "{finished:#?}");
    finished.json()["problems"].to_string()
}

#[test]
fn every_kind_of_tampering_is_found() {
    let machine = sqlite_board_with(&["ann", "bob"]);
    say(&machine, "ann", &["pay 10 to café \u{1f600}"]);
    say(&machine, "bob", &["--reply", "4", "agreed"]);
    machine.ok(&["react", "5", "tada", "--me"]);
    assert_eq!(machine.ok(&["audit", "verify"])["events"], 6);
    machine.ok(&["down"]);
    let database = machine.aboard_home.join("data/aboard.db");
    let honest = fs::read(&database).unwrap();
    let forge = |seq: u32| {
        format!(
            "INSERT INTO messages (board_id, seq, at, sender_id, urgent, expects_reply, to_all, bytes, targets, body, options)
             VALUES (1, {seq}, 0, 1, 0, 0, 1, 6, 'all', 'forged', '[]')"
        )
    };
    for (sql, problem) in [
        ("UPDATE messages SET body = 'pay 99' WHERE seq = 4", "not the one in the record"),
        ("UPDATE messages SET sender_id = 1 WHERE seq = 4", "not the one in the record"),
        ("DELETE FROM messages WHERE seq = 5", "message is missing"),
        (&forge(3), "record does not hold"),
        (&forge(50), "ends before"),
        ("UPDATE events SET payload = replace(payload, '10', '99') WHERE seq = 4", "was changed"),
        ("UPDATE events SET payload = NULL, salt = NULL WHERE seq = 4; DELETE FROM messages WHERE seq = 4", "missing"),
        (&format!("{ERASE_EVENT}; {ERASE_BODY}"), "nobody retracted"),
        (ERASE_EVENT, "nobody retracted"),
        (ERASE_BODY, "nobody retracted"),
        ("UPDATE events SET payload = NULL, salt = NULL WHERE seq = 6", "missing or was changed"),
        ("UPDATE events SET actor = 'bob' WHERE seq = 4", "match its hash"),
        ("DELETE FROM events WHERE seq = 2", "does not follow"),
        ("DELETE FROM events WHERE seq = 6; UPDATE boards SET head = 5", "seen last time"),
    ] {
        fs::write(&database, &honest).unwrap();
        rusqlite::Connection::open(&database).unwrap().execute_batch(sql).unwrap();
        assert!(problems(&machine).contains(problem), "{sql}: {}", problems(&machine));
        machine.ok(&["down"]);
    }
    machine.ok(&["audit", "verify", "--forget"]);
    assert_eq!(machine.ok(&["audit", "verify"])["events"], 5);
}

#[test]
fn a_kind_of_event_that_the_server_does_not_know_is_withheld_from_agents() {
    use sha2::{Digest, Sha256};

    let machine = sqlite_board_with(&["ann"]);
    // As a newer server on the same database would have written it.
    let payload = r#"{"kind":"whisper","text":"Not for agents"}"#;
    let digest = hex::encode(Sha256::digest(format!(r#"{{"payload":{payload},"salt":"s"}}"#)));
    let sql = "UPDATE events SET kind = 'whisper', payload = ?1, salt = 's', digest = ?2 WHERE seq = 2";
    let database = rusqlite::Connection::open(machine.aboard_home.join("data/aboard.db")).unwrap();
    assert_eq!(database.execute(sql, [payload, &digest]).unwrap(), 1);

    let person = super::http::Api::person(&machine);
    assert_eq!(person.get("/v1/boards/general/events")["events"][1]["payload"]["text"], "Not for agents");
    let events = person.agent("ann").get("/v1/boards/general/events")["events"].take();
    assert_eq!(events[0]["payload"]["kind"], "board_created");
    assert!(events[1]["withheld"] == true && events[1]["payload"].is_null(), "{events}");
}
