//! `read`, `search`, `react` and `watch`.

use super::{RunningCommand, board_with, bodies, say, text};
use crate::machine::Machine;

/// With each time of day as `12:00`, and no date, which appears if midnight passes.
fn at_noon(text: &str) -> String {
    regex_lite::Regex::new(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d").unwrap().replace_all(text, "12:00").into_owned()
}

#[test]
fn history_is_laid_out_for_its_reader() {
    let machine = Machine::new();
    let line = machine.seat(&["ann"]);
    machine.ok(&["join", &line, "--harness", "codex"]);
    say(&machine, "me", &["Retries charge twice.\n\nFind out why."]);
    say(&machine, "ann", &["Does the key survive?", "--expect-reply", "--urgent"]);
    say(&machine, "codex", &["No.", "--reply", "5"]);
    say(&machine, "me", &["Fix it.", "--reply", "5"]);
    for (emoji, who) in [("+1", "ann"), ("👍", "codex"), (":eyes:", "ann"), ("tada", "ann"), ("+1", "ann")] {
        machine.ok(&["react", "6", emoji, "--as", who]);
    }
    machine.ok(&["react", "6", "🎉", "--remove", "--as", "ann"]);
    assert_eq!(machine.refused(&["react", "6", "thanks a lot", "--as", "ann"]), "invalid_emoji");
    assert_eq!(
        at_noon(&text(&machine, &["read", "--as", "ann"])),
        "general · 4 messages
#4  @alex → all
    12:00 · owner
    Retries charge twice.

    Find out why.
#5  @ann → all · urgent · asks for a reply · 2 replies
    12:00 · member · self
    Does the key survive?
#6  @codex → @ann · reply to #5 · 👍 2 👀 1
    12:00 · member · codex · owner_agent
    No.
#7  @alex → @ann, @codex · reply to #5
    12:00 · owner
    Fix it.
"
    );
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "codex"])), ["Retries charge twice.\n\nFind out why.", "Fix it."]);
}

#[test]
fn pages_and_filters_pick_the_right_messages() {
    let machine = board_with(&["ann", "bob"]);
    say(&machine, "ann", &["4"]);
    say(&machine, "bob", &["5", "--reply", "4"]);
    say(&machine, "bob", &["6"]);
    say(&machine, "ann", &["7", "--reply", "5"]);
    say(&machine, "me", &["8", "--to", "ann"]);
    for (args, expected) in [
        ("--limit 2", "78"),
        ("--after 0 --limit 2", "45"),
        ("--after 5 --before 8", "67"),
        ("--before 7 --limit 2", "56"),
        ("--around 6 --limit 3", "567"),
        ("--around 6 --limit 1", "6"),
        ("--after 8", ""),
        ("--from @Bob", "56"),
        ("--to-me --as ann", "58"),
        ("--thread 7", "457"),
        ("--thread 4 --limit 2", "57"),
        ("--thread 4 --after 0 --limit 2", "45"),
        ("--thread 4 --from bob", "5"),
        ("--threads", "4"),
        ("--message 6", "6"),
    ] {
        let args: Vec<&str> = ["read"].into_iter().chain(args.split(' ')).collect();
        assert_eq!(bodies(&machine.ok(&args)).concat(), expected, "{args:?}");
    }
    assert_eq!(machine.refused(&["read", "--limit", "1001"]), "invalid_request");
    assert_eq!(machine.refused(&["read", "--receipts", "2"]), "message_not_found");
}

#[test]
fn search_finds_words_however_they_are_written_on_its_own_board() {
    let machine = board_with(&["ann", "bob"]);
    let texts = ["Look at retry/worker.go in claude-code", "Le Café is NOT open; retry", "再試行が失敗しました"];
    for (who, body) in ["ann", "bob", "bob"].into_iter().zip(texts) {
        say(&machine, who, &[body]);
    }
    machine.ok(&["board", "new", "other"]);
    say(&machine, "me", &["retry elsewhere", "--board", "other"]);
    let cases: [(&[&str], &[usize]); 9] = [
        (&["RETRY"], &[1, 0]),
        (&["retry", "--from", "ann"], &[0]),
        (&["retry", "--limit", "1"], &[1]),
        (&["retry/worker.go"], &[0]),
        (&["claude-code"], &[0]),
        (&["cafe", "NOT", "\"open"], &[1]),
        (&["cafe\u{301}*"], &[1]),
        (&["失敗"], &[2]),
        (&["retry", "absent"], &[]),
    ];
    for (words, found) in cases {
        let expected: Vec<&str> = found.iter().map(|at| texts[*at]).collect();
        assert_eq!(bodies(&machine.ok(&[&["search", "--as", "ann"], words].concat())), expected, "{words:?}");
    }
    assert_eq!(machine.refused(&["search", "?!", "--as", "ann"]), "invalid_text");
}

#[test]
fn watch_leaves_a_stopped_server_stopped_and_then_misses_nothing() {
    let machine = board_with(&["ann"]);
    say(&machine, "ann", &["earlier"]);
    let watch = RunningCommand::start(&mut machine.command(&["watch"]));
    let events = RunningCommand::start(&mut machine.command(&["watch", "--json"]));
    watch.stdout.find("    earlier");
    events.stdout.find(r#""event":"hello""#);
    machine.ok(&["react", "3", "eyes", "--me"]);
    assert_eq!(at_noon(&watch.stdout.find("👀")), "· @alex put 👀 on #3 · 12:00");
    machine.ok(&["down"]);
    watch.stderr.find("The server has stopped");
    assert_eq!(machine.ok(&["status"])["server"]["running"], false);
    for body in ["one", "two", "three"] {
        say(&machine, "ann", &[body]);
    }
    for body in ["one", "two", "three"] {
        let event: serde_json::Value = serde_json::from_str(&events.stdout.find(r#""event":"message""#)).unwrap();
        assert_eq!(event["data"]["body"], body);
    }
}
