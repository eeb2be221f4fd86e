//! A harness's program: finding it, and running it briefly.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::setup::Setup;
use crate::home::Env;

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// Later than any that is published.
    pub const NEWEST: Version = Version(9999, 0, 0);

    /// Reads `1.2.3`, also as `v1.2.3-beta`.
    pub fn parse(word: &str) -> Option<Version> {
        let mut numbers = word.trim().trim_start_matches('v').split(['.', '-', '+']).map(|part| part.parse().ok());
        Some(Version(numbers.next()??, numbers.next()??, numbers.next()??))
    }

    /// None when the program is missing, hangs or prints something else.
    pub fn of(harness: &dyn Setup, env: &Env) -> Option<Version> {
        let mut run = Brief::start(&on_path(env, harness.program()).next()?, "--version", env)?;
        run.child.stdin.take();
        run.find_map(|line| harness.read_version(&line))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0)
}

/// Every program of this name on `PATH`. Relative entries are skipped, since they name whatever folder one is in.
pub fn on_path(env: &Env, name: &str) -> impl Iterator<Item = PathBuf> {
    let folders = std::env::split_paths(env.var("PATH").unwrap_or_default());
    folders.filter(|folder| folder.is_absolute()).map(move |folder| folder.join(name)).filter(|at| is_executable(at))
}

/// A run of a program, which yields the lines that it prints until time is up, and is ended when dropped.
pub struct Brief {
    child: Child,
    lines: Receiver<String>,
    deadline: Instant,
}

impl Brief {
    pub fn start(program: &Path, argument: &str, env: &Env) -> Option<Brief> {
        let mut command = Command::new(program);
        // A group of its own, because the program may be a wrapper round the real one.
        command.arg(argument).env_clear().envs(env.variables()).process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take()?), mpsc::sync_channel(0));
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Some(Brief { child, lines, deadline: Instant::now() + PATIENCE })
    }

    pub fn send(&mut self, line: impl fmt::Display) -> Option<()> {
        writeln!(self.child.stdin.as_mut()?, "{line}").ok()
    }
}

impl Iterator for Brief {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.lines.recv_timeout(self.deadline.checked_duration_since(Instant::now())?).ok()
    }
}

impl Drop for Brief {
    fn drop(&mut self) {
        // With its input closed, a sound program ends by itself and leaves its own files in order.
        self.child.stdin.take();
        self.deadline = self.deadline.min(Instant::now() + Duration::from_secs(2));
        self.by_ref().for_each(drop);
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
