//! The epoch is a random name for a database's history. A restored database gets a new one, so that clients drop the
//! message numbers that they remember from the old.

use super::sql::{Tx, params};
use crate::api::Result;

pub fn epoch(tx: &mut Tx) -> Result<String> {
    tx.one("SELECT value FROM settings WHERE name = 'epoch'", &[], |row| row.get("value"))
}

/// Also ends every lease, and makes every agent absent. The sessions that the restored rows name may be long gone, and
/// must not keep out those that are there now.
pub fn begin_new(tx: &mut Tx, epoch: &str) -> Result<()> {
    tx.execute("UPDATE settings SET value = :epoch WHERE name = 'epoch'", params![epoch])?;
    tx.execute("UPDATE deliveries SET lease_until = 0 WHERE lease_until > 0", &[])?;
    tx.execute("UPDATE members SET presence = 'no_session', alive_until = 0 WHERE alive_until > 0", &[])
}
