//! Which database a server's folder stands for, and moving its contents whole.

use std::fs::{File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::api::{Code, Error, Result};
use crate::home::{self, Env, files};
pub use crate::store::Location;
pub use crate::store::transfer::ChainReport;
use crate::store::{Address, Defaults, transfer};

/// The file in the data folder that may hold PostgreSQL's URL. Unlike an argument, it hides a password from `ps`.
const URL_FILE: &str = "database-url";

/// The URL if there is one, else the one that the folder's `database-url` holds, else the folder's SQLite file.
pub fn locate(data: &Path, url: Option<&str>, env: &Env) -> Result<Location> {
    let url = match url {
        Some(url) => Some(url.to_owned()),
        None => files::read(&data.join(URL_FILE))?,
    };
    let Some(url) = url else { return Ok(Location::Sqlite(sqlite_file(data))) };
    let defaults = Defaults {
        password: env.var("PGPASSWORD"),
        sslmode: env.var("PGSSLMODE"),
        sslrootcert: env.var("PGSSLROOTCERT"),
        system_roots: env.var("SSL_CERT_FILE").map(Path::new),
    };
    let address = Address::parse(&url, &defaults)?;
    Ok(Location::Postgres(Box::new(address)))
}

pub fn sqlite_file(data: &Path) -> PathBuf {
    data.join("aboard.db")
}

/// Backs a database up into a new file. The file appears whole and on disk, or not at all.
pub fn backup(from: &Location, file: &Path) -> Result<ChainReport> {
    let exists = || Error::new(Code::FileExists, format!("{} is already there.", file.display()), "Name a new file.");
    if file.symlink_metadata().is_ok() {
        return Err(exists());
    }
    let folder = file.parent().unwrap_or(Path::new("/"));
    let scratch = scratch_in(folder)?;
    let draft = tempfile::NamedTempFile::new_in(&scratch).map_err(Error::file(folder))?;
    let verdict = transfer::backup(from, draft.path())?;
    draft.as_file().sync_all().map_err(Error::file(file))?;
    draft.persist_noclobber(file).map_err(|failure| match failure.error.kind() {
        ErrorKind::AlreadyExists => exists(),
        _ => Error::file(file)(failure.error),
    })?;
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::file(folder))?;
    Ok(verdict)
}

/// Makes a database hold what a backup does, under a new epoch. One that has people in it needs `may_replace`.
pub fn restore(file: &Path, to: &Location, may_replace: bool) -> Result<ChainReport> {
    let scratch = match to {
        Location::Sqlite(path) => {
            let folder = path.parent().unwrap_or(Path::new("/"));
            files::create_folder(folder)?;
            scratch_in(folder)?
        }
        Location::Postgres(_) => scratch_in(&std::env::temp_dir())?,
    };
    transfer::restore(file, &scratch.path().join("source.db"), to, may_replace, &home::nonce())
}

/// A temporary folder that only its owner can enter, since it is to hold every message.
fn scratch_in(folder: &Path) -> Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix(".aboard-").permissions(private).tempdir_in(folder).map_err(Error::file(folder))
}
