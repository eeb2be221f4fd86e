//! A scratch machine: a home, an environment and an aboard that one test has to itself.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use tempfile::TempDir;

use crate::postgres::Database;

/// Long enough for a busy machine. Only a failing test waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Machine {
    pub root: PathBuf,
    pub home: PathBuf,
    /// The working directory of every command.
    pub project: PathBuf,
    /// The first folder on `PATH`.
    pub bin: PathBuf,
    pub tmp: PathBuf,
    pub aboard_home: PathBuf,
    variables: Mutex<BTreeMap<String, OsString>>,
    database: Option<Database>,
    _folder: TempDir,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new()
    }
}

impl Machine {
    /// Its server uses PostgreSQL under `scripts/with-postgres`, and otherwise SQLite.
    pub fn new() -> Self {
        let mut machine = Self::on_sqlite();
        machine.database = Database::if_there_is_postgres();
        if let Some(database) = &machine.database {
            database.assign_to(&machine.aboard_home.join("data"));
        }
        machine
    }

    /// A machine whose server uses SQLite even under `scripts/with-postgres`.
    pub fn on_sqlite() -> Self {
        Self::named("aboard-")
    }

    /// A machine with `prefix` in every one of its paths.
    pub fn named(prefix: &str) -> Self {
        // A socket's path holds about 100 bytes, and a Mac's own temporary folder would take most of them.
        let folder = TempDir::with_prefix_in(prefix, "/tmp").unwrap();
        let root = folder.path().canonicalize().unwrap();
        let [home, project, bin, tmp, run] = ["home", "project", "bin", "tmp", "run"].map(|name| {
            let path = root.join(name);
            fs::DirBuilder::new().mode(0o700).create(&path).unwrap();
            path
        });
        symlink(env!("CARGO_BIN_EXE_aboard"), bin.join("aboard")).unwrap();

        let aboard_home = root.join("aboard");
        let machine = Self {
            root,
            home,
            project,
            bin,
            tmp,
            aboard_home,
            variables: Mutex::default(),
            database: None,
            _folder: folder,
        };
        machine.set("HOME", &machine.home);
        machine.set("ABOARD_HOME", &machine.aboard_home);
        machine.set("TMPDIR", &machine.tmp);
        machine.set("XDG_RUNTIME_DIR", run);
        machine.set("PATH", format!("{}:/usr/bin:/bin", machine.bin.display()));
        machine.set("USER", "alex");
        machine.set("SHELL", "/bin/bash");
        machine.set("LANG", "C.UTF-8");
        machine.set("TERM", "xterm-256color");
        machine.set("ABOARD_NO_UPDATE_CHECK", "1");
        machine
    }

    /// Sets a variable for all later commands. For one command, use [`Command::env`].
    pub fn set(&self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.lock().unwrap().insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn variables(&self) -> BTreeMap<String, OsString> {
        self.variables.lock().unwrap().clone()
    }

    /// Writes a file and the folders above it. A relative path starts at the home folder.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Puts a shell script on `PATH`.
    pub fn install_script(&self, name: &str, body: &str) {
        let path = self.bin.join(name);
        // Writing through a link would overwrite the real program behind it.
        assert!(!path.is_symlink(), "{name} is already installed");
        fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Any program, with this machine's environment and nothing of the real one.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables()).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// `aboard` with these arguments. [`Run`] finishes it.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(self.bin.join("aboard"));
        command.args(args);
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Finished {
        self.command(args).run()
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        self.command(args).ok()
    }

    #[track_caller]
    pub fn refused(&self, args: &[&str]) -> String {
        self.command(args).refused()
    }

    /// Makes the board `general` with these agents on it, and returns its join line.
    #[track_caller]
    pub fn seat(&self, names: &[&str]) -> String {
        let (first, others) = names.split_first().expect("a board starts with one agent");
        let paired = self.ok(&["pair", "--name", first]);
        let line = paired["join"]["line"].as_str().expect("pair gives a join line");
        for name in others {
            self.ok(&["join", line, "--name", name]);
        }
        line.to_owned()
    }

    /// The live processes that were started here. Detached ones have lost their parent, but not this `HOME`.
    pub fn processes(&self) -> Vec<Pid> {
        let mut home = OsString::from("HOME=");
        home.push(&self.home);
        let mut system = System::new().unwrap();
        let basics = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, basics);
        // Nothing older than the test run can be ours, so its environment is left unread.
        let run_started = system.processes()[&sysinfo::get_current_pid().unwrap()].start_time();
        let newer = system.processes().values().filter(|process| process.start_time() >= run_started);
        let newer: Vec<_> = newer.map(Process::pid).collect();
        let environments = basics.with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&newer), true, environments);
        system
            .processes()
            .values()
            .filter(|process| process.status() != ProcessStatus::Zombie && process.environ().contains(&home))
            .filter_map(|process| Pid::from_raw(process.pid().as_u32() as i32))
            .collect()
    }
}

