//! One connection: its settings, running our statements on it, and its failures in our words.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use crate::api::{Error, Result};
use crate::store::sql::{Columns, Dialect, Driver, EachRow, Statement, Value};

const STATEMENTS_KEPT: usize = 256;
/// How long a statement waits for another program's lock. A client takes 5 seconds of silence for a dead connection.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

/// Connects to a file that exists.
pub fn connect(path: &Path) -> Result<Connection> {
    // SQLite would make an empty database in place of one that was deleted, and let others read it.
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // Without this, a statement whose plan might depend on a parameter is compiled again for each new value.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY")?;
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection)
}

/// Runs a statement such as BEGIN, which is compiled only the first time.
pub fn run_cached(connection: &Connection, sql: &str) -> Result<()> {
    connection.prepare_cached(sql)?.execute([])?;
    Ok(())
}

/// Writes one moment of the connection's database into a file that is empty or does not exist.
pub fn copy_into(connection: &Connection, file: &Path) -> Result<()> {
    connection.execute("VACUUM INTO ?1", [file.to_string_lossy()])?;
    Ok(())
}

impl Driver for Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    /// There is only one writer, so no row needs a lock.
    fn run(&mut self, statement: &Statement, each_row: EachRow) -> Result<u64> {
        let values = statement.values.iter().map(|value| match *value {
            Value::Null => ValueRef::Null,
            Value::Int(number) => ValueRef::Integer(number),
            Value::Text(text) => ValueRef::Text(text.as_bytes()),
        });
        let mut prepared = self.prepare_cached(statement.sql)?;
        let mut rows = prepared.query(params_from_iter(values))?;
        while let Some(row) = rows.next()? {
            each_row(row)?;
        }
        Ok(self.changes())
    }

    fn run_script(&mut self, sql: &str) -> Result<()> {
        Ok(self.execute_batch(sql)?)
    }

    fn waive_locks(&mut self) {}
}

impl Columns for rusqlite::Row<'_> {
    fn count(&self) -> usize {
        self.as_ref().column_count()
    }

    fn name(&self, index: usize) -> Option<&str> {
        self.as_ref().column_name(index).ok()
    }

    fn value(&self, index: usize) -> Result<Value<'_>> {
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
            Some(ErrorCode::DatabaseBusy) => Error::database_busy(),
            _ => Error::internal(format!("The database failed: {cause}.")),
        }
    }
}
