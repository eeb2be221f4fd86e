//! What a daemon costs while its sessions wait.

use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::delivery::session::Session;
use crate::figures::resident_mib;
use crate::machine::{Run, until};
use crate::pretend;

const SESSIONS: usize = 50;
const WATCHED: Duration = Duration::from_secs(20);

pub fn run() {
    let machine = pretend::machine();
    let line = machine.seat(&["peer"]);
    let seat = |number| {
        let session = Session::open(&machine, &format!("session-{number}"));
        session.command(&["join", &line]).ok();
        (session.start_hook("stop", "Stop"), session)
    };
    let _seated: Vec<_> = (0..SESSIONS).map(seat).collect();
    until("all to be idle", || {
        let agents = machine.ok(&["agents"]);
        agents["agents"].as_array().unwrap().iter().filter(|agent| agent["presence"] == "idle").count() == SESSIONS
    });
    let lock: Value =
        serde_json::from_slice(&fs::read(machine.aboard_home.join("state/daemon.lock")).unwrap()).unwrap();
    let pid = lock["process"]["pid"].as_u64().unwrap() as u32;
    let before = use_of_processor(pid);
    thread::sleep(WATCHED);
    let after = use_of_processor(pid);
    let [nanos, runs] = [0, 2].map(|field| (after[field] - before[field]) / WATCHED.as_secs_f64());
    println!("{SESSIONS} sessions: {:.1} MiB, {:.2}% of a core", resident_mib(pid), nanos / 1e7);
    println!("its threads are scheduled {runs:.1} times a second");
}

/// The fields of Linux's `schedstat`, summed over a process's threads.
fn use_of_processor(pid: u32) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for task in fs::read_dir(format!("/proc/{pid}/task")).unwrap() {
        let line = fs::read_to_string(task.unwrap().path().join("schedstat")).unwrap();
        for (sum, field) in sums.iter_mut().zip(line.split_whitespace()) {
            *sum += field.parse::<f64>().unwrap();
        }
    }
    sums
}
