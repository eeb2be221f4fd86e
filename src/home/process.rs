//! Other processes, as `sysinfo` reads them.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use rustix::process::{Signal, getpgid, kill_process, test_kill_process};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, UpdateKind};

use super::System;
use crate::api::{Error, Result};

/// How long [`Process::find`] keeps trying when a process cannot be read.
const LOOKUP_TIMEOUT: Duration = Duration::from_millis(200);

/// A process, told apart from a later one with the same id by when it started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// In seconds, as [`System::steady_start`] gives it.
    pub started: u64,
}

pub struct Ancestor {
    pub pid: u32,
    parent: Option<u32>,
    pub name: OsString,
    /// As `NAME=value`, and as it was when the process started. Empty if the system hides it: macOS does so for its
    /// own shells, and Linux for another user's process.
    pub environment: Vec<OsString>,
}

/// What the system says of a process id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    Alive(Process),
    Gone,
    /// The id is in use, but its details cannot be read just now, as when this process is out of descriptors.
    Unknown,
}

/// Reads something of one process. A zombie, which has ended and has not been waited for, is found too.
fn inspect<T>(pid: u32, what: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let mut system = sysinfo::System::new().ok()?;
    let pid = Pid::from_u32(pid);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what.without_tasks());
    system.process(pid).map(read)
}

fn system_pid(pid: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(i32::try_from(pid).ok()?)
}

/// Whether one of this user's processes has the id. Asking needs no descriptor, so the answer is certain.
fn is_in_use(pid: u32) -> bool {
    // macOS lets a zombie be signalled, but gives it no group.
    system_pid(pid).is_some_and(|pid| test_kill_process(pid).is_ok() && getpgid(Some(pid)).is_ok())
}

impl Process {
    pub fn look_up(pid: u32) -> Lookup {
        let found = inspect(pid, ProcessRefreshKind::nothing(), |found| {
            if matches!(found.status(), ProcessStatus::Zombie | ProcessStatus::Dead) {
                return Lookup::Gone;
            }
            let started = System::CURRENT.steady_start(found.start_time(), || sysinfo::System::boot_time().ok());
            started.map_or(Lookup::Unknown, |started| Lookup::Alive(Process { pid, started }))
        });
        found.unwrap_or_else(|| if is_in_use(pid) { Lookup::Unknown } else { Lookup::Gone })
    }

    /// The live process with this id. None if there is none, or if it cannot be read even after a short wait.
    pub fn find(pid: u32) -> Option<Process> {
        let mut lookup = Lookup::Unknown;
        wait_until(LOOKUP_TIMEOUT, || {
            lookup = Process::look_up(pid);
            lookup != Lookup::Unknown
        });
        if let Lookup::Alive(process) = lookup { Some(process) } else { None }
    }

    pub fn current() -> Result<Process> {
        Process::find(std::process::id()).ok_or_else(|| Error::internal("cannot find this process"))
    }

    fn started_at_same_time(self, other: Process) -> bool {
        self.started.abs_diff(other.started) <= 1
    }

    /// True only on proof. A process that cannot be looked up just now has not ended.
    pub fn has_ended(self) -> bool {
        match Process::look_up(self.pid) {
            Lookup::Alive(found) => !self.started_at_same_time(found),
            Lookup::Gone => true,
            Lookup::Unknown => false,
        }
    }

    /// True unless it is proved to have ended.
    pub fn is_alive(self) -> bool {
        !self.has_ended()
    }

    pub fn arguments(self) -> Vec<OsString> {
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        inspect(self.pid, wanted, |found| found.cmd().to_vec()).unwrap_or_default()
    }

    /// Sends a signal, but only on proof that the id still means this process.
    pub fn signal(self, signal: Signal) {
        let is_same = Process::find(self.pid).is_some_and(|found| self.started_at_same_time(found));
        if let Some(pid) = system_pid(self.pid).filter(|_| is_same) {
            let _ = kill_process(pid, signal);
        }
    }

    pub fn open_files(self) -> Option<u64> {
        inspect(self.pid, ProcessRefreshKind::nothing(), sysinfo::Process::open_files)?.map(|count| count as u64)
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
    std::iter::from_fn(move || {
        let found = ancestor(next?)?;
        next = found.parent;
        Some(found)
    })
}

/// Process 1, which inside a sandbox is the sandbox's own program.
pub fn init_process() -> Option<Ancestor> {
    ancestor(1)
}

/// The program that started us, past any shell that it used to do so.
pub fn parent_past_shells() -> Option<u32> {
    const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "env"];
    ancestors().find(|ancestor| !SHELLS.iter().any(|shell| ancestor.name == *shell)).map(|ancestor| ancestor.pid)
}

/// Polls for something that another process does. False if the time ran out.
pub fn wait_until(timeout: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    while !is_done() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    true
}
