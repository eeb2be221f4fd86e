//! What keeps a worktree when its agent stops, and what becomes of one that is used again.

use std::fs;

use super::{commit, git, machine_with_task, opening, start, stop, tree};
use crate::machine::{Machine, Run};

#[test]
fn work_that_is_not_committed_is_never_removed() {
    let machine = machine_with_task();
    let tree = tree(&machine);
    start(&machine, &["T-1"]);
    let assert_kept = |cause: &str| {
        let told = stop(&machine, &["T-1", "--remove-worktree"]);
        assert!(told.contains(cause) && tree.exists(), "{told}");
    };
    machine.write(tree.join("new.txt"), "new");
    git(&machine, &tree, "config status.showUntrackedFiles no");
    assert_kept("not committed: new.txt");
    git(&machine, &tree, "add new.txt");
    assert_kept("not committed: new.txt");
    git(&machine, &tree, "checkout --detach");
    git(&machine, &tree, "commit -m New");
    assert_kept("1 commit on no branch");

    git(&machine, &tree, "checkout -B aboard/general/T-1");
    git(&machine, &tree, "update-index --assume-unchanged new.txt");
    machine.write(tree.join("new.txt"), "newer");
    assert_kept("not committed: new.txt");
    git(&machine, &tree, "update-index --no-assume-unchanged new.txt");
    git(&machine, &tree, "commit -am Newer");
    git(&machine, &tree, "worktree lock .");
    assert_kept("locked");

    git(&machine, &tree, "worktree unlock .");
    assert!(stop(&machine, &["T-1"]).contains("2 commits on aboard/general/T-1 that main lacks"));
    assert!(stop(&machine, &["T-1", "--remove-worktree"]).contains("stay on the branch") && !tree.exists());
    assert!(start(&machine, &["T-1"]).contains("with 2 commits that main lacks"));
    assert_eq!(fs::read_to_string(tree.join("new.txt")).unwrap(), "newer");
}

#[test]
fn a_repository_that_was_made_inside_a_worktree_keeps_it() {
    let machine = machine_with_task();
    let tree = tree(&machine);
    start(&machine, &["T-1"]);
    git(&machine, &tree, "init web");
    commit(&machine, &tree.join("web"), "app.js", "work");
    git(&machine, &tree, "add web");
    git(&machine, &tree, "commit -m Web");
    assert!(stop(&machine, &["T-1", "--remove-worktree"]).contains("lacks: web") && tree.join("web/app.js").exists());
}

#[test]
fn looking_at_work_whose_base_is_gone_is_no_merge() {
    let machine = machine_with_task();
    start(&machine, &["T-1"]);
    commit(&machine, &tree(&machine), "menu.txt", "stew");
    git(&machine, &machine.project, "branch -m trunk");
    git(&machine, &machine.project, "checkout --detach aboard/general/T-1");
    assert!(stop(&machine, &["T-1"]).contains("Kept"));
    git(&machine, &machine.project, "checkout -B trunk");
    assert!(stop(&machine, &["T-1"]).contains("worktree and branch"));
}

