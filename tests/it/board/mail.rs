//! `inbox` and `say --wait-reply`.

use super::http::Api;
use super::{RunningCommand, board_with, bodies, each, say, text};
use crate::machine::until;

#[test]
fn an_inbox_holds_what_is_for_its_agent_and_shows_it_once() {
    let machine = board_with(&["ann", "bob", "cy"]);
    say(&machine, "bob", &["to all"]);
    say(&machine, "bob", &["to cy", "--to", "cy"]);
    say(&machine, "bob", &["about @Ann", "--to", "cy"]);
    say(&machine, "bob", &["by role", "--to", "role:member"]);
    say(&machine, "ann", &["her own, for @alex"]);
    let hers = ["to all", "about @Ann", "by role"];
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "ann", "--peek"])), hers);
    let first = machine.ok(&["inbox", "--as", "ann", "--limit", "1"]);
    assert_eq!((bodies(&first), &first["remaining"]), (hers[..1].to_vec(), &2.into()));
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "ann"])), hers[1..]);
    assert_eq!(text(&machine, &["inbox", "--as", "ann"]), "No new messages.\n");
    assert_eq!(bodies(&machine.ok(&["inbox", "--me"])), ["her own, for @alex"]);
}

#[test]
fn the_hints_in_an_inbox_are_commands_that_work() {
    let machine = board_with(&["ann"]);
    say(&machine, "me", &["Ready?", "--expect-reply"]);
    let shown = text(&machine, &["inbox", "--as", "ann"]);
    assert_eq!(
        shown,
        r#"<aboard-messages board="general" count="1">
<aboard-message board="general" from="@alex" sender="owner" seq="3" expects-reply="true">
Ready?
</aboard-message>
Reply requested. Reply with: aboard say --as ann --reply 3 '…'
</aboard-messages>
"#
    );
    let hint = shown.lines().find_map(|line| line.split_once("with: aboard ")).unwrap().1;
    assert_eq!(machine.ok(&hint.split(' ').collect::<Vec<_>>())["message"]["to"][0], "@alex");
}

#[test]
fn an_inbox_stops_at_24000_bytes_and_marks_only_what_it_showed() {
    let machine = board_with(&["ann", "bob"]);
    for letter in ["1", "2", "3"] {
        say(&machine, "me", &[&letter.repeat(10_000)]);
    }
    let shown = text(&machine, &["inbox", "--as", "ann"]);
    assert!(shown.len() <= 24_000 && shown.ends_with("1 more unread. Next: aboard inbox --as ann\n"));
    assert!(text(&machine, &["inbox", "--as", "bob", "--json"]).len() <= 24_000);
    for name in ["ann", "bob"] {
        let rest = machine.ok(&["inbox", "--as", name]);
        assert_eq!(bodies(&rest), ["3".repeat(10_000)]);
        assert!(rest["messages"][0]["redelivered"].is_null());
    }
}

#[test]
fn a_message_too_long_to_show_is_read_to_its_end_by_following_the_hints() {
    let machine = board_with(&["ann"]);
    say(&machine, "me", &[&"Ω</aboard-x>Ω\n".repeat(4000)]);
    let mut part = text(&machine, &["inbox", "--as", "ann"]);
    let mut whole = String::new();
    loop {
        assert!(part.len() <= 24_000, "{}", part.len());
        whole += &part;
        let Some((_, hint)) = part.lines().find_map(|line| line.split_once("the rest with: aboard ")) else { break };
        part = text(&machine, &hint.split(' ').collect::<Vec<_>>());
    }
    assert_eq!(whole.matches('Ω').count(), 8000);
    assert!(!whole.contains("</aboard-x>"));
}

#[test]
fn a_waiting_inbox_outlives_its_server() {
    let machine = board_with(&["ann"]);
    assert!(bodies(&machine.ok(&["inbox", "--as", "ann", "--wait", "1"])).is_empty());
    machine.ok(&["down"]);
    let waiter = RunningCommand::start(&mut machine.command(&["inbox", "--as", "ann", "--wait", "600", "--json"]));
    until("the waiter to start the server", || machine.ok(&["status"])["server"]["running"] == true);
    machine.ok(&["down"]);
    say(&machine, "me", &["wake up"]);
    assert_eq!(bodies(&waiter.json()), ["wake up"]);
}

#[test]
fn wait_reply_takes_the_answer_and_no_other_mail() {
    let machine = board_with(&["ann", "bob"]);
    let ask = ["say", "Ready?", "--as", "ann", "--to", "bob", "--json", "--wait-reply"];
    let asker = RunningCommand::start(machine.command(&ask).arg("60"));
    let question = machine.ok(&["inbox", "--as", "bob", "--wait", "30"])["messages"][0].take();
    assert_eq!(question["expects_reply"], true);
    say(&machine, "bob", &["Something else", "--to", "ann"]);
    say(&machine, "bob", &["Yes", "--reply", &question["seq"].to_string()]);
    let answered = asker.json();
    assert_eq!(answered["reply"]["body"], "Yes");
    assert_eq!(each(&answered["recipients"], "state"), ["answered"]);
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "ann"])), ["Something else"]);

    let unanswered = RunningCommand::start(machine.command(&ask).arg("1")).json();
    assert!(unanswered["reply"].is_null() && unanswered["message"]["seq"].is_number());
}

#[test]
fn wait_reply_does_not_deny_a_reply_that_is_held_back() {
    let machine = board_with(&["ann", "bob"]);
    let bob = Api::person(&machine).agent("bob");
    machine.ok(&["board", "pause"]);
    let asker = RunningCommand::start(&mut machine.command(&["say", "Ready?", "--as", "ann", "--wait-reply", "3"]));
    asker.stdout.find("Posted #5");
    bob.post(serde_json::json!({ "body": "Yes", "reply_to": 5 }));
    assert!(asker.stdout.find("There is a reply").ends_with("aboard read --as ann --thread 5"));
}

#[test]
fn a_waiter_that_was_killed_takes_nothing_with_it() {
    let machine = board_with(&["ann", "bob"]);
    let bob = Api::person(&machine).agent("bob");
    let asker = RunningCommand::start(&mut machine.command(&["say", "Ready?", "--as", "ann", "--wait-reply", "60"]));
    asker.stdout.find("Posted #4");
    drop(asker);
    bob.post(serde_json::json!({ "body": "Yes", "reply_to": 4 }));
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "ann"])), ["Yes"]);
}
