//! The whole job, as its person does it: three features reach the base with no git command of theirs.

use std::cell::Cell;
use std::fs;

use super::install;
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, Run, until};
use crate::starting::{commit, git, make_repository};

fn doing(task: &str, work: &str) -> [Step; 3] {
    let report = format!("aboard task done {task} 'It is committed.'");
    [format!("aboard task claim {task}"), format!("{work} && git add . && git commit -m {task}"), report]
        .map(Step::shell)
}

played_by!(three_features_reach_the_base_in_a_dozen_commands: codex);
fn three_features_reach_the_base_in_a_dozen_commands(machine: &Machine, kind: Kind) {
    let [agent] = &install(machine, [kind]);
    make_repository(machine);
    commit(machine, &machine.project, "menu.txt", "soup\n");
    commit(machine, &machine.project, "aboard.yaml", "worktrees:\n  check: '! grep -q \"<<<\" menu.txt'\n");
    let model = &agent.model;
    model.when("Your task is T-1.", doing("T-1", "echo stew >> menu.txt"));
    model.when("Your task is T-2.", doing("T-2", "echo curry >> menu.txt"));
    model.when("T-3 is no longer blocked", doing("T-3", "git merge --no-edit main && grep stew menu.txt > prices.txt"));
    let resolving = "git merge main; printf 'soup\\nstew\\ncurry\\n' > menu.txt && git commit -am Resolved";
    model.when("It conflicts with main in: menu.txt", [resolving, "aboard task done T-2 Resolved."].map(Step::shell));

    let typed = Cell::new(0);
    let aboard = |line: &str| {
        typed.set(typed.get() + 1);
        machine.command(&line.split(' ').collect::<Vec<_>>())
    };
    let wait_for_report = |task: &str| {
        until(task, || machine.ok(&["task", "show", task])["task"]["state"] == "reported");
    };
    for line in ["task new Stew", "task new Curry", "task new Prices --needs T-1"] {
        aboard(line).ok();
    }
    for task in ["T-1", "T-2", "T-3"] {
        aboard(&format!("start {task} --harness codex --launcher headless --wait 50")).ok();
    }
    wait_for_report("T-1");
    wait_for_report("T-2");
    assert!(aboard("attention").run().stdout.contains("aboard task accept --board general T-1 --merge"));
    assert!(aboard("task diff T-1").run().stdout.contains("T-2 also changes: menu.txt"));
    assert_eq!(aboard("task accept T-1 T-2 --merge --yes").refused(), "merge_conflict");
    model.wait_for("Your branch lacks it, so first run: git merge");
    wait_for_report("T-2");
    wait_for_report("T-3");
    aboard("task accept T-2 T-3 --merge").ok();

    assert_eq!(typed.get(), 10);
    let read = |file: &str| fs::read_to_string(machine.project.join(file)).unwrap();
    assert_eq!([read("menu.txt"), read("prices.txt")], ["soup\nstew\ncurry\n", "stew\n"]);
    assert_eq!(git(machine, &machine.project, "branch"), "* main");
    assert_eq!(git(machine, &machine.project, "status --porcelain"), "");
}
