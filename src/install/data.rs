//! What `uninstall --data` deletes. It goes by name, since `ABOARD_HOME` may be a folder with other things in it.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use super::{Change, Kept};
use crate::api::{Error, Result};
use crate::home::credentials::local;
use crate::home::running::BackgroundProcess;
use crate::home::{Home, files};

pub struct Data {
    ours: Vec<PathBuf>,
    others: Vec<PathBuf>,
    /// Innermost first.
    folders: Vec<PathBuf>,
}

impl Data {
    pub fn find(home: &Home) -> Data {
        let server = home.server_folder(&local());
        let mut names =
            vec![home.database(), home.server_log(), home.daemon_log(), home.journal(), Manifest::path(home)];
        names.extend([
            home.state.join("daemon.sock"),
            home.state.join("bells"),
            server.clone(),
            home.local_address_file(),
        ]);
        names.extend(home.team_servers().iter().map(|(name, _)| home.server_folder(name)));
        names.extend(home.set_aside_databases());
        names.extend([BackgroundProcess::Daemon.file(home, "stopped"), home.had_sessions_file()]);
        names.extend([home.swarms(), home.tickets(), home.devices()]);
        names.extend(["json", "turn", "found"].map(|end| home.update_check(end)));
        names.extend([home.default_server_file(), home.connecting_file(), home.forges(), home.forge_rate_limits()]);
        names.extend(
            [BackgroundProcess::Server, BackgroundProcess::Daemon]
                .iter()
                .flat_map(|part| ["lock", "turn"].map(|end| part.file(home, end))),
        );

        let mut folders: Vec<PathBuf> = server.parent().map(Path::to_owned).into_iter().collect();
        folders.extend([home.config.clone(), home.data.clone(), home.state.clone()]);
        let listed = folders.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        let mut entries: Vec<PathBuf> =
            listed.map(|entry| entry.path()).filter(|path| !folders.contains(path)).collect();
        entries.sort();
        entries.dedup();
        let (ours, others) = entries.into_iter().partition(|path| names.iter().any(|name| belongs(path, name)));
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

    pub fn delete(&self) -> Result<()> {
        for path in &self.ours {
            if path.is_dir() { fs::remove_dir_all(path).map_err(Error::file(path))? } else { files::remove(path)? }
        }
        // Only an empty folder can be removed.
        self.folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        Ok(())
    }
}

/// Whether a path is this file of ours, or one that SQLite or the rotation of logs keeps beside it.
fn belongs(path: &Path, name: &Path) -> bool {
    let Some(end) = path.as_os_str().as_encoded_bytes().strip_prefix(name.as_os_str().as_encoded_bytes()) else {
        return false;
    };
    matches!(end, b"" | b"-wal" | b"-shm" | b"-journal" | [b'.', b'0'..=b'9'])
}
