//! What SQLite needs in order that an erased body leaves its files too.
//!
//! `secure_delete` zeroes whatever is freed. It is on for every write, because rows are copied as pages split, long
//! before anybody retracts them. The old pages then remain only in the write-ahead log, and in the file until a
//! checkpoint.

use std::time::Duration;

use rusqlite::Connection;

use crate::api::Result;

/// rusqlite's own.
const USUAL_PATIENCE: Duration = Duration::from_secs(5);
/// Enough for a request's read to end. All writes wait meanwhile.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Wipe {
    Done,
    Due,
    /// A long read, such as a backup, still needs the old pages. No write waits for it a second time.
    Overdue,
}

impl Wipe {
    pub fn attempt(self, connection: &Connection) -> Wipe {
        let patience = match self {
            Wipe::Done => return self,
            Wipe::Due => PATIENCE,
            Wipe::Overdue => Duration::ZERO,
        };
        let outcome = empty_the_log(connection, patience);
        if self == Wipe::Due && outcome != Ok(true) {
            tracing::warn!("the write-ahead log cannot be emptied yet, so a retracted body stays in it for now");
        }
        if outcome == Ok(true) { Wipe::Done } else { Wipe::Overdue }
    }
}

fn empty_the_log(connection: &Connection, patience: Duration) -> Result<bool> {
    connection.busy_timeout(patience)?;
    let is_busy = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
    connection.busy_timeout(USUAL_PATIENCE)?;
    Ok(!is_busy?)
}
