//! Running a program such as git or tmux to its end.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use super::process::wait_until;

const MOST_BYTES: u64 = 1 << 20;

/// What it printed, or else why it failed.
pub fn run(command: &mut Command, input: &str, patience: Duration) -> Result<String, String> {
    attempt(command, input, patience).map_err(|cause| cause.to_string())?
}

/// Through files and not pipes, which a server that the program leaves behind would hold open.
fn attempt(command: &mut Command, input: &str, patience: Duration) -> io::Result<Result<String, String>> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    if !wait_until(patience, || !matches!(child.try_wait(), Ok(None))) {
        child.kill()?;
        child.wait()?;
        return Ok(Err(format!("it did not end within {} s", patience.as_secs())));
    }
    let (status, complaint) = (child.wait()?, text(stderr)?);
    Ok(match complaint.trim() {
        _ if status.success() => Ok(text(stdout)?),
        "" => Err(status.to_string()),
        complaint => Err(complaint.chars().take(1000).collect()),
    })
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
