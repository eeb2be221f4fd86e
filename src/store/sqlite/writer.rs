//! The one thread that writes. It commits all queued jobs together, so that they share one sync of the disk.

use std::time::Duration;

use rusqlite::Connection;

use super::connection::run_cached;
use super::database::Database;
use super::files::DatabaseFiles;
use super::wipe::Wipe;
use crate::api::{Code, Error, Result};
use crate::store::change::{Change, Feed, FeedEvent};
use crate::store::epoch::epoch;
use crate::store::job::Job;
use crate::store::queue::JobQueue;
use crate::store::search;
use crate::store::sql::Tx;

/// A commit takes further lanes until it has this many jobs.
const ENOUGH_JOBS: usize = 256;
/// With this many jobs in one commit, the writer is what clients wait for.
const JOBS_WHEN_BUSY: usize = 16;
/// After how many pages the log is folded into the database. That stops all writes for a time that grows with the pages,
/// so it is usually done early. A busy writer gets more done by waiting, since later writes hit the same pages again.
const CHECKPOINT_PAGES: u32 = 1000;
const CHECKPOINT_PAGES_WHEN_BUSY: u32 = 12_000;
/// How often an idle writer looks for a restore, and tries an overdue wipe again.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);

/// Runs until the queue is closed and empty.
pub fn run(database: &Database, queue: &JobQueue, feed: &Feed, mut known_epoch: String) {
    // The server's last run may have ended between a retraction and its wiping.
    let mut wipe = Wipe::Overdue;
    loop {
        wipe = wipe.attempt(&database.writer());
        let Some(mut turn) = queue.take(ENOUGH_JOBS, IDLE_INTERVAL) else { return };
        let files = database.files();
        let mut connection = database.writer();
        // A backup may have been restored under the running server.
        if let Ok(stored_epoch) = epoch(&mut Tx::new(&mut *connection))
            && stored_epoch != known_epoch
        {
            known_epoch = stored_epoch;
            feed(FeedEvent::Missed);
        }
        if turn.jobs.is_empty() {
            continue;
        }
        let outcome = commit_and_announce(&files, &mut connection, &mut turn.jobs, &mut wipe, feed);
        if let Err(error) = &outcome {
            tracing::error!("a commit failed: {error}");
            let _ = run_cached(&connection, "ROLLBACK");
            if error.code == Code::DatabaseBusy {
                queue.refuse_all(error);
            }
        }
        for job in turn.jobs.drain(..) {
            job.finish(outcome.clone());
        }
    }
}

fn commit_and_announce(
    files: &DatabaseFiles,
    connection: &mut Connection,
    batch: &mut [Box<dyn Job>],
    wipe: &mut Wipe,
    feed: &Feed,
) -> Result<()> {
    files.check_in_place()?;
    let changes = commit(connection, batch, wipe)?;
    feed(FeedEvent::Committed(changes));
    // A file may have gone during the commit. The client then sends the write again, with the same idempotency key.
    files.check_in_place()
}

/// Each job has a savepoint, so that one which fails is undone without the others.
fn commit(connection: &mut Connection, batch: &mut [Box<dyn Job>], wipe: &mut Wipe) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    let mut to_index = Vec::new();
    let mut to_unindex = Vec::new();
    let mut must_wipe = false;
    let pages = if batch.len() < JOBS_WHEN_BUSY { CHECKPOINT_PAGES } else { CHECKPOINT_PAGES_WHEN_BUSY };
    connection.pragma_update(None, "wal_autocheckpoint", pages)?;
    run_cached(connection, "BEGIN IMMEDIATE")?;
    for job in batch {
        run_cached(connection, "SAVEPOINT job")?;
        let mut tx = Tx::new(connection);
        if job.run(&mut tx) {
            changes.append(&mut tx.changes);
            to_index.append(&mut tx.to_index);
            to_unindex.append(&mut tx.to_unindex);
            must_wipe |= tx.must_wipe;
        } else if connection.is_autocommit() {
            // SQLite has undone the whole transaction by itself, as it does when the disk fails.
            return Err(Error::disk_full("the database could not be written"));
        } else {
            run_cached(connection, "ROLLBACK TO job")?;
        }
        run_cached(connection, "RELEASE job")?;
    }
    let mut tx = Tx::new(connection);
    tx.to_index = to_index;
    tx.to_unindex = to_unindex;
    search::apply_pending(&mut tx)?;
    run_cached(connection, "COMMIT")?;
    if must_wipe {
        *wipe = Wipe::Due.attempt(connection);
    }
    Ok(changes)
}
