use std::fs;

use serde_json::json;

use super::refused;
use crate::board::{board_with, each};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run};

#[test]
fn overlapping_paths_conflict_from_any_folder_and_any_worktree() {
    let machine = board_with(&["ann", "bob"]);
    let worktree = machine.root.join("worktree");
    for top in [&machine.project, &worktree] {
        for folder in [".git", "src/api"] {
            fs::create_dir_all(top.join(folder)).unwrap();
        }
    }
    let lock = |folder: &str, name: &str| {
        let mut command = machine.command(&["lock", name, "--as", "bob"]);
        command.current_dir(worktree.join(folder));
        command
    };
    machine.ok(&["lock", "./src/api/", "--as", "ann"]);
    machine.ok(&["lock", "database", "--as", "ann"]);
    let absolute = worktree.join("src/api/new.rs");
    let ways = [("", "src"), ("src", "api/new.rs"), ("src/api", ".."), ("", "SRC/**/*.rs"), ("src", " Database ")];
    for (folder, name) in ways.into_iter().chain([("", absolute.to_str().unwrap())]) {
        assert_eq!(lock(folder, name).refused(), "lock_held", "{name} in {folder}");
    }
    assert_eq!(lock("src/api", "./../api2").ok()["lock"]["name"], "src/api2");
    assert_eq!(lock("src/api", "new.rs").refused(), "lock_held");
    assert_eq!(lock("", "../elsewhere").refused(), "invalid_text");
    assert_eq!(each(&machine.ok(&["locks"])["locks"], "name"), ["database", "src/api", "src/api2"]);
}

#[test]
fn a_lock_is_renewed_by_its_holder_and_ends_by_time_by_a_person_or_with_its_agent() {
    let machine = board_with(&["ann", "bob"]);
    machine.ok(&["lock", "port", "--as", "ann"]);
    assert_eq!(refused(&machine, "bob", &["unlock", "port"]), "lock_held");
    assert_eq!(refused(&machine, "bob", &["lock", "port", "--wait", "1"]), "lock_held");
    machine.ok(&["lock", "PORT", "--for", "1s", "--as", "ann"]);
    assert_eq!(machine.ok(&["lock", "port", "--wait", "30", "--as", "bob"])["lock"]["holder"], "bob");

    machine.ok(&["unlock", "port", "--me"]);
    assert_eq!(refused(&machine, "bob", &["unlock", "port"]), "lock_not_found");
    machine.ok(&["lock", "port", "--as", "ann"]);
    machine.ok(&["agents", "remove", "ann"]);
    assert_eq!(machine.ok(&["locks"])["locks"], json!([]));
    machine.ok(&["lock", "port", "--as", "bob"]);
    assert_eq!(refused(&machine, "bob", &["lock", "port", "--for", "8d"]), "invalid_request");
}

#[test]
fn those_who_were_refused_are_woken_in_order() {
    let machine = Machine::new();
    let line = machine.seat(&["ann"]);
    let [first, second] = ["claude", "second"].map(|name| {
        let session = Session::open(&machine, name);
        session.command(&["join", &line, "--name", name]).ok();
        session
    });
    machine.ok(&["lock", "database", "--as", "ann"]);
    for (session, place) in [(&first, "behind 0"), (&second, "behind 1")] {
        let said = session.command(&["lock", "database"]).run().stderr;
        assert!(said.contains("(lock_held)") && said.contains(place), "{said}");
    }
    let [first_waits, second_waits] = [first.stop(), second.start_hook("stop", "Stop")];
    machine.ok(&["unlock", "database", "--as", "ann"]);
    assert!(first.woken(first_waits).0.contains("The lock that you were refused is yours"));
    assert_eq!(each(&machine.ok(&["locks"])["locks"], "holder"), ["claude"]);

    first.command(&["lock", "database", "--for", "1s"]).ok();
    assert!(second_waits.wake().contains("The lock that you were refused is yours"));
    machine.ok(&["audit", "verify"]);
}
