//! How every replica hears of every commit.
//!
//! A transaction writes what it changed into `changes`, so that the news cannot be lost apart from the commit.
//! NOTIFY only says to look now. It is sent afterwards, since inside a transaction it makes all commits take turns.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use postgres::fallible_iterator::FallibleIterator;

use super::connection::{Connection, unreachable};
use super::{Address, Shared};
use crate::api::{Error, Result};
use crate::store::sql::{Driver, Tx};
use crate::store::{FeedEvent, Hear};

/// Unlogged: a crash of PostgreSQL ends every stream anyway.
pub const SCHEMA: &str = "
    CREATE UNLOGGED TABLE changes (
        id BIGINT GENERATED ALWAYS AS IDENTITY,
        xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
        at timestamptz NOT NULL DEFAULT clock_timestamp(),
        news TEXT NOT NULL
    );
    CREATE INDEX changes_by_xid ON changes (xid);
    CREATE INDEX changes_by_age ON changes (at);";

/// For a commit whose replica died before it could notify.
const POLL: Duration = Duration::from_secs(1);
const RECONNECT: Duration = Duration::from_millis(200);
/// A replica that has not looked for this long may have missed what was pruned, which is five times as old.
const TRUSTED_FOR: Duration = Duration::from_mins(1);
const PRUNE: &str = "DELETE FROM changes WHERE at < now() - interval '5 minutes'";

/// All that was committed since the snapshot in `?1`, and last the snapshot to go on from. An id would not do as a
/// cursor, since a lower one can commit later. It does order one board's changes, being taken under its lock.
const SINCE: &str = "
    SELECT id, news FROM changes
    WHERE xid >= pg_snapshot_xmax(?1::pg_snapshot) AND xid <= pg_snapshot_xmax(pg_current_snapshot())
    UNION ALL SELECT id, news FROM changes WHERE xid = ANY (ARRAY (SELECT pg_snapshot_xip(?1::pg_snapshot)))
    UNION ALL SELECT NULL, pg_current_snapshot()::text
    ORDER BY 1 NULLS LAST";

pub fn record(connection: &mut Connection, news: &FeedEvent) -> Result<()> {
    let news = serde_json::to_string(news).map_err(Error::internal)?;
    connection.execute("INSERT INTO changes (news) VALUES (?1)", &[&news]).map(drop)
}

/// However many commits were made while one notification was being sent, one more stands for them all.
pub fn notify(address: &Address, commits: &Receiver<()>) {
    let mut kept = None;
    while commits.recv().is_ok() {
        let mut send = || {
            let mut connection = kept.take().map_or_else(|| Connection::open(address), Ok)?;
            connection.script("SET LOCAL synchronous_commit = off; NOTIFY aboard").map(|_| connection)
        };
        // The first try may only find that the connection is stale.
        kept = send().or_else(|_| send()).ok();
    }
}

pub struct Follower {
    connection: Connection,
    snapshot: String,
    looked_at: Instant,
}

impl Follower {
    pub fn start(address: &Address) -> Result<Follower> {
        let mut connection = Connection::open(address)?;
        connection.script("LISTEN aboard")?;
        let snapshot = connection.script("SELECT pg_current_snapshot()")?.unwrap_or_default();
        Ok(Follower { connection, snapshot, looked_at: Instant::now() })
    }

    /// Runs until the store is closed.
    pub fn run(self, shared: &Arc<Shared>, hear: &Hear) {
        let mut next = Some(self);
        while !shared.is_closed.load(Ordering::Relaxed) {
            match next.take() {
                Some(follower) => {
                    if let Err(error) = follower.follow(shared, hear) {
                        tracing::warn!("the streams were ended, since commits cannot be followed: {error}");
                    }
                }
                None => {
                    std::thread::sleep(RECONNECT);
                    next = Follower::start(&shared.address).ok();
                }
            }
            // Also after a new start, for the streams that were opened before it.
            hear(FeedEvent::Missed);
        }
    }

    fn follow(mut self, shared: &Shared, hear: &Hear) -> Result<()> {
        let mut pruned_at = Instant::now();
        while !shared.is_closed.load(Ordering::Relaxed) {
            let mut notifications = self.connection.client.notifications();
            let heard = notifications.timeout_iter(POLL).next();
            heard.and_then(|_| notifications.iter().count()).map_err(|cause| unreachable(&cause))?;
            drop(notifications);
            self.look(hear)?;
            if pruned_at.elapsed() > TRUSTED_FOR {
                pruned_at = Instant::now();
                self.connection.script(PRUNE)?;
            }
        }
        Ok(())
    }

    fn look(&mut self, hear: &Hear) -> Result<()> {
        let began = Instant::now();
        let read = |row: &mut crate::store::sql::Row| row.next::<Option<i64>>().and_then(|_| row.next::<String>());
        let mut rows = Tx::new(&mut self.connection).all(SINCE, &[&self.snapshot], read)?;
        self.snapshot = rows.pop().unwrap_or_default();
        if std::mem::replace(&mut self.looked_at, began).elapsed() > TRUSTED_FOR {
            hear(FeedEvent::Missed);
        }
        // A newer replica may write of changes that this one does not know.
        rows.iter().for_each(|news| hear(serde_json::from_str(news).unwrap_or(FeedEvent::Missed)));
        Ok(())
    }
}
