//! A thread that runs jobs. A board's waiting jobs share one transaction. If that fails each gets its own, first beside
//! other writers, and if need be alone.

use std::slice;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use super::connection::{Connection, TransactionMode};
use super::feed;
use super::pool::Pool;
use crate::api::{Code, Error, Result};
use crate::store::change::{Change, FeedEvent};
use crate::store::job::Job;
use crate::store::queue::JobQueue;
use crate::store::search;
use crate::store::sql::Tx;

enum Outcome {
    Committed,
    /// A job was refused after it had written.
    Refused,
    /// A job lost a race, took no lock or revoked a credential.
    NeedsWholeDatabase,
}

struct Writer<'a> {
    pool: &'a Pool,
    queue: &'a JobQueue,
    commits: &'a SyncSender<()>,
}

/// Runs until the queue is closed and empty. `commits` is told of each commit that the replicas must look at.
pub fn run(pool: &Pool, queue: &JobQueue, commits: &SyncSender<()>) {
    let writer = Writer { pool, queue, commits };
    while let Some(mut turn) = queue.take(1, Duration::from_hours(1)) {
        let mut jobs = std::mem::take(&mut turn.jobs);
        // One lane at a time, since the jobs of several boards would take their locks in no fixed order.
        let mut shared_result = if jobs.len() > 1 { writer.run_together(&mut jobs) } else { None };
        for mut job in jobs {
            let result = shared_result.clone().unwrap_or_else(|| writer.run_apart(&mut job));
            if result.as_ref().is_err_and(is_about_the_database) {
                shared_result = Some(result.clone());
            }
            job.finish(result);
        }
    }
}

/// Whether the next job would fare no better.
fn is_about_the_database(error: &Error) -> bool {
    matches!(error.code, Code::DatabaseUnreachable | Code::DatabaseBusy)
}

impl Writer<'_> {
    /// None if nothing was committed, and the jobs must be run apart.
    ///
    /// A COMMIT that gets no answer is never tried again here. The client repeats its request, and the idempotency key
    /// shows whether the first one took effect.
    fn run_together(&self, jobs: &mut [Box<dyn Job>]) -> Option<Result<()>> {
        match self.transact(jobs, TransactionMode::Concurrent) {
            Ok(Outcome::Committed) => Some(Ok(())),
            Err(error) if is_about_the_database(&error) => Some(Err(error)),
            _ => None,
        }
    }

    fn run_apart(&self, job: &mut Box<dyn Job>) -> Result<()> {
        if let Outcome::NeedsWholeDatabase = self.transact(slice::from_mut(job), TransactionMode::Concurrent)? {
            self.transact(slice::from_mut(job), TransactionMode::Exclusive)?;
        }
        Ok(())
    }

    fn transact(&self, jobs: &mut [Box<dyn Job>], mode: TransactionMode) -> Result<Outcome> {
        let is_concurrent = mode == TransactionMode::Concurrent;
        let mut connection = self.pool.begin(mode).inspect_err(|error| {
            // Something has the whole database, such as a restore.
            if is_concurrent && error.code == Code::DatabaseBusy {
                self.queue.refuse_all(error);
            }
        })?;
        let outcome = self.run_and_commit(&mut connection, jobs, is_concurrent);
        if let Ok(Outcome::Committed) = outcome {
            self.pool.give_back(connection);
            return outcome;
        }
        let needs_whole_database = is_concurrent && connection.needs_exclusive_retry;
        let _ = self.pool.roll_back(connection);
        if needs_whole_database { Ok(Outcome::NeedsWholeDatabase) } else { outcome }
    }

    fn run_and_commit(
        &self,
        connection: &mut Connection,
        jobs: &mut [Box<dyn Job>],
        is_concurrent: bool,
    ) -> Result<Outcome> {
        let mut changes = Vec::new();
        let mut to_index = Vec::new();
        let mut to_unindex = Vec::new();
        for job in jobs {
            connection.begin_job();
            let mut tx = Tx::new(connection);
            let has_succeeded = job.run(&mut tx);
            if has_succeeded {
                changes.append(&mut tx.changes);
                to_index.append(&mut tx.to_index);
                to_unindex.append(&mut tx.to_unindex);
            }
            if let Some(failure) = &connection.failure {
                return Err(failure.clone());
            }
            // A revocation runs alone. Otherwise a request that was let in just before could still make a token with the key.
            let has_revoked = changes.iter().any(|change| matches!(change, Change::Revoked { .. }));
            connection.needs_exclusive_retry |= is_concurrent && has_revoked;
            if connection.needs_exclusive_retry {
                return Ok(Outcome::NeedsWholeDatabase);
            }
            if !has_succeeded && connection.has_written {
                return Ok(Outcome::Refused);
            }
        }

        let mut tx = Tx::new(connection);
        tx.to_index = to_index;
        tx.to_unindex = to_unindex;
        // No other transaction writes these rows of the index or the feed.
        tx.waive_locks();
        search::apply_pending(&mut tx)?;
        let has_changes = !changes.is_empty();
        if has_changes {
            feed::record(&mut tx, &FeedEvent::Committed(changes))?;
        }
        connection.script("COMMIT")?;
        if has_changes {
            // If the channel is full, a notification is already due.
            let _ = self.commits.try_send(());
        }
        Ok(Outcome::Committed)
    }
}
