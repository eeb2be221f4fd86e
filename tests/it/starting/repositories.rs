//! Whatever was done to a repository between runs ends in a working checkout, or in a refusal that names the cause.

use std::fs;
use std::path::Path;

use super::{IDLE, assert_refused, commit, git, machine_with_task, start, stop, tree, try_start};
use crate::machine::{Machine, Run};

/// T-1's agent has committed `menu.txt`, and has stopped.
fn machine_with_work() -> Machine {
    let machine = machine_with_task();
    start(&machine, &["T-1"]);
    commit(&machine, &tree(&machine), "menu.txt", "stew");
    stop(&machine, &["T-1"]);
    machine
}

#[track_caller]
fn assert_starts_with_its_work(machine: &Machine, checkout: &Path) -> String {
    let finished = machine.command(&[&["start", "T-1"], &IDLE[..]].concat()).current_dir(checkout).run();
    assert_eq!(finished.code, Some(0), "{finished:#?}");
    let tree = checkout.join(".aboard-worktrees/general/T-1");
    assert_eq!(git(machine, &tree, "status --porcelain --branch"), "## aboard/general/T-1");
    assert!(tree.join("menu.txt").exists());
    machine.command(&["stop", "T-1"]).current_dir(checkout).ok();
    finished.stderr
}

#[test]
fn branches_and_tags_that_are_in_the_way_are_gone_round() {
    let machine = machine_with_task();
    let project = &machine.project;
    for line in ["branch aboard", "branch aboard-2/general/T-1/old", "tag main", "tag aboard-3/general/T-1"] {
        git(&machine, project, line);
    }
    let newest = commit(&machine, project, "soup.txt", "soup");
    assert_eq!(try_start(&machine, &["T-1"]).json()["branch"], "aboard-3/general/T-1");
    assert_eq!(git(&machine, &tree(&machine), "rev-parse HEAD"), newest);
    assert_eq!(git(&machine, &tree(&machine), "symbolic-ref HEAD"), "refs/heads/aboard-3/general/T-1");
}

#[test]
fn the_base_is_a_branch_that_is_there() {
    let machine = machine_with_task();
    let project = &machine.project;
    git(&machine, project, "checkout -b Release");
    let release = commit(&machine, project, "soup.txt", "soup");
    git(&machine, project, "checkout --detach main");
    assert_refused(try_start(&machine, &["T-1"]), "worktree_failed", "--base");
    for base in ["--base=nowhere", "--base=--help", "--base=HEAD", "--base=main~1"] {
        assert_refused(try_start(&machine, &["T-1", base]), "worktree_failed", "no branch called");
    }
    start(&machine, &["--worktree"]);
    start(&machine, &["T-1", "--base", "release "]);
    assert_eq!(git(&machine, &tree(&machine), "rev-parse HEAD"), release);

    git(&machine, project, "checkout --orphan empty");
    assert_refused(try_start(&machine, &["--worktree"]), "worktree_failed", "no commit");
}

#[test]
fn a_worktree_whose_folder_or_link_was_deleted_comes_back() {
    let machine = machine_with_work();
    let (project, tree) = (&machine.project, tree(&machine));
    fs::remove_dir_all(&tree).unwrap();
    assert_starts_with_its_work(&machine, project);
    git(&machine, project, "clean -ffdx");
    assert_starts_with_its_work(&machine, project);
    fs::remove_file(tree.join(".git")).unwrap();
    assert_starts_with_its_work(&machine, project);
    git(&machine, project, "worktree remove .aboard-worktrees/general/T-1");
    fs::create_dir(&tree).unwrap();
    assert_starts_with_its_work(&machine, project);

    git(&machine, &tree, "checkout --detach");
    let on_no_branch = commit(&machine, &tree, "curry.txt", "curry");
    fs::remove_dir_all(&tree).unwrap();
    assert!(assert_starts_with_its_work(&machine, project).contains("were on no branch"));
    assert_ne!(git(&machine, project, &format!("branch --contains {on_no_branch}")), "");

    fs::remove_dir_all(machine.aboard_home.join("state/worktrees")).unwrap();
    assert_starts_with_its_work(&machine, project);
}

#[test]
fn what_cannot_be_mended_is_named_and_left_as_it_is() {
    let machine = machine_with_work();
    let (project, tree) = (&machine.project, tree(&machine));
    let assert_names = |cause: &str| assert_refused(try_start(&machine, &["T-1"]), "worktree_failed", cause);
    git(&machine, project, "worktree move .aboard-worktrees/general/T-1 ../moved");
    assert_names("git worktree move");
    git(&machine, project, "worktree remove ../moved");
    git(&machine, project, "checkout aboard/general/T-1");
    assert_names(&format!("checked out in {}", project.display()));
    stop(&machine, &["T-1"]);
    git(&machine, project, "checkout main");
    assert_starts_with_its_work(&machine, project);

    git(&machine, &tree, "worktree lock .");
    assert_starts_with_its_work(&machine, project);
    fs::rename(&tree, machine.root.join("away")).unwrap();
    assert_names("git worktree unlock");
    fs::rename(machine.root.join("away"), &tree).unwrap();

    let pointer = project.join(".git/worktrees/T-1/commondir");
    git(&machine, &machine.root, "init --bare other");
    fs::write(&pointer, machine.root.join("other").to_str().unwrap()).unwrap();
    assert_names("no longer points at its repository");

    fs::remove_dir_all(project.join(".git/worktrees")).unwrap();
    assert_names("no longer a working checkout");
    fs::remove_file(tree.join(".git")).unwrap();
    assert_names("is no git worktree");
    assert!(stop(&machine, &["T-1", "--remove-worktree"]).contains("Kept") && tree.join("menu.txt").exists());
}

#[test]
fn a_moved_repository_is_mended_and_a_copy_takes_nothing_from_the_original() {
    let machine = machine_with_work();
    let copy = machine.root.join("copy");
    assert_eq!(machine.program("cp").arg("-a").arg(&machine.project).arg(&copy).run().code, Some(0));
    let in_copy = machine.command(&[&["start", "T-1", "--json"], &IDLE[..]].concat()).current_dir(&copy).run();
    assert_refused(in_copy, "worktree_failed", "belongs to another repository");
    assert_starts_with_its_work(&machine, &machine.project);

    let moved = machine.root.join("it's moved");
    fs::rename(&machine.project, &moved).unwrap();
    fs::create_dir(&machine.project).unwrap();
    assert_starts_with_its_work(&machine, &moved);
}

#[test]
fn a_subfolder_and_a_checkout_that_is_itself_a_worktree_work_whatever_git_variables_say() {
    let machine = machine_with_task();
    commit(&machine, &machine.project, "api/code.txt", "code");
    git(&machine, &machine.project, "worktree add -b feature ../mine");
    let mine = machine.root.join("mine");
    let mut command = machine.command(&[&["start", "T-1"], &IDLE[..]].concat());
    let started = command.current_dir(mine.join("api")).env("GIT_DIR", "/nowhere").env("GIT_INDEX_FILE", "/none").ok();
    assert_eq!(started["worktree"], mine.join(".aboard-worktrees/general/T-1").to_str().unwrap());
    assert!(super::opening(&machine, "general", "claude-t1").to_string().contains("cut from feature"));
}
