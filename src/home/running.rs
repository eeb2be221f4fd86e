//! Our two background processes: starting each once however many commands race, finding it, and ending it.
//!
//! Each holds an [`InstanceLock`] for as long as it lives, so a crash leaves nothing stale behind. Whoever starts or
//! stops one first takes its *start lock*, on a second file, so that no two of them act at once.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::fs::{FlockOperation, flock};
use rustix::process::Signal;

use super::build::Build;
use super::credentials::local;
use super::instance_lock::{Announcement, InstanceLock, wait_until_put_back};
use super::process::{Process, wait_until};
use super::{Env, Home, descriptors, files, network};
use crate::api::{Code, Error, Result};

/// For a process to end once it has been signalled, and for a new one to get its lock.
const CHANGEOVER_TIMEOUT: Duration = Duration::from_secs(10);
/// The start lock is on `daemon.turn` or `server.turn`. Released programs lock the files of those names.
const START_LOCK_EXTENSION: &str = "turn";
/// For another command to give up the start lock. It is longer than ending a process that has to be killed.
const START_LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// What a background process inherits, beside the network's variables. The rest belongs to whichever session
/// happened to start it.
const INHERITED_VARIABLES: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "PATH",
    "LANG",
    "TZ",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_RUNTIME_DIR",
    "ABOARD_LOCAL_ADDR",
    "ABOARD_POSTS_PER_MINUTE",
];

/// The local server or the daemon of one home.
#[derive(Clone, Copy, PartialEq)]
pub enum BackgroundProcess {
    Server,
    Daemon,
}