#[test]
fn a_start_runs_no_git_hook_that_the_agent_has_left() {
    let machine = machine_with_task();
    git(&machine, &machine.project, "config core.hooksPath hooks");
    start(&machine, &["T-1"]);
    let hook = machine.write(tree(&machine).join("hooks/post-merge"), "#!/bin/sh\ntouch ~/ran\n");
    fs::set_permissions(hook, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    stop(&machine, &["T-1"]);
    commit(&machine, &machine.project, "soup.txt", "soup");
    assert!(start(&machine, &["T-1"]).contains("Brought") && !machine.home.join("ran").exists());
}

#[test]
fn a_branch_that_outlives_its_worktree_keeps_its_base() {
    let machine = machine_with_task();
    git(&machine, &machine.project, "checkout -b feature");
    commit(&machine, &machine.project, "unfinished.txt", "soon");
    start(&machine, &["T-1"]);
    commit(&machine, &tree(&machine), "menu.txt", "stew");
    stop(&machine, &["T-1", "--remove-worktree"]);
    git(&machine, &machine.project, "checkout main");
    assert!(start(&machine, &["T-1"]).contains("with 1 commit that feature lacks"));
}

#[test]
fn an_agent_that_is_started_again_with_no_worktree_reports_what_it_did_there() {
    let machine = machine_with_task();
    start(&machine, &["T-1"]);
    commit(&machine, &tree(&machine), "abandoned.txt", "no");
    stop(&machine, &["T-1"]);
    git(&machine, &machine.project, "checkout -b mine");
    start(&machine, &["T-1", "--here"]);
    let real = commit(&machine, &machine.project, "real.txt", "yes");
    machine.ok(&["task", "claim", "T-1", "--as", "claude-t1"]);
    assert_eq!(machine.ok(&["task", "done", "T-1", "Done.", "--as", "claude-t1"])["task"]["code"]["commit"], real);
}

#[test]
fn an_agent_that_takes_a_task_over_is_told_of_the_work_in_its_worktree() {
    let machine = machine_with_task();
    start(&machine, &["T-1"]);
    let earlier = commit(&machine, &tree(&machine), "menu.txt", "stew");
    machine.ok(&["task", "assign", "T-1", "@peer"]);
    let cure = format!("git merge --no-edit {}", &earlier[..12]);
    assert!(machine.run(&["task", "claim", "T-1", "--as", "peer"]).stdout.contains(&cure));
    assert!(machine.run(&["task", "done", "T-1", "Done.", "--as", "peer"]).stdout.contains(&cure));
    assert_eq!(machine.refused(&["task", "accept", "T-1", "--merge"]), "commit_not_found");
}

#[test]
fn a_cache_does_not_keep_a_merged_worktree_and_other_ignored_files_are_named() {
    let machine = machine_with_task();
    let tree = tree(&machine);
    machine.write(machine.project.join(".env"), "KEY=1");
    machine.write(machine.project.join("aboard.yaml"), "worktrees: {copy: [.env], setup: touch setup.log}");
    start(&machine, &["T-1", "--yes"]);
    commit(&machine, &tree, "menu.txt", "stew");
    git(&machine, &machine.project, "merge aboard/general/T-1");
    machine.write(tree.join("app/__pycache__/menu.pyc"), "");
    assert!(stop(&machine, &["T-1"]).contains("Removed @claude-t1's worktree and branch"));
    assert_eq!(git(&machine, &machine.project, "branch"), "* main");
    // Nothing is left in the way of the person's own branches.
    git(&machine, &machine.project, "branch aboard");

    start(&machine, &["T-1"]);
    machine.write(tree.join(".env"), "KEY=2");
    machine.write(tree.join("results.log"), "A night's work");
    let told = stop(&machine, &["T-1"]);
    assert!(told.contains("ignored files: .env, results.log\n") && told.contains("--remove-worktree"), "{told}");
    machine.ok(&["swarm", "down", "--remove-worktrees"]);
    assert!(!tree.exists());
}

#[test]
fn a_worktree_that_is_behind_is_brought_up_or_its_agent_is_told() {
    let machine = machine_with_task();
    let (project, tree) = (&machine.project, tree(&machine));
    start(&machine, &["T-1"]);
    machine.write(tree.join("kept.log"), "");
    stop(&machine, &["T-1"]);
    let newest = commit(&machine, project, "soup.txt", "soup");
    assert!(start(&machine, &["T-1", "--fresh"]).contains("up to main, which was 1 commit ahead"));
    assert_eq!(git(&machine, &tree, "rev-parse HEAD"), newest);

    let own = commit(&machine, &tree, "stew.txt", "stew");
    stop(&machine, &["T-1"]);
    commit(&machine, project, "curry.txt", "curry");
    // Its base is the branch that it was cut from, whichever is checked out now.
    git(&machine, project, "checkout -b other HEAD~1");
    assert!(start(&machine, &["T-1", "--fresh"]).contains("1 commit behind main"));
    assert_eq!(git(&machine, &tree, "rev-parse HEAD"), own);
    assert!(opening(&machine, "general", "claude-t1")["introduction"].as_str().unwrap().contains("git merge main"));
}

/// T-1's agent commits a file and reports.
fn report(machine: &Machine, file: &str) {
    let tree = tree(machine);
    let as_agent = |words: &[&str]| machine.command(words).args(["--as", "claude-t1"]).current_dir(&tree).ok();
    as_agent(&["task", "claim", "T-1"]);
    commit(machine, &tree, file, file);
    as_agent(&["task", "done", "T-1", "It is committed."]);
}

#[test]
fn a_merge_clears_away_the_tasks_agent_and_a_reopened_task_starts_again() {
    let machine = machine_with_task();
    let state = || machine.ok(&["attach", "T-1"])["agent"]["state"].take();
    for (file, how) in [("stew.txt", &["--merge"][..]), ("curry.txt", &["--merge", "--squash"])] {
        start(&machine, &["T-1"]);
        report(&machine, file);
        machine.ok(&[&["task", "accept", "T-1"], how].concat());
        assert!(machine.project.join(file).exists() && !tree(&machine).exists());
        assert_eq!((state(), git(&machine, &machine.project, "branch")), ("stopped".into(), "* main".to_owned()));
        machine.ok(&["task", "reopen", "T-1", "More."]);
    }

    start(&machine, &["T-1"]);
    report(&machine, "soup.txt");
    commit(&machine, &tree(&machine), "later.txt", "After the report");
    machine.ok(&["task", "accept", "T-1", "--merge"]);
    assert!(tree(&machine).join("later.txt").exists() && !machine.project.join("later.txt").exists());
}

#[test]
fn a_merge_leaves_an_agent_that_has_another_task() {
    let machine = machine_with_task();
    start(&machine, &["T-1"]);
    machine.ok(&["task", "new", "Wash up", "--assign", "claude-t1"]);
    report(&machine, "stew.txt");
    machine.ok(&["task", "accept", "T-1", "--merge"]);
    assert!(tree(&machine).exists() && machine.ok(&["attach", "T-1"])["agent"]["state"] == "running");
}
