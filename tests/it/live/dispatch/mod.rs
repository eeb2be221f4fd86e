//! Dispatching to the real harnesses.

mod coordination;
mod messages;
mod permissions;
mod recovery;
mod sessions;
mod worktrees;

use serde_json::Value;

pub use self::recovery::runner;
use super::agent;
use super::harness::{Harness, Kind};
use crate::devices::{allow, enrol, text};
use crate::machine::{Machine, Run};

/// Makes a machine the device `laptop`, which allows this harness in its project.
fn device<'m>(machine: &'m Machine, kind: Kind, options: &[&str]) -> Harness<'m> {
    let harness = Harness::install(machine, kind);
    agent::init(machine);
    enrol(machine);
    allow(machine, &harness.name, options);
    harness
}

/// The same, with a board on its local server.
pub fn local_device<'m>(machine: &'m Machine, kind: Kind, options: &[&str]) -> Harness<'m> {
    machine.seat(&["peer"]);
    device(machine, kind, options)
}

#[track_caller]
fn send(from: &Machine, to: &Harness, rest: &[&str]) -> Value {
    let place = ["dispatch", "new", "--device", "laptop", "--harness", &to.name, "--project", "project"];
    from.ok(&[&place, rest].concat())["dispatch"].take()
}

#[track_caller]
pub fn send_and_wait_for_model(from: &Machine, to: &Harness, rest: &[&str]) {
    let earlier = to.model.request_count();
    send(from, to, rest);
    to.wait_until("the dispatch to reach the model", || to.model.request_count() > earlier);
}

/// The sessions in the harness's own files.
fn transcripts(machine: &Machine) -> Vec<String> {
    let folders =
        "find .claude/projects .*/agent/sessions -maxdepth 2 -name '*.jsonl'; find .codex/sessions -name '*.jsonl'";
    let found = machine.program("sh").args(["-c", folders]).current_dir(&machine.home).run();
    found.stdout.lines().map(String::from).collect()
}

/// Asserts that the harness's files hold just this session, and that its model was given the prompt once.
#[track_caller]
fn assert_ran_once(harness: &Harness, dispatch: &Value) {
    let files = transcripts(harness.machine);
    let id = text(&dispatch["native_id"]);
    assert!(matches!(&files[..], [only] if only.contains(id)), "{id} is not the one session in {files:?}");
    let requests = harness.model.requests_from(0);
    assert!(requests.iter().all(|request| request.speaker.session == id));
    assert_eq!(harness.model.latest().roles_showing(text(&dispatch["prompt"])).len(), 1);
}
