//! The three files of an open SQLite database, and what to do when one is deleted or replaced under the server.
//!
//! SQLite goes on writing to a file that has lost its name, and all of that would vanish when the server stops. The
//! open connection can still read everything, so the whole database is written out again from it.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::connection::copy_into;
use crate::api::{Code, Error, Result};
use crate::model::Time;

/// What was done about files that were no longer in place.
#[derive(Debug)]
pub enum Recovery {
    /// The database is back under its name, whole.
    PutBack,
    /// Another database had been put in its place, and is served from now on. The earlier one is in this file.
    SetAside(PathBuf),
}

/// A file as it was when the database was opened.
struct KnownFile {
    path: PathBuf,
    /// Its device and inode. The connection holds it open, so no other file can get these.
    identity: (u64, u64),
}

impl KnownFile {
    fn at(path: PathBuf) -> Result<KnownFile> {
        let metadata = fs::metadata(&path).map_err(Error::file(&path))?;
        Ok(KnownFile { path, identity: (metadata.dev(), metadata.ino()) })
    }

    /// Whether the path still leads to this file. The file is not opened: closing a descriptor of it would drop
    /// SQLite's locks on it.
    fn is_in_place(&self) -> bool {
        match fs::metadata(&self.path) {
            Ok(metadata) => (metadata.dev(), metadata.ino()) == self.identity,
            Err(cause) => !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        }
    }
}

pub struct DatabaseFiles {
    main: KnownFile,
    /// The write-ahead log and its index.
    companions: [KnownFile; 2],
}

impl DatabaseFiles {
    /// For a database that is open in WAL mode and has been read, so that all three files exist.
    pub fn of(path: &Path) -> Result<DatabaseFiles> {
        // If the path is a symbolic link, SQLite keeps the other two beside its target.
        let main = if path.is_symlink() { path.canonicalize().map_err(Error::file(path))? } else { path.to_owned() };
        let companion = |suffix: &str| {
            let mut name = main.clone().into_os_string();
            name.push(suffix);
            KnownFile::at(name.into())
        };
        let companions = [companion("-wal")?, companion("-shm")?];
        Ok(DatabaseFiles { main: KnownFile::at(main)?, companions })
    }

    pub fn check_in_place(&self) -> Result<()> {
        let mut files = std::iter::once(&self.main).chain(&self.companions);
        let Some(displaced) = files.find(|file| !file.is_in_place()) else {
            return Ok(());
        };
        let name = displaced.path.file_name().unwrap_or_default().display();
        let message = format!("The database's file {name} was deleted or replaced, and is not back yet.");
        let hint = "Leave the server running: it holds the only copy. If this lasts, its log says why.";
        Err(Error::new(Code::DatabaseUnreachable, message, hint))
    }

    /// Saves all that `connection` can read. It never overwrites a database that somebody has put in place.
    pub fn rescue(&self, connection: &Connection, now: Time) -> Result<Recovery> {
        let path = &self.main.path;
        let folder = path.parent().unwrap_or(Path::new("/"));
        let copy = tempfile::NamedTempFile::new_in(folder).map_err(Error::file(folder))?;
        copy_into(connection, copy.path())?;
        copy.as_file().sync_all().map_err(Error::file(path))?;

        let is_replaced = !self.main.is_in_place() && fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
        let destination =
            if is_replaced { path.with_extension(format!("set-aside-{}.db", now.0)) } else { path.clone() };
        // SQLite would apply the old log to whichever database is beside it, and corrupt that. A log that came
        // with the other database is its own, and stays.
        for stale in self.companions.iter().filter(|file| !is_replaced || file.is_in_place()) {
            match fs::remove_file(&stale.path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::file(&stale.path)(cause)),
                _ => {}
            }
        }
        copy.persist(&destination).map_err(|failure| Error::file(&destination)(failure.error))?;
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::file(folder))?;
        Ok(if is_replaced { Recovery::SetAside(destination) } else { Recovery::PutBack })
    }
}
