//! `sessions/PID.json` in Claude Code's folder, where each running Claude Code describes itself.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::home::files;
use crate::home::process::Process;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RegistryEntry {
    pub session_id: String,
    #[serde(default)]
    pub cwd: PathBuf,
    #[serde(default)]
    pub status: String,
    /// With the status `waiting`: such as "permission prompt" or "dialog open".
    pub waiting_for: Option<String>,
    /// Starts with `sdk` when a program, and not a person, runs the session.
    #[serde(default)]
    pub entrypoint: String,
    pub messaging_socket_path: Option<PathBuf>,
}

pub fn entry(folder: &Path, pid: u32) -> Option<RegistryEntry> {
    files::read_json(&folder.join(format!("sessions/{pid}.json"))).ok().flatten()
}

/// The entries whose process lives, since a killed one leaves its entry behind. The key files there are never opened.
pub fn running(folder: &Path) -> impl Iterator<Item = RegistryEntry> {
    let files = folder.join("sessions").read_dir().into_iter().flatten().flatten();
    let pids = files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
    pids.filter(|pid| Process::find(*pid).is_some()).filter_map(|pid| entry(folder, pid))
}
