//! SQLite: one writer that commits whatever is queued with one sync, and a few readers beside it.
//!
//! Nothing here knows what a write is for. [`Sqlite`] is the open database: it lends connections to readers, and
//! queues jobs for the thread in `writer`. Both work on one shared `database::Database`.
//!
//! | File | Is for |
//! |---|---|
//! | `connection` | Running statements, and putting SQLite's errors in our words |
//! | `schema` | Opening a file, refusing one that is not ours, and migrating |
//! | `files` | Noticing that a file was deleted or replaced under the server, and saving its contents |
//! | `wipe` | Getting a retracted body out of the write-ahead log |
//! | `whole` | Reading or replacing a whole database, for backup and restore |

mod connection;
mod database;
mod files;
mod schema;
mod whole;
mod wipe;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use database::Database;
pub use database::Rescue;
pub use files::Recovery;
#[cfg(test)]
pub(super) use schema::open_current;
pub(super) use whole::{SqliteReplacement, open_migrated_copy, open_snapshot};

use super::change::Feed;
use super::epoch::epoch;
use super::job::Job;
use super::queue::{JobQueue, Lane};
use super::sql::Tx;
use crate::api::Result;
use crate::model::Time;

pub struct Sqlite {
    database: Arc<Database>,
    jobs: Arc<JobQueue>,
    /// None only while this is dropped.
    writer: Option<JoinHandle<()>>,
}

impl Sqlite {
    pub fn open(path: &Path, feed: Feed) -> Result<Sqlite> {
        let mut connection = schema::open_current(path)?;
        // This first read also makes the write-ahead log's files, which `Database::new` looks for.
        let epoch = epoch(&mut Tx::new(&mut connection))?;
        let database = Arc::new(Database::new(path, connection)?);
        let jobs = Arc::new(JobQueue::default());
        let queued = jobs.clone();
        let writers_database = database.clone();
        let writer = std::thread::spawn(move || writer::run(&writers_database, &queued, &feed, epoch));
        Ok(Sqlite { database, jobs, writer: Some(writer) })
    }

    pub fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.database.read(work)
    }

    pub fn submit(&self, lane: Lane, job: Box<dyn Job>) {
        self.jobs.push(lane, job);
    }

    pub fn check_files(&self) -> Result<()> {
        self.database.files().check_in_place()
    }

    pub fn rescue_files(&self, now: Time) -> Result<Option<Rescue<'_>>> {
        if self.check_files().is_ok() {
            return Ok(None);
        }
        self.database.rescue(now).map(Some)
    }
}

impl Drop for Sqlite {
    /// Waits until the jobs that are already queued have been committed.
    fn drop(&mut self) {
        self.jobs.close();
        if let Some(writer) = self.writer.take() {
            let _ = writer.join();
        }
    }
}
