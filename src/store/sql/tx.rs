//! A transaction, as the queries see it.

use super::driver::{Access, Dialect, Driver, EachRow, Statement};
use super::parameters::{self, Params, params};
use super::row::Row;
use super::slot::Slot;
use crate::api::{Error, Result};
use crate::model::id::MessageId;
use crate::store::change::Change;

/// How much of its pages one transaction keeps in memory.
const PAGE_BYTES: usize = 512 * 1024;

/// Runs statements, and collects what must be done when they commit. Whoever made it begins and ends the transaction.
pub struct Tx<'a> {
    driver: &'a mut dyn Driver,
    pub changes: Vec<Change>,
    /// New messages and their search terms. They are indexed just before the commit, since on SQLite it costs far less
    /// to do that once for a whole batch of writes.
    pub(in crate::store) to_index: Vec<(MessageId, String)>,
    /// Retracted messages and their search terms.
    pub(in crate::store) to_unindex: Vec<(MessageId, String)>,
    /// Something was deleted that must leave the database's files too.
    pub(in crate::store) must_wipe: bool,
    /// The size of the rows that [`Tx::page`] has kept.
    page_bytes: usize,
}

impl Tx<'_> {
    /// Tells the streams of a change, if and when this commits.
    pub fn announce(&mut self, change: Change) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }

    /// Lets this transaction write without locking a board first. On PostgreSQL such a write otherwise makes all others
    /// wait. It is for writes that cannot conflict with any other, such as housekeeping.
    pub fn waive_locks(&mut self) {
        self.driver.waive_locks();
    }
}

/// What only the store may do.
impl<'a> Tx<'a> {
    pub(in crate::store) fn new(driver: &'a mut dyn Driver) -> Tx<'a> {
        Tx {
            driver,
            changes: Vec::new(),
            to_index: Vec::new(),
            to_unindex: Vec::new(),
            must_wipe: false,
            page_bytes: 0,
        }
    }

    pub(in crate::store) fn dialect(&self) -> Dialect {
        self.driver.dialect()
    }

    /// Every row of a SELECT.
    pub(in crate::store) fn all<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.rows(Access::Read, sql, params, read)
    }

    /// As [`Tx::all`], for rows that may be too large to hold together. Those that do not fit are given by number only.
    ///
    /// `read` gives a row's number and content, or None to pass it over.
    pub(in crate::store) fn page<T>(
        &mut self,
        sql: &str,
        params: Params,
        mut read: impl FnMut(&mut Row) -> Result<Option<(i64, T)>>,
    ) -> Result<Vec<Slot<T>>> {
        let mut slots = Vec::new();
        let mut kept_bytes = self.page_bytes;
        self.run(Access::Read, sql, params, &mut |columns| {
            let Some((number, item)) = read(&mut Row::new(columns))? else { return Ok(()) };
            slots.push(Slot { number, item: (kept_bytes < PAGE_BYTES).then_some(item) });
            for index in 0..columns.count() {
                kept_bytes += columns.value(index)?.size();
            }
            Ok(())
        })?;
        self.page_bytes = kept_bytes;
        Ok(slots)
    }

    /// The first row of a SELECT, if it has any.
    pub(in crate::store) fn first<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    /// The row of a SELECT that always has one.
    pub(in crate::store) fn one<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<T> {
        self.first(sql, params, read)?.ok_or_else(|| no_row(sql))
    }

    /// Like [`Tx::first`], and keeps other writers off the row until the commit.
    pub(in crate::store) fn lock_first<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(Access::ReadAndLock, sql, params, read)?.into_iter().next())
    }

    /// Like [`Tx::one`], and keeps other writers off the row until the commit.
    pub(in crate::store) fn lock_one<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<T> {
        self.lock_first(sql, params, read)?.ok_or_else(|| no_row(sql))
    }

    /// Makes other writers who lock the same name wait until the commit. Unlike a row's lock, it permits no write.
    pub(in crate::store) fn lock_name(&mut self, name: &str) -> Result<()> {
        // SQLite has only one writer.
        if self.dialect() == Dialect::Postgres {
            let sql = "SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))";
            self.run_for_effect(Access::Read, sql, params![name])?;
        }
        Ok(())
    }

    /// Runs a write. On PostgreSQL a failure may show only at a later statement, or at the commit.
    pub(in crate::store) fn execute(&mut self, sql: &str, params: Params) -> Result<()> {
        self.run_for_effect(Access::Write, sql, params)
    }

    /// Runs a write, and gives the number of rows that it changed.
    pub(in crate::store) fn execute_and_count(&mut self, sql: &str, params: Params) -> Result<u64> {
        self.run(Access::Write, sql, params, &mut |_| Ok(()))
    }

    /// Runs a write that has a RETURNING clause, and gives every row.
    pub(in crate::store) fn execute_returning<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.rows(Access::Write, sql, params, read)
    }

    /// Runs a write that always returns one row.
    pub(in crate::store) fn execute_returning_one<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<T> {
        self.execute_returning(sql, params, read)?.pop().ok_or_else(|| no_row(sql))
    }

    fn rows<T>(
        &mut self,
        access: Access,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.run(access, sql, params, &mut |columns| {
            rows.push(read(&mut Row::new(columns))?);
            Ok(())
        })?;
        Ok(rows)
    }

    fn run_for_effect(&mut self, access: Access, sql: &str, params: Params) -> Result<()> {
        let (sql, values) = parameters::number(sql, params)?;
        self.driver.run_for_effect(&Statement { sql: &sql, values: &values, access })
    }

    fn run(&mut self, access: Access, sql: &str, params: Params, each_row: EachRow) -> Result<u64> {
        debug_assert!(access == Access::Write || sql.trim_start().starts_with("SELECT"), "this is no read: {sql}");
        let (sql, values) = parameters::number(sql, params)?;
        self.driver.run(&Statement { sql: &sql, values: &values, access }, each_row)
    }
}

fn no_row(sql: &str) -> Error {
    Error::internal(format!("no row for: {sql}"))
}
