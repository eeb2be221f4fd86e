//! Making a database ours or migrating it, and keeping off one that is not ours.

use super::connection::{Connection, TransactionMode};
use crate::api::{Code, Error, Result};
use crate::store::migrate::{self, CURRENT_FORMAT, EMPTY_FORMAT};
use crate::store::sql::{Driver, Tx, params};

/// That this table exists is also how we know that the others are ours.
pub const SELECT_FORMAT: &str = "SELECT format FROM aboard_format";

/// Lifts the limits of a request, for a transaction that takes as long as the database is large.
pub const LIFT_LIMITS: &str = "
    SET LOCAL statement_timeout = 0;
    SET LOCAL lock_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = 0;
    SET LOCAL enable_seqscan = on";

/// Leaves out the tables that came with an extension, which are nobody's data.
const SELECT_TABLES: &str = "
    SELECT c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = current_schema() AND c.relkind IN ('r', 'p') AND NOT EXISTS (
        SELECT 1 FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')";

/// Refuses a database that has tables which are not ours.
pub fn format(connection: &mut Connection) -> Result<i64> {
    let mut tx = Tx::new(connection);
    let tables: Vec<String> = tx.all(SELECT_TABLES, &[], |row| row.get("relname"))?;
    if tables.is_empty() {
        return Ok(EMPTY_FORMAT);
    }
    if !tables.iter().any(|table| table == "aboard_format") {
        let message =
            format!("The database has tables that are not aboard's, such as {}. It was left as it is.", tables[0]);
        return Err(Error::new(Code::DatabaseForeign, message, "Give aboard an empty database: createdb aboard"));
    }
    tx.one(SELECT_FORMAT, &[], |row| row.get("format"))
}

/// Of replicas that start together one migrates, and the others wait and then find nothing left to do.
pub fn bring_up_to_date(connection: &mut Connection) -> Result<()> {
    if format(connection)? == CURRENT_FORMAT {
        return Ok(());
    }
    begin_current(connection)?;
    connection.run_script("COMMIT")
}

/// Begins a transaction that has the database to itself, and migrates it within that.
pub fn begin_current(connection: &mut Connection) -> Result<()> {
    // The wait for the lock is as long as another replica's migration.
    connection.run_script("SET statement_timeout = 0; SET lock_timeout = 0")?;
    connection.begin(TransactionMode::Exclusive, LIFT_LIMITS)?;
    let format = format(connection)?;
    if format == EMPTY_FORMAT && connection.script("SHOW server_encoding")?.as_deref() != Some("UTF8") {
        let hint = "Make one that is: createdb --encoding UTF8 --template template0 aboard";
        return Err(Error::new(Code::DatabaseForeign, "The database's encoding is not UTF8.", hint));
    }
    migrate::run_from(format, connection)?;
    Tx::new(connection).execute("UPDATE aboard_format SET format = :format", params![format = CURRENT_FORMAT])
}
