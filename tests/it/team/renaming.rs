//! Giving a person another handle.

use serde_json::{Value, json};

use super::Team;
use crate::board::{bodies, each, say};
use crate::machine::Machine;

/// Each message's author, and that author's person.
fn authors(machine: &Machine) -> Vec<String> {
    let read = machine.ok(&["read", "--me", "--board", "general"]);
    let author = |message: &Value| {
        let from = &message["from"];
        format!("{} of {}", from["name"].as_str().unwrap(), from["owner"].as_str().unwrap())
    };
    read["messages"].as_array().unwrap().iter().map(author).collect()
}

#[test]
fn a_renamed_person_keeps_what_is_theirs_and_the_record_still_verifies() {
    let team = Team::new();
    let sam = team.colleague("name");
    sam.ok(&["join", "--board", "general", "--name", "bob"]);
    let first = sam.ok(&["say", "--me", "Before"])["message"]["seq"].to_string();
    sam.ok(&["ask", "Which one?", "--as", "bob"]);
    sam.ok(&["task", "new", "A part", "--me"]);
    sam.ok(&["task", "claim", "T-1", "--me"]);

    sam.ok(&["people", "rename", "name", "sma"]);
    say(&sam, "me", &["Between"]);
    team.alex.ok(&["people", "rename", "@Sma", "Sam"]);
    say(&sam, "bob", &["After"]);

    assert_eq!(sam.ok(&["agents"])["people"], json!(["alex", "sam"]));
    assert_eq!(authors(&sam), ["name of name", "bob of name", "sma of sma", "bob of sam"]);
    assert_eq!(each(&sam.ok(&["attention"])["items"], "kind"), ["decision"]);
    assert_eq!(sam.ok(&["task", "show", "T-1", "--me"])["task"]["owner"], "sam");
    let reply = team.alex.ok(&["say", "--me", "--reply", &first, "Welcome"]);
    assert_eq!(reply["message"]["to"], json!(["@sam"]));
    assert!(bodies(&sam.ok(&["inbox", "--me"])).contains(&"Welcome"));
    assert_eq!(team.alex.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_board_that_the_person_has_left_still_verifies() {
    let team = Team::new();
    let sam = team.colleague("name");
    say(&sam, "me", &["Goodbye"]);
    team.alex.ok(&["board", "remove", "name"]);
    sam.ok(&["people", "rename", "name", "sam"]);
    assert_eq!(authors(&team.alex), ["name of name"]);
    assert_eq!(team.alex.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_handle_that_is_taken_is_refused_and_only_an_admin_renames_another() {
    let team = Team::new();
    let sam = team.colleague("sam");
    team.alex.ok(&["join", "--board", "general", "--name", "ann"]);
    for taken in ["alex", "ann", "all"] {
        assert_eq!(sam.refused(&["people", "rename", "sam", taken]), "name_taken");
    }
    assert_eq!(sam.refused(&["people", "rename", "sam", "Sam Lee"]), "invalid_name");
    assert_eq!(sam.run(&["people", "rename", "alex", "boss", "--json"]).json()["error"]["code"], "forbidden");
    assert_eq!(each(&sam.ok(&["people"])["people"], "handle"), ["alex", "sam"]);
}
