//! Our own files: private, and replaced whole or not at all.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::process::wait_until;
use crate::api::{Code, Error, Result};

pub fn create_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Error::file(path))
}

pub fn is_private_folder(path: &Path) -> bool {
    let me = rustix::process::getuid().as_raw();
    fs::symlink_metadata(path).is_ok_and(|meta| meta.is_dir() && meta.uid() == me && meta.mode() & 0o077 == 0)
}

/// Opens a file of mode 0600 for appending, making it and its folder if need be.
pub fn open_private(path: &Path) -> Result<File> {
    create_folder(folder_of(path))?;
    open_for_appending(path).map_err(Error::file(path))
}

/// As `open_private`, but it does not bring back a folder that was deleted.
pub fn open_for_appending(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}

/// Whether an open file has been deleted, or its name now means another file. False if that cannot be told.
pub fn is_displaced(file: &File, path: &Path) -> bool {
    match (file.metadata(), fs::metadata(path)) {
        (Ok(open), Ok(named)) => open.dev() != named.dev() || open.ino() != named.ino(),
        (_, Err(cause)) => matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        (Err(_), Ok(_)) => false,
    }
}

/// Waits until nobody else holds this file's lock, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    loop {
        let file = open_private(path)?;
        file.lock().map_err(Error::file(path))?;
        // The lock of a file that was deleted during the wait keeps nobody out.
        if !is_displaced(&file, path) {
            return Ok(file);
        }
    }
}

/// Takes an open file's lock. False if somebody else still holds it after `timeout`.
pub fn lock_within(file: &File, timeout: Duration) -> io::Result<bool> {
    let mut outcome = Ok(());
    wait_until(timeout, || {
        outcome = file.try_lock();
        !matches!(outcome, Err(TryLockError::WouldBlock))
    });
    match outcome {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// Replaces a file with one of mode 0600, which is on disk when this returns.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = folder_of(path);
    create_folder(folder)?;
    let replace = || {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        File::open(folder)?.sync_all()
    };
    replace().map_err(Error::file(path))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, &serde_json::to_vec_pretty(value).map_err(Error::internal)?)
}

/// None if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::file(path)(cause)),
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let damaged = |cause| {
        Error::new(Code::FileError, format!("{} is damaged: {cause}.", path.display()), "Restore it, or delete it.")
    };
    read(path)?.map(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)).transpose()
}

/// Removing a file that is not there succeeds.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(path)(cause)),
        _ => Ok(()),
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("/"))
}

/// A short file name that stands for a path.
pub fn name_for(path: &Path) -> String {
    crate::model::chain::sha256(path.as_os_str().as_encoded_bytes())[..24].to_owned()
}
