//! Backing up and restoring. A backup is a SQLite file whichever database it is of, and that file says which tables
//! and columns there are.

use std::path::Path;

use rusqlite::Connection;

use super::sql::{Driver, Param, Value};
pub use super::verify::{ChainReport, Fault};
use super::{Location, Tx, message, postgres, sqlite, verify};
use crate::api::{Code, Error, Result};
use crate::model::search;

const ROWS_AT_ONCE: usize = 100;

pub(super) struct Table {
    pub name: String,
    columns: Vec<String>,
    pub numbers_its_rows: bool,
}

/// A database inside the one transaction that replaces its contents. Dropping it undoes everything.
pub(super) trait Target {
    fn driver(&mut self) -> &mut dyn Driver;
    fn empty_search_index(&mut self) -> Result<()>;
    fn commit(&mut self, tables: &[Table]) -> Result<()>;
}

impl Target for Connection {
    fn driver(&mut self) -> &mut dyn Driver {
        self
    }

    fn empty_search_index(&mut self) -> Result<()> {
        Ok(self.execute_batch("INSERT INTO search (search) VALUES ('delete-all')")?)
    }

    fn commit(&mut self, _: &[Table]) -> Result<()> {
        Ok(self.execute_batch("COMMIT")?)
    }
}

/// Writes one moment of a database into a new file, and checks what it wrote.
pub fn backup(from: &Location, file: &Path) -> Result<ChainReport> {
    let mut copy = match from {
        Location::Sqlite(path) => {
            sqlite::snapshot(path, file)?;
            let copy = Connection::open(file)?;
            super::migrate::require_current(copy.pragma_query_value(None, "user_version", |row| row.get(0))?)?;
            copy
        }
        Location::Postgres(address) => {
            let mut source = postgres::snapshot(address)?;
            let mut copy = sqlite::open_current(file)?;
            let tables = tables(&mut copy)?;
            copy.execute_batch("PRAGMA journal_mode = DELETE; BEGIN")?;
            replace_all(&tables, &mut source, &mut copy)?;
            copy.commit(&tables)?;
            copy
        }
    };
    verify::chains(&mut Tx::new(&mut copy))
}

/// Makes a database hold what a SQLite file does, under a new epoch. All of it happens, or nothing.
///
/// The file is left as it is: one of an older format is brought up to date in `scratch`, a path that is free.
pub fn restore(file: &Path, scratch: &Path, to: &Location, may_replace: bool, epoch: &str) -> Result<ChainReport> {
    sqlite::snapshot(file, scratch)?;
    let mut source = sqlite::open_current(scratch)?;
    let tables = tables(&mut source)?;
    let verdict = intact(&mut source)?;
    let mut target: Box<dyn Target> = match to {
        Location::Sqlite(path) => {
            let connection = sqlite::open_current(path)?;
            connection.execute_batch("BEGIN IMMEDIATE")?;
            Box::new(connection)
        }
        Location::Postgres(address) => Box::new(postgres::Loading::begin(address)?),
    };
    if !may_replace && count(target.driver(), "people")? > 0 {
        let message = format!("There are already people or boards in {to}. Nothing was changed.");
        let hint = "Keep them with `aboard storage backup`, then add --replace to discard them.";
        return Err(Error::new(Code::DatabaseNotEmpty, message, hint));
    }
    replace_all(&tables, &mut source, &mut *target)?;
    if intact(target.driver())? != verdict {
        return Err(Error::internal("The copy's record is not the same as the original's. Nothing was changed."));
    }
    start_afresh(target.driver(), epoch)?;
    target.commit(&tables).map(|()| verdict)
}

fn intact(database: &mut dyn Driver) -> Result<ChainReport> {
    let verdict = verify::chains(&mut Tx::new(database))?;
    let Some(Fault { board, seq }) = verdict.broken.first() else { return Ok(verdict) };
    let message = format!("The record of {board} is broken at #{seq}. Nothing was changed.");
    Err(Error::new(Code::RecordBroken, message, "Use a backup from before the damage."))
}

