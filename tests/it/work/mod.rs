//! Tasks, decisions, handoffs, evidence, grants and locks.

mod attention;
mod claims;
mod evidence;
pub mod forge;
mod github;
mod github_description;
mod grants;
mod handoffs;
mod listing;
mod locks;
mod mcp;
mod notifications;
mod permissions;
pub mod receiver;
mod seen;
mod stalls;
mod tasks;
mod waking;

use serde_json::Value;

use crate::board::{board_with, each};
use crate::machine::Machine;

/// Runs `aboard task …` as an agent, or as the person if `who` is `me`, and gives the task.
#[track_caller]
fn task(machine: &Machine, who: &str, rest: &[&str]) -> Value {
    machine.ok(&acting(who, &[&["task"], rest].concat()))["task"].take()
}

#[track_caller]
fn refused(machine: &Machine, who: &str, args: &[&str]) -> String {
    machine.refused(&acting(who, args))
}

fn acting<'a>(who: &'a str, args: &[&'a str]) -> Vec<&'a str> {
    [args, &if who == "me" { vec!["--me"] } else { vec!["--as", who] }].concat()
}

/// A board with `ann`, `bob` and `cat`, on which `ann` has claimed T-1.
fn ann_at_work() -> Machine {
    let machine = board_with(&["ann", "bob", "cat"]);
    task(&machine, "me", &["new", "Write the schema"]);
    task(&machine, "ann", &["claim", "T-1"]);
    machine
}

/// Takes an agent's unread notices.
#[track_caller]
fn notices(machine: &Machine, agent: &str) -> Vec<String> {
    each(&machine.ok(&["inbox", "--as", agent])["notices"], "text").into_iter().map(String::from).collect()
}

#[track_caller]
fn listed(machine: &Machine, who: &str, filters: &[&str]) -> String {
    each(&machine.ok(&acting(who, &[&["task", "list"], filters].concat()))["tasks"], "ref").join(" ")
}

#[track_caller]
fn needs_of_the_person(machine: &Machine) -> String {
    each(&machine.ok(&["attention"])["items"], "kind").join(" ")
}
