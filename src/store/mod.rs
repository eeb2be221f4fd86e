//! All SQL. It is written once, against [`sql::Driver`], with `?1` for parameters.

pub mod agent;
pub mod board;
pub mod brake;
pub mod founding;
pub mod inbox;
pub mod invite;
pub mod key;
pub mod link;
pub mod message;
mod migrate;
pub mod person;
pub mod record;
pub mod replay;
pub mod retraction;
mod sql;
mod sqlite;
mod wipe;

use std::path::Path;

pub use sql::Tx;

use crate::api::{MemberId, Result};
use crate::model::Seq;

pub type BoardId = i64;
pub type PersonId = i64;

/// What a commit changed, for those who follow the stream. It says only where to look.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Some credential no longer works.
    Revoked,
}

/// Work for a transaction, and whom to tell how it went.
trait Job: Send {
    /// False if its changes are to be undone.
    fn run(&mut self, tx: &mut Tx) -> bool;
    fn finish(self: Box<Self>, commit: Result<()>);
}

struct Pending<T, Work, Done> {
    work: Option<Work>,
    result: Result<T>,
    done: Done,
}

impl<T: Send, Work: FnOnce(&mut Tx) -> Result<T> + Send, Done: FnOnce(Result<T>) + Send> Job
    for Pending<T, Work, Done>
{
    fn run(&mut self, tx: &mut Tx) -> bool {
        if let Some(work) = self.work.take() {
            self.result = work(tx);
        }
        self.result.is_ok()
    }

    fn finish(self: Box<Self>, commit: Result<()>) {
        (self.done)(commit.and(self.result));
    }
}

pub struct Store(sqlite::Sqlite);

impl Store {
    /// Opens or makes a database and brings it up to date. `committed` hears of every commit, in order.
    pub fn open(path: &Path, committed: impl Fn(Vec<Change>) + Send + 'static) -> Result<Store> {
        sqlite::Sqlite::open(path, Box::new(committed)).map(Store)
    }

    /// Runs `work` on one consistent view of the database.
    pub fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.0.read(work)
    }

    /// Runs `work` in a transaction, and calls `done` once that is on disk or undone.
    pub fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
        done: impl FnOnce(Result<T>) + Send + 'static,
    ) {
        let result = Err(crate::api::Error::internal("The server failed on this request; its log says why."));
        self.0.submit(Box::new(Pending { work: Some(work), result, done }));
    }

    pub fn write_and_wait<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = std::sync::mpsc::channel();
        self.write(work, move |result| drop(sender.send(result)));
        receiver.recv().map_err(crate::api::Error::internal)?
    }
}

/// Names this database. A restored one gets a new name, so that clients drop what they remember of the old.
pub fn epoch(tx: &mut Tx) -> Result<String> {
    tx.one("SELECT value FROM settings WHERE name = 'epoch'", &[], |row| row.next())
}
