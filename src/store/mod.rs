//! All SQL: what is stored, how it is read and written, and how a database is migrated, backed up and restored.
//!
//! The store does not know who is asking or what they may do; `service` decides that. It reads no clock and no
//! environment, and knows nothing of HTTP.
//!
//! A [`Store`] is an open database, SQLite or PostgreSQL. It runs each read or write with a [`Tx`], a transaction.
//! Most files here are the queries for one kind of record, written once for both databases as functions that take a
//! `Tx`. A write announces each [`Change`] that it makes, and the store passes those on as a [`FeedEvent`] once they
//! are committed.
//!
//! | The other files | Are for |
//! |---|---|
//! | `sql` | Running a statement on either database, with parameters and columns that go by name |
//! | `sqlite`, `postgres` | Connections, transactions and threads: all that differs between the two |
//! | `job`, `queue` | A write on its way to the thread that runs it, and the order in which writes are taken |
//! | `migrate` | The steps that lead from each format to the next |
//! | `transfer`, `verify` | Backup and restore, and the check of every board's hash chain that they make |

pub mod agent;
pub mod board;
pub mod bookmark;
pub mod brake;
mod change;
#[cfg(test)]
mod cost_test;
pub mod detail;
pub mod device;
pub mod dispatch;
mod epoch;
pub mod founding;
pub mod grant;
pub mod handoff;
pub mod history;
pub mod inbox;
mod job;
pub mod join_code;
pub mod key;
pub mod lock;
pub mod lock_waiter;
pub mod log;
pub mod message;
mod migrate;
pub mod notification;
pub mod person;
pub mod person_invite;
mod postgres;
pub mod question;
mod queue;
pub mod record;
pub mod rename;
pub mod replay;
pub mod retirement;
pub mod retraction;
mod search;
pub mod session;
pub mod space;
mod sql;
mod sqlite;
pub mod stall;
pub mod task;
pub mod task_diff;
pub mod transfer;
mod verify;

use std::fmt;
use std::path::PathBuf;

pub use change::{Change, FeedEvent};
pub use epoch::epoch;
pub use queue::Lane;
pub use sql::{Slot, Tx};
pub use sqlite::{Recovery, Rescue};

pub use self::postgres::{Address, Defaults};
use crate::api::{Error, Result};
use crate::model::Time;
pub use crate::model::id::{BoardId, PersonId};

/// Where a database is.
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<Address>),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Sqlite(path) => path.display().fmt(f),
            Location::Postgres(address) => address.fmt(f),
        }
    }
}

/// An open database.
pub struct Store(Engine);

enum Engine {
    Sqlite(sqlite::Sqlite),
    Postgres(postgres::Postgres),
}

impl Store {
    /// Opens or makes a database, and migrates it to the current format. `feed` is told of every commit.
    pub fn open(location: &Location, feed: impl Fn(FeedEvent) + Send + 'static) -> Result<Store> {
        let feed = Box::new(feed);
        let engine = match location {
            Location::Sqlite(path) => Engine::Sqlite(sqlite::Sqlite::open(path, feed)?),
            Location::Postgres(address) => Engine::Postgres(postgres::Postgres::open(address, feed)?),
        };
        Ok(Store(engine))
    }

    /// Runs `work` on one consistent view of the database. It blocks, so an async task must not call it.
    pub fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.read(work),
            Engine::Postgres(postgres) => postgres.read(work),
        }
    }

    /// Runs `work` in a transaction, and calls `done` once that is on disk or undone.
    ///
    /// Work that loses a race is undone and run again from a clone, so it must change nothing but the database.
    pub fn write<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
        done: impl FnOnce(Result<T>) + Send + 'static,
    ) {
        let job = job::new(work, done);
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.submit(lane, job),
            Engine::Postgres(postgres) => postgres.submit(lane, job),
        }
    }

    /// Like [`Store::write`], but blocks until the result is there.
    pub fn write_and_wait<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = std::sync::mpsc::channel();
        self.write(Lane::Server, work, move |result| {
            let _ = sender.send(result);
        });
        receiver.recv().map_err(Error::internal)?
    }

    /// Fails while a file of the database is deleted or replaced. Writes are refused for that long.
    pub fn check_files(&self) -> Result<()> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.check_files(),
            Engine::Postgres(_) => Ok(()),
        }
    }

    /// Saves what the database holds if one of its files is no longer in place. None if all are.
    ///
    /// After an error the open connections still hold everything, and the rescue can be tried again.
    pub fn rescue_files(&self, now: Time) -> Result<Option<Rescue<'_>>> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.rescue_files(now),
            Engine::Postgres(_) => Ok(None),
        }
    }
}
