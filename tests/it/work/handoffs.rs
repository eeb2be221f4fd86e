use serde_json::json;

use super::{acting, ann_at_work, notices, refused, task};
use crate::board::{each, say, text};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run};

#[test]
fn a_handoff_gathers_the_state_and_the_record_shows_who_took_over() {
    let machine = ann_at_work();
    let handoff = |who, rest: &[&str]| machine.ok(&acting(who, &[&["handoff"], rest].concat()));
    assert_eq!(refused(&machine, "bob", &["handoff", "take", "T-1"]), "handoff_not_found");
    task(&machine, "ann", &["link", "T-1", "https://example.com/plan"]);
    let open = say(&machine, "ann", &["--task", "T-1", "--to", "cat", "--expect-reply", "Which index?"]);
    let settled = say(&machine, "ann", &["--task", "T-1", "--to", "cat", "--expect-reply", "Which port?"]);
    say(&machine, "cat", &["--reply", &settled, "80"]);

    handoff("ann", &["write", "T-1", "A first draft"]);
    let second = &handoff("ann", &["write", "T-1", "The index is next", "--to", "bob"])["handoff"];
    assert_eq!([&second["version"], &second["state"]], [&json!(2), &json!("active")]);
    assert_eq!(
        (second["questions"].to_string(), each(&second["evidence"], "url")),
        (format!("[{open}]"), vec!["https://example.com/plan"])
    );
    assert_eq!(notices(&machine, "bob"), ["@ann wrote a handoff on T-1 for you. Take it before you start."]);
    assert_eq!(task(&machine, "me", &["show", "T-1"])["owner"], "ann");

    assert_eq!(refused(&machine, "cat", &["handoff", "take", "T-1"]), "task_not_yours");
    assert!(text(&machine, &["handoff", "take", "T-1", "--as", "bob"]).contains("    The index is next\n"));
    assert_eq!(refused(&machine, "ann", &["task", "done", "T-1", "Late"]), "task_not_yours");
    assert_eq!(refused(&machine, "ann", &["handoff", "take", "T-1"]), "task_taken");

    handoff("bob", &["write", "T-1", "Only the tests are left"]);
    let chain = &handoff("cat", &["take", "T-1"])["chain"];
    assert_eq!([each(chain, "by"), each(chain, "taken_by")], [["ann", "ann", "bob"], ["null", "bob", "cat"]]);
    assert_eq!(handoff("me", &["show", "T-1", "--version", "1"])["handoff"]["text"], "A first draft");
    assert_eq!(each(&machine.ok(&["task", "show", "T-1"])["log"], "text").last(), Some(&"version 3, from @bob"));
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn an_old_handoff_cannot_take_a_task_from_its_next_owner() {
    let machine = ann_at_work();
    machine.ok(&["handoff", "write", "T-1", "For anybody", "--as", "ann"]);
    task(&machine, "ann", &["drop", "T-1"]);
    assert!(text(&machine, &["task", "claim", "T-1", "--as", "bob"]).contains("aboard handoff show --as bob T-1"));
    assert_eq!(refused(&machine, "cat", &["handoff", "take", "T-1"]), "task_taken");

    task(&machine, "me", &["drop", "T-1"]);
    machine.ok(&["handoff", "write", "T-1", "For anybody", "--me"]);
    task(&machine, "me", &["assign", "T-1", "ann"]);
    assert_eq!(refused(&machine, "cat", &["handoff", "take", "T-1"]), "task_taken");
}

#[test]
fn the_reminder_names_the_agents_tasks_and_their_latest_handoff() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    task(&machine, "me", &["new", "Later", "--assign", "claude"]);
    for title in ["In hand", "Somebody else's"] {
        task(&machine, "me", &["new", title]);
    }
    session.command(&["task", "claim", "T-2"]).ok();
    for text in ["One", "Two"] {
        session.command(&["handoff", "write", "T-2", text]).ok();
    }
    let compacted = json!({"session_id": "first", "hook_event_name": "SessionStart", "source": "compact"});
    let reminder =
        session.command(&["hook", "claude-code", "session-start"]).run_with_input(compacted.to_string()).stdout;
    let expected = "Your tasks: T-2 (active, handoff 2), T-1 (open). Read a handoff with: aboard handoff show T-2.";
    assert!(reminder.contains(expected), "{reminder}");
}
