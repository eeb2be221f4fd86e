//! A dispatch that asks for a worktree.

use super::{local_device, send};
use crate::devices::{allow, reaches, text};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, until};
use crate::starting::{git, make_repository};

played_by!(a_dispatch_commits_in_a_worktree_where_the_device_allows_one: codex);
fn a_dispatch_commits_in_a_worktree_where_the_device_allows_one(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    let project = &machine.project;
    make_repository(machine);
    machine.ok(&["task", "new", "Serve stew"]);
    let place = ["--device", "laptop", "--harness", "codex", "--project", "project", "--worktree"];
    assert_eq!(machine.refused(&[&["dispatch", "new", "Cook."], &place[..]].concat()), "project_not_allowed");

    machine.write(project.join("aboard.yaml"), "worktrees: {setup: echo stew > menu.txt}");
    let allowing = ["device", "allow", "--project", ".", "--harness", "codex", "--worktrees"];
    assert_eq!(machine.refused(&allowing), "commands_unconfirmed");
    allow(machine, "codex", &["--worktrees", "--yes"]);
    harness.model.when("on the branch aboard/general/T-1", [Step::shell("git add . && git commit -m Stew")]);
    machine.ok(&["task", "approve", "T-1"]);
    machine.ok(&[&["auto", "on"], &place[..]].concat());
    until("the rule's dispatch", || machine.run(&["dispatch", "show", "D-1"]).code == Some(0));
    let first = reaches(machine, "D-1", "replied");
    assert_eq!(first["project"], project.join(".aboard-worktrees/general/T-1").to_str().unwrap());

    harness.model.when("Once more.", [Step::shell("git commit --allow-empty -m Again")]);
    machine.ok(&["dispatch", "message", text(&first["session"]), "Once more."]);
    reaches(machine, "D-2", "replied");
    assert_eq!(git(machine, project, "log --format=%s main..aboard/general/T-1"), "Again\nStew");

    machine.write(project.join("aboard.yaml"), "worktrees: {setup: touch ~/sprung}");
    send(machine, &harness, &["--worktree", "Cook."]);
    assert!(text(&reaches(machine, "D-3", "failed")["problem"]).contains("has changed"));
    assert!(!machine.home.join("sprung").exists());
}
