//! The file that keeps hooks from starting aboard again after `uninstall`. A harness that is open still runs them.

use std::path::PathBuf;

use super::process::Process;
use super::{Home, files};
use crate::api::Result;

/// `init` removes it, and so does a daemon that a command starts.
pub fn file(home: &Home) -> PathBuf {
    home.state.join("uninstalled")
}

/// `harnesses` are those that are open now.
pub fn mark(home: &Home, harnesses: Vec<Process>) -> Result<()> {
    files::write_json(&file(home), &[harnesses, open_harnesses(home)].concat())
}

/// Those that were open at an `uninstall`, and still are.
pub fn open_harnesses(home: &Home) -> Vec<Process> {
    let noted: Vec<Process> = files::read_json(&file(home)).ok().flatten().unwrap_or_default();
    noted.into_iter().filter(|process| process.is_alive()).collect()
}
