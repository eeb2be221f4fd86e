//! SQLite: one writer that commits whatever is queued with one sync, and a few readers beside it.

use std::fs::{File, OpenOptions};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockWriteGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use super::sql::{Columns, Driver, Params, Value};
use super::sqlite_files::{DatabaseFiles, Recovery};
use super::wipe::Wipe;
use super::{Change, FeedEvent, Hear, Job, QUEUE, Tx, enqueue, migrate, transfer};
use crate::api::{Code, Error, Result};
use crate::model::Time;

const APPLICATION_ID: [u8; 4] = *b"abrd";
const BATCH: usize = 256;
const POLL: Duration = Duration::from_secs(1);

/// The terms are ours, so the tokeniser only splits at spaces. With `secure-delete` a removed term leaves the
/// index at once; `contentless_delete` would only hide it until some later merge.
const SEARCH_INDEX: &str = "
    CREATE VIRTUAL TABLE search USING fts5(terms, content = '', detail = none, tokenize = ascii);
    INSERT INTO search (search, rank) VALUES ('secure-delete', 1);";

/// With no statistics SQLite takes a board for ten rows, and would as soon walk all of them as use a narrower index.
const ESTIMATES: &str = "
    ANALYZE sqlite_schema;
    INSERT INTO sqlite_stat1 VALUES
        ('messages', 'messages_in_order', '1000000 100000 1'),
        ('events', 'sqlite_autoindex_events_1', '1000000 100000 1'),
        ('task_needs', 'task_needs', '1000000 100000 10 1'),
        ('tasks', 'tasks_by_state', '1000000 100000 20000 1'),
        ('tasks', 'sqlite_autoindex_tasks_1', '1000000 100000 1');
    ANALYZE sqlite_schema;";

type Writer = (SyncSender<Box<dyn Job>>, JoinHandle<()>);

pub struct Sqlite {
    database: Arc<Database>,
    writer: Option<Writer>,
}

/// What the readers and the writer's thread share.
struct Database {
    path: PathBuf,
    /// Each read and each commit holds this shared, and a rescue holds it alone.
    files: RwLock<DatabaseFiles>,
    idle_readers: Mutex<Vec<Connection>>,
    /// After the readers, so that it closes last, which folds the write-ahead log into the file.
    writing: Mutex<Connection>,
}

/// A database whose contents have been saved, and which nobody can use until it is opened again.
pub struct Rescue<'a> {
    database: &'a Database,
    files: RwLockWriteGuard<'a, DatabaseFiles>,
    recovery: Recovery,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Rescue<'_> {
    /// Opens the file that is now in place. One that somebody else put there gets `epoch`, as in a restore.
    pub fn reopen(mut self, epoch: &str) -> Result<Recovery> {
        let Database { path, idle_readers, writing, .. } = self.database;
        locked(idle_readers).clear();
        let mut connection = open_current(path)?;
        if matches!(self.recovery, Recovery::SetAside(_)) {
            transfer::start_afresh(&mut connection, epoch)?;
        }
        super::epoch(&mut Tx::new(&mut connection))?;
        *self.files = DatabaseFiles::of(path)?;
        // The old connection's file has lost its name, so SQLite deletes no log as it closes.
        *locked(writing) = connection;
        Ok(self.recovery)
    }
}

impl Sqlite {
    pub fn open(path: &Path, hear: Hear) -> Result<Sqlite> {
        let mut connection = open_current(path)?;
        let epoch = super::epoch(&mut Tx::new(&mut connection))?;
        let database = Arc::new(Database {
            path: path.to_owned(),
            files: RwLock::new(DatabaseFiles::of(path)?),
            idle_readers: Mutex::default(),
            writing: Mutex::new(connection),
        });
        let (jobs, queue) = mpsc::sync_channel(QUEUE);
        let shared = database.clone();
        let writer = std::thread::spawn(move || write_batches(&shared, &queue, &hear, epoch));
        Ok(Sqlite { database, writer: Some((jobs, writer)) })
    }

