//! Showing an admin what takes the server's space, and expiring histories and diffs. A board's record never expires.

use std::time::Duration;

use super::access;
use super::gate::{AdminKey, Admitted, AnyAdmin};
use crate::api::{BoardUsage, Expiry, Result, Retention, RetentionChange, StorageUsage};
use crate::model::Time;
use crate::store::space::{self, OldDiff, OldHistory};
use crate::store::{Tx, history};

const BOARDS_LISTED: usize = 20;

pub fn usage(tx: &mut Tx, call: &Admitted<AnyAdmin>) -> Result<StorageUsage> {
    let visible = access::boards(tx, call)?;
    let mut sizes = space::of_boards(tx)?;
    sizes.sort_by_key(|size| std::cmp::Reverse(size.record_bytes + size.diff_bytes));
    let mut boards = Vec::new();
    let mut others = BoardUsage::default();
    for size in sizes {
        let space::BoardSize { events, record_bytes, diff_bytes, .. } = size;
        if boards.len() < BOARDS_LISTED && visible.iter().any(|board| board.id == size.id) {
            boards.push(BoardUsage { board: Some(size.name), events, record_bytes, diff_bytes });
        } else {
            others.events += events;
            others.record_bytes += record_bytes;
            others.diff_bytes += diff_bytes;
        }
    }
    boards.extend(Some(others).filter(|others| others.events > 0));
    let (database_bytes, free_bytes) = space::database_size(tx)?;
    let histories = space::of_histories(tx)?;
    Ok(StorageUsage { database_bytes, free_bytes, boards, histories, retention: space::retention(tx)? })
}

fn changed(tx: &mut Tx, change: RetentionChange) -> Result<Retention> {
    let stored = space::retention(tx)?;
    let choose = |asked: Option<u32>, stored| asked.or(stored).filter(|seconds| *seconds > 0);
    Ok(Retention {
        histories_seconds: choose(change.histories_seconds, stored.histories_seconds),
        diffs_seconds: choose(change.diffs_seconds, stored.diffs_seconds),
    })
}

/// What a change would expire at once. It reads many rows, so it is kept apart from the write.
pub fn preview(tx: &mut Tx, call: &Admitted<AdminKey>, change: RetentionChange) -> Result<Expiry> {
    let retention = changed(tx, change)?;
    let due = too_old(tx, retention, call.now)?;
    let diffs = due.iter().filter(|item| matches!(item, Expired::Diff { .. })).count();
    let bytes = due.iter().map(Expired::bytes).sum();
    Ok(Expiry { applied: !change.dry_run, retention, generations: due.len() - diffs, diffs, bytes })
}

pub fn change_retention(tx: &mut Tx, _: &Admitted<AdminKey>, change: RetentionChange) -> Result<()> {
    let retention = changed(tx, change)?;
    space::save_retention(tx, &retention)
}

#[derive(Clone)]
pub enum Expired {
    History(OldHistory),
    Diff { diff: OldDiff, finished_before: Time },
}

impl Expired {
    fn bytes(&self) -> i64 {
        match self {
            Expired::History(history) => history.bytes,
            Expired::Diff { diff, .. } => diff.bytes,
        }
    }
}

/// What is too old under the retention in force.
pub fn expired(tx: &mut Tx, now: Time) -> Result<Vec<Expired>> {
    let retention = space::retention(tx)?;
    too_old(tx, retention, now)
}

fn too_old(tx: &mut Tx, retention: Retention, now: Time) -> Result<Vec<Expired>> {
    let ago = |seconds: u32| now - Duration::from_secs(seconds.into());
    let mut expired = Vec::new();
    if let Some(stored_before) = retention.histories_seconds.map(ago) {
        expired.extend(space::histories_stored_before(tx, stored_before)?.into_iter().map(Expired::History));
    }
    if let Some(finished_before) = retention.diffs_seconds.map(ago) {
        let diffs = space::diffs_finished_before(tx, finished_before)?;
        expired.extend(diffs.into_iter().map(|diff| Expired::Diff { diff, finished_before }));
    }
    Ok(expired)
}

pub fn delete(tx: &mut Tx, expired: &Expired) -> Result<()> {
    match expired {
        Expired::History(old) => {
            // A stored generation never changes, and deleting it twice does no harm.
            tx.waive_locks();
            history::delete(tx, old.session, old.generation)
        }
        Expired::Diff { diff, finished_before } => space::delete_diff_if_finished_before(tx, diff, *finished_before),
    }
}