/// The words of a process's command line, joined by spaces. Empty if it has ended.
pub fn command_of(pid: Pid) -> String {
    let pid = sysinfo::Pid::from_u32(pid.as_raw_pid() as u32);
    let mut system = System::new().unwrap();
    let words = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, words);
    system
        .process(pid)
        .map(|process| process.cmd().join(" ".as_ref()).to_string_lossy().into_owned())
        .unwrap_or_default()
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = finish(&mut self.command(&["down"]), b"");
        // A killed harness orphans its hooks, and a failed test may leave anything.
        let mut empty_scans = 0;
        poll(TIMEOUT, || {
            let left = self.processes();
            for pid in &left {
                let _ = kill_process(*pid, Signal::KILL);
            }
            // One scan can miss a process that is just then detaching itself, so two in a row must find none.
            empty_scans = if left.is_empty() { empty_scans + 1 } else { 0 };
            empty_scans == 2
        });
    }
}

#[derive(Debug)]
pub struct Finished {
    /// `None` when a signal ended the command.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("stdout is not JSON ({error}): {self:#?}"),
        }
    }
}

/// Runs a command to its end, and fails the test if it hangs.
pub trait Run {
    #[track_caller]
    fn run_with_input(&mut self, input: impl AsRef<[u8]>) -> Finished;

    #[track_caller]
    fn run(&mut self) -> Finished {
        self.run_with_input("")
    }

    /// Adds `--json`, expects success, and returns the answer.
    #[track_caller]
    fn ok(&mut self) -> Value;

    /// Adds `--json`, expects failure, and returns the error's code.
    #[track_caller]
    fn refused(&mut self) -> String;
}

impl Run for Command {
    fn run_with_input(&mut self, input: impl AsRef<[u8]>) -> Finished {
        match finish(self, input.as_ref()) {
            Ok(finished) => finished,
            Err(reason) => panic!("{}: {reason}", command_line(self)),
        }
    }

    fn ok(&mut self) -> Value {
        let finished = self.arg("--json").run();
        assert!(finished.code == Some(0), "{} failed: {finished:#?}", command_line(self));
        finished.json()
    }

    fn refused(&mut self) -> String {
        let finished = self.arg("--json").run();
        assert!(finished.code != Some(0), "{} was not refused: {finished:#?}", command_line(self));
        finished.json()["error"]["code"].as_str().expect("an error has a code").to_owned()
    }
}

fn finish(command: &mut Command, input: &[u8]) -> Result<Finished, String> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| error.to_string())?;
    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_vec();
        thread::spawn(move || stdin.write_all(&input));
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));
    let output = receiver
        .recv_timeout(2 * TIMEOUT)
        .map_err(|_| "it did not end, or it left a process holding its output open")?
        .map_err(|error| error.to_string())?;
    Ok(Finished {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

fn command_line(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    format!("`{:.300}`", words.join(" "))
}

/// What a probe returns: `true` or `Some` once the wait is over.
pub trait Probed {
    type Found;

    fn found(self) -> Option<Self::Found>;
}

impl Probed for bool {
    type Found = ();

    fn found(self) -> Option<()> {
        self.then_some(())
    }
}

impl<T> Probed for Option<T> {
    type Found = T;

    fn found(self) -> Option<T> {
        self
    }
}

/// Polls until the probe finds something, and fails the test if it never does.
#[track_caller]
pub fn until<P: Probed>(what: &str, probe: impl FnMut() -> P) -> P::Found {
    match poll(TIMEOUT, probe) {
        Some(found) => found,
        None => panic!("waited {TIMEOUT:?} for {what}"),
    }
}

/// Polls until the probe finds something or the time is up.
pub fn poll<P: Probed>(limit: Duration, mut probe: impl FnMut() -> P) -> Option<P::Found> {
    let began = Instant::now();
    loop {
        let found = probe().found();
        if found.is_some() || began.elapsed() >= limit {
            return found;
        }
        // Most probes start a program. In a long wait they would take the processor from whatever is waited for.
        thread::sleep((began.elapsed() / 8).clamp(Duration::from_millis(10), Duration::from_millis(100)));
    }
}
