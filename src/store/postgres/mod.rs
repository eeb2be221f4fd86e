//! PostgreSQL: a transaction for each board's waiting jobs, from any number of replicas of the server.
//!
//! Nothing here knows what a write is for. The use cases are written as if for SQLite's one writer, so no race may be
//! left to them. A job that locks a board before it writes runs beside those of other boards. Any other job, any that
//! revokes a credential, and any that meets a deadlock or a duplicate, is undone and run again with the database to
//! itself.
//!
//! [`Postgres`] is the open database. Its readers and its `writer` threads take each [`Connection`] from one `pool`.
//!
//! | File | Is for |
//! |---|---|
//! | `address`, `tls` | Reading the database's URL, and checking its certificate |
//! | `session` | Sending several statements in one round trip |
//! | `pooler` | Refusing a pooler that shares sessions between its clients |
//! | `errors` | Putting PostgreSQL's errors in our words |
//! | `schema` | Refusing a database that is not ours, and migrating |
//! | `feed` | Telling every replica of every commit |
//! | `whole` | Reading or replacing a whole database, for backup and restore |

mod address;
mod connection;
mod errors;
mod feed;
mod pool;
mod pooler;
mod schema;
mod session;
mod tls;
mod whole;
mod writer;

use std::sync::{Arc, mpsc};

pub use address::{Address, Defaults};
pub(super) use connection::Connection;
use connection::TransactionMode;
use pool::Pool;
pub(super) use schema::bring_up_to_date;
pub(super) use whole::{PostgresReplacement, open_snapshot};

use super::change::Feed;
use super::job::Job;
use super::queue::{JobQueue, Lane};
use super::sql::Tx;
use crate::api::Result;

const WRITER_THREADS: usize = 8;

pub struct Postgres {
    pool: Arc<Pool>,
    jobs: Arc<JobQueue>,
}

impl Postgres {
    pub fn open(address: &Address, feed: Feed) -> Result<Postgres> {
        bring_up_to_date(&mut Connection::open_first(address)?)?;
        let follower = feed::Follower::start(address)?;
        let pool = Arc::new(Pool::new(address.clone()));

        let jobs = Arc::new(JobQueue::default());
        let (commit_sender, commits) = mpsc::sync_channel(1);
        for _ in 0..WRITER_THREADS {
            let pool = pool.clone();
            let queued = jobs.clone();
            let commit_sender = commit_sender.clone();
            std::thread::spawn(move || writer::run(&pool, &queued, &commit_sender));
        }

        let notifiers_address = address.clone();
        std::thread::spawn(move || feed::notify_replicas(&notifiers_address, &commits));
        let followers_pool = pool.clone();
        std::thread::spawn(move || follower.run(&followers_pool, &feed));
        Ok(Postgres { pool, jobs })
    }

    pub fn read<T>(&self, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let mut connection = self.pool.begin(TransactionMode::ReadOnly)?;
        let result = work(&mut Tx::new(&mut connection));
        let _ = self.pool.roll_back(connection);
        result
    }

    pub fn submit(&self, lane: Lane, job: Box<dyn Job>) {
        self.jobs.push(lane, job);
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.jobs.close();
        self.pool.close();
    }
}