impl BackgroundProcess {
    pub fn name(self) -> &'static str {
        match self {
            BackgroundProcess::Server => "server",
            BackgroundProcess::Daemon => "daemon",
        }
    }

    fn folder(self, home: &Home) -> &PathBuf {
        if self == BackgroundProcess::Server { &home.data } else { &home.state }
    }

    pub fn file(self, home: &Home, extension: &str) -> PathBuf {
        self.folder(home).join(self.name()).with_extension(extension)
    }

    /// None while it is stopped, still starting, or on its way out.
    pub fn running(self, home: &Home) -> Option<Announcement> {
        self.lock_holder(home).filter(|holder| !holder.is_ending)
    }

    fn lock_holder(self, home: &Home) -> Option<Announcement> {
        Announcement::read(&self.file(home, "lock"))
    }

    /// Whether `aboard down` has stopped it, and nobody has started it since. Only the daemon has such a file.
    pub fn was_stopped_on_purpose(self, home: &Home) -> bool {
        self.file(home, "stopped").exists()
    }

    /// Takes the instance lock, for the background process itself. None if another one runs.
    pub fn take_lock(self, home: &Home) -> Result<Option<InstanceLock>> {
        let mut taken = Ok(None);
        // The holder may be one that is ending.
        wait_until(CHANGEOVER_TIMEOUT, || {
            taken = InstanceLock::take(&self.file(home, "lock"));
            !matches!(taken, Ok(None)) || self.running(home).is_some()
        });
        files::remove(&self.file(home, "stopped"))?;
        if self == BackgroundProcess::Daemon {
            files::remove(&super::uninstalled::file(home))?;
        }
        taken
    }

    /// Finds the process, starting it if there is none and replacing it if it is older than this program.
    pub fn ensure(self, home: &Home, env: &Env) -> Result<Announcement> {
        match self.up_to_date(home, env) {
            Some(running) => Ok(running),
            None => self.ensure_under_start_lock(home, env, self.take_start_lock(home)?),
        }
    }

    /// As `ensure`, for a caller that must not undo `aboard down`. False if the process stays stopped.
    pub fn ensure_unless_stopped(self, home: &Home, env: &Env) -> Result<bool> {
        if self.up_to_date(home, env).is_some() {
            return Ok(true);
        }
        let Some(start_lock) = self.take_start_lock_to_restart(home)? else { return Ok(false) };
        self.ensure_under_start_lock(home, env, start_lock)?;
        Ok(true)
    }

    /// Takes the start lock. None if the process has been stopped on purpose or uninstalled, or if its folder has been
    /// deleted.
    pub fn take_start_lock_to_restart(self, home: &Home) -> Result<Option<File>> {
        let is_uninstalled = || super::uninstalled::file(home).exists();
        if !self.folder(home).exists() || is_uninstalled() {
            return Ok(None);
        }
        let start_lock = self.take_start_lock(home)?;
        Ok((!self.was_stopped_on_purpose(home) && !is_uninstalled()).then_some(start_lock))
    }

    /// The running process, unless it is older than this program.
    pub fn up_to_date(self, home: &Home, env: &Env) -> Option<Announcement> {
        self.running(home).filter(|running| running.build >= Build::of(env))
    }

    fn ensure_under_start_lock(self, home: &Home, env: &Env, start_lock: File) -> Result<Announcement> {
        // If its journal went with its lock, only the running daemon still knows the sessions.
        if self == BackgroundProcess::Daemon {
            self.wait_if_lock_was_deleted(home);
        }
        if let Some(running) = self.up_to_date(home, env) {
            return Ok(running);
        }
        self.end(home, Signal::USR1)?;
        let lock_path = self.file(home, "lock");
        let was_lock_missing = !lock_path.exists();
        let mut started = self.spawn(home, env, &start_lock);
        if was_lock_missing && started.as_ref().is_err_and(|error| error.code == Code::PortInUse) {
            // The process that failed has unlocked the start lock, which it shared with this one.
            start_lock.lock().map_err(Error::internal)?;
            // The port may be held by our own server, whose lock file was deleted. It now puts that back, or ends.
            started = if wait_until_put_back(&lock_path) { Ok(()) } else { self.spawn(home, env, &start_lock) };
        }
        let _ = start_lock.unlock();
        started?;
        wait_until(CHANGEOVER_TIMEOUT, || self.running(home).is_some());
        self.running(home).ok_or_else(|| self.did_not_start("it ended at once"))
    }

    /// Returns when the process has ended, and nothing is about to bring it back. False if there was none.
    pub fn stop(self, home: &Home) -> Result<bool> {
        self.wait_if_lock_was_deleted(home);
        // A process that is still starting has announced nothing, but its starter holds the start lock.
        let may_be_running = self.lock_holder(home).is_some() || self.file(home, START_LOCK_EXTENSION).exists();
        let _start_lock = may_be_running.then(|| self.take_start_lock(home)).transpose()?;
        if self == BackgroundProcess::Daemon && (may_be_running || home.has_credentials()) {
            // Its keeper and the parked hooks would restart a daemon that has just died, or that has to be killed.
            // On a disk too full for this file, it is still right to stop it.
            let _ = files::open_private(&self.file(home, "stopped"));
        }
        self.end(home, Signal::TERM)
    }

    /// We never delete a lock file. So if it is missing and there is another trace of the process, that may still run.
    fn wait_if_lock_was_deleted(self, home: &Home) {
        let trace_in_config =
            if self == BackgroundProcess::Server { home.server_folder(&local()) } else { home.had_sessions_file() };
        let lock_path = self.file(home, "lock");
        if !lock_path.exists() && (trace_in_config.exists() || self.file(home, "log").exists()) {
            wait_until_put_back(&lock_path);
        }
    }

    /// Has a new process take over from the running one, if there is one.
    pub fn replace(self, home: &Home, env: &Env) -> Result<()> {
        if self.running(home).is_none() {
            return Ok(());
        }
        let start_lock = self.take_start_lock(home)?;
        self.end(home, Signal::USR1)?;
        self.ensure_under_start_lock(home, env, start_lock).map(drop)
    }

    /// Waits until no other command is starting or stopping it.
    pub fn wait_for_others(self, home: &Home) -> Result<()> {
        self.take_start_lock(home).map(drop)
    }

    fn take_start_lock(self, home: &Home) -> Result<File> {
        let path = self.file(home, START_LOCK_EXTENSION);
        loop {
            let start_lock = files::open_private(&path)?;
            if !files::lock_within(&start_lock, START_LOCK_TIMEOUT).map_err(Error::file(&path))? {
                let message = format!("Another aboard command is still starting or stopping the {}.", self.name());
                return Err(Error::new(
                    self.unreachable_code(),
                    message,
                    "Wait for it, or end it if it was suspended.",
                ));
            }
            if !files::is_displaced(&start_lock, &path) {
                return Ok(start_lock);
            }
        }
    }

    /// Asks the process to end, and kills it if it does not.
    ///
    /// TERM tells the process to stop, and USR1 to make way for a newer one. False if there was none.
    fn end(self, home: &Home, request: Signal) -> Result<bool> {
        let Some(Announcement { process, .. }) = self.lock_holder(home) else { return Ok(false) };
        process.signal(request);
        // A process that is suspended acts on no other signal until it is continued.
        process.signal(Signal::CONT);
        if !self.wait_for_end(home, process) {
            self.kill(home, process)?;
        }
        Ok(true)
    }

    /// Waits for the instance lock too, which other threads may hold for a moment after the process shows as ended.
    fn wait_for_end(self, home: &Home, process: Process) -> bool {
        let has_let_go = || self.lock_holder(home).is_none_or(|holder| holder.process != process);
        wait_until(CHANGEOVER_TIMEOUT, || process.has_ended() && has_let_go())
    }

    /// Ends a process that is stuck, and returns when another can be started.
    pub fn kill(self, home: &Home, process: Process) -> Result<()> {
        process.signal(Signal::KILL);
        if self.wait_for_end(home, process) {
            return Ok(());
        }
        let message = format!("The {} (pid {}) did not end, even when killed.", self.name(), process.pid);
        Err(Error::new(self.unreachable_code(), message, "Run this as the user who started it, outside any container."))
    }

    /// The new process gets the start lock as its standard input, and holds it until it has started. So `stop` waits
    /// for that start even if this process is killed.
    fn spawn(self, home: &Home, env: &Env, start_lock: &File) -> Result<()> {
        descriptors::withhold_from_children();
        let mut command = Command::new(env.program());
        command.args(["background", "detach", self.name()]).current_dir("/").env_clear();
        command.envs(env.variables().filter(|(name, _)| INHERITED_VARIABLES.iter().any(|kept| name == kept)));
        command.envs(network::variables(env));
        if let Some(root) = &home.root {
            command.env("ABOARD_HOME", root);
        }
        command.stdin(start_lock.try_clone().map_err(Error::internal)?).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(Error::file(&env.exe))?;
        let mut outcome = String::new();
        if let Some(pipe) = child.stdout.take() {
            let _ = BufReader::new(pipe).read_line(&mut outcome);
        }
        let _ = child.wait();
        serde_json::from_str::<Result<()>>(&outcome).map_err(|_| self.did_not_start("it gave no answer"))?
    }

    pub fn did_not_start(self, why: &str) -> Error {
        Error::new(self.unreachable_code(), format!("The {} did not start: {why}.", self.name()), "aboard doctor")
    }

    fn unreachable_code(self) -> Code {
        if self == BackgroundProcess::Server { Code::ServerUnreachable } else { Code::DaemonUnreachable }
    }
}

/// Tells whoever started this background process how its start went, and unlocks the start lock that it was given.
pub fn report_start(outcome: Result<(), &Error>) {
    let _ = flock(std::io::stdin(), FlockOperation::Unlock);
    let _ = writeln!(std::io::stdout(), "{}", serde_json::to_string(&outcome).unwrap_or_default());
}
