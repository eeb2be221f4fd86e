//! Devices, with transcripts that the tests write and with devices played over HTTP. `live::dispatch` has real ones.

mod admission;
mod discovery;
mod history;
#[cfg(target_os = "linux")]
mod opened_files;
pub mod played;
mod privacy;
mod profiles;
mod reports;
mod rules;
mod starting;
pub mod transcripts;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::machine::{Machine, TIMEOUT, poll, until};

#[track_caller]
pub fn enrol(machine: &Machine) {
    machine.ok(&["device", "enroll", "--name", "laptop", "--root", machine.project.to_str().unwrap()]);
}

#[track_caller]
pub fn allow(machine: &Machine, harness: &str, options: &[&str]) {
    machine.ok(&[&["device", "allow", "--project", ".", "--harness", harness], options].concat());
}

#[track_caller]
pub fn sessions(machine: &Machine) -> Vec<Value> {
    machine.ok(&["sessions", "--limit", "1000"])["sessions"].as_array().unwrap().clone()
}

/// Waits until the session with this id of its harness's is listed.
#[track_caller]
pub fn session(machine: &Machine, native_id: &str) -> Value {
    let what = format!("the session {native_id} to be listed");
    until(&what, || sessions(machine).into_iter().find(|session| session["native_id"] == native_id))
}

/// Waits until a dispatch is in this state.
#[track_caller]
pub fn reaches(machine: &Machine, id: &str, state: &str) -> Value {
    let mut last = Value::Null;
    let found = poll(TIMEOUT, || {
        last = machine.ok(&["dispatch", "show", id])["dispatch"].take();
        last["state"] == state
    });
    assert!(found.is_some(), "{id} did not become {state}: {last:#}");
    last
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

/// Kills the daemon, and waits until its keeper has started another.
#[track_caller]
pub fn kill_daemon(machine: &Machine) {
    let pid = || machine.ok(&["status"])["daemon"]["pid"].as_i64();
    let killed = until("a daemon", pid);
    kill_process(Pid::from_raw(killed as i32).unwrap(), Signal::KILL).unwrap();
    until("the next daemon", || pid().is_some_and(|next| next != killed));
}
