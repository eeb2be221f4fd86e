//! Running a program such as git or tmux to its end, with a deadline.
//!
//! Its input and output go through files and not pipes, which a server that it leaves behind would hold open.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::process::wait_until;

/// Only this much of each output is read.
const MAX_READ_BYTES: u64 = 1 << 20;
/// A program that has printed this much is killed before its deadline, so that it cannot fill the disk.
const MAX_PRINTED_BYTES: u64 = 64 << 20;
const MAX_REASON_CHARS: usize = 1000;

pub struct Finished {
    /// None if the program had to be killed.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

/// What the program printed if it succeeded, or else why it failed.
pub fn run(command: &mut Command, input: &str, timeout: Duration) -> Result<String, String> {
    let finished = run_to_end(command, input, timeout).map_err(|cause| cause.to_string())?;
    let Some(status) = finished.status else {
        return Err(format!("it did not end within {} s", timeout.as_secs()));
    };
    if status.success() {
        return Ok(finished.stdout);
    }
    match finished.stderr.trim() {
        "" => Err(status.to_string()),
        reason => Err(reason.chars().take(MAX_REASON_CHARS).collect()),
    }
}

/// Runs the program until it ends, or kills it at the deadline. An error means that it could not be run.
///
/// If the program may be a wrapper round another, give the command a process group. The whole group is then killed.
pub fn run_to_end(command: &mut Command, input: &str, timeout: Duration) -> io::Result<Finished> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;

    let is_too_long = |output: &File| output.metadata().is_ok_and(|meta| meta.len() > MAX_PRINTED_BYTES);
    wait_until(timeout, || has_exited(&mut child) || is_too_long(&stdout) || is_too_long(&stderr));
    let status = child.try_wait()?;
    if status.is_none() {
        signal(&child, Signal::KILL);
        child.wait()?;
    }
    Ok(Finished { status, stdout: read_output(stdout)?, stderr: read_output(stderr)? })
}

pub fn has_exited(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}

/// Signals the process group that a running child leads, or the child alone if it leads none.
pub fn signal(child: &Child, signal: Signal) {
    let pid = Pid::from_child(child);
    if kill_process_group(pid, signal).is_err() {
        let _ = kill_process(pid, signal);
    }
}

fn read_output(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::CommandExt;

    use super::*;
    use crate::home::process::Process;

    const LONG: Duration = Duration::from_secs(30);

    fn shell(script: &str, timeout: Duration) -> Finished {
        run_to_end(Command::new("sh").args(["-c", script]).process_group(0), "", timeout).unwrap()
    }

    #[test]
    fn a_command_that_hangs_is_given_up_on() {
        assert_eq!(shell("exit 3", LONG).status.and_then(|status| status.code()), Some(3));
        assert_eq!(shell("tail -f /dev/null", Duration::from_millis(50)).status, None);
    }

    #[test]
    fn a_wrapper_that_prints_without_end_is_killed_with_its_children() {
        let finished = shell("tail -f /dev/null & echo $!; yes", LONG);
        assert_eq!((finished.status, finished.stdout.len() as u64), (None, MAX_READ_BYTES));
        let grandchild = finished.stdout.lines().next().unwrap().parse().unwrap();
        assert!(wait_until(LONG, || !Process::find(grandchild).is_some_and(Process::is_alive)));
    }
}