    pub fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let Database { path, files, idle_readers, .. } = &*self.database;
        let files = files.read().unwrap_or_else(PoisonError::into_inner);
        let kept = locked(idle_readers).pop();
        let mut connection = match kept {
            Some(connection) => connection,
            None => {
                // A new connection goes by the files' names, and would see another database than the writer does.
                files.check_in_place()?;
                let connection = connect(path)?;
                connection.pragma_update(None, "query_only", true)?;
                connection
            }
        };
        run(&mut connection, "BEGIN")?;
        let result = work(&mut Tx::new(&mut connection));
        if run(&mut connection, "ROLLBACK").is_ok() {
            locked(idle_readers).push(connection);
        }
        result
    }

    pub fn check_files(&self) -> Result<()> {
        self.database.files.read().unwrap_or_else(PoisonError::into_inner).check_in_place()
    }

    pub fn rescue_files(&self, now: Time) -> Result<Option<Rescue<'_>>> {
        if self.check_files().is_ok() {
            return Ok(None);
        }
        let database = &*self.database;
        let files = database.files.write().unwrap_or_else(PoisonError::into_inner);
        let recovery = files.rescue(&locked(&database.writing), now)?;
        Ok(Some(Rescue { database, files, recovery }))
    }

    pub fn submit(&self, job: Box<dyn Job>) {
        if let Some((jobs, _)) = &self.writer {
            enqueue(jobs, job);
        }
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        if let Some((jobs, writer)) = self.writer.take() {
            drop(jobs);
            let _ = writer.join();
        }
    }
}

/// Opens or makes a database for writing, and brings it up to date.
pub fn open_current(path: &Path) -> Result<Connection> {
    let is_new = check_is_ours(path)?;
    let connection = connect(path)?;
    if is_new {
        // Before WAL, so that the mark is in the file itself from its first byte.
        connection.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    }
    bring_up_to_date(&connection, path)?;
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864")?;
    Ok(connection)
}

/// Writes one moment of a database, which may be in use and of any format, into a new file.
pub fn snapshot(path: &Path, to: &Path) -> Result<()> {
    if !path.exists() || check_is_ours(path)? {
        let hint = "Check the path. For a team server, give its --data folder or its --database.";
        return Err(Error::new(Code::DatabaseMissing, format!("There is no database at {}.", path.display()), hint));
    }
    Ok(connect(path)?.execute("VACUUM INTO ?1", [to.to_string_lossy()]).map(drop)?)
}

/// Reads the header as plain bytes, since SQLite may write to a file just by opening it. True if there is none yet.
fn check_is_ours(path: &Path) -> Result<bool> {
    let mut header = Vec::new();
    let opened =
        File::open(path).or_else(|_| OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path));
    opened.and_then(|file| file.take(72).read_to_end(&mut header)).map_err(Error::file(path))?;
    if header.is_empty() || (header.starts_with(b"SQLite format 3\0") && header.ends_with(&APPLICATION_ID)) {
        return Ok(header.is_empty());
    }
    let message = format!("{} is not an aboard database. It was left as it is.", path.display());
    Err(Error::new(Code::DatabaseForeign, message, "Move that file away, or set ABOARD_HOME to another folder."))
}

fn connect(path: &Path) -> Result<Connection> {
    // `check_is_ours` makes the file, with its mode. SQLite would make an empty one in place of one that was deleted.
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.set_prepared_statement_cache_capacity(128);
    // Or a statement whose plan might depend on a parameter is compiled again for each new value.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY")?;
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection)
}

fn bring_up_to_date(connection: &Connection, path: &Path) -> Result<()> {
    let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let mut steps = migrate::from(version, "INTEGER PRIMARY KEY", "WITHOUT ROWID")?;
    if steps.is_empty() {
        return Ok(());
    }
    if version == 0 {
        steps += &format!("{SEARCH_INDEX}{ESTIMATES}");
        steps += "INSERT INTO settings VALUES ('epoch', lower(hex(randomblob(16))));";
    } else {
        let backup = path.with_extension(format!("format-{version}.db"));
        let _ = std::fs::remove_file(&backup);
        connection.execute("VACUUM INTO ?1", [backup.to_string_lossy()])?;
    }
    Ok(connection.execute_batch(&format!("BEGIN; {steps} PRAGMA user_version = {}; COMMIT", migrate::VERSION))?)
}

