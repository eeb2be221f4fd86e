//! Other processes. What differs between Linux and macOS is left to `sysinfo`.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// A process, told apart from a later one with the same id by when it started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub started: u64,
}

pub struct Ancestor {
    pub pid: u32,
    parent: Option<u32>,
    pub name: OsString,
    /// As `NAME=value`, and as it was when the process started.
    pub environment: Vec<OsString>,
}

fn inspect<T>(pid: u32, what: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what.without_tasks());
    system.process(pid).filter(|found| !matches!(found.status(), ProcessStatus::Zombie | ProcessStatus::Dead)).map(read)
}

impl Process {
    /// None if no such process is alive.
    pub fn find(pid: u32) -> Option<Process> {
        // Counted from boot, because the wall-clock start moves whenever the clock is set.
        inspect(pid, ProcessRefreshKind::nothing(), |found| Process {
            pid,
            started: found.start_time().saturating_sub(System::boot_time().unwrap_or(0)),
        })
    }

    pub fn is_alive(self) -> bool {
        Process::find(self.pid).is_some_and(|found| found.started.abs_diff(self.started) <= 1)
    }
}

fn ancestor(pid: u32) -> Option<Ancestor> {
    inspect(pid, ProcessRefreshKind::nothing().with_environ(UpdateKind::Always), |found| Ancestor {
        pid,
        parent: found.parent().map(Pid::as_u32),
        name: found.name().to_owned(),
        environment: found.environ().to_vec(),
    })
}

/// This process's parent, its parent's parent, and so on.
pub fn ancestors() -> impl Iterator<Item = Ancestor> {
    let mut next = Some(std::os::unix::process::parent_id());
    std::iter::from_fn(move || ancestor(next?).inspect(|found| next = found.parent))
}

/// Process 1.
pub fn first() -> Option<Ancestor> {
    ancestor(1)
}

/// The program that started us, past any shell that it used to do so.
pub fn launcher() -> Option<u32> {
    const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "env"];
    ancestors().find(|ancestor| !SHELLS.iter().any(|shell| ancestor.name == *shell)).map(|ancestor| ancestor.pid)
}

/// Polls for something that another process does. False if the time ran out.
pub fn wait_until(patience: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + patience;
    while !is_done() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    true
}
