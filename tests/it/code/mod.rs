//! A task's code, with real git: reports, diffs and merges.

mod interrupted;
mod merging;
mod reports;
mod requested;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::machine::{Machine, Run};

/// A repository on `main`, and a board whose agents each have a worktree of it.
struct Project {
    machine: Machine,
}

impl Project {
    fn with_agents(names: &[&str]) -> Project {
        let machine = Machine::new();
        machine.seat(names);
        Project::on(machine, names)
    }

    fn on(machine: Machine, names: &[&str]) -> Project {
        machine.write(".gitconfig", "[user]\nname = Alex\nemail = alex@example.invalid\n");
        let project = Project { machine };
        project.git("", &["init", "-b", "main"]);
        project.write("", ".gitignore", "*.log\n");
        project.write("", "notes.txt", "notes\n");
        project.commit("", "menu.txt", "soup\n1\n2\n3\n4\n5\ncake\n");
        for name in names {
            project.git("", &["worktree", "add", "-b", name, project.checkout(name).to_str().unwrap()]);
        }
        project
    }

    /// An agent's worktree, or the person's own checkout if `who` is empty.
    fn checkout(&self, who: &str) -> PathBuf {
        if who.is_empty() { self.machine.project.clone() } else { self.machine.root.join(who) }
    }

    #[track_caller]
    fn git(&self, who: &str, args: &[&str]) -> String {
        let finished = self.machine.program("/usr/bin/git").args(args).current_dir(self.checkout(who)).run();
        assert_eq!(finished.code, Some(0), "git {args:?}: {finished:#?}");
        finished.stdout.trim_end().to_owned()
    }

    fn write(&self, who: &str, path: impl AsRef<Path>, contents: &str) {
        self.machine.write(self.checkout(who).join(path), contents);
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.machine.project.join(path)).unwrap()
    }

    /// Gives the new commit.
    #[track_caller]
    fn commit(&self, who: &str, path: &str, contents: &str) -> String {
        self.write(who, path, contents);
        self.git(who, &["add", "--all"]);
        self.git(who, &["commit", "-m", "Work"]);
        self.git(who, &["rev-parse", "HEAD"])
    }

    /// `aboard task …`, as an agent in its worktree.
    fn as_agent(&self, who: &str, args: &[&str]) -> Command {
        let mut command = self.machine.command(&[&["task"], args, &["--as", who]].concat());
        command.current_dir(self.checkout(who));
        command
    }

    /// Makes a task, and has an agent claim it. Gives its reference.
    #[track_caller]
    fn begin(&self, who: &str) -> String {
        let made = self.machine.ok(&["task", "new", &format!("Mend $(it) --force, says {who}")]);
        let task = made["task"]["ref"].as_str().unwrap().to_owned();
        self.as_agent(who, &["claim", &task]).ok();
        task
    }

    /// Has an agent do a new task in one commit, and report it. Gives that commit.
    #[track_caller]
    fn report(&self, who: &str, path: &str, contents: &str) -> String {
        let task = self.begin(who);
        let commit = self.commit(who, path, contents);
        self.as_agent(who, &["done", &task, "Done."]).ok();
        commit
    }

    fn task(&self, task: &str) -> Value {
        self.machine.ok(&["task", "show", task])["task"].take()
    }

    /// The file is ignored, so that it is in no agent's branch and no status.
    fn check_with(&self, command: &str) {
        self.write("", ".git/info/exclude", "aboard.yaml\n");
        self.write("", "aboard.yaml", &format!("worktrees:\n  check: {}\n", Value::from(command)));
    }

    fn merge(&self, rest: &[&str]) -> Command {
        self.machine.command(&[&["task", "accept", "--merge", "--yes"], rest].concat())
    }

    /// What is the person's own: their edits, index and stash.
    fn own_changes(&self) -> String {
        let views: [&[&str]; 4] =
            [&["status", "--short", "--ignored"], &["diff"], &["diff", "--cached"], &["stash", "list"]];
        views.map(|args| self.git("", args)).join("\n--\n")
    }

    /// All that a merge which did not land must leave as it was.
    fn state(&self) -> String {
        [self.own_changes(), self.git("", &["for-each-ref"]), self.git("", &["worktree", "list"])].join("\n--\n")
    }
}
