//! What each database must be able to do.

use super::value::{OwnedValue, Value};
use crate::api::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

/// What a statement does. PostgreSQL's driver goes by this to let a transaction write only once it holds a lock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// A SELECT whose rows no other transaction may change or lock until this one ends.
    ReadAndLock,
    Write,
}

pub struct Statement<'a> {
    /// Its parameters are `?1`, `?2` and so on.
    pub sql: &'a str,
    pub values: &'a [Value<'a>],
    pub access: Access,
}

/// One row of a result, as the database's library gives it.
pub trait Columns {
    fn count(&self) -> usize;
    /// None past the last column.
    fn name(&self, index: usize) -> Option<&str>;
    fn value(&self, index: usize) -> Result<Value<'_>>;
}

pub type EachRow<'a> = &'a mut dyn FnMut(&dyn Columns) -> Result<()>;

/// A connection to a database.
pub trait Driver {
    fn dialect(&self) -> Dialect;
    /// Calls `each_row` for every row that the statement returns. For a write, gives the number of rows changed.
    fn run(&mut self, statement: &Statement, each_row: EachRow) -> Result<u64>;
    /// For a statement whose result nobody reads. It may be sent together with the next one, which then reports its
    /// failure.
    fn run_for_effect(&mut self, statement: &Statement) -> Result<()> {
        self.run(statement, &mut |_| Ok(())).map(drop)
    }
    /// Runs any number of statements that have no parameters.
    fn run_script(&mut self, sql: &str) -> Result<()>;
    /// Lets the open transaction write although it has locked nothing.
    fn waive_locks(&mut self);
}

/// A database inside the one transaction that replaces all its contents. Dropping this undoes everything.
///
/// Foreign keys are checked only at the commit, so tables may be emptied and filled in any order.
pub trait Replacement {
    fn driver(&mut self) -> &mut dyn Driver;
    /// `cells` are the values of whole rows, one row after another.
    fn insert_rows(&mut self, table: &Table, cells: &[OwnedValue]) -> Result<()>;
    /// `tables` are those that were filled. The ids that are generated afterwards must be higher than any in them.
    fn commit(&mut self, tables: &[Table]) -> Result<()>;
}

pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    /// Whether it has a column `id` that the database numbers.
    pub has_generated_id: bool,
}

impl Table {
    pub fn quoted_columns(&self) -> String {
        let quoted: Vec<String> = self.columns.iter().map(|column| format!("\"{column}\"")).collect();
        quoted.join(", ")
    }
}
