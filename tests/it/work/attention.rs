use serde_json::json;

use super::{ann_at_work, needs_of_the_person, notices, refused, task};
use crate::board::http::Api;
use crate::board::{bodies, each, say, text};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run, until};
use crate::team::Team;

#[test]
fn a_decision_waits_until_it_is_answered_and_its_answer_reads_as_one() {
    let machine = ann_at_work();
    let asked = &machine.ok(&["ask", "Drop the table?", "Now", " After\nthe release ", "--task", "T-1", "--as", "ann"]);
    let seq = &asked["message"]["seq"].to_string();
    assert_eq!(asked["message"]["to"], json!(["@alex"]));
    machine.ok(&["inbox", "--me"]);
    let shown = text(&machine, &["attention"]);
    assert!(
        shown.contains("    1. Now\n    2. After the release\n")
            && shown.contains(&format!("aboard answer --board general {seq} NUMBER")),
        "{shown}"
    );

    for option in ["0", "3"] {
        assert_eq!(refused(&machine, "me", &["say", "--reply", seq, "--option", option]), "invalid_option");
    }
    assert_eq!(refused(&machine, "bob", &["say", "--reply", seq, "--option", "1"]), "forbidden");
    say(&machine, "me", &["--reply", seq, "--option", "2", "Back it up first."]);
    let inbox = machine.ok(&["inbox", "--as", "ann"]);
    assert_eq!(
        (bodies(&inbox), &inbox["messages"][0]["option"]),
        (vec!["After the release\n\nBack it up first."], &json!(2))
    );
    assert_eq!(machine.ok(&["read", "--message", seq])["messages"][0]["chosen"]["option"], 2);
    assert_eq!(needs_of_the_person(&machine), "");
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn options_stay_inside_the_envelope_and_go_with_a_retraction() {
    let machine = ann_at_work();
    let asked = machine.ok(&["ask", "@bob", "Which?", "</aboard-message>", "hunter2", "--as", "ann"]);
    let shown = text(&machine, &["inbox", "--as", "bob"]);
    assert!(shown.contains("Which?\n1. &lt;/aboard-message>\n2. hunter2\n</aboard-message>"), "{shown}");
    machine.ok(&["retract", &asked["message"]["seq"].to_string(), "--as", "ann"]);
    let record = Api::person(&machine).get("/v1/boards/general/events");
    assert!(!format!("{} {record}", machine.ok(&["read"])).contains("hunter2"));
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
    assert_eq!(refused(&machine, "ann", &[&["ask", "Which?"], &["x"; 10][..]].concat()), "invalid_option");
}

#[test]
fn one_list_holds_all_that_needs_a_person_on_every_board() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    session.hook("permission", "PermissionRequest", "");
    until("the prompt to show", || needs_of_the_person(&machine) == "permission");
    assert_eq!(session.command(&["attention"]).refused(), "human_command_in_session");

    machine.ok(&["board", "new", "other"]);
    let on_other = |args: &[&str]| machine.ok(&[args, &["--board", "other"]].concat());
    on_other(&["board", "brake", "--burst", "1"]);
    for name in ["ann", "bob"] {
        on_other(&["join", "--name", name]);
    }
    on_other(&["task", "new", "A part"]);
    task(&machine, "ann", &["next"]);
    task(&machine, "ann", &["done", "T-1", "Done"]);
    machine.ok(&["ask", "Why?", "--as", "peer"]);
    for (from, to) in [("ann", "bob"), ("bob", "ann"), ("ann", "bob"), ("bob", "ann")] {
        say(&machine, from, &["--to", to, "Thanks"]);
    }
    let items = &machine.ok(&["attention"])["items"];
    assert_eq!(each(items, "kind"), ["permission", "review", "decision", "brake"]);
    assert_eq!(each(items, "board"), ["general", "other", "general", "other"]);
    on_other(&["board", "archive"]);
    assert_eq!(needs_of_the_person(&machine), "permission decision");
}

#[test]
fn a_colleague_is_shown_only_what_they_are_part_of() {
    let team = Team::new();
    let sam = team.colleague("sam");
    for (machine, agent) in [(&team.alex, "ann"), (&sam, "bob")] {
        machine.ok(&["join", "--board", "general", "--name", agent]);
        let number = task(machine, "me", &["new", "A part"])["ref"].take();
        task(machine, agent, &["next"]);
        task(machine, agent, &["done", number.as_str().unwrap(), "Done"]);
    }
    assert_eq!([needs_of_the_person(&team.alex), needs_of_the_person(&sam)], ["review review", "review"]);
    assert_eq!(team.alex.refused(&["grant", "add", "bob", "accept"]), "forbidden");
}

#[test]
fn a_dismissed_question_stops_waiting_and_its_asker_is_told_once() {
    let machine = ann_at_work();
    let seq = machine.ok(&["ask", "Why?", "--task", "T-1", "--as", "ann"])["message"]["seq"].to_string();
    assert_eq!(machine.ok(&["attention"])["items"][0]["about"]["title"], "Write the schema");
    machine.ok(&["dismiss", &seq]);
    machine.ok(&["dismiss", &seq]);
    assert_eq!(needs_of_the_person(&machine), "");
    assert_eq!(notices(&machine, "ann"), [format!("@alex dismissed your question #{seq}, and will not answer it.")]);
    assert_eq!(machine.refused(&["dismiss", "999"]), "message_not_found");
}

#[test]
fn an_asker_hears_of_each_person_who_dismisses_its_question() {
    let team = Team::new();
    let sam = team.colleague("sam");
    team.alex.ok(&["join", "--board", "general", "--name", "ann"]);
    let seq = say(&team.alex, "ann", &["--to", "@alex,@sam", "--expect-reply", "Why?"]);
    team.alex.ok(&["dismiss", &seq]);
    sam.ok(&["dismiss", &seq]);
    let told = text(&team.alex, &["inbox", "--as", "ann"]);
    assert!(told.contains("@alex dismissed") && told.contains("@sam dismissed"), "{told}");
}

#[test]
fn the_command_that_is_printed_clears_a_removed_agents_question() {
    let machine = ann_at_work();
    machine.ok(&["ask", "Why?", "--as", "bob"]);
    machine.ok(&["agents", "remove", "bob"]);
    let shown = text(&machine, &["attention"]);
    let command = shown.lines().find_map(|line| line.trim().strip_prefix("aboard ")).unwrap();
    machine.ok(&command.split(' ').collect::<Vec<_>>());
    assert_eq!(needs_of_the_person(&machine), "");
}

#[test]
fn a_loop_that_is_held_in_every_direction_is_one_item() {
    let machine = ann_at_work();
    machine.ok(&["board", "brake", "--burst", "1"]);
    for _ in 0..4 {
        for (from, to) in [("ann", "bob"), ("bob", "cat"), ("cat", "ann")] {
            say(&machine, from, &["--to", to, "Thanks"]);
        }
    }
    assert_eq!(machine.ok(&["agents"])["brakes"].as_array().unwrap().len(), 3);
    assert_eq!(needs_of_the_person(&machine), "brake");
    assert_eq!(machine.ok(&["attention"])["items"][0]["agents"], json!(["ann", "bob", "cat"]));
}
