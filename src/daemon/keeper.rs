//! `aboard background keeper`: the daemon's parent, which replaces a daemon that dies or stops answering.
//!
//! No hook runs in an idle Codex session, so nothing else would. The keeper ends when the daemon ends for good, or
//! when somebody else has started the next one, which comes with a keeper of its own.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::api::{Error, Result};
use crate::control;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home, log};

/// The daemon's exit code when it was asked to make way for another. If the asker dies first, the keeper starts one.
pub const MADE_WAY: i32 = 75;

const PING_EVERY: Duration = Duration::from_secs(3);
/// Pings are counted and not timed, so a computer that was suspended has missed one at most.
const MISSED_PINGS_ALLOWED: u32 = 3;
/// A daemon that has died this many times within a minute is started again only after `SLOW_RESTART`.
const QUICK_RESTARTS: usize = 20;
const SLOW_RESTART: Duration = Duration::from_secs(5);

pub fn run(home: &Home, env: &Env) -> Result<()> {
    let first = daemon_command(env).spawn().map_err(Error::file(&env.exe))?;
    release_starter()?;
    // A first start that fails has told its starter why, and a person can act on that.
    if !matches!(supervise(first, home)?, None | Some(MADE_WAY)) {
        return Ok(());
    }
    let mut restarts: Vec<Instant> = Vec::new();
    loop {
        restarts.retain(|at| at.elapsed() < Duration::from_mins(1));
        let has_restarted_often = restarts.len() >= QUICK_RESTARTS;
        restarts.push(Instant::now());
        let Ok(start_lock) = BackgroundProcess::Daemon.take_start_lock_to_restart(home) else {
            thread::sleep(SLOW_RESTART);
            continue;
        };
        let Some(start_lock) = start_lock else { return Ok(()) };
        if BackgroundProcess::Daemon.running(home).is_some() {
            return Ok(());
        }
        // The daemon unlocks the start lock once it has started, so `aboard down` cannot slip in before that.
        let next = daemon_command(env).stdin(start_lock).spawn().map_err(Error::file(&env.exe))?;
        match supervise(next, home)? {
            Some(0) => return Ok(()),
            None | Some(MADE_WAY) if !has_restarted_often => {}
            _ => thread::sleep(SLOW_RESTART),
        }
    }
}

fn daemon_command(env: &Env) -> Command {
    let mut command = Command::new(env.program());
    command.args(["background", "daemon"]).stderr(Stdio::null());
    command
}

/// Lets go of the starter's start lock and pipe. The starter then finds out at once if the daemon dies while starting.
fn release_starter() -> Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null").map_err(Error::internal)?;
    rustix::stdio::dup2_stdin(&null).and_then(|()| rustix::stdio::dup2_stdout(&null)).map_err(Error::internal)
}

/// Waits for the daemon to end, and gives its exit code. None if a signal or a panic ended it.
fn supervise(mut daemon: Child, home: &Home) -> Result<Option<i32>> {
    let pid = Pid::from_child(&daemon);
    let home = home.clone();
    // Dropping the sender, as this function returns, ends the pinging.
    let (_sender, ended) = mpsc::channel();
    thread::spawn(move || kill_when_silent(pid, &home, &ended));
    Ok(daemon.wait().map_err(Error::internal)?.code())
}

fn kill_when_silent(daemon: Pid, home: &Home, ended: &Receiver<()>) {
    let mut missed = 0;
    let mut pause = PING_EVERY;
    while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        if missed == MISSED_PINGS_ALLOWED {
            log::append_error(&home.daemon_log(), "the daemon does not answer, so its keeper replaces it");
            let _ = kill_process(daemon, Signal::KILL);
            return;
        }
        let began = Instant::now();
        missed = if control::ping(home).is_ok() { 0 } else { missed + 1 };
        pause = PING_EVERY.saturating_sub(began.elapsed());
    }
}
