//! Backing up and restoring. A backup is a SQLite file whichever database it is of, and that file says which tables
//! and columns there are.

use std::path::Path;

use super::postgres::{self, PostgresReplacement};
use super::sql::{Access, Driver, Param, Replacement, Row, Statement, Table, Tx, Value, params};
use super::sqlite::{self, SqliteReplacement};
pub use super::verify::ChainReport;
use super::verify::{self, BrokenChain};
use super::{Location, epoch, search};
use crate::api::{Code, Error, Result};

const ROWS_PER_INSERT: usize = 100;

/// Writes one moment of a database into a new file, and checks the chains in that file.
pub fn backup(from: &Location, file: &Path) -> Result<ChainReport> {
    match from {
        Location::Sqlite(path) => {
            let mut copy = sqlite::open_snapshot(path, file)?;
            verify::chains(&mut Tx::new(&mut copy))
        }
        Location::Postgres(address) => {
            let mut source = postgres::open_snapshot(address)?;
            let mut copy = SqliteReplacement::begin(file)?;
            let tables = tables_of_sqlite(copy.driver())?;
            replace_contents(&tables, &mut source, copy.driver())?;
            copy.commit(&tables)?;
            verify::chains(&mut Tx::new(copy.driver()))
        }
    }
}

/// Makes a database hold what a SQLite file does, under a new epoch. All of it happens, or nothing.
///
/// The file is left as it is. It is copied to `scratch`, a path that is free, and migrated there if it is old.
pub fn restore(file: &Path, scratch: &Path, to: &Location, may_replace: bool, new_epoch: &str) -> Result<ChainReport> {
    let mut source = sqlite::open_migrated_copy(file, scratch)?;
    let tables = tables_of_sqlite(&mut source)?;
    let report = require_intact_chains(&mut source)?;
    let mut target: Box<dyn Replacement> = match to {
        Location::Sqlite(path) => Box::new(SqliteReplacement::begin(path)?),
        Location::Postgres(address) => Box::new(PostgresReplacement::begin(address)?),
    };
    if !may_replace && count_rows(target.driver(), "people")? > 0 {
        let message = format!("There are already people or boards in {to}. Nothing was changed.");
        let hint = "Keep them with `aboard storage backup`, then add --replace to discard them.";
        return Err(Error::new(Code::DatabaseNotEmpty, message, hint));
    }
    replace_contents(&tables, &mut source, target.driver())?;
    if require_intact_chains(target.driver())? != report {
        return Err(Error::internal("The copy's record is not the same as the original's. Nothing was changed."));
    }
    epoch::begin_new(&mut Tx::new(target.driver()), new_epoch)?;
    target.commit(&tables)?;
    Ok(report)
}

fn require_intact_chains(database: &mut dyn Driver) -> Result<ChainReport> {
    let report = verify::chains(&mut Tx::new(database))?;
    if let Some(BrokenChain { board, seq }) = report.broken.first() {
        let message = format!("The record of {board} is broken at #{seq}. Nothing was changed.");
        return Err(Error::new(Code::RecordBroken, message, "Use a backup from before the damage."));
    }
    Ok(report)
}

/// The tables that both databases have, by name. The search index is left out, since each keeps it in its own way.
fn tables_of_sqlite(database: &mut dyn Driver) -> Result<Vec<Table>> {
    let mut tx = Tx::new(database);
    let sql = "SELECT name FROM pragma_table_list
               WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
    let names: Vec<String> = tx.all(sql, &[], |row| row.get("name"))?;
    let mut tables = Vec::new();
    for name in names {
        let sql = "SELECT name, type FROM pragma_table_info(:name) ORDER BY cid";
        let typed_columns: Vec<(String, String)> =
            tx.all(sql, params![name], |row| Ok((row.get("name")?, row.get("type")?)))?;
        // Every other number is declared as BIGINT.
        let has_generated_id = typed_columns.iter().any(|(column, kind)| column == "id" && kind == "INTEGER");
        let columns = typed_columns.into_iter().map(|(column, _)| column).collect();
        tables.push(Table { name, columns, has_generated_id });
    }
    Ok(tables)
}

fn count_rows(database: &mut dyn Driver, table: &str) -> Result<i64> {
    Tx::new(database).one(&format!("SELECT COUNT(*) AS count FROM {table}"), &[], |row| row.get("count"))
}

/// `to` is inside a [`Replacement`], so the order of the tables does not matter.
fn replace_contents(tables: &[Table], from: &mut dyn Driver, to: &mut dyn Driver) -> Result<()> {
    for table in tables {
        Tx::new(to).execute(&format!("DELETE FROM {}", table.name), &[])?;
    }
    for table in tables {
        copy_table(table, from, to)?;
        if count_rows(from, &table.name)? != count_rows(to, &table.name)? {
            return Err(Error::internal(format!("Not all of {} was copied. Nothing was changed.", table.name)));
        }
    }
    rebuild_search_index(from, &mut Tx::new(to))
}

fn rebuild_search_index(from: &mut dyn Driver, to: &mut Tx) -> Result<()> {
    search::clear(to)?;
    // A retracted message has an empty body.
    let sql = "SELECT id, board_id, body FROM messages WHERE body <> '' ORDER BY id";
    from.run(&Statement { sql, values: &[], access: Access::Read }, &mut |columns| {
        let mut row = Row::new(columns);
        let body: String = row.get("body")?;
        let terms = search::terms_of_body(row.get("board_id")?, &body);
        search::add(to, row.get("id")?, &terms)
    })?;
    Ok(())
}

/// Rows are passed on as they are read, so a table need not fit in memory.
fn copy_table(table: &Table, from: &mut dyn Driver, to: &mut dyn Driver) -> Result<()> {
    let sql = format!("SELECT {} FROM {}", quoted_columns(table), table.name);
    // The values of the rows that have been read and not yet inserted, one row after another.
    let mut cells: Vec<Box<dyn Param>> = Vec::new();
    from.run(&Statement { sql: &sql, values: &[], access: Access::Read }, &mut |columns| {
        for index in 0..columns.count() {
            cells.push(owned(columns.value(index)?));
        }
        if cells.len() >= table.columns.len() * ROWS_PER_INSERT {
            insert_rows(to, table, &cells)?;
            cells.clear();
        }
        Ok(())
    })?;
    if !cells.is_empty() {
        insert_rows(to, table, &cells)?;
    }
    Ok(())
}

fn owned(value: Value) -> Box<dyn Param> {
    match value {
        Value::Null => Box::new(None::<i64>),
        Value::Int(number) => Box::new(number),
        Value::Text(text) => Box::new(text.to_owned()),
    }
}

fn insert_rows(to: &mut dyn Driver, table: &Table, cells: &[Box<dyn Param>]) -> Result<()> {
    let parameters: Vec<String> = (1..=cells.len()).map(|number| format!("?{number}")).collect();
    let rows: Vec<String> = parameters.chunks(table.columns.len()).map(|row| format!("({})", row.join(", "))).collect();
    let sql = format!("INSERT INTO {} ({}) VALUES {}", table.name, quoted_columns(table), rows.join(", "));
    let values: Vec<Value> = cells.iter().map(|cell| cell.value()).collect();
    to.run(&Statement { sql: &sql, values: &values, access: Access::Write }, &mut |_| Ok(()))?;
    Ok(())
}

fn quoted_columns(table: &Table) -> String {
    let quoted: Vec<String> = table.columns.iter().map(|column| format!("\"{column}\"")).collect();
    quoted.join(", ")
}
