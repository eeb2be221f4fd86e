//! How every replica hears of every commit.
//!
//! A transaction writes what it changed into the table `changes`, so that this cannot be lost apart from the commit.
//! NOTIFY only says to look now. It is sent afterwards, since inside a transaction it would serialise all commits.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::address::Address;
use super::connection::Connection;
use super::pool::Pool;
use crate::api::Result;
use crate::store::change::{Feed, FeedEvent};
use crate::store::sql::{Tx, json, params};

/// How often the table is read unprompted, for a commit whose replica died before it could notify.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const RECONNECT_INTERVAL: Duration = Duration::from_millis(200);
const PRUNE_INTERVAL: Duration = Duration::from_mins(1);
const PRUNE: &str = "DELETE FROM changes WHERE at < now() - interval '5 minutes'";
/// A replica that has not read the table for this long assumes that it has missed rows. It is well short of the age at
/// which they are pruned.
const MAX_READ_GAP: Duration = Duration::from_mins(1);

/// All that was committed since `:snapshot`, and as the last row the snapshot to go on from. An id would not do as a
/// cursor, since a lower one can commit later. It does order one board's changes, being taken under its lock.
const SELECT_SINCE: &str = "
    SELECT id, news FROM changes
    WHERE xid >= pg_snapshot_xmax(:snapshot::pg_snapshot) AND xid <= pg_snapshot_xmax(pg_current_snapshot())
    UNION ALL SELECT id, news FROM changes WHERE xid = ANY (ARRAY (SELECT pg_snapshot_xip(:snapshot::pg_snapshot)))
    UNION ALL SELECT NULL, pg_current_snapshot()::text
    ORDER BY 1 NULLS LAST";

pub fn record(tx: &mut Tx, event: &FeedEvent) -> Result<()> {
    tx.execute("INSERT INTO changes (news) VALUES (:event)", params![event = json(event)?])
}

/// Sends a notification after each commit, until the writers end. However many commits were made while one was being
/// sent, one more stands for them all.
pub fn notify_replicas(address: &Address, commits: &Receiver<()>) {
    let mut connection = None;
    while commits.recv().is_ok() {
        // The first try may only find that the connection is stale.
        connection = notify(address, connection).or_else(|_| notify(address, None)).ok();
    }
}

/// Gives the connection back if it works.
fn notify(address: &Address, open: Option<Connection>) -> Result<Connection> {
    let mut connection = match open {
        Some(connection) => connection,
        None => Connection::open(address)?,
    };
    connection.script("SET LOCAL synchronous_commit = off; NOTIFY aboard")?;
    Ok(connection)
}

/// Reads the table `changes` for one replica.
pub struct Follower {
    connection: Connection,
    /// Which transactions had committed at the last read, in PostgreSQL's notation.
    snapshot: String,
    read_at: Instant,
}

impl Follower {
    pub fn start(address: &Address) -> Result<Follower> {
        let mut connection = Connection::open(address)?;
        connection.script("LISTEN aboard")?;
        let snapshot = connection.script("SELECT pg_current_snapshot()")?.unwrap_or_default();
        Ok(Follower { connection, snapshot, read_at: Instant::now() })
    }

    /// Runs until the pool is closed, and connects again whenever it is cut off.
    pub fn run(self, pool: &Pool, feed: &Feed) {
        let mut connected = Some(self);
        while !pool.is_closed() {
            match connected.take() {
                Some(follower) => {
                    if let Err(error) = follower.follow(pool, feed) {
                        tracing::warn!("the streams were ended, since commits cannot be followed: {error}");
                    }
                }
                None => {
                    std::thread::sleep(RECONNECT_INTERVAL);
                    connected = Follower::start(&pool.address).ok();
                }
            }
            // This is also said after connecting again, for the streams that were opened while nobody followed.
            feed(FeedEvent::Missed);
        }
    }

    fn follow(mut self, pool: &Pool, feed: &Feed) -> Result<()> {
        let mut pruned_at = Instant::now();
        while !pool.is_closed() {
            self.connection.session.wait_for_notification(POLL_INTERVAL);
            self.read_new_commits(feed)?;
            if pruned_at.elapsed() > PRUNE_INTERVAL {
                pruned_at = Instant::now();
                self.connection.script(PRUNE)?;
            }
        }
        Ok(())
    }

    fn read_new_commits(&mut self, feed: &Feed) -> Result<()> {
        let began_at = Instant::now();
        let mut tx = Tx::new(&mut self.connection);
        let mut events: Vec<String> = tx.all(SELECT_SINCE, params![snapshot = self.snapshot], |row| row.get("news"))?;
        self.snapshot = events.pop().unwrap_or_default();
        if self.read_at.elapsed() > MAX_READ_GAP {
            feed(FeedEvent::Missed);
        }
        self.read_at = began_at;
        for event in events {
            // A newer replica may write of changes that this one does not know.
            feed(serde_json::from_str(&event).unwrap_or(FeedEvent::Missed));
        }
        Ok(())
    }
}
