//! The connections that are kept between transactions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::address::Address;
use super::connection::{Connection, TransactionMode};
use super::schema::SELECT_FORMAT;
use crate::api::{Code, Result};
use crate::store::migrate;

pub struct Pool {
    pub address: Address,
    idle: Mutex<Vec<Connection>>,
    is_closed: AtomicBool,
}

impl Pool {
    pub fn new(address: Address) -> Pool {
        Pool { address, idle: Mutex::default(), is_closed: AtomicBool::new(false) }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives a connection with a transaction begun. The format is checked each time, since a newer replica may have
    /// migrated the database.
    pub fn begin(&self, mode: TransactionMode) -> Result<Connection> {
        loop {
            let idle = self.idle().pop();
            let is_reused = idle.is_some();
            let mut connection = match idle {
                Some(connection) => connection,
                None => Connection::open(&self.address)?,
            };
            match connection.begin(mode, SELECT_FORMAT) {
                Ok(format) => {
                    let format = format.and_then(|format| format.parse().ok());
                    migrate::require_current(format.unwrap_or(migrate::EMPTY_FORMAT))?;
                    return Ok(connection);
                }
                // The connection was opened before PostgreSQL last restarted, so another is tried.
                Err(error) if is_reused && error.code == Code::DatabaseUnreachable => {}
                Err(error) => {
                    let _ = self.roll_back(connection);
                    return Err(error);
                }
            }
        }
    }

    pub fn roll_back(&self, mut connection: Connection) -> Result<()> {
        connection.roll_back()?;
        self.give_back(connection);
        Ok(())
    }

    /// For a connection with no transaction open. One that was cut off, or has come to lead to a standby, is not kept.
    pub fn give_back(&self, connection: Connection) {
        if connection.failure.as_ref().is_none_or(|error| error.code != Code::DatabaseUnreachable) {
            self.idle().push(connection);
        }
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        let idle = std::mem::take(&mut *self.idle());
        // Closing a connection blocks, and the caller may be an async task.
        std::thread::spawn(move || drop(idle));
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }
}
