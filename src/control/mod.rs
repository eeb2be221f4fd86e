//! The daemon's socket: what is said over it, and the small client that says it.
//!
//! A call is two lines of JSON, the caller's build and then its request, and the reply is one. The build has a line of
//! its own so that a daemon too old to read the request can still tell that it should make way.

mod protocol;

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

pub use protocol::*;

use crate::api::{Code, Error, Result};
use crate::home::running::{Build, Part};
use crate::home::{Env, Home};

const ATTEMPTS: u32 = 5;
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub home: &'a Home,
    pub env: &'a Env,
    /// Whether to start the daemon when there is none.
    pub may_start: bool,
}

impl Control<'_> {
    /// None when there is no daemon and this caller may not start one.
    pub fn call(&self, request: &Request) -> Result<Option<Reply>> {
        let mut failures = 0;
        loop {
            let began = std::time::Instant::now();
            let cause = match self.exchange(request)? {
                Ok(Reply::Refused(error)) => return Err(error),
                Ok(Reply::Outdated) => io::Error::other("it is older than this program"),
                Ok(reply) => return Ok(Some(reply)),
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => return Err(Error::sandboxed()),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => return Err(unreachable(&cause)),
                Err(cause) => cause,
            };
            if !self.may_start {
                return Ok(None);
            }
            // A parked hook may outlive any number of daemons, so only failures in quick succession count.
            failures = if began.elapsed() > Duration::from_secs(1) { 1 } else { failures + 1 };
            if failures > ATTEMPTS {
                return Err(unreachable(&cause));
            }
            std::thread::sleep(Duration::from_millis(20) * (failures - 1));
            Part::Daemon.ensure(self.home, self.env)?;
        }
    }

    fn exchange(&self, request: &Request) -> Result<io::Result<Reply>> {
        let socket = self.home.socket()?;
        let talk = || {
            let mut stream = UnixStream::connect(socket)?;
            let parks = matches!(request, Request::Hook(hook) if hook.park.is_some());
            stream.set_read_timeout((!parks).then_some(PATIENCE))?;
            let mut lines = serde_json::to_vec(&Build::of(self.env))?;
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, request)?;
            lines.push(b'\n');
            stream.write_all(&lines)?;
            let mut reply = String::new();
            BufReader::new(stream).read_line(&mut reply)?;
            Ok(serde_json::from_str(&reply)?)
        };
        Ok(talk())
    }
}

fn unreachable(cause: &io::Error) -> Error {
    Error::new(Code::DaemonUnreachable, format!("The delivery daemon does not answer: {cause}."), "aboard doctor")
}
