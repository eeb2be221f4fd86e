//! A merge that is killed, and then run again.

use std::fs;

use super::Project;
use crate::machine::Run;

/// Kills the merge at its first git command, then at its second, and so on until it gets through.
fn kill_at_each_step(how: &[&str]) {
    let project = Project::with_agents(&["ann"]);
    let reported = project.report("ann", "menu.txt", "stew\n");
    project.check_with("git status");
    project.write("", "notes.txt", "mine\n");
    let calls = project.machine.tmp.join("calls");
    let count_and_kill = format!(
        "echo >> {0}\n[ $(wc -l < {0}) = \"$KILL_AT\" ] && kill -9 $MERGER\nexec /usr/bin/git \"$@\"",
        calls.display()
    );
    project.machine.install_script("git", &count_and_kill);

    let is_killed_at = |step: &usize| {
        fs::write(&calls, "").unwrap();
        let mut merge = project.machine.program("sh");
        merge.args(["-c", "MERGER=$$ exec aboard task accept T-1 --merge --yes \"$@\"", "-"]).args(how);
        let finished = merge.env("KILL_AT", step.to_string()).run();
        assert!(matches!(finished.code, None | Some(0)), "after a kill at step {}: {finished:#?}", step - 1);
        assert_eq!(project.read("notes.txt"), "mine\n");
        finished.code.is_none()
    };
    let kills = (1..200).take_while(is_killed_at).count();
    assert!(kills > 20, "only {kills} steps were tried");

    assert_eq!(project.task("T-1")["merged"]["commit"], project.git("", &["rev-parse", "main"]));
    assert_eq!(project.git("", &["rev-list", "--count", "--first-parent", "main"]), "2");
    assert_eq!(project.git("", &["rev-parse", "ann"]), reported);
    assert_eq!(
        (project.read("menu.txt"), project.git("", &["status", "--short"])),
        ("stew\n".into(), " M notes.txt".into())
    );
    assert_eq!(project.git("", &["worktree", "list"]).lines().count(), 2);
    project.git("", &["fsck", "--strict"]);
}

#[test]
fn a_merge_goes_on_after_a_kill_at_each_step() {
    kill_at_each_step(&[]);
}

#[test]
fn a_squash_goes_on_after_a_kill_at_each_step() {
    kill_at_each_step(&["--squash"]);
}

#[test]
fn a_checkout_that_git_left_half_written_is_finished() {
    let project = Project::with_agents(&["ann"]);
    project.write("ann", "added.txt", "added\n");
    project.write("ann", "unwritten.txt", "later\n");
    project.git("ann", &["rm", "notes.txt"]);
    project.report("ann", "menu.txt", "stew\n");
    project.write("", "added.txt", "added\n");
    project.write("", "menu.txt", "stew\n");
    fs::remove_file(project.checkout("").join("notes.txt")).unwrap();

    project.merge(&["T-1"]).ok();
    assert_eq!((project.read("unwritten.txt"), project.git("", &["status", "--short"])), ("later\n".into(), "".into()));
}
