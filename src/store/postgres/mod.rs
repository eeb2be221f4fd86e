//! PostgreSQL: a transaction for each job, from any number of replicas.
//!
//! SQLite's one writer hides every race, so none is left to the use cases here. A job that locks a board before it
//! writes runs beside those of other boards. Any other job, any that revokes a credential and any that meets a
//! deadlock or a duplicate is undone, and run again with the database to itself.

mod address;
mod connection;
mod feed;
mod schema;
mod search;
mod tls;
mod whole;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};

pub use address::Address;
pub(super) use connection::Connection;
pub(super) use schema::bring_up_to_date;
pub(super) use whole::{Loading, snapshot};

use super::sql::Driver;
use super::{Change, FeedEvent, Hear, Job, QUEUE, Tx, enqueue, migrate};
use crate::api::{Code, Result};

const WRITERS: usize = 8;

const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
// At this level, what is read after a lock is newer than the lock. The number spells "abrd".
const BEGIN_BESIDE_OTHERS: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared(1633841764)";
const BEGIN_ALONE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1633841764)";

pub struct Postgres {
    shared: Arc<Shared>,
    jobs: SyncSender<Box<dyn Job>>,
}

struct Shared {
    address: Address,
    idle: Mutex<Vec<Connection>>,
    is_closed: AtomicBool,
}

impl Postgres {
    pub(super) fn open(address: &Address, hear: Hear) -> Result<Postgres> {
        bring_up_to_date(&mut Connection::open(address)?)?;
        let follower = feed::Follower::start(address)?;
        let shared = Arc::new(Shared { address: address.clone(), idle: Mutex::default(), is_closed: false.into() });
        let (jobs, queue) = mpsc::sync_channel(QUEUE);
        let (committed, commits) = mpsc::sync_channel(1);
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..WRITERS {
            let (shared, queue, committed) = (shared.clone(), queue.clone(), committed.clone());
            std::thread::spawn(move || shared.work(&queue, &committed));
        }
        let (address, followed) = (address.clone(), shared.clone());
        std::thread::spawn(move || feed::notify(&address, &commits));
        std::thread::spawn(move || follower.run(&followed, &hear));
        Ok(Postgres { shared, jobs })
    }

    pub(super) fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let mut connection = self.shared.begin(BEGIN_READING)?;
        let result = work(&mut Tx::new(&mut connection));
        let _ = self.shared.end(connection, "ROLLBACK");
        result
    }

    pub(super) fn submit(&self, job: Box<dyn Job>) {
        enqueue(&self.jobs, job);
    }
}

impl Drop for Postgres {
    /// Closing a connection blocks, which a thread of the server's runtime may not do.
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::Relaxed);
        let idle = std::mem::take(&mut *self.shared.idle());
        std::thread::spawn(move || drop(idle));
    }
}

impl Shared {
    fn idle(&self) -> std::sync::MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks the format each time, since a newer replica may have changed it.
    fn begin(&self, begin: &str) -> Result<Connection> {
        loop {
            let kept = self.idle().pop();
            let is_new = kept.is_none();
            let mut connection = kept.map_or_else(|| Connection::open(&self.address), Ok)?;
            (connection.may_write, connection.must_be_alone, connection.failure) =
                (begin != BEGIN_BESIDE_OTHERS, false, None);
            match connection.script(&format!("{begin}; {}", schema::FORMAT)) {
                Ok(format) => {
                    migrate::require_current(format.and_then(|format| format.parse().ok()).unwrap_or_default())?;
                    return Ok(connection);
                }
                // It was opened before PostgreSQL last restarted.
                Err(error) if !is_new && error.code == Code::DatabaseUnreachable => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// A connection that was cut off, or that has come to lead to a standby, is not kept.
    fn end(&self, mut connection: Connection, end: &str) -> Result<()> {
        connection.script(end)?;
        if connection.failure.as_ref().is_none_or(|error| error.code != Code::DatabaseUnreachable) {
            self.idle().push(connection);
        }
        Ok(())
    }

    fn work(&self, queue: &Mutex<Receiver<Box<dyn Job>>>, committed: &SyncSender<()>) {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv();
        while let Ok(mut job) = next() {
            let outcome = self.settle(&mut *job);
            if outcome == Ok(true) {
                let _ = committed.try_send(());
            }
            job.finish(outcome.map(drop));
        }
    }

    /// True if there is news. A COMMIT that gets no answer is not tried again here: the caller's key settles it.
    fn settle(&self, job: &mut dyn Job) -> Result<bool> {
        let mut connection = self.begin(BEGIN_BESIDE_OTHERS)?;
        let mut outcome = attempt(&mut connection, job, false);
        if connection.must_be_alone {
            self.end(connection, "ROLLBACK")?;
            connection = self.begin(BEGIN_ALONE)?;
            outcome = attempt(&mut connection, job, true);
        }
        if let Ok(Some(has_news)) = outcome {
            return self.end(connection, "COMMIT").map(|()| has_news);
        }
        let _ = self.end(connection, "ROLLBACK");
        outcome.map(|_| false)
    }
}

/// None if the job refused. Otherwise it is ready to commit, and this says whether it has news.
fn attempt(connection: &mut Connection, job: &mut dyn Job, is_alone: bool) -> Result<Option<bool>> {
    let mut tx = Tx::new(connection);
    let is_done = job.run(&mut tx);
    let Tx { changes, to_index, to_erase, .. } = tx;
    if let Some(failure) = &connection.failure {
        return Err(failure.clone());
    }
    // Or a request that was let in just before could still make a token after its key was revoked.
    if !is_alone && changes.contains(&Change::Revoked) {
        connection.must_be_alone = true;
    }
    if !is_done || connection.must_be_alone {
        return Ok(None);
    }
    connection.may_write = true;
    for (message, terms) in to_index {
        connection.index(message, &terms)?;
    }
    for (message, terms) in to_erase {
        connection.unindex(message, &terms)?;
    }
    let has_news = !changes.is_empty();
    if has_news {
        feed::record(connection, &FeedEvent::Committed(changes))?;
    }
    Ok(Some(has_news))
}
