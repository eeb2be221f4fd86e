//! Pairing, joining and removing, outside any session.

use std::fs;

use super::{board_with, bodies, each, say, text};
use crate::machine::{Machine, Run};

#[test]
fn each_project_pairs_on_a_board_of_its_own() {
    let machine = Machine::new();
    let first = machine.project.clone();
    let second = machine.root.join("Café Payments");
    fs::create_dir_all(second.join(".git")).unwrap();
    fs::create_dir(second.join("src")).unwrap();
    fs::write(first.join(".aboard"), "board: elsewhere").unwrap();
    for (folder, args, seat) in [
        (&first, "pair", "general member"),
        (&first, "pair", "general member-2"),
        (&second.join("src"), "pair", "cafe-payments member"),
        (&second, "pair", "cafe-payments member-2"),
        (&second, "pair --new", "cafe-payments-2 member"),
        (&second, "pair", "cafe-payments-2 member-2"),
        (&first, "pair", "general member-3"),
        (&first, "pair writer-reviewer", "project member"),
        (&first, "pair --board docs --name Ann", "docs ann"),
    ] {
        let paired = machine.command(&args.split(' ').collect::<Vec<_>>()).current_dir(folder).ok();
        assert_eq!(["board", "agent"].map(|part| paired[part]["name"].as_str().unwrap()).join(" "), seat, "{args}");
    }
    assert_eq!(machine.refused(&["pair", "--board", "docs", "--new"]), "board_exists");
    assert_eq!(fs::read_dir(&first).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(first.join(".aboard")).unwrap(), "board: elsewhere");
}

#[test]
fn invite_makes_the_first_board_and_pair_uses_it() {
    let machine = Machine::new();
    assert_eq!(machine.refused(&["read"]), "board_not_found");
    let line = machine.ok(&["invite"])["join"]["line"].as_str().unwrap().to_owned();
    assert!(line.starts_with("Join Aboard board general on localhost as member with code "), "{line}");
    assert_eq!(machine.ok(&["pair"])["board"]["name"], "general");
}

#[test]
fn a_template_gives_roles_and_whoever_joins_is_shown_the_charter() {
    let machine = Machine::new();
    let paired = machine.ok(&["pair", "writer-reviewer", "--title", "Payment\nretries"]);
    assert_eq!((&paired["agent"]["role"], &paired["board"]["title"]), (&"writer".into(), &"Payment retries".into()));
    machine.ok(&["board", "charter", "- Run the tests first."]);
    let joined = text(&machine, &["join", paired["join"]["line"].as_str().unwrap(), "--harness", "claude-code"]);
    assert!(joined.starts_with("You are @claude on general (Payment retries), as reviewer.\nYour part: "), "{joined}");
    assert!(joined.contains("Charter\n    - Run the tests first.\n"), "{joined}");
    assert_eq!(machine.ok(&["join", "--board", "general", "--role", "writer"])["agent"]["role"], "writer");
    assert_eq!(machine.refused(&["join", "--board", "general", "--role", "boss"]), "role_not_found");
    for (name, code) in
        [("Claude", "name_taken"), ("alex", "name_taken"), ("all", "name_taken"), ("a b", "invalid_name")]
    {
        assert_eq!(machine.refused(&["join", "--board", "general", "--name", name]), code);
    }
}

#[test]
fn with_several_boards_a_command_must_say_which() {
    let machine = board_with(&["ann", "bob"]);
    machine.ok(&["pair", "--board", "docs", "--name", "ann"]);
    assert_eq!(machine.refused(&["say", "x", "--as", "ann"]), "board_not_selected");
    assert_eq!(machine.command(&["say", "x", "--me"]).current_dir(&machine.tmp).refused(), "board_not_selected");
    assert_eq!(machine.refused(&["say", "x", "--as", "bob", "--board", "docs"]), "member_not_found");
    say(&machine, "bob", &["on general"]);
    say(&machine, "ann", &["on docs", "--board", "docs"]);
    assert_eq!(bodies(&machine.ok(&["read", "--board", "docs"])), ["on docs"]);
    assert_eq!(bodies(&machine.ok(&["read", "--as", "bob"])), ["on general"]);
}

#[test]
fn a_removed_agent_keeps_its_posts_and_frees_its_name_but_not_its_mail() {
    let machine = board_with(&["ann", "bob"]);
    say(&machine, "bob", &["from the first bob"]);
    let unread = say(&machine, "ann", &["for the first bob", "--to", "bob"]);
    machine.ok(&["agents", "remove", "@bob"]);
    assert_eq!(machine.refused(&["say", "x", "--as", "bob"]), "member_not_found");
    assert_eq!(machine.refused(&["say", "x", "--as", "ann", "--to", "bob"]), "member_not_found");
    assert_eq!(each(&machine.ok(&["read", "--receipts", &unread])["recipients"], "reason"), ["removed"]);
    assert_eq!(bodies(&machine.ok(&["read", "--from", "bob"])), ["from the first bob"]);
    machine.ok(&["join", "--board", "general", "--name", "bob"]);
    assert!(bodies(&machine.ok(&["inbox", "--as", "bob"])).is_empty());
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn prune_spares_agents_that_are_present_or_were_lately() {
    let machine = board_with(&["ann", "bob"]);
    let ann = super::http::Api::person(&machine).agent("ann");
    ann.ok("PUT", "/v1/me/seat", serde_json::json!({ "session": "one" }));
    assert!(each(&machine.ok(&["agents", "prune"])["agents"], "name").is_empty());
    assert_eq!(each(&machine.ok(&["agents", "prune", "--older-than", "0", "--dry-run"])["agents"], "name"), ["bob"]);
    assert_eq!(each(&machine.ok(&["agents", "prune", "--older-than", "0"])["agents"], "name"), ["bob"]);
    assert_eq!(each(&machine.ok(&["agents"])["agents"], "name"), ["ann"]);
}

#[test]
fn resume_replaces_a_token_that_no_longer_works() {
    let machine = board_with(&["ann"]);
    fs::write(machine.aboard_home.join("config/servers/local/agents/general/ann"), "stale").unwrap();
    let refusal = machine.run(&["say", "x", "--as", "ann"]).stderr;
    assert!(refusal.starts_with("Error (unauthorized)") && refusal.contains("aboard resume"), "{refusal}");
    machine.ok(&["resume", "ann"]);
    say(&machine, "ann", &["back"]);
}
