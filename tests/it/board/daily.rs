//! What a person reads and types every day.

use regex_lite::Regex;
use serde_json::json;

use super::{board_with, each, say, text};
use crate::delivery::session::Session;
use crate::live::terminal::Terminal;
use crate::machine::{Machine, Run};

fn ask(machine: &Machine, words: &[&str]) -> String {
    machine.ok(&[&["ask", "--as", "ann"], words].concat())["message"]["seq"].to_string()
}

#[test]
fn an_answer_is_an_option_or_words_or_both() {
    let machine = board_with(&["ann"]);
    for (words, option, body) in [
        (&["2"][..], json!(2), "After the release"),
        (&[" 1. ", "But", "keep a backup."], json!(1), "Now\n\nBut keep a backup."),
        (&["after the RELEASE"], json!(2), "After the release"),
        (&["2 tables, and no more."], json!(null), "2 tables, and no more."),
    ] {
        let question = ask(&machine, &["Drop it?", "Now", "After the release"]);
        let answer = &machine.ok(&[&["answer", &question], words].concat())["message"];
        assert_eq!((&answer["option"], &answer["body"], &answer["to"]), (&option, &json!(body), &json!(["@ann"])));
    }
    assert_eq!(machine.ok(&["answer", &ask(&machine, &["How many?"]), "3"])["message"]["body"], "3");
    assert_eq!(machine.ok(&["attention"])["items"], json!([]));

    let question = ask(&machine, &["Drop it?", "Now", "Later"]);
    assert_eq!(machine.refused(&["answer", &question, "3"]), "invalid_option");
    assert!(machine.run(&["answer", &question]).stderr.contains("2. Later"));
    assert_eq!(machine.refused(&["answer", &say(&machine, "ann", &["No question."]), "1"]), "invalid_request");
    assert_eq!(machine.refused(&["answer", "999", "1"]), "message_not_found");
}

#[test]
fn an_answer_finds_the_board_on_which_its_question_waits() {
    let machine = board_with(&["ann"]);
    machine.ok(&["board", "new", "docs"]);
    machine.ok(&["join", "--board", "docs", "--name", "ann"]);
    let [on_docs, on_general] = ["docs", "general"].map(|board| ask(&machine, &["Now?", "Yes", "--board", board]));
    assert_eq!(on_docs, on_general);
    assert_eq!(machine.refused(&["answer", &on_docs, "1"]), "board_not_selected");
    machine.ok(&["answer", &on_general, "1", "--board", "general"]);
    assert_eq!(machine.ok(&["answer", &on_docs, "1"])["message"]["board"], "docs");
}

#[test]
fn a_person_is_shown_their_mail_with_times_and_no_tags() {
    let machine = board_with(&["ann"]);
    machine.set("TZ", "<+0530>-5:30");
    let question = machine.ok(&["ask", "--as", "ann", "Drop it?", "Now", "Later"])["message"].take();
    let at: jiff::Timestamp = question["at"].as_str().unwrap().parse().unwrap();
    let time = (at + jiff::SignedDuration::from_mins(330)).strftime("%H:%M · ").to_string();
    for args in [&["inbox", "--me", "--peek"][..], &["inbox", "--me"], &["read"]] {
        let shown = text(&machine, args);
        assert!(shown.contains(&time) && shown.contains("    2. Later\n") && !shown.contains('<'), "{shown}");
        assert_eq!(shown.contains(&format!("aboard answer {} NUMBER", question["seq"])), args[0] == "inbox");
    }
    assert_eq!(text(&machine, &["inbox", "--me"]), "No new messages.\n");
}

#[test]
fn a_task_is_read_with_its_steps_and_found_by_search() {
    let machine = board_with(&["ann"]);
    machine.ok(&["task", "new", "Sort the list", "--goal", "Ties go last"]);
    machine.ok(&["task", "claim", "T-1", "--as", "ann"]);
    let first = say(&machine, "ann", &["--task", "T-1", "Ties are rare."]);
    machine.ok(&["task", "note", "T-1", "Half way.", "--as", "ann"]);
    say(&machine, "ann", &["--task", "T-1", "Nearly there."]);
    machine.ok(&["task", "done", "T-1", "Sorted.", "--as", "ann"]);

    let shown = text(&machine, &["read", "--task", "T-1"]);
    let order =
        Regex::new(r"(?s)made T-1.*claimed T-1.*are rare.*Half way.*Nearly there.*reported T-1.*Sorted").unwrap();
    assert!(order.is_match(&shown), "{shown}");
    let steps =
        |flags: &[&str]| each(&machine.ok(&[&["read", "--task", "T-1"], flags].concat())["steps"], "action").join(" ");
    assert_eq!(steps(&["--limit", "1"]), "done");
    assert_eq!(steps(&["--after", "0", "--limit", "1"]), "new claim");
    assert_eq!(steps(&["--after", &first]), "note done");
    assert_eq!(steps(&["--from", "alex"]), "new");

    machine.ok(&["task", "accept", "T-1"]);
    let found = machine.ok(&["search", "TIES"]);
    assert_eq!((each(&found["tasks"], "ref"), each(&found["messages"], "body")), (vec!["T-1"], vec!["Ties are rare."]));
    assert!(
        text(&machine, &["search", "sort"]).contains("1 task and 0 messages found\nT-1 · accepted\n    Sort the list")
    );
}

#[test]
fn agents_shows_each_ones_task_and_what_it_is_doing() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["join", "--board", "general", "--name", "bob"]);
    machine.ok(&["task", "new", "Sort the list"]);
    machine.ok(&["task", "new", "Test it", "--assign", "bob"]);
    session.command(&["task", "claim", "T-1"]).ok();
    let shown = text(&machine, &["agents"]);
    for row in [
        r"@claude .* (working|idle) for \d+s +T-1 Sort the list\n",
        r"@bob .* offline for \d+s +T-2 \(not begun\) Test it\n",
    ] {
        assert!(Regex::new(row).unwrap().is_match(&shown), "{shown}");
    }
    let agents = machine.ok(&["agents"])["agents"].take();
    let bob = agents.as_array().unwrap().iter().find(|agent| agent["name"] == "bob").unwrap();
    assert_eq!((&bob["presence"], each(&bob["tasks"], "ref")), (&json!("no_session"), vec!["T-2"]));
}

#[test]
#[ignore = "needs tmux: run make test"]
fn aboard_alone_gives_the_overview_on_a_terminal_once_it_is_set_up() {
    let screen_of = |machine: &Machine| {
        let terminal = Terminal::open(machine, &["sh", "-c", "aboard; echo \"Ended with $?\"; cat"]);
        terminal.wait_for("Ended with");
        terminal.screen()
    };
    let unused = Machine::new();
    assert!(screen_of(&unused).contains("Ended with 2") && !unused.aboard_home.exists());

    let machine = board_with(&["ann"]);
    ask(&machine, &["Drop the table?"]);
    let screen = screen_of(&machine);
    assert!(["offline for", "Drop the table?", "Ended with 0"].iter().all(|it| screen.contains(it)), "{screen}");
    let piped = machine.run(&[]);
    assert!(piped.code == Some(2) && piped.stderr.contains("Every day:"), "{piped:#?}");
}