/// Whoever held a seat or a lease back then may be long gone, and must not keep out the session that is there now.
pub(super) fn start_afresh(database: &mut dyn Driver, epoch: &str) -> Result<()> {
    database.execute("UPDATE settings SET value = ?1 WHERE name = 'epoch'", &[&epoch])?;
    database.execute("UPDATE deliveries SET lease_until = 0 WHERE lease_until > 0", &[])?;
    let sql = "UPDATE members SET presence = 'no_session', alive_until = 0 WHERE alive_until > 0";
    database.execute(sql, &[]).map(drop)
}

/// In the order they were made, so that each comes after those that it refers to. The search index is left out.
fn tables(file: &mut Connection) -> Result<Vec<Table>> {
    let mut tx = Tx::new(file);
    let sql = "SELECT s.name FROM sqlite_schema s JOIN pragma_table_list l ON l.name = s.name
               WHERE s.type = 'table' AND l.type = 'table' AND s.name NOT LIKE 'sqlite%' ORDER BY s.rowid";
    let mut tables = Vec::new();
    for name in tx.all(sql, &[], |row| row.next::<String>())? {
        let sql = "SELECT name, name = 'id' AND type = 'INTEGER' FROM pragma_table_info(?1) ORDER BY cid";
        let columns: Vec<(String, bool)> = tx.all(sql, &[&name], |row| Ok((row.next()?, row.next()?)))?;
        let numbers_its_rows = columns.iter().any(|(_, is_id)| *is_id);
        let columns = columns.into_iter().map(|(column, _)| format!("\"{column}\"")).collect();
        tables.push(Table { name, columns, numbers_its_rows });
    }
    Ok(tables)
}

fn count(database: &mut dyn Driver, table: &str) -> Result<i64> {
    Tx::new(database).one(&format!("SELECT COUNT(*) FROM {table}"), &[], |row| row.next())
}

fn replace_all(tables: &[Table], from: &mut dyn Driver, to: &mut dyn Target) -> Result<()> {
    to.empty_search_index()?;
    let to = to.driver();
    for table in tables.iter().rev() {
        to.execute(&format!("DELETE FROM {}", table.name), &[])?;
    }
    for table in tables {
        copy_table(table, from, to)?;
        if count(from, &table.name)? != count(to, &table.name)? {
            return Err(Error::internal(format!("Not all of {} was copied. Nothing was changed.", table.name)));
        }
    }
    from.query("SELECT id, board_id, body FROM messages ORDER BY id", &[], &mut |row| match (
        row.get(0)?,
        row.get(1)?,
        row.get(2)?,
    ) {
        (Value::Int(id), Value::Int(board), Value::Text(body)) if !body.is_empty() => {
            to.index(id, &message::board_terms(super::BoardId(board), &search::terms(body)))
        }
        _ => Ok(()),
    })
}

fn copy_table(table: &Table, from: &mut dyn Driver, to: &mut dyn Driver) -> Result<()> {
    let (width, mut cells) = (table.columns.len(), Vec::<Box<dyn Param>>::new());
    // A row may refer to an earlier one of its own table.
    let order = if table.numbers_its_rows { "ORDER BY id" } else { "" };
    from.query(&format!("SELECT {} FROM {} {order}", table.columns.join(", "), table.name), &[], &mut |row| {
        for index in 0..width {
            cells.push(match row.get(index)? {
                Value::Null => Box::new(None::<i64>),
                Value::Int(number) => Box::new(number),
                Value::Text(text) => Box::new(text.to_owned()),
            });
        }
        if cells.len() < width * ROWS_AT_ONCE { Ok(()) } else { insert(to, table, &std::mem::take(&mut cells)) }
    })?;
    if cells.is_empty() { Ok(()) } else { insert(to, table, &cells) }
}

fn insert(to: &mut dyn Driver, Table { name, columns, .. }: &Table, cells: &[Box<dyn Param>]) -> Result<()> {
    let blanks: Vec<String> = (1..=cells.len()).map(|number| format!("?{number}")).collect();
    let rows: Vec<String> = blanks.chunks(columns.len()).map(|row| format!("({})", row.join(", "))).collect();
    let params: Vec<&dyn Param> = cells.iter().map(|cell| &**cell).collect();
    to.execute(&format!("INSERT INTO {name} ({}) VALUES {}", columns.join(", "), rows.join(", ")), &params).map(drop)
}
