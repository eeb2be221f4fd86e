//! All SQL. It is written once, against [`sql::Driver`], with `?1` for parameters.

pub mod agent;
pub mod board;
pub mod bookmark;
pub mod brake;
#[cfg(test)]
mod cost_test;
pub mod device;
pub mod dispatch;
pub mod founding;
pub mod grant;
pub mod handoff;
pub mod history;
pub mod inbox;
pub mod join_code;
pub mod key;
pub mod lock;
pub mod message;
mod migrate;
pub mod person;
pub mod person_invite;
mod postgres;
pub mod question;
pub mod record;
pub mod rename;
pub mod replay;
pub mod retraction;
pub mod session;
mod sql;
mod sqlite;
mod sqlite_files;
pub mod task;
pub mod transfer;
mod verify;
mod wipe;

use std::fmt;
use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, TrySendError};

use serde::{Deserialize, Serialize};
pub use sql::Tx;
pub use sqlite::Rescue;
pub use sqlite_files::Recovery;

pub use self::postgres::Address;
use crate::api::{Code, Error, MemberId, Result};
pub use crate::model::id::{BoardId, PersonId};
use crate::model::{Seq, Time};

/// What a commit changed, for those who follow the stream. It says only where to look.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Recorded {
        board: BoardId,
        seq: Seq,
    },
    Seat {
        board: BoardId,
        member: MemberId,
    },
    Presence {
        board: BoardId,
        member: MemberId,
    },
    Receipts {
        board: BoardId,
        member: MemberId,
    },
    Device {
        person: PersonId,
        device: device::DeviceId,
    },
    /// Some credential no longer works.
    Revoked,
}

#[derive(Serialize, Deserialize)]
pub enum FeedEvent {
    /// Each board's commits are heard of in order, whichever replica made them.
    Committed(Vec<Change>),
    /// Anything may have changed unheard.
    Missed,
}

type Hear = Box<dyn Fn(FeedEvent) + Send>;

const QUEUE: usize = 4096;

/// Work for a transaction, and whom to tell how it went.
trait Job: Send {
    /// False if its changes are to be undone.
    fn run(&mut self, tx: &mut Tx) -> bool;
    fn finish(self: Box<Self>, commit: Result<()>);
}

struct Pending<T, Work, Done> {
    work: Work,
    result: Result<T>,
    done: Done,
}

impl<T: Send, Work: FnOnce(&mut Tx) -> Result<T> + Clone + Send, Done: FnOnce(Result<T>) + Send> Job
    for Pending<T, Work, Done>
{
    fn run(&mut self, tx: &mut Tx) -> bool {
        self.result = self.work.clone()(tx);
        self.result.is_ok()
    }

    fn finish(self: Box<Self>, commit: Result<()>) {
        (self.done)(commit.and(self.result));
    }
}

fn enqueue(jobs: &SyncSender<Box<dyn Job>>, job: Box<dyn Job>) {
    if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) = jobs.try_send(job) {
        job.finish(Err(Error::new(Code::Overloaded, "The server has too many writes queued.", "Try again shortly.")));
    }
}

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

pub struct Store(Engine);

enum Engine {
    Sqlite(sqlite::Sqlite),
    Postgres(postgres::Postgres),
}

impl Store {
    /// Opens or makes a database and brings it up to date.
    pub fn open(location: &Location, hear: impl Fn(FeedEvent) + Send + 'static) -> Result<Store> {
        Ok(Store(match location {
            Location::Sqlite(path) => Engine::Sqlite(sqlite::Sqlite::open(path, Box::new(hear))?),
            Location::Postgres(address) => Engine::Postgres(postgres::Postgres::open(address, Box::new(hear))?),
        }))
    }

    /// Runs `work` on one consistent view of the database. It blocks, so it is not for a thread of the runtime.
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
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
        done: impl FnOnce(Result<T>) + Send + 'static,
    ) {
        let result = Err(Error::internal("The server failed on this request; its log says why."));
        let job = Box::new(Pending { work, result, done });
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.submit(job),
            Engine::Postgres(postgres) => postgres.submit(job),
        }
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
    /// After an error the open connections still hold everything, and it can be tried again.
    pub fn rescue_files(&self, now: Time) -> Result<Option<Rescue<'_>>> {
        match &self.0 {
            Engine::Sqlite(sqlite) => sqlite.rescue_files(now),
            Engine::Postgres(_) => Ok(None),
        }
    }

    pub fn write_and_wait<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = std::sync::mpsc::channel();
        self.write(work, move |result| drop(sender.send(result)));
        receiver.recv().map_err(Error::internal)?
    }
}

/// Names this database. A restored one gets a new name, so that clients drop what they remember of the old.
pub fn epoch(tx: &mut Tx) -> Result<String> {
    tx.one("SELECT value FROM settings WHERE name = 'epoch'", &[], |row| row.next())
}
