//! Our two background processes: starting each once however many commands race, finding it, and ending it.
//!
//! Each holds a lock on a file for as long as it lives, so a crash leaves nothing stale behind.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::fs::{FlockOperation, flock};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::process::{Process, wait_until};
use super::{Env, Home, VERSION, files};
use crate::api::{Code, Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);

/// What a background process may inherit. The rest belongs to whichever session happened to start it.
const INHERITED: &[&str] = &[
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
    "SSL_CERT_DIR",
    "ALL_PROXY",
    "all_proxy",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
    "ABOARD_LOCAL_ADDR",
    "ABOARD_POSTS_PER_MINUTE",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Server,
    Daemon,
}

/// Orders two binaries: by version, and within a version by the age of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    version: Vec<u32>,
    modified: i64,
}

impl Build {
    pub fn of(env: &Env) -> Build {
        Build {
            version: VERSION.split(['.', '-']).map_while(|number| number.parse().ok()).collect(),
            modified: std::fs::metadata(&env.exe).map_or(0, |meta| meta.mtime()),
        }
    }
}

/// What a live background process says of itself.
#[derive(Serialize, Deserialize)]
pub struct Running {
    pub process: Process,
    pub build: Build,
    /// The server's `host:port`, or the daemon's socket.
    pub address: String,
}

/// Proof that this process is the one server or daemon of its home. Keep it until the process ends.
pub struct Tenure(File);

impl Tenure {
    pub fn announce(&mut self, env: &Env, address: String) -> Result<()> {
        let process = Process::find(std::process::id()).ok_or_else(|| Error::internal("cannot find this process"))?;
        let running =
            serde_json::to_vec(&Running { process, build: Build::of(env), address }).map_err(Error::internal)?;
        self.0.write_all(&running).map_err(Error::file(Path::new("the lock file")))
    }
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Part::Server => "server",
            Part::Daemon => "daemon",
        }
    }

    pub fn file(self, home: &Home, extension: &str) -> PathBuf {
        let folder = if self == Part::Server { &home.data } else { &home.state };
        folder.join(self.name()).with_extension(extension)
    }

    /// None while it is stopped or still starting.
    pub fn running(self, home: &Home) -> Option<Running> {
        let mut file = File::open(self.file(home, "lock")).ok()?;
        let Err(TryLockError::WouldBlock) = file.try_lock_shared() else { return None };
        let mut text = String::new();
        file.read_to_string(&mut text).ok()?;
        serde_json::from_str(&text).ok()
    }

    /// For the background process itself. None if another has the tenure.
    pub fn take_tenure(self, home: &Home) -> Result<Option<Tenure>> {
        let path = self.file(home, "lock");
        let file = files::open_private(&path)?;
        // `running` holds the lock for an instant, so one refusal proves nothing.
        if !poll(|| file.try_lock().is_ok() || self.running(home).is_some()) || file.try_lock().is_err() {
            return Ok(None);
        }
        file.set_len(0).map_err(Error::file(&path))?;
        Ok(Some(Tenure(file)))
    }

    /// Finds the process, starting it if there is none and replacing it if it is older than this program.
    pub fn ensure(self, home: &Home, env: &Env) -> Result<Running> {
        let build = Build::of(env);
        let current = || self.running(home).filter(|running| running.build >= build);
        if let Some(running) = current() {
            return Ok(running);
        }
        let turn = self.wait_turn(home)?;
        if let Some(running) = current() {
            return Ok(running);
        }
        self.signal_and_wait(home, Signal::USR1);
        let started = self.spawn(home, env, &turn);
        let _ = turn.unlock();
        started?;
        poll(|| self.running(home).is_some());
        self.running(home).ok_or_else(|| self.did_not_start("it ended at once"))
    }

    /// Returns when the process has ended. False if there was none.
    pub fn stop(self, home: &Home) -> Result<bool> {
        // One may be starting, which only its turn shows.
        if self.running(home).is_none() && !self.file(home, "turn").exists() {
            return Ok(false);
        }
        let _turn = self.wait_turn(home)?;
        Ok(self.signal_and_wait(home, Signal::TERM))
    }

    /// Has a new process take over from the running one, if there is one.
    pub fn replace(self, home: &Home, env: &Env) -> Result<()> {
        if self.running(home).is_none() {
            return Ok(());
        }
        let turn = self.wait_turn(home)?;
        self.signal_and_wait(home, Signal::USR1);
        drop(turn);
        self.ensure(home, env).map(drop)
    }

    fn wait_turn(self, home: &Home) -> Result<File> {
        files::lock(&self.file(home, "turn"))
    }

    /// TERM tells the process to stop, and USR1 to make way for a newer one.
    fn signal_and_wait(self, home: &Home, polite: Signal) -> bool {
        let Some(Running { process, .. }) = self.running(home) else { return false };
        for signal in [polite, Signal::KILL] {
            if let Some(pid) = Pid::from_raw(process.pid as i32).filter(|_| process.is_alive()) {
                let _ = kill_process(pid, signal);
            }
            if poll(|| !process.is_alive() && self.running(home).is_none_or(|next| next.process != process)) {
                break;
            }
        }
        true
    }

    /// The new process shares `turn` until it has started, so that `stop` waits for it even if this one is killed.
    fn spawn(self, home: &Home, env: &Env, turn: &File) -> Result<()> {
        let mut command = Command::new(&env.exe);
        command.args(["background", "detach", self.name()]).current_dir("/").env_clear();
        command.envs(env.variables().filter(|(name, _)| INHERITED.iter().any(|kept| name == kept)));
        command.envs(home.root.iter().map(|root| ("ABOARD_HOME", root)));
        command.stdin(turn.try_clone().map_err(Error::internal)?).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(Error::file(&env.exe))?;
        let mut verdict = String::new();
        let _ = child.stdout.take().map(|pipe| BufReader::new(pipe).read_line(&mut verdict));
        let _ = child.wait();
        serde_json::from_str::<Result<()>>(&verdict).map_err(|_| self.did_not_start("it gave no answer"))?
    }

    fn did_not_start(self, why: &str) -> Error {
        let code = if self == Part::Server { Code::ServerUnreachable } else { Code::DaemonUnreachable };
        Error::new(code, format!("The {} did not start: {why}.", self.name()), "aboard doctor")
    }
}

/// Tells whoever started this background process how its start went, and gives up the turn that it was lent.
pub fn report_start(verdict: Result<(), &Error>) {
    let _ = flock(std::io::stdin(), FlockOperation::Unlock);
    let _ = writeln!(std::io::stdout(), "{}", serde_json::to_string(&verdict).unwrap_or_default());
}

fn poll(is_done: impl FnMut() -> bool) -> bool {
    wait_until(PATIENCE, is_done)
}
