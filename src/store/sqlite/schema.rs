//! Opening a database's file: making it, refusing one that is not ours, and migrating an old one.

use std::fs::{self, File, OpenOptions};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rusqlite::Connection;

use super::connection::{connect, copy_into};
use crate::api::{Code, Error, Result};
use crate::store::migrate::{self, CURRENT_FORMAT, EMPTY_FORMAT};

/// What tells our files from other SQLite databases.
const APPLICATION_ID: [u8; 4] = *b"abrd";
/// A file's header, up to the end of its application id.
const HEADER_LENGTH: u64 = 72;
const OWNER_ONLY: u32 = 0o600;

#[derive(PartialEq)]
pub enum FileContents {
    Empty,
    OurDatabase,
}

/// Opens or makes a database to serve from, and migrates it. An old one is first copied, so that its person can go
/// back to the release that wrote it.
pub fn open_current(path: &Path) -> Result<Connection> {
    let mut connection = open_unmigrated(path)?;
    let format = format(&connection)?;
    migrate::require_known(format)?;
    if format != CURRENT_FORMAT {
        if format != EMPTY_FORMAT {
            keep_copy(&connection, path, format)?;
        }
        begin_current(&mut connection)?;
        connection.execute_batch("COMMIT")?;
    }
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864")?;
    // In KiB. The pages that one commit changes must fit, or they are written to the log more than once.
    connection.pragma_update(None, "cache_size", -16_384)?;
    Ok(connection)
}

/// Opens or makes a database, and leaves its format as it is.
pub fn open_unmigrated(path: &Path) -> Result<Connection> {
    let contents = inspect_or_create(path)?;
    let connection = connect(path)?;
    if contents == FileContents::Empty {
        // This comes before WAL mode, so that the id is in the file itself and not only in its log.
        connection.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    }
    Ok(connection)
}

pub fn format(connection: &Connection) -> Result<i64> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get("user_version"))?)
}

/// Begins a transaction that has the database to itself, and migrates it within that.
pub fn begin_current(connection: &mut Connection) -> Result<()> {
    connection.execute_batch("BEGIN IMMEDIATE")?;
    // The format is read under the lock, since another process may just have migrated.
    migrate::run_from(format(connection)?, connection)?;
    Ok(connection.pragma_update(None, "user_version", CURRENT_FORMAT)?)
}

/// Refuses a file that is not ours. The header is read as plain bytes, since SQLite may write to a file just by
/// opening it.
pub fn inspect_or_create(path: &Path) -> Result<FileContents> {
    let create = |_| OpenOptions::new().read(true).append(true).create(true).mode(OWNER_ONLY).open(path);
    let file = File::open(path).or_else(create).map_err(Error::file(path))?;
    let mut header = Vec::new();
    file.take(HEADER_LENGTH).read_to_end(&mut header).map_err(Error::file(path))?;
    if header.is_empty() {
        return Ok(FileContents::Empty);
    }
    if header.starts_with(b"SQLite format 3\0") && header.ends_with(&APPLICATION_ID) {
        return Ok(FileContents::OurDatabase);
    }
    let message = format!("{} is not an aboard database. It was left as it is.", path.display());
    Err(Error::new(Code::DatabaseForeign, message, "Move that file away, or set ABOARD_HOME to another folder."))
}

/// Copies `aboard.db` to `aboard.format-N.db`. A file of that name is always whole, and only its owner can read it.
///
/// `install::data` knows both names that are used here, so that `uninstall --data` deletes them.
fn keep_copy(connection: &Connection, path: &Path, format: i64) -> Result<()> {
    let copy_path = path.with_extension(format!("format-{format}.db"));
    let draft_path = path.with_extension(format!("format-{format}.part"));
    // A server that was killed while it copied has left its draft.
    let _ = fs::remove_file(&draft_path);
    let draft = OpenOptions::new().write(true).create_new(true).mode(OWNER_ONLY).open(&draft_path);
    let draft = draft.map_err(Error::file(&draft_path))?;
    if let Err(error) = copy_into(connection, &draft_path) {
        // The disk may be full, and the draft is of no use.
        let _ = fs::remove_file(&draft_path);
        return Err(error);
    }
    draft.sync_all().map_err(Error::file(&draft_path))?;
    fs::rename(&draft_path, &copy_path).map_err(Error::file(&copy_path))?;
    let folder = path.parent().unwrap_or(Path::new("/"));
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::file(folder))
}
