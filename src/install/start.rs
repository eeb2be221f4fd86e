//! Starting a background process for somebody who wants to know that it works: `up` and `doctor --fix`.

use std::io::ErrorKind;
use std::time::Duration;

use crate::api::Result;
use crate::client::{Liveness, Server};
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
        let mut found = Liveness::Refuses;
        wait_until(SETTLES_WITHIN, || {
            found = liveness(part, home, env);
            found != Liveness::Refuses || process.has_ended()
        });
        if found == Liveness::Answers {
            return Ok(());
        }
        part.kill(home, process)?;
    }
    Err(part.did_not_start("it does not answer"))
}

fn liveness(part: BackgroundProcess, home: &Home, env: &Env) -> Liveness {
    match part {
        BackgroundProcess::Server => Server::at(&local(), None, home, env).liveness(),
        BackgroundProcess::Daemon => match control::ping(home) {
            Ok(()) => Liveness::Answers,
            Err(cause) if cause.kind() == ErrorKind::TimedOut => Liveness::Silent,
            // A sandbox that hides the daemon is no reason to kill it.
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => Liveness::Answers,
            Err(_) => Liveness::Refuses,
        },
    }
}
