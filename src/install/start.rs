//! Starting a background process for somebody who wants to know that it works: `up` and `doctor --fix`.

use std::io::ErrorKind;
use std::time::Duration;

use crate::api::Result;
use crate::client::{Pulse, Server};
use crate::control;
use crate::home::credentials::local;
use crate::home::process::wait_until;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home};

const ATTEMPTS: u32 = 3;
/// How long a process that refuses connections is given to end, or to put its socket back.
const SETTLES_WITHIN: Duration = Duration::from_secs(4);

/// Returns once the process has answered. One that is dying is waited for, and one that is stuck is killed.
pub fn start_and_confirm(part: BackgroundProcess, home: &Home, env: &Env) -> Result<()> {
    part.wait_for_others(home)?;
    for _ in 0..ATTEMPTS {
        let process = part.ensure(home, env)?.process;
        let mut found = Pulse::Refuses;
        wait_until(SETTLES_WITHIN, || {
            found = pulse(part, home, env);
            found != Pulse::Refuses || process.has_ended()
        });
        if found == Pulse::Answers {
            return Ok(());
        }
        part.kill(home, process)?;
    }
    Err(part.did_not_start("it does not answer"))
}

fn pulse(part: BackgroundProcess, home: &Home, env: &Env) -> Pulse {
    match part {
        BackgroundProcess::Server => Server::at(&local(), None, home, env).pulse(),
        BackgroundProcess::Daemon => match control::ping(home) {
            Ok(()) => Pulse::Answers,
            Err(cause) if cause.kind() == ErrorKind::TimedOut => Pulse::Silent,
            // A sandbox that hides the daemon is no reason to kill it.
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => Pulse::Answers,
            Err(_) => Pulse::Refuses,
        },
    }
}
