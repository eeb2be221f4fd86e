//! The `worktrees` section, and submodules.

use std::fs;

use super::{assert_refused, commit, git, machine_with_task, start, stop, tree, try_start};
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::Machine;

fn describe(machine: &Machine, section: &str) {
    machine.write(machine.project.join("aboard.yaml"), format!("\u{feff}worktrees:\r\n  {section}\r\n"));
}

#[test]
fn setup_runs_once_and_only_as_it_was_confirmed() {
    let machine = machine_with_task();
    let runs = || fs::read_to_string(machine.home.join("runs")).unwrap_or_default();
    describe(&machine, "{setup: echo one >> ~/runs, check: make test}");
    assert_refused(try_start(&machine, &["T-1"]), "commands_unconfirmed", "echo one");
    assert!(runs().is_empty() && !tree(&machine).exists());
    start(&machine, &["T-1", "--yes"]);

    // The agent's own copy of the file counts for nothing, even from inside its worktree.
    commit(&machine, &tree(&machine), "aboard.yaml", "worktrees: {setup: echo theirs >> ~/runs}");
    stop(&machine, &["T-1"]);
    start(&machine, &["T-1"]);
    assert_eq!(runs(), "one\n");
    machine.ok(&["task", "new", "Serve curry"]);
    let mut from_inside = machine.command(&[&["start", "T-2"], &super::IDLE[..]].concat());
    let started = crate::machine::Run::ok(from_inside.current_dir(tree(&machine)));
    assert_eq!(started["worktree"], tree(&machine).with_file_name("T-2").to_str().unwrap());
    assert_eq!(runs(), "one\none\n");

    machine.ok(&["task", "new", "Wash up"]);
    describe(&machine, "setup: echo No soap.; test -e ~/soap");
    assert_refused(try_start(&machine, &["T-3"]), "commands_unconfirmed", "soap");
    assert_refused(try_start(&machine, &["T-3", "--yes"]), "setup_failed", "\\nNo soap.");
    assert_eq!(machine.ok(&["task", "show", "T-3"])["task"]["assignees"], serde_json::json!([]));
    machine.write("soap", "");
    assert_eq!(try_start(&machine, &["T-3"]).json()["agent"]["name"], "claude-t3");
}

#[test]
#[ignore = "needs tmux: run make test"]
fn in_a_terminal_setup_is_shown_and_asked_about() {
    let machine = machine_with_task();
    tools::link(&machine, "tmux", "tmux");
    describe(&machine, "setup: touch ready.log");
    for (answer, outcome) in [("n", "Nothing was run"), ("y", "has T-1")] {
        let line = format!("aboard start T-1 {}; cat", super::IDLE.join(" "));
        let terminal = Terminal::open(&machine, &["sh", "-c", &line]);
        terminal.wait_for("setup: touch ready.log");
        terminal.wait_for("[y/N]");
        terminal.press(answer);
        terminal.press("Enter");
        terminal.wait_for(outcome);
        assert_eq!(tree(&machine).join("ready.log").exists(), answer == "y");
    }
}

#[test]
fn ignored_files_are_copied_as_listed_and_what_is_left_out_is_named() {
    let machine = machine_with_task();
    for file in [".env", ".env.local", "api/.env.test", "built/deep/app", "notes.txt", "debug.log", "keep.log"] {
        machine.write(machine.project.join(file), file);
    }
    machine.write(machine.project.join(".worktreeinclude"), "# Ours\r\nkeep.log\r\nnotes.txt\r\n");
    describe(&machine, "copy: [' ./.env', '*/.env.*', built/, notes.txt, missing.txt]");
    let told = start(&machine, &["T-1"]);
    let is_copied = |file| tree(&machine).join(file).exists();
    assert_eq!([".env", "api/.env.test", "built/deep/app", "keep.log"].map(is_copied), [true; 4], "{told}");
    assert_eq!([".env.local", "notes.txt", "debug.log"].map(is_copied), [false; 3]);
    for note in ["notes.txt was not copied: git does not ignore it", "missing.txt was not", "lacks your .env.local"] {
        assert!(told.contains(note), "{note} is not in {told}");
    }
    assert!(stop(&machine, &["T-1"]).contains("Removed"), "copies that nobody has changed are no reason to keep it");

    for (section, cause) in [
        ("copy: [../secret]", "inside the checkout"),
        ("copy: [/etc/passwd]", "inside the checkout"),
        ("copy: .env", "list"),
        ("chekc: make test", "chekc"),
        ("setup: \"rm x\\rtrue\"", "control character"),
    ] {
        describe(&machine, section);
        assert_refused(try_start(&machine, &["T-1"]), "swarm_file_invalid", cause);
    }
}

#[test]
fn hooks_that_a_worktree_cannot_be_given_are_refused_and_not_left_for_a_commit() {
    let machine = machine_with_task();
    machine.ok(&["uninstall", "--yes"]);
    commit(&machine, &machine.project, ".claude/.gitignore", "*.tmp\n");
    machine.ok(&["init", "--yes", "--allow-commands", "--harness", "claude-code", "--scope", "project"]);
    assert_refused(try_start(&machine, &["T-1"]), "harness_not_set_up", "in the worktree");
    assert_eq!(git(&machine, &tree(&machine), "status --porcelain"), "");

    commit(&machine, &machine.project, ".claude/.gitignore", "settings.local.json\n");
    start(&machine, &["T-1"]);
    assert!(tree(&machine).join(".claude/settings.local.json").exists());
}

#[test]
fn submodules_are_filled_with_no_network_and_a_commit_in_one_is_never_removed() {
    let machine = machine_with_task();
    let project = &machine.project;
    for name in ["inner", "lib"] {
        let origin = machine.root.join(name);
        fs::create_dir(&origin).unwrap();
        git(&machine, &origin, "init -b main");
        if name == "lib" {
            git(&machine, &origin, "submodule add ../inner inner");
        }
        commit(&machine, &origin, "code.txt", name);
    }
    git(&machine, project, "submodule add ../lib lib");
    git(&machine, project, "submodule update --init --recursive");
    git(&machine, project, "commit -m Submodule");
    for name in ["inner", "lib"] {
        fs::remove_dir_all(machine.root.join(name)).unwrap();
    }

    let lib = tree(&machine).join("lib");
    let told = start(&machine, &["T-1"]);
    assert!(lib.join("inner/code.txt").exists(), "{told}");
    assert_eq!(git(&machine, &lib, "remote get-url origin"), machine.root.join("lib").to_str().unwrap());
    assert!(stop(&machine, &["T-1"]).contains("Removed") && !tree(&machine).exists());
    assert_eq!(git(&machine, project, "status --porcelain"), "");

    start(&machine, &["T-1"]);
    commit(&machine, &lib, "more.txt", "more");
    git(&machine, &lib, "tag v2");
    git(&machine, &tree(&machine), "commit -am Newer");
    assert!(stop(&machine, &["T-1", "--remove-worktree"]).contains("submodule lacks: lib") && lib.exists());

    git(&machine, project, "submodule deinit --force lib");
    assert!(start(&machine, &["--worktree"]).contains("The submodule lib is empty"));
}
