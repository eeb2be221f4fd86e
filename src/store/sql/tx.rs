//! A transaction, as the queries see it.

use super::driver::{Access, Dialect, Driver, EachRow, Statement};
use super::parameters::{self, Params, params};
use super::row::Row;
use crate::api::{Error, Result};
use crate::model::id::MessageId;
use crate::store::change::Change;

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
        Tx { driver, changes: Vec::new(), to_index: Vec::new(), to_unindex: Vec::new(), must_wipe: false }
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
            self.run(Access::Read, sql, params![name], &mut |_| Ok(()))?;
        }
        Ok(())
    }

    /// Runs a write.
    pub(in crate::store) fn execute(&mut self, sql: &str, params: Params) -> Result<()> {
        self.execute_and_count(sql, params)?;
        Ok(())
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

    fn run(&mut self, access: Access, sql: &str, params: Params, each_row: EachRow) -> Result<u64> {
        debug_assert!(access == Access::Write || sql.trim_start().starts_with("SELECT"), "this is no read: {sql}");
        let (sql, values) = parameters::number(sql, params)?;
        self.driver.run(&Statement { sql: &sql, values: &values, access }, each_row)
    }
}

fn no_row(sql: &str) -> Error {
    Error::internal(format!("no row for: {sql}"))
}
