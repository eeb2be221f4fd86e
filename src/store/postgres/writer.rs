//! A thread that runs jobs, each in a transaction of its own: first beside other writers, and if need be alone.

use std::sync::mpsc::SyncSender;
use std::sync::{Mutex, PoisonError};

use super::connection::{Connection, TransactionMode};
use super::feed;
use super::pool::Pool;
use crate::api::Result;
use crate::store::change::{Change, FeedEvent};
use crate::store::job::{Job, JobReceiver};
use crate::store::search;
use crate::store::sql::Tx;

enum Attempt {
    ReadyToCommit {
        has_changes: bool,
    },
    /// The job failed, or must be run again exclusively.
    MustRollBack,
}

/// Runs until the queue is closed and empty. `commits` is told of each commit that the replicas must look at.
pub fn run(pool: &Pool, queued: &Mutex<JobReceiver>, commits: &SyncSender<()>) {
    loop {
        let received = queued.lock().unwrap_or_else(PoisonError::into_inner).recv();
        let Ok(mut job) = received else { return };
        let has_committed_changes = run_job(pool, &mut *job);
        if has_committed_changes == Ok(true) {
            // If the channel is full, a notification is already due.
            let _ = commits.try_send(());
        }
        job.finish(has_committed_changes.map(|_| ()));
    }
}

/// True if the job committed, and announced changes.
///
/// A COMMIT that gets no answer is not tried again here. The client repeats its request, and the idempotency key
/// shows whether the first one took effect.
fn run_job(pool: &Pool, job: &mut dyn Job) -> Result<bool> {
    let mut connection = pool.begin(TransactionMode::Concurrent)?;
    let mut outcome = attempt(&mut connection, job, TransactionMode::Concurrent);
    if connection.needs_exclusive_retry {
        pool.roll_back(connection)?;
        connection = pool.begin(TransactionMode::Exclusive)?;
        outcome = attempt(&mut connection, job, TransactionMode::Exclusive);
    }
    if let Ok(Attempt::ReadyToCommit { has_changes }) = outcome {
        pool.commit(connection)?;
        return Ok(has_changes);
    }
    let _ = pool.roll_back(connection);
    outcome.map(|_| false)
}

fn attempt(connection: &mut Connection, job: &mut dyn Job, mode: TransactionMode) -> Result<Attempt> {
    let mut tx = Tx::new(connection);
    let has_succeeded = job.run(&mut tx);
    let Tx { changes, to_index, to_unindex, .. } = tx;
    if let Some(failure) = &connection.failure {
        return Err(failure.clone());
    }
    // A revocation runs alone. Otherwise a request that was let in just before could still make a token with the key.
    if mode == TransactionMode::Concurrent && changes.contains(&Change::Revoked) {
        connection.needs_exclusive_retry = true;
    }
    if !has_succeeded || connection.needs_exclusive_retry {
        return Ok(Attempt::MustRollBack);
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
    Ok(Attempt::ReadyToCommit { has_changes })
}
