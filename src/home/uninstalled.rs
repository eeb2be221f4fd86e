//! The file that keeps hooks from starting aboard again after `uninstall`. A harness that is open still runs them.

use std::path::PathBuf;

use super::process::Process;
use super::running::BackgroundProcess;
use super::{Home, files};
use crate::api::Result;

/// `init` removes it, and so does a daemon that a command starts.
pub fn file(home: &Home) -> PathBuf {
    home.state.join("uninstalled")
}

pub fn mark(home: &Home) -> Result<()> {
    files::open_private(&file(home)).map(drop)
}

/// For a daemon that has been told to stop. They go into the file that says so.
pub fn note_open_harnesses(home: &Home, harnesses: &[Process]) -> Result<()> {
    files::write_json(&BackgroundProcess::Daemon.file(home, "stopped"), &harnesses)
}

/// Whether any harness that was open when the daemon stopped still is.
pub fn is_any_harness_open(home: &Home) -> bool {
    let noted = files::read_json::<Vec<Process>>(&BackgroundProcess::Daemon.file(home, "stopped"));
    noted.ok().flatten().unwrap_or_default().into_iter().any(|process| process.is_alive())
}
