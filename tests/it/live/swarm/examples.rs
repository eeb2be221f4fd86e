//! Every swarm in `examples`, as it is shipped, from `swarm up` to merged code.

use std::collections::BTreeSet;
use std::fs;

use super::{down, install, up};
use crate::live::harness::{Harness, Kind};
use crate::live::model::Step;
use crate::machine::{Machine, until};
use crate::repository::root;
use crate::starting::{commit, git, make_repository};

/// Claude Code and Codex, and a repository that has the example as its `aboard.yaml`.
fn set_up<'m>(machine: &'m Machine, example: &str) -> [Harness<'m>; 2] {
    let harnesses = install(machine, [Kind::Claude, Kind::Codex]);
    make_repository(machine);
    commit(machine, &machine.project, "Makefile", "test:\n\ttouch ~/checked\n");
    let text = fs::read_to_string(root().join("examples").join(example)).unwrap();
    commit(machine, &machine.project, "aboard.yaml", &text);
    harnesses
}

/// What an agent does for a task, each as a command of its own so that only the example's permissions allow it.
fn doing(task: &str, file: &str) -> Vec<Step> {
    let commands = [
        format!("aboard task claim {task}"),
        format!("echo Finished > {file}"),
        format!("git add {file}"),
        format!("git commit -m {file}"),
        format!("aboard task done {task} 'It is committed.'"),
    ];
    commands.map(Step::shell).into()
}

#[track_caller]
fn merge(machine: &Machine, task: &str, file: &str) {
    let state = || machine.run(&["task", "show", task, "--json"]).json()["task"]["state"].take();
    until(&format!("{task} to be reported"), || state() == "reported");
    machine.ok(&["task", "accept", task, "--merge", "--yes"]);
    assert_eq!(git(machine, &machine.project, &format!("show main:{file}")), "Finished");
}

#[track_caller]
fn assert_down_leaves_only_main(machine: &Machine) {
    down(machine);
    assert_eq!(git(machine, &machine.project, "branch"), "* main");
    assert_eq!(git(machine, &machine.project, "status --porcelain"), "");
}

#[test]
fn every_example_has_a_test_here() {
    let names = fs::read_dir(root().join("examples")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap());
    let swarms: BTreeSet<String> = names.filter(|name| name.ends_with(".yaml")).collect();
    assert_eq!(swarms, ["coordinator.yaml", "review.yaml"].map(String::from).into());
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn the_coordinator_example_ends_in_merged_code() {
    let machine = &Machine::new();
    let [claude, codex] = &set_up(machine, "coordinator.yaml");
    let handing_out = ["aboard task new 'Add the API' --assign api", "aboard task new 'Describe it' --assign docs"];
    claude.model.when("Read TODO.md", handing_out.map(Step::shell));
    codex.model.when("You are the agent api", doing("T-1", "api.txt"));
    claude.model.when("You are the agent docs", doing("T-2", "docs.txt"));
    up(machine, &[]);
    merge(machine, "T-1", "api.txt");
    merge(machine, "T-2", "docs.txt");
    assert!(machine.home.join("checked").exists());
    assert_down_leaves_only_main(machine);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn the_review_example_ends_in_merged_code() {
    let machine = &Machine::new();
    let [claude, codex] = &set_up(machine, "review.yaml");
    let mut writing = vec![Step::shell("aboard task new 'Test the parser'")];
    writing.extend(doing("T-1", "test.txt"));
    writing.push(Step::shell("aboard say --to reviewer 'Please look at it.'"));
    claude.model.when("Find one function", writing);
    let reviewing = ["aboard task diff T-1", "aboard say --to writer 'I approve.'"];
    codex.model.when("Please look at it.", reviewing.map(Step::shell));
    up(machine, &[]);
    codex.model.wait_for("+Finished");
    claude.model.wait_for("I approve.");
    merge(machine, "T-1", "test.txt");
    assert_down_leaves_only_main(machine);
}
