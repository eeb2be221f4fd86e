//! The daemon's socket: what is said over it, and the small client that says it.
//!
//! It knows no harness and nothing of how the daemon decides. Every hook runs this code, so it starts no runtime.
//!
//! A [`DaemonClient`] sends one [`Request`] and gets one [`Reply`], starting the daemon if it may. A hook's request is
//! a [`Hook`]: what happened in its session, as a [`Signal`], and whether it stays to wait for a wake, which is
//! *parking*.
//!
//! A call is two lines of JSON, the caller's build and then its request, and the reply is one. The build has a line of
//! its own so that a daemon too old to read the request can still tell that it should make way. A ping is one empty
//! line, and any reply answers it.

mod connection;
mod hook_deadline;
mod protocol;

use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use connection::{ASK_EVERY, Connection};
pub use hook_deadline::{HookDeadline, UNSEATED_HOOK_TIMEOUT};
pub use protocol::*;

use crate::api::{Code, Error, Result};
use crate::home::build::Build;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home};
use crate::model::backoff::Backoff;

pub const PING: &[u8] = b"\n";

/// With the pauses between them, enough for a daemon to put a deleted socket back.
const ATTEMPTS: u32 = 16;
const RETRY_BACKOFF: Backoff = Backoff { first: Duration::from_millis(20), longest: Duration::from_millis(200) };
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
const PING_TIMEOUT: Duration = Duration::from_secs(3);

/// Calls the daemon of one home. Each call opens a connection of its own.
#[derive(Clone, Copy)]
pub struct DaemonClient<'a> {
    pub home: &'a Home,
    pub env: &'a Env,
    /// Whether to start the daemon when there is none.
    pub may_start: bool,
}

impl DaemonClient<'_> {
    /// None when there is no daemon and this caller may not start one.
    pub fn call(&self, request: &Request) -> Result<Option<Reply>> {
        self.call_while(request, &|| true)
    }

    /// As `call`, but it asks `keep_waiting` ten times a second during any delay, and gives None once that says no.
    pub fn call_while(&self, request: &Request, keep_waiting: &dyn Fn() -> bool) -> Result<Option<Reply>> {
        let parks = request.is_parked();
        // An offer's caller stops waiting when its prompt closes, so it is asked for as long as the call lasts.
        let is_offer = matches!(request, Request::Offer(_));
        let lines = self.encode(request)?;
        let mut failures = 0;
        let mut has_had_a_daemon = false;
        loop {
            let began = Instant::now();
            let is_in_time = || keep_waiting() && (is_offer || began.elapsed() < REPLY_TIMEOUT);
            let connection = Connection::open(&self.home.socket()?, parks && !is_offer, &is_in_time);
            has_had_a_daemon |= connection.is_ok();
            let line = connection.and_then(|connection| connection.exchange(&lines));
            let cause = match line.and_then(|line| Ok(serde_json::from_slice(&line)?)) {
                Ok(Reply::Refused(error)) => return Err(error),
                Ok(Reply::Outdated) if !self.may_start => return Ok(None),
                Ok(Reply::Outdated) => io::Error::other("it is older than this program"),
                Ok(reply) => return Ok(Some(reply)),
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => return Err(Error::sandboxed()),
                Err(cause) => cause,
            };
            if !keep_waiting() {
                return Ok(None);
            }
            if cause.kind() == ErrorKind::TimedOut {
                self.replace_if_stuck()?;
                return Err(unreachable(&cause));
            }
            if !self.may_start && BackgroundProcess::Daemon.running(self.home).is_none() {
                return Ok(None);
            }
            // A parked hook may outlive any number of daemons, so only failures in quick succession count.
            failures = if began.elapsed() > Duration::from_secs(1) { 1 } else { failures + 1 };
            if failures > ATTEMPTS {
                return Err(unreachable(&cause));
            }
            // The first failure usually means only that the daemon has yet to be started.
            if failures > 1 {
                std::thread::sleep(RETRY_BACKOFF.after(failures - 1));
            }
            // A parked hook that has lost its daemon must not undo `aboard down`.
            if self.may_start && !self.start_daemon(parks && has_had_a_daemon, keep_waiting)? {
                return Ok(None);
            }
            has_had_a_daemon = true;
        }
    }

    fn encode(&self, request: &Request) -> Result<Vec<u8>> {
        let mut lines = serde_json::to_vec(&Build::of(self.env)).map_err(Error::internal)?;
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, request).map_err(Error::internal)?;
        lines.push(b'\n');
        Ok(lines)
    }

    /// False if the daemon stays stopped, or if the caller stops waiting. The start is on a thread, and then goes on.
    fn start_daemon(&self, unless_stopped: bool, keep_waiting: &dyn Fn() -> bool) -> Result<bool> {
        let home = self.home.clone();
        let env = self.env.clone();
        let (sender, outcome) = mpsc::channel();
        std::thread::spawn(move || {
            let is_running = if unless_stopped {
                BackgroundProcess::Daemon.ensure_unless_stopped(&home, &env)
            } else {
                BackgroundProcess::Daemon.ensure(&home, &env).map(|_| true)
            };
            sender.send(is_running)
        });
        while keep_waiting() {
            match outcome.recv_timeout(ASK_EVERY) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.map_err(Error::internal)?,
            }
        }
        Ok(false)
    }

    /// Kills a daemon that answers no ping, and starts another. Its keeper does that sooner, unless that was killed.
    fn replace_if_stuck(&self) -> Result<()> {
        if self.may_start
            && let Some(running) = BackgroundProcess::Daemon.running(self.home)
            && ping(self.home).is_err_and(|cause| cause.kind() == ErrorKind::TimedOut)
        {
            BackgroundProcess::Daemon.kill(self.home, running.process)?;
            BackgroundProcess::Daemon.ensure_unless_stopped(self.home, self.env)?;
        }
        Ok(())
    }
}

/// Succeeds if the daemon takes a call and its state is not locked up. It fails with `TimedOut` if the daemon is stuck.
pub fn ping(home: &Home) -> io::Result<()> {
    let began = Instant::now();
    let is_in_time = || began.elapsed() < PING_TIMEOUT;
    let socket = home.socket().map_err(io::Error::other)?;
    Connection::open(&socket, false, &is_in_time)?.exchange(PING).map(drop)
}

fn unreachable(cause: &io::Error) -> Error {
    Error::new(Code::DaemonUnreachable, format!("The delivery daemon does not answer: {cause}."), "aboard doctor")
}
