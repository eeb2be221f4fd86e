//! What `uninstall --data` deletes. It goes by name, since `ABOARD_HOME` may be a folder with other things in it.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use super::{Change, Kept};
use crate::api::{Error, Result};
use crate::home::credentials::local;
use crate::home::running::BackgroundProcess;
use crate::home::{Home, files, uninstalled};

/// What is in aboard's folders.
pub struct Data {
    ours: Vec<PathBuf>,
    /// What somebody else has put there, and which is kept.
    others: Vec<PathBuf>,
    /// Innermost first.
    folders: Vec<PathBuf>,
}

impl Data {
    pub fn find(home: &Home) -> Data {
        let mut folders = Vec::new();
        if let Some(servers) = home.server_folder(&local()).parent() {
            folders.push(servers.to_owned());
        }
        folders.extend([home.config.clone(), home.data.clone(), home.state.clone()]);

        let mut entries: Vec<PathBuf> = folders.iter().flat_map(|folder| entries_of(folder)).collect();
        entries.retain(|path| !folders.contains(path));
        entries.sort();
        entries.dedup();
        let known = known_paths(home);
        let (ours, others) = entries.into_iter().partition(|path| known.iter().any(|file| is_or_goes_with(path, file)));

        // The root is removed if it ends up empty, but is not searched: aboard keeps no file directly in it.
        folders.extend(home.root.clone());
        Data { ours, others, folders }
    }

    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.ours.iter().map(|path| Change::deletion(path))
    }

    pub fn kept(&self) -> impl Iterator<Item = Kept> {
        self.others
            .iter()
            .map(|path| Kept { path: path.clone(), reason: "It is not one of aboard's files.".to_owned() })
    }

    pub fn without(mut self, path: &Path) -> Data {
        self.ours.retain(|ours| ours != path);
        self
    }

    pub fn delete(&self) -> Result<()> {
        for path in &self.ours {
            if path.is_dir() {
                fs::remove_dir_all(path).map_err(Error::file(path))?;
            } else {
                files::remove(path)?;
            }
        }
        for folder in &self.folders {
            // This fails for a folder that still holds something, which is then kept.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

/// Every file and folder that aboard makes in its own folders.
fn known_paths(home: &Home) -> Vec<PathBuf> {
    let mut paths = vec![
        home.database(),
        home.server_log(),
        home.daemon_log(),
        home.journal(),
        Manifest::path(home),
        home.state.join("daemon.sock"),
        home.state.join("bells"),
        home.server_folder(&local()),
        home.local_address_file(),
        BackgroundProcess::Daemon.file(home, "stopped"),
        home.had_sessions_file(),
        uninstalled::file(home),
        home.swarms(),
        home.worktrees(),
        home.confirmed_commands(),
        home.merges(),
        home.task_commits(),
        home.tickets(),
        home.session_notes(),
        home.devices(),
        home.default_server_file(),
        home.connecting_file(),
        home.forges(),
        home.receivers(),
        home.notifications(),
        home.forge_rate_limits(),
    ];
    for (name, _) in home.team_servers() {
        paths.push(home.server_folder(&name));
    }
    for extension in ["json", "turn", "found"] {
        paths.push(home.update_check(extension));
    }
    for process in [BackgroundProcess::Server, BackgroundProcess::Daemon] {
        paths.push(process.file(home, "lock"));
        // Its start lock.
        paths.push(process.file(home, "turn"));
    }
    paths.extend(home.set_aside_databases());
    paths.extend(entries_of(&home.data).filter(|path| is_copy_from_before_migration(path)));
    paths
}

/// A folder that cannot be read has none.
fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.filter_map(|entry| Some(entry.ok()?.path()))
}

/// Whether this is `aboard.format-N.db`, or the `aboard.format-N.part` that a server left when it was killed while
/// making that copy.
fn is_copy_from_before_migration(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match name.strip_prefix("aboard.format-").and_then(|rest| rest.split_once('.')) {
        Some((format, "db" | "part")) => format.parse::<u32>().is_ok(),
        _ => false,
    }
}

/// Whether a path is this file of ours, or one that SQLite or the rotation of logs keeps beside it.
fn is_or_goes_with(path: &Path, file: &Path) -> bool {
    let Some(suffix) = path.as_os_str().as_encoded_bytes().strip_prefix(file.as_os_str().as_encoded_bytes()) else {
        return false;
    };
    matches!(suffix, b"" | b"-wal" | b"-shm" | b"-journal" | [b'.', b'0'..=b'9'])
}
