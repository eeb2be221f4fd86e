//! The lock that keeps a daemon or a server to one process, and the announcement in it that says how to reach it.
//!
//! A lock belongs to a file and not to its name. So once the file is deleted, a second process can lock a new one.
//! The holder therefore checks the name regularly. It puts a missing file back, and it must end if another was first.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::build::Build;
use super::process::{Process, wait_until};
use super::{Env, descriptors, files};
use crate::api::{Error, Result};

/// How often a daemon or a server checks that its files are in place.
pub const CHECK_FILES_EVERY: Duration = Duration::from_secs(1);
/// How long others wait for a running process to put a deleted file back.
pub const PUT_BACK_WITHIN: Duration = Duration::from_millis(2500);
/// Reading an announcement holds the lock for an instant, so only a refusal that lasts this long proves a rival.
const RIVAL_PROVED_AFTER: Duration = Duration::from_millis(200);

/// What a live background process says of itself.
#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub process: Process,
    pub build: Build,
    /// The server's `host:port`, or the daemon's socket.
    pub address: String,
    /// The process has been told to stop, and takes no new requests.
    #[serde(default)]
    pub is_ending: bool,
    pub open_files_limit: Option<u64>,
}

impl Announcement {
    /// None if nobody holds the lock, or if its holder is still starting.
    pub fn read(lock_path: &Path) -> Option<Announcement> {
        let mut file = File::open(lock_path).ok()?;
        let Err(TryLockError::WouldBlock) = file.try_lock_shared() else { return None };
        let mut text = String::new();
        file.read_to_string(&mut text).ok()?;
        serde_json::from_str(&text).ok()
    }
}

/// Why a process whose lock file was deleted must end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LockLost {
    /// Another process has locked a new file, and carries on in its place.
    TakenOver,
    /// The person has deleted the whole home, or has run `aboard down`.
    Unwanted,
}

/// Proof that this process is the one server or daemon of its folder. Keep it until the process ends.
pub struct InstanceLock {
    path: PathBuf,
    file: File,
    /// Held open, to tell the folder from a new one of the same name.
    folder: File,
    announcement: Option<Announcement>,
}

impl InstanceLock {
    /// None if another process holds it.
    pub fn take(path: &Path) -> Result<Option<InstanceLock>> {
        let file = files::open_private(path)?;
        if !files::lock_within(&file, RIVAL_PROVED_AFTER).map_err(Error::file(path))? {
            return Ok(None);
        }
        file.set_len(0).map_err(Error::file(path))?;
        let folder = File::open(files::folder_of(path)).map_err(Error::file(path))?;
        Ok(Some(InstanceLock { path: path.to_owned(), file, folder, announcement: None }))
    }

    pub fn announce(&mut self, env: &Env, address: String) -> Result<()> {
        self.announcement = Some(Announcement {
            process: Process::current()?,
            build: Build::of(env),
            address,
            is_ending: false,
            open_files_limit: Some(descriptors::limit()),
        });
        self.write_announcement()
    }

    pub fn announce_ending(&mut self) -> Result<()> {
        if let Some(announcement) = &mut self.announcement {
            announcement.is_ending = true;
        }
        self.write_announcement()
    }

    fn write_announcement(&mut self) -> Result<()> {
        let Some(announcement) = &self.announcement else { return Ok(()) };
        let json = serde_json::to_vec(announcement).map_err(Error::internal)?;
        self.file.set_len(0).map_err(Error::file(&self.path))?;
        self.file.write_all(&json).map_err(Error::file(&self.path))
    }

    pub fn is_folder_deleted(&self) -> bool {
        files::is_displaced(&self.folder, files::folder_of(&self.path))
    }

    /// Makes sure that this process still holds the lock. If the file is gone, `is_wanted` says whether to go on.
    pub fn confirm(&mut self, is_wanted: impl FnOnce(&InstanceLock) -> bool) -> Result<(), LockLost> {
        if !files::is_displaced(&self.file, &self.path) {
            return Ok(());
        }
        if !is_wanted(self) {
            return Err(LockLost::Unwanted);
        }
        match InstanceLock::take(&self.path) {
            Ok(Some(renewed)) => {
                tracing::warn!("{} was deleted or replaced, and has been put back", self.path.display());
                self.file = renewed.file;
                self.folder = renewed.folder;
                self.mend_announcement();
            }
            Ok(None) => return Err(LockLost::TakenOver),
            // Whatever keeps this process from making the file keeps a rival from it too.
            Err(error) => tracing::error!("the lock file cannot be put back: {error}"),
        }
        Ok(())
    }

    /// Writes the announcement again if it cannot be read, since nobody could find this process or start another.
    pub fn mend_announcement(&mut self) {
        if self.announcement.is_some()
            && Announcement::read(&self.path).is_none()
            && let Err(error) = self.write_announcement()
        {
            tracing::error!("{error}");
        }
    }
}

/// Gives a running process the time to put its deleted lock file back. False if none did.
pub fn wait_until_put_back(lock_path: &Path) -> bool {
    wait_until(PUT_BACK_WITHIN, || Announcement::read(lock_path).is_some())
}
