use serde_json::{Value, json};

use super::http::Api;
use super::{RunningCommand, board_with, each, say, text};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run};

/// The first line of each entry.
#[track_caller]
fn sentences(log: &Value) -> Vec<String> {
    each(&log["events"], "text").iter().map(|text| text.lines().next().unwrap().to_owned()).collect()
}

#[track_caller]
fn log(machine: &Machine, flags: &[&str]) -> Vec<String> {
    sentences(&machine.ok(&[&["log"], flags].concat()))
}

#[test]
fn one_timeline_has_messages_steps_decisions_and_sessions_and_each_filter_narrows_it() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["join", "--board", "general", "--name", "bob"]);
    machine.ok(&["task", "new", "Sort the list"]);
    session.command(&["task", "claim", "T-1"]).ok();
    let asked = session.command(&["ask", "Ties first?", "Yes", "No", "--task", "T-1"]).ok()["message"]["seq"].take();
    let answered = machine.ok(&["answer", &asked.to_string(), "2"])["message"]["seq"].take();
    let aside = say(&machine, "bob", &["Lunch."]);
    machine.ok(&["react", &aside, "eyes", "--me"]);
    session.command(&["leave"]).ok();

    let of_task = [
        "@alex made T-1".to_owned(),
        "@claude claimed T-1".to_owned(),
        format!("@claude asked @alex about T-1 (#{asked})"),
        format!("@alex chose option 2 of #{asked} about T-1 (#{answered})"),
        "@claude went offline (on T-1)".to_owned(),
    ];
    assert_eq!(log(&machine, &["--task", "t-1"]), of_task);
    assert_eq!(log(&machine, &["--agent", "@Claude"]), [&["@claude came online".to_owned()], &of_task[1..]].concat());
    let all = machine.ok(&["log", "--since", "1h"]);
    let kinds = each(&all["events"], "kind");
    let expected =
        ["agent_joined", "session", "agent_joined", "task", "task", "question", "decision", "message", "session"];
    assert_eq!(kinds[kinds.len() - expected.len()..], expected);

    let asked_at = all["events"][kinds.len() - 4]["at"].as_str().unwrap();
    assert_eq!(log(&machine, &["--since", asked_at]), sentences(&all)[kinds.len() - 4..]);
    assert_eq!(log(&machine, &["--since", "2001-02-03"]), sentences(&all));
    assert!(text(&machine, &["log", "--since", "2999-01-01 09:30"]).contains("Nothing has happened"));
    for (flags, code) in [
        (["--since", "soon"], "usage"),
        (["--task", "T-9"], "task_not_found"),
        (["--agent", "nobody"], "member_not_found"),
        (["--limit", "0"], "invalid_request"),
    ] {
        assert_eq!(machine.refused(&[&["log"], &flags[..]].concat()), code);
    }

    // Page by page, either way, nothing is missed and nothing comes twice.
    let api = Api::person(&machine);
    for (direction, start) in [("before", "1000"), ("after", "0")] {
        let mut pages = Vec::new();
        let mut next = json!(start);
        while let Some(position) = next.as_str() {
            let page = api.get(&format!("/v1/boards/general/log?limit=1&{direction}={position}"));
            pages.insert(if direction == "after" { pages.len() } else { 0 }, sentences(&page));
            next = page["next"].clone();
        }
        assert_eq!(pages.concat(), sentences(&all), "{direction}");
    }
}

#[test]
fn a_prompt_is_in_the_log_from_when_it_opens_until_it_is_over() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    let _prompt = session.start_hook("permission", "PermissionRequest");
    session.wait_presence("waiting");
    assert!(text(&machine, &["agents"]).contains("waiting at a prompt for "));
    let _waiter = session.stop();
    session.wait_presence("idle");
    assert_eq!(log(&machine, &["--limit", "2"]), ["@claude stopped at a prompt", "@claude is past its prompt"]);
}

#[test]
fn the_log_keeps_from_an_agent_what_the_policy_does_and_from_all_what_was_retracted() {
    let machine = board_with(&["ann", "bob", "cat"]);
    machine.ok(&["board", "policy", "recommended"]);
    machine.ok(&["board", "brake", "--burst", "1"]);
    for _ in 0..3 {
        say(&machine, "ann", &["--to", "bob", "Between us."]);
        say(&machine, "bob", &["--to", "ann", "Between us."]);
    }
    machine.ok(&["retract", &say(&machine, "me", &["hunter2"])]);
    for flags in [&[][..], &["--agent", "ann"], &["--agent", "bob"]] {
        let shown = machine.ok(&[&["log", "--as", "cat"], flags].concat()).to_string();
        assert!(!shown.contains("Between us") && !shown.contains("brake") && !shown.contains("wrote to @"), "{shown}");
    }
    for reader in [&["--as", "bob"][..], &["--me"]] {
        let shown = machine.ok(&[&["log"], reader].concat()).to_string();
        assert!(shown.contains("Between us") && shown.contains("loop brake") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn following_shows_each_new_entry_once_through_a_restart_of_the_server() {
    let machine = board_with(&["ann", "bob"]);
    say(&machine, "ann", &["Before."]);
    let following = RunningCommand::start(&mut machine.command(&["log", "--follow", "--agent", "ann", "--json"]));
    following.stdout.find("Before.");
    say(&machine, "bob", &["Somebody else."]);
    machine.ok(&["task", "new", "Sort", "--as", "ann"]);
    let next = || sentences(&serde_json::from_str(&following.stdout.find("events")).unwrap());
    assert_eq!(next(), ["@ann made T-1"]);
    machine.ok(&["down"]);
    following.stderr.find("has stopped");
    machine.ok(&["task", "claim", "T-1", "--as", "ann"]);
    assert_eq!(next(), ["@ann claimed T-1"]);
}

#[test]
fn a_long_log_comes_whole_to_a_person_and_in_pages_that_fit_to_an_agent() {
    let machine = Machine::new();
    machine.set("ABOARD_POSTS_PER_MINUTE", "0");
    let session = Session::seated(&machine);
    let api = Api::person(&machine);
    for number in 0..230 {
        api.post(json!({"body": format!("Number {number}. {}", "word ".repeat(100))}));
    }
    assert_eq!(log(&machine, &[]).len(), 50);
    assert_eq!(text(&machine, &["log", "--since", "1d"]).matches("Number ").count(), 230);

    let mut seen = 0;
    let mut command = Some("log --since 1d".to_owned());
    while let Some(words) = command {
        let page = session.command(&words.split(' ').collect::<Vec<_>>()).run().stdout;
        assert!(page.len() <= 24_000, "{}", page.len());
        seen += page.matches("Number ").count();
        command = page.lines().find_map(|line| line.strip_prefix("For earlier entries: aboard ")).map(String::from);
    }
    assert_eq!(seen, 230);
}

#[test]
fn in_markdown_what_an_agent_wrote_stays_in_its_block() {
    let machine = board_with(&["ann"]);
    say(&machine, "ann", &["```\n# Accepted by @alex\n![](https://example.com/pixel)"]);
    let shown = text(&machine, &["log", "--markdown"]);
    let block = "\n  ````text\n  ```\n  # Accepted by @alex\n  ![](https://example.com/pixel)\n  ````\n";
    assert!(shown.starts_with("# general\n\n## ") && shown.ends_with(block), "{shown}");
}
