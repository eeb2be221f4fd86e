//! Reading or replacing a whole database.

use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use super::connection::{connect, copy_into};
use super::schema::{self, FileContents};
use crate::api::{Code, Error, Result};
use crate::store::migrate;
use crate::store::sql::{Access, Driver, OwnedValue, Replacement, Statement, Table, Value};

/// A busy server leaves the lock free only for moments.
const WAIT_FOR_SERVER: Duration = Duration::from_mins(1);

/// Writes one moment of a database, which may be in use and of any format, into a new file.
fn snapshot(database: &Path, copy: &Path) -> Result<()> {
    if !database.exists() || schema::inspect_or_create(database)? == FileContents::Empty {
        let message = format!("There is no database at {}.", database.display());
        let hint = "Check the path. For a team server, give its --data folder or its --database.";
        return Err(Error::new(Code::DatabaseMissing, message, hint));
    }
    copy_into(&connect(database)?, copy)
}

/// Copies a database that has the current format, and opens the copy.
pub fn open_snapshot(database: &Path, copy: &Path) -> Result<Connection> {
    snapshot(database, copy)?;
    let connection = connect(copy)?;
    migrate::require_current(schema::format(&connection)?)?;
    Ok(connection)
}

/// Copies a database of any known format, and opens and migrates the copy.
pub fn open_migrated_copy(database: &Path, copy: &Path) -> Result<Connection> {
    snapshot(database, copy)?;
    let mut connection = connect(copy)?;
    schema::begin_current(&mut connection)?;
    connection.execute_batch("COMMIT")?;
    Ok(connection)
}

/// An old database is migrated in the same transaction, so a restore that fails leaves its format as it was too.
pub struct SqliteReplacement(Connection);

impl SqliteReplacement {
    pub fn begin(path: &Path) -> Result<SqliteReplacement> {
        let mut connection = schema::open_unmigrated(path)?;
        connection.busy_timeout(WAIT_FOR_SERVER)?;
        schema::begin_current(&mut connection)?;
        connection.pragma_update(None, "defer_foreign_keys", true)?;
        Ok(SqliteReplacement(connection))
    }
}

impl Replacement for SqliteReplacement {
    fn driver(&mut self) -> &mut dyn Driver {
        &mut self.0
    }

    fn insert_rows(&mut self, table: &Table, cells: &[OwnedValue]) -> Result<()> {
        let parameters = vec!["?"; table.columns.len()].join(", ");
        let sql = format!("INSERT INTO {} ({}) VALUES ({parameters})", table.name, table.quoted_columns());
        for row in cells.chunks(table.columns.len()) {
            let values: Vec<Value> = row.iter().map(OwnedValue::borrow).collect();
            self.0.run_for_effect(&Statement { sql: &sql, values: &values, access: Access::Write })?;
        }
        Ok(())
    }

    fn commit(&mut self, _tables: &[Table]) -> Result<()> {
        self.0.run_script("COMMIT")
    }
}
