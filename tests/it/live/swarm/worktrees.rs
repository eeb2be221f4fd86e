//! An agent's own checkout.

use std::fs;

use super::{describe, down, install, up};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, until};
use crate::starting::git;

played_by!(a_worktree_is_the_agents_own_and_stays_while_it_holds_changes: claude);
fn a_worktree_is_the_agents_own_and_stays_while_it_holds_changes(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    let project = &machine.project;
    describe("tmux", &agents, "worktree: yes");
    assert_eq!(machine.refused(&["swarm", "up"]), "worktree_failed");
    assert_eq!(machine.ok(&["boards"])["boards"], serde_json::json!([]));
    machine.write(project.join(".gitignore"), ".env\n");
    for line in ["init", "add .", "commit -m First"] {
        git(machine, project, line);
    }

    let agent = &agents[0];
    let tree = project.join(".aboard-worktrees/crew/claude");
    up(machine, &[]);
    agent.model.when("Where are you", [Step::shell("pwd")]);
    agent.assert_wakes_for("Where are you");
    until("its answer", || agent.model.latest().last_output().is_some_and(|it| it.contains(tree.to_str().unwrap())));
    assert_eq!(git(machine, &tree, "branch --show-current"), "aboard/crew/claude");
    assert_eq!(git(machine, project, "status --porcelain"), "");

    let is_kept = || machine.run(&["swarm", "down"]).stderr.contains("Kept @claude's worktree") && tree.exists();
    fs::write(tree.join(".env"), "Ignored, but somebody's").unwrap();
    assert!(is_kept());
    fs::rename(tree.join(".env"), tree.join("new.txt")).unwrap();
    assert!(is_kept());
    for line in ["add .", "commit -m Second"] {
        git(machine, &tree, line);
    }
    assert!(is_kept());
    git(machine, project, "merge aboard/crew/claude");
    down(machine);
    assert!(!tree.exists() && !git(machine, project, "branch").contains("aboard"));

    up(machine, &[]);
    agent.assert_wakes_for("And again");
    agent.assert_delivered_once("Where are you");
    assert!(tree.join("new.txt").exists());
}
