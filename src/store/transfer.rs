//! Backing up and restoring. A backup is a SQLite file whichever database it is of, and that file says which tables
//! and columns there are.

use std::path::Path;

use super::postgres::{self, PostgresReplacement};
use super::sql::{Access, Dialect, Driver, OwnedValue, Replacement, Row, Statement, Table, Tx, Value, params};
use super::sqlite::{self, SqliteReplacement};
pub use super::verify::ChainReport;
use super::verify::{self, BrokenChain};
use super::{Location, epoch, search};
use crate::api::{Code, Error, Result};
use crate::model::id::MessageId;

/// How much is read before it is written.
const BATCH_BYTES: usize = 8 << 20;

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
            replace_contents(&tables, &mut source, &mut copy)?;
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
    replace_contents(&tables, &mut source, &mut *target)?;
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

fn replace_contents(tables: &[Table], from: &mut dyn Driver, to: &mut dyn Replacement) -> Result<()> {
    for table in tables {
        Tx::new(to.driver()).execute(&format!("DELETE FROM {}", table.name), &[])?;
    }
    for table in tables {
        copy_table(table, from, to)?;
        if count_rows(from, &table.name)? != count_rows(to.driver(), &table.name)? {
            return Err(Error::internal(format!("Not all of {} was copied. Nothing was changed.", table.name)));
        }
    }
    search::rebuild(to, |to| fill_search_index(from, to))
}

fn copy_table(table: &Table, from: &mut dyn Driver, to: &mut dyn Replacement) -> Result<()> {
    let sql = format!("SELECT {} FROM {}", table.quoted_columns(), table.name);
    let mut batch = Batch::new(table);
    from.run(&Statement { sql: &sql, values: &[], access: Access::Read }, &mut |columns| {
        let row: Vec<Value> = (0..columns.count()).map(|index| columns.value(index)).collect::<Result<_>>()?;
        batch.add(&row, to)
    })?;
    batch.insert(to)
}

fn fill_search_index(from: &mut dyn Driver, to: &mut dyn Replacement) -> Result<()> {
    let dialect = to.driver().dialect();
    let table = search::table(dialect);
    let mut batch = Batch::new(&table);
    // A retracted message has an empty body.
    let sql = "SELECT id, board_id, body FROM messages WHERE body <> '' ORDER BY id";
    from.run(&Statement { sql, values: &[], access: Access::Read }, &mut |columns| {
        let mut row = Row::new(columns);
        let MessageId(id) = row.get("id")?;
        let terms = search::terms_of_body(row.get("board_id")?, &row.get::<String>("body")?);
        match dialect {
            Dialect::Sqlite => batch.add(&[Value::Text(&terms), Value::Int(id)], to),
            Dialect::Postgres => {
                terms.split_terminator(' ').try_for_each(|term| batch.add(&[Value::Text(term), Value::Int(id)], to))
            }
        }
    })?;
    batch.insert(to)
}

/// Rows that have been read and not yet inserted. So a table need not fit in memory.
struct Batch<'a> {
    table: &'a Table,
    cells: Vec<OwnedValue>,
    bytes: usize,
}

impl Batch<'_> {
    fn new(table: &Table) -> Batch<'_> {
        Batch { table, cells: Vec::new(), bytes: 0 }
    }

    fn add(&mut self, row: &[Value], to: &mut dyn Replacement) -> Result<()> {
        for value in row {
            self.bytes += value.size();
            self.cells.push(Value::to_owned(*value));
        }
        if self.bytes >= BATCH_BYTES { self.insert(to) } else { Ok(()) }
    }

    fn insert(&mut self, to: &mut dyn Replacement) -> Result<()> {
        self.bytes = 0;
        let cells = std::mem::take(&mut self.cells);
        if cells.is_empty() { Ok(()) } else { to.insert_rows(self.table, &cells) }
    }
}
