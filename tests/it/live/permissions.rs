//! A real terminal's permission prompts, answered from `attention` and at the terminal.

use std::fs;

use serde_json::Value;

use super::harness::{Harness, Kind};
use super::model::Step;
use crate::machine::{Machine, until};

/// The id of the open request to make the folder `permitted`, once that is not `previous`.
#[track_caller]
pub fn next_request(machine: &Machine, previous: &str) -> String {
    until("a permission request", || {
        let items = machine.ok(&["attention"])["items"].take();
        let request =
            items.as_array()?.iter().map(|item| &item["request"]).find(|it| it.is_object() && it["id"] != previous)?;
        assert!(request["summary"].as_str()?.contains("permitted"), "{request}");
        request["id"].as_str().map(str::to_owned)
    })
}

fn kinds(machine: &Machine) -> Vec<Value> {
    machine.ok(&["attention"])["items"].as_array().unwrap().iter().map(|item| item["kind"].clone()).collect()
}

played_by!(a_prompt_takes_the_first_answer_from_either_place: claude, codex);
fn a_prompt_takes_the_first_answer_from_either_place(machine: &Machine, kind: Kind) {
    let harness = Harness::seated(machine, kind);
    let made = machine.project.join("permitted");
    let ask = |prompt: &str, previous: &str| {
        harness.model.when(prompt, [Step::needing_permission()]);
        harness.prompt(prompt);
        harness.wait_permission_prompt();
        next_request(machine, previous)
    };

    let at_terminal = ask("Answered here", "");
    harness.permit();
    until("the command to run", || made.exists());
    harness.wait_idle();
    fs::remove_dir(&made).unwrap();

    let denied = ask("Denied from afar", &at_terminal);
    assert_eq!(machine.refused(&["approve", &at_terminal]), "request_not_open");
    machine.ok(&["deny", &denied, "Not in this folder."]);
    harness.model.wait_for("Not in this folder.");
    harness.wait_idle();
    assert!(!made.exists());

    machine.ok(&["approve", &ask("Approved from afar", &denied)]);
    until("the approved command to run", || made.exists());
    harness.wait_idle();
    assert_eq!(kinds(machine), [] as [Value; 0]);
    harness.assert_wakes_for("The dialog is gone");
}

played_by!(an_edit_is_shown_before_it_is_approved: codex);
fn an_edit_is_shown_before_it_is_approved(machine: &Machine, kind: Kind) {
    let harness = Harness::seated(machine, kind);
    let outside = machine.home.join("permitted.txt");
    let patch = format!("*** Begin Patch\n*** Add File: {}\n+Hello\n*** End Patch", outside.display());
    harness.model.when("Edit it", [Step::shell(format!("apply_patch <<'EOF'\n{patch}\nEOF"))]);
    harness.prompt("Edit it");
    let approved = machine.ok(&["approve", &next_request(machine, "")]);
    assert!(
        approved["request"]["tool"] == "Edit" && approved["request"]["summary"].to_string().contains("Hello"),
        "{approved}"
    );
    until("the edit", || outside.exists());
}

played_by!(a_stall_has_the_last_words: codex, omp, opencode, pi, copilot, qwen, kilo);
fn a_stall_has_the_last_words(machine: &Machine, kind: Kind) {
    stall(&Harness::seated(machine, kind));
}

played_by!(a_menu_is_a_stall_and_no_permission_prompt: claude);
fn a_menu_is_a_stall_and_no_permission_prompt(machine: &Machine, kind: Kind) {
    let harness = Harness::seated(machine, kind);
    stall(&harness);
    harness.prompt("/model");
    until("the menu to be listed", || machine.ok(&["attention"])["items"][0]["cause"] == "menu");
    assert_eq!(kinds(machine), ["stalled"]);
}

#[track_caller]
fn stall(harness: &Harness) {
    let machine = harness.machine;
    machine.ok(&["board", "tasks", "--idle-after", "1s"]);
    machine.ok(&["task", "new", "Sort the list", "--me"]);
    harness.model.when("Take T-1", [Step::shell("aboard task claim T-1"), Step::say("Should ties go first?")]);
    harness.prompt("Take T-1");
    until("the stall", || machine.ok(&["attention"])["items"][0]["last_words"] == "Should ties go first?");
}
