//! A task's words can be taken back, as a message's can.

use std::fs;

use serde_json::Value;

use crate::board::{board_with, text};
use crate::devices::played::{WHERE, scene};
use crate::machine::Machine;

const SECRET: &str = "swordfish";

fn seq_of(answer: Value) -> String {
    answer["task"]["seq"].to_string()
}

#[test]
fn each_piece_of_a_task_can_be_retracted_and_is_then_nowhere() {
    let machine = Machine::on_sqlite();
    machine.seat(&["ann", "bob"]);
    let as_ann = |args: &[&str]| seq_of(machine.ok(&[args, &["--as", "ann"]].concat()));
    let mut entries = vec![as_ann(&["task", "new", "Use swordfish", "--goal", SECRET, "--accept", SECRET])];
    as_ann(&["task", "claim", "T-1"]);
    entries.push(as_ann(&["task", "note", "T-1", "It is swordfish."]));
    entries.push(as_ann(&["task", "link", "T-1", "https://example.com/swordfish"]));
    entries.push(as_ann(&["handoff", "write", "T-1", "Log in with swordfish."]));
    entries.push(as_ann(&["task", "done", "T-1", "swordfish works."]));
    entries.push(seq_of(machine.ok(&["task", "reject", "T-1", "Not swordfish!"])));
    as_ann(&["task", "done", "T-1", "Mended."]);

    for entry in &entries {
        machine.ok(&["retract", entry, "--me"]);
    }
    let readings: [&[&str]; 6] = [
        &["task", "show", "T-1"],
        &["handoff", "show", "T-1"],
        &["log"],
        &["attention"],
        &["search", "Use"],
        &["inbox", "--as", "ann"],
    ];
    for reading in readings {
        let printed = text(&machine, &[reading, &["--json"]].concat());
        assert!(!printed.contains(SECRET), "{reading:?}: {printed}");
    }
    machine.ok(&["audit", "verify"]);
    machine.ok(&["task", "accept", "T-1"]);
    machine.ok(&["down"]);
    for file in fs::read_dir(machine.aboard_home.join("data")).unwrap().map(|entry| entry.unwrap().path()) {
        let bytes = fs::read(&file).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(SECRET), "{}", file.display());
    }
}

#[test]
fn only_its_author_or_an_owner_of_the_board_retracts_an_entry_and_is_told_of_copies() {
    let machine = board_with(&["ann", "bob"]);
    let first = seq_of(machine.ok(&["task", "new", "Work", "--goal", SECRET, "--as", "ann"]));
    let copy = seq_of(machine.ok(&["task", "note", "T-1", "It is swordfish, I said.", "--as", "ann"]));
    assert_eq!(machine.refused(&["retract", &first, "--as", "bob"]), "forbidden");
    assert!(text(&machine, &["retract", &first, "--as", "ann"]).contains(&format!("aboard retract --as ann {copy}")));
    machine.ok(&["retract", &first, "--as", "ann"]);
    machine.ok(&["audit", "verify"]);
}

#[test]
fn a_retracted_handoff_starts_no_successor() {
    let (machine, device) = scene();
    machine.ok(&["task", "new", "Work"]);
    machine.ok(&[&["handoff", "write", "T-1", "Log in with swordfish."], &WHERE[..]].concat());
    assert!(device.newest().to_string().contains(SECRET));
    let log = machine.ok(&["task", "show", "T-1"])["log"].take();
    let handoff = log.as_array().unwrap().iter().find(|entry| entry["action"] == "handoff").unwrap();
    machine.ok(&["retract", &handoff["seq"].to_string(), "--me"]);
    assert_eq!(device.orders(), [Value::Null; 0]);
    assert!(!machine.ok(&["dispatch", "show", "D-1"]).to_string().contains(SECRET));
}
