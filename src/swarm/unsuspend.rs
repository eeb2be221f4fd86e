//! `aboard background unsuspend`: undoes Ctrl+Z in a launched window.
//!
//! On Ctrl+Z a harness gives up the terminal, sends its process group SIGTSTP, and waits for a shell's `fg` to send
//! SIGCONT. A launched window has no shell. So this process sits in the harness's group, and answers the one signal
//! with the other.

use std::io::IsTerminal;
use std::os::unix::process::parent_id;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Signal, getpid, getsid, kill_current_process_group};
use tokio::signal::unix::{SignalKind, signal};

use crate::api::{Error, Result};
use crate::home::Env;

/// The end of the terminal's session ends this process too. This is for when it does not.
const PARENT_CHECK_INTERVAL: Duration = Duration::from_secs(5);

/// Called by the process that is about to become the harness. Under a shell, Ctrl+Z is left to work as it does.
pub(super) fn start(env: &Env) {
    let has_no_shell = getsid(None).is_ok_and(|leader| leader == getpid());
    if has_no_shell && std::io::stdin().is_terminal() {
        let mut command = Command::new(env.program());
        command.args(["background", "unsuspend"]).current_dir("/");
        // The agent is of more use without this than not at all.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

pub fn run() -> Result<()> {
    let harness = parent_id();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
    runtime.block_on(async {
        let mut suspensions = signal(SignalKind::from_raw(Signal::TSTP.as_raw())).map_err(Error::internal)?;
        while parent_id() == harness && harness != 1 {
            if tokio::time::timeout(PARENT_CHECK_INTERVAL, suspensions.recv()).await.is_ok() {
                kill_current_process_group(Signal::CONT).map_err(Error::internal)?;
            }
        }
        Ok(())
    })
}
