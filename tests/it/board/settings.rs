//! `board`, `delivery` and `keys`.

use super::http::{Api, MESSAGES};
use super::{board_with, bodies, each, say, text};

#[test]
fn an_archived_board_is_read_only_until_it_is_restored() {
    let machine = board_with(&["ann"]);
    let seq = say(&machine, "ann", &["kept"]);
    machine.ok(&["board", "new", "Docs", "--title", "The manual"]);
    assert_eq!(machine.refused(&["board", "new", "docs"]), "board_exists");
    assert_eq!(machine.refused(&["board", "archive", "general", "--board", "docs"]), "usage");
    machine.ok(&["board", "archive", "General"]);
    let changes: [&[&str]; 5] = [
        &["say", "x", "--as", "ann"],
        &["react", &seq, "+1", "--me"],
        &["join"],
        &["invite"],
        &["board", "title", "x"],
    ];
    for change in changes {
        assert_eq!(machine.refused(&[change, &["--board", "general"]].concat()), "board_archived", "{change:?}");
    }
    assert_eq!(bodies(&machine.ok(&["read", "--as", "ann"])), ["kept"]);
    assert!(text(&machine, &["boards"]).contains("general  archived"));
    assert_eq!(text(&machine, &["board", "title"]), "docs: The manual\n", "the one open board is meant");
    assert_eq!(machine.ok(&["board", "restore"])["board"]["name"], "general");
    assert_eq!(machine.ok(&["board", "title", "Ours", "--as", "ann"])["board"]["title"], "Ours");
}

#[test]
fn the_mode_decides_what_would_wake_an_agent() {
    let machine = board_with(&["ann", "bob"]);
    let ann = Api::person(&machine).agent("ann");
    let kinds: [(&str, &[&str]); 5] = [
        ("bob", &["to all"]),
        ("bob", &["direct", "--to", "ann"]),
        ("bob", &["a question", "--expect-reply"]),
        ("bob", &["urgent", "--urgent"]),
        ("me", &["from a person"]),
    ];
    for (who, args) in &kinds {
        say(&machine, who, args);
    }
    assert_eq!(machine.ok(&["delivery", "--as", "ann"])["mode"], "focused");
    for (asked, mode, standings) in [
        ("auto", "all", "wakes wakes wakes wakes wakes"),
        ("Humans", "humans", "mode mode mode mode wakes"),
        ("off", "off", "mode mode mode mode mode"),
        ("focused", "focused", "quiet wakes wakes wakes wakes"),
    ] {
        assert_eq!(machine.ok(&["delivery", asked, "--as", "ann"])["mode"], mode);
        assert_eq!(each(&ann.get("/v1/me/seat")["pending"], "standing").join(" "), standings);
    }
    assert_eq!(machine.refused(&["delivery", "off"]), "agent_not_selected");
    assert_eq!(machine.refused(&["delivery", "loud", "--as", "ann"]), "usage");
}

#[test]
fn an_agent_follows_the_default_midturn_policy_unless_it_has_its_own() {
    let machine = board_with(&["ann", "bob"]);
    let policies = || each(&machine.ok(&["agents"])["agents"], "midturn").join(" ");
    assert_eq!(machine.ok(&["delivery", "midturn"])["policy"], "my-agents");
    machine.ok(&["delivery", "midturn", "my-agents", "--as", "ann"]);
    machine.ok(&["delivery", "midturn", "owner-only"]);
    assert_eq!(policies(), "my-agents owner-only");
    assert_eq!(machine.refused(&["delivery", "midturn", "--inherit"]), "agent_not_selected");
    assert_eq!(machine.ok(&["delivery", "--as", "ann", "midturn", "--inherit"])["inherited"], true);
    assert_eq!(policies(), "owner-only owner-only");
}

#[test]
fn a_revoked_key_stops_working_with_the_tokens_that_it_made() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let ann = person.agent("ann");
    let stream = person.stream();
    assert_eq!(machine.refused(&["keys", "create", "test"]), "name_taken");
    let listed = &machine.ok(&["keys"])["keys"];
    assert_eq!((each(listed, "name"), each(listed, "secret")), (vec!["local", "test"], vec!["null", "null"]));
    assert_eq!(machine.refused(&["keys", "revoke", "local"]), "forbidden");
    machine.ok(&["keys", "revoke", "test"]);
    for caller in [person, ann] {
        assert_eq!(caller.refused("GET", MESSAGES, ""), "401 unauthorized");
    }
    say(&machine, "ann", &["afterwards"]);
    assert!(!stream.rest().concat().contains("afterwards"));
}
