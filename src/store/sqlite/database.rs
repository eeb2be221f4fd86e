//! The open connections to one database, which the readers and the writer's thread share.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rusqlite::Connection;

use super::connection::{connect, run_cached};
use super::files::{DatabaseFiles, Recovery};
use super::schema;
use crate::api::Result;
use crate::model::Time;
use crate::store::epoch::{begin_new, epoch};
use crate::store::sql::Tx;

pub struct Database {
    path: PathBuf,
    /// Each read and each commit holds this lock shared, and a rescue holds it alone.
    files: RwLock<DatabaseFiles>,
    idle_readers: Mutex<Vec<Connection>>,
    /// Declared after the readers so that it closes last, which folds the write-ahead log into the file.
    writer: Mutex<Connection>,
}

impl Database {
    pub fn new(path: &Path, writer: Connection) -> Result<Database> {
        Ok(Database {
            path: path.to_owned(),
            files: RwLock::new(DatabaseFiles::of(path)?),
            idle_readers: Mutex::default(),
            writer: Mutex::new(writer),
        })
    }

    /// No rescue begins while this is held. Whoever needs the writer's connection too takes this first.
    pub fn files(&self) -> RwLockReadGuard<'_, DatabaseFiles> {
        self.files.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn writer(&self) -> MutexGuard<'_, Connection> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn idle_readers(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle_readers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let files = self.files();
        let idle = self.idle_readers().pop();
        let mut connection = match idle {
            Some(connection) => connection,
            None => {
                // A new connection goes by the files' names, and would see another database than the writer does.
                files.check_in_place()?;
                let connection = connect(&self.path)?;
                connection.pragma_update(None, "query_only", true)?;
                connection
            }
        };
        run_cached(&connection, "BEGIN")?;
        let result = work(&mut Tx::new(&mut connection));
        if run_cached(&connection, "ROLLBACK").is_ok() {
            self.idle_readers().push(connection);
        }
        result
    }

    pub fn rescue(&self, now: Time) -> Result<Rescue<'_>> {
        let files = self.files.write().unwrap_or_else(PoisonError::into_inner);
        let recovery = files.rescue(&self.writer(), now)?;
        Ok(Rescue { database: self, files, recovery })
    }
}

/// A database whose contents have been saved, and which nobody can use until it is opened again.
pub struct Rescue<'a> {
    database: &'a Database,
    files: RwLockWriteGuard<'a, DatabaseFiles>,
    recovery: Recovery,
}

impl Rescue<'_> {
    /// Opens the file that is now in place. One that somebody else put there gets `new_epoch`, as in a restore.
    pub fn reopen(mut self, new_epoch: &str) -> Result<Recovery> {
        let path = &self.database.path;
        self.database.idle_readers().clear();
        let mut connection = schema::open_current(path)?;
        if matches!(self.recovery, Recovery::SetAside(_)) {
            begin_new(&mut Tx::new(&mut connection), new_epoch)?;
        }
        // Any read makes the write-ahead log's files, which the next line looks for.
        epoch(&mut Tx::new(&mut connection))?;
        *self.files = DatabaseFiles::of(path)?;
        // The old connection's file has lost its name, so SQLite deletes no log as it closes.
        *self.database.writer() = connection;
        Ok(self.recovery)
    }
}