fn write_batches(database: &Database, queue: &Receiver<Box<dyn Job>>, hear: &Hear, mut epoch: String) {
    // The last run may have ended between a retraction and its wiping.
    let mut wipe = Wipe::Overdue;
    loop {
        wipe = wipe.attempt(&locked(&database.writing));
        let first = queue.recv_timeout(POLL);
        let files = database.files.read().unwrap_or_else(PoisonError::into_inner);
        let mut connection = locked(&database.writing);
        // A backup may have been restored under the running server.
        if let Ok(now) = super::epoch(&mut Tx::new(&mut *connection))
            && std::mem::replace(&mut epoch, now) != epoch
        {
            hear(FeedEvent::Missed);
        }
        let first = match first {
            Ok(first) => first,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let mut batch: Vec<_> = std::iter::once(first).chain(queue.try_iter().take(BATCH - 1)).collect();
        let committed = files.check_in_place().and_then(|()| commit(&mut connection, &mut batch, &mut wipe));
        // Once more, since a file may have gone during the commit. The client sends the write again with the same key.
        let outcome =
            committed.map(|changes| hear(FeedEvent::Committed(changes))).and_then(|()| files.check_in_place());
        if let Err(error) = &outcome {
            tracing::error!("a commit failed: {error}");
            let _ = run(&mut connection, "ROLLBACK");
        }
        batch.into_iter().for_each(|job| job.finish(outcome.clone()));
    }
}

fn commit(connection: &mut Connection, batch: &mut [Box<dyn Job>], wipe: &mut Wipe) -> Result<Vec<Change>> {
    let (mut changes, mut to_index, mut to_erase) = (Vec::new(), Vec::new(), Vec::new());
    let mut must_wipe = false;
    run(connection, "BEGIN IMMEDIATE")?;
    for job in batch {
        run(connection, "SAVEPOINT job")?;
        let mut tx = Tx::new(connection);
        if job.run(&mut tx) {
            changes.append(&mut tx.changes);
            to_index.append(&mut tx.to_index);
            to_erase.append(&mut tx.to_erase);
            must_wipe |= tx.must_wipe;
        } else if connection.is_autocommit() {
            return Err(Error::disk_full("the database could not be written"));
        } else {
            run(connection, "ROLLBACK TO job")?;
        }
        run(connection, "RELEASE job")?;
    }
    for (id, terms) in to_index {
        connection.index(id, &terms)?;
    }
    for (id, terms) in &to_erase {
        connection.unindex(*id, terms)?;
    }
    run(connection, "COMMIT")?;
    if must_wipe {
        *wipe = Wipe::Due.attempt(connection);
    }
    Ok(changes)
}

fn run(connection: &mut Connection, sql: &str) -> Result<()> {
    Driver::execute(connection, sql, &[]).map(drop)
}

fn bound<'a>(params: Params<'a>) -> impl rusqlite::Params + 'a {
    params_from_iter(params.iter().map(|param| match param.value() {
        Value::Null => ValueRef::Null,
        Value::Int(number) => ValueRef::Integer(number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
    }))
}

impl Driver for Connection {
    fn execute(&mut self, sql: &str, params: Params) -> Result<u64> {
        Ok(self.prepare_cached(sql)?.execute(bound(params))? as u64)
    }

    fn query(&mut self, sql: &str, params: Params, each: &mut dyn FnMut(&dyn Columns) -> Result<()>) -> Result<()> {
        let mut statement = self.prepare_cached(sql)?;
        let mut rows = statement.query(bound(params))?;
        while let Some(row) = rows.next()? {
            each(row)?;
        }
        Ok(())
    }

    /// There is one writer.
    fn row_lock(&self) -> &'static str {
        ""
    }

    fn lock_name(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn waive_locks(&mut self) {}

    fn search_syntax(&self) -> (&'static str, &'static str) {
        ("search.rowid", "search MATCH ?1")
    }

    fn index(&mut self, message: i64, terms: &str) -> Result<()> {
        Driver::execute(self, "INSERT INTO search (rowid, terms) VALUES (?1, ?2)", &[&message, &terms]).map(drop)
    }

    fn unindex(&mut self, message: i64, terms: &str) -> Result<()> {
        Driver::execute(
            self,
            "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?1, ?2)",
            &[&message, &terms],
        )
        .map(drop)
    }
}

impl Columns for rusqlite::Row<'_> {
    fn get(&self, index: usize) -> Result<Value<'_>> {
        match self.get_ref(index)? {
            ValueRef::Null => Ok(Value::Null),
            ValueRef::Integer(number) => Ok(Value::Int(number)),
            other => other.as_str().map(Value::Text).map_err(Error::internal),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Error {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Error::disk_full("the database's disk is full"),
            Some(ErrorCode::SystemIoFailure) => Error::disk_full("the database's disk is full or failing"),
            Some(ErrorCode::DatabaseBusy) => {
                Error::new(Code::Overloaded, "Another program is writing to the database.", "Try again shortly.")
            }
            _ => Error::internal(format!("The database failed: {cause}.")),
        }
    }
}
