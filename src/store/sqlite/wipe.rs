//! What SQLite needs in order that an erased body leaves its files too.
//!
//! `secure_delete` zeroes whatever is freed. It is on for every write, because rows are copied as pages split, long
//! before anybody retracts them. The old pages then remain only in the write-ahead log, and in the file until a
//! checkpoint.

use std::time::Duration;

use rusqlite::Connection;

use super::connection::BUSY_TIMEOUT;
use crate::api::Result;

/// How long a wipe waits for readers: enough for a request's read to end. All writes wait meanwhile.
const READERS_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether the write-ahead log may still hold something that was erased.
#[derive(Clone, Copy, PartialEq)]
pub enum Wipe {
    Done,
    Due,
    /// A long read, such as a backup, still needs the old pages. No write waits for it a second time.
    Overdue,
}

impl Wipe {
    /// Empties the log if that is needed, and gives the new state.
    pub fn attempt(self, connection: &Connection) -> Wipe {
        let timeout = match self {
            Wipe::Done => return self,
            Wipe::Due => READERS_TIMEOUT,
            Wipe::Overdue => Duration::ZERO,
        };
        let is_emptied = empty_the_log(connection, timeout) == Ok(true);
        if self == Wipe::Due && !is_emptied {
            tracing::warn!("the write-ahead log cannot be emptied yet, so a retracted body stays in it for now");
        }
        if is_emptied { Wipe::Done } else { Wipe::Overdue }
    }
}

/// False if a reader still needs the log.
fn empty_the_log(connection: &Connection, timeout: Duration) -> Result<bool> {
    connection.busy_timeout(timeout)?;
    let is_busy = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"));
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(!is_busy?)
}
