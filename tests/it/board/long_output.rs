//! In a session no command prints more than a harness shows, and each gives the command for the rest.

use serde_json::{Value, json};

use super::board_with;
use super::http::Api;
use crate::machine::{Machine, Run};

const OUTPUT_BYTES: usize = 24_000;

fn in_session(machine: &Machine, command_line: &str) -> String {
    let words = shlex::split(command_line).unwrap();
    let arguments: Vec<&str> = words[1..].iter().map(String::as_str).collect();
    let finished = machine.command(&arguments).env("CLAUDE_CODE_SESSION_ID", "one").run();
    assert_eq!(finished.code, Some(0), "{command_line}: {finished:#?}");
    assert!(finished.stdout.len() <= OUTPUT_BYTES, "{command_line} printed {} bytes", finished.stdout.len());
    finished.stdout
}

/// The numbers of the messages that a command shows, with those of every command that it leads to.
fn numbers_shown(machine: &Machine, command_line: &str) -> Vec<u64> {
    let mut numbers = Vec::new();
    for line in in_session(machine, command_line).lines() {
        if let Some(heading) = line.strip_prefix('#') {
            numbers.push(heading.split(' ').next().unwrap().parse().unwrap());
        } else if let Some((_, next)) = line.split_once("Next: ") {
            numbers.extend(numbers_shown(machine, next));
        }
    }
    numbers.sort();
    numbers
}

#[test]
fn read_and_search_lead_to_each_message_once() {
    let machine = board_with(&["ann", "bob"]);
    let person = Api::person(&machine);
    let bob = person.agent("bob");
    let mut from_bob = Vec::new();
    for number in 0..12 {
        let repeats = if number == 5 { 5000 } else { 600 };
        let posted = bob.post(json!({"body": "it's <a> pin\n".repeat(repeats)}));
        from_bob.push(posted["message"]["seq"].as_u64().unwrap());
        person.post(json!({"body": "it's not the pin"}));
    }
    let around = format!("read --around {}", from_bob[7]);
    for command in ["read", "read --after 0", &around, r#"search "it's" '<a>' pin"#] {
        assert_eq!(numbers_shown(&machine, &format!("aboard {command} --from bob --as ann")), from_bob, "{command}");
    }
    let longest = in_session(&machine, &format!("aboard read --as ann --limit 1 --after {}", from_bob[5] - 1));
    assert!(longest.contains(&format!("--message {} --offset", from_bob[5])), "{longest}");
    assert!(machine.run(&["read"]).stdout.len() > 5 * OUTPUT_BYTES, "a person is shown all of it");
}

#[test]
fn the_command_for_the_rest_of_a_search_keeps_its_phrases_and_stems() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    person.post(json!({"body": "東京と京都 agreed."}));
    let post = |_| person.post(json!({"body": "東京都 agreed. ".repeat(600)}))["message"]["seq"].as_u64().unwrap();
    let posted: Vec<u64> = (0..3).map(post).collect();
    assert_eq!(numbers_shown(&machine, "aboard search 「東京都」 agreed --as ann"), posted);
}

#[test]
fn a_long_list_is_cut_and_says_so() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    for _ in 0..150 {
        person.ok("POST", "/v1/boards/general/tasks", json!({"title": "A long title. ".repeat(12)}));
    }
    let listed = in_session(&machine, "aboard task list --as ann --limit 1000");
    assert!(listed.contains("more lines. Ask for less"), "{listed}");
}

#[test]
fn a_search_that_is_too_long_is_refused_for_that() {
    let machine = board_with(&["ann"]);
    let words: Vec<String> = (0..4000).map(|number| format!("word{number}")).collect();
    assert_eq!(machine.command(&["search"]).args(words).refused(), "invalid_text");
}

/// As `numbers_shown`, for a command with `--json`.
fn numbers_in_json(machine: &Machine, command_line: &str) -> Vec<u64> {
    let page: Value = serde_json::from_str(&in_session(machine, command_line)).unwrap();
    let mut numbers: Vec<u64> =
        page["messages"].as_array().unwrap().iter().map(|message| message["seq"].as_u64().unwrap()).collect();
    for next in page["next"].as_array().into_iter().flatten() {
        numbers.extend(numbers_in_json(machine, next.as_str().unwrap()));
    }
    numbers.sort();
    numbers
}

#[test]
fn read_and_search_as_json_lead_to_each_message_once() {
    let machine = board_with(&["ann", "bob"]);
    let bob = Api::person(&machine).agent("bob");
    let post = |_| bob.post(json!({"body": "a <pin>\n".repeat(500)}))["message"]["seq"].as_u64().unwrap();
    let posted: Vec<u64> = (0..12).map(post).collect();
    let around = format!("read --around {}", posted[6]);
    for command in ["read", "read --after 0", &around, "search pin"] {
        assert_eq!(numbers_in_json(&machine, &format!("aboard {command} --as ann --json")), posted, "{command}");
    }
    let for_a_script = machine.ok(&["read", "--as", "ann"]);
    assert_eq!(for_a_script["messages"].as_array().unwrap().len(), posted.len());
    assert_eq!(for_a_script.get("next"), None);
}

#[test]
fn the_longest_task_and_handoff_are_cut_and_name_the_command_for_all_of_them() {
    let machine = board_with(&["ann", "bob"]);
    let goal = "The goal. ".repeat(1600);
    let acceptance: Vec<String> = (0..40).map(|number| format!("{number}{}", " holds".repeat(150))).collect();
    let task = json!({"title": "Long", "goal": goal, "acceptance": acceptance});
    Api::person(&machine).ok("POST", "/v1/boards/general/tasks", task);
    let whole_task = "All of it is in: aboard task show --as ann T-1 --json";
    assert!(in_session(&machine, "aboard task claim T-1 --as ann").contains(whole_task));

    machine.ok(&["task", "note", "T-1", &"x\n".repeat(8000), "--as", "ann"]);
    let shown = in_session(&machine, "aboard task show T-1 --as ann");
    assert!(
        shown.contains(whole_task) && shown.contains("@ann (self) note") && shown.contains("For earlier ones"),
        "{shown}"
    );

    machine.ok(&["handoff", "write", "T-1", &format!("{}The end.", "Next. ".repeat(2500)), "--as", "ann"]);
    let shown = in_session(&machine, "aboard handoff show T-1 --as ann");
    assert!(shown.contains(whole_task) && shown.contains("The end."), "{shown}");
    machine.ok(&["handoff", "write", "T-1", &"x\n".repeat(8000), "--as", "ann"]);
    let taken = in_session(&machine, "aboard handoff take T-1 --as bob");
    assert!(taken.contains("aboard handoff show --as bob T-1 --version 2 --json"), "{taken}");
    assert!(!machine.run(&["handoff", "show", "T-1"]).stdout.contains("Cut short"), "a person is shown all of it");
}
