//! Deciding which start of a team's server makes the first admin.

use super::sql::Tx;
use crate::api::Result;

/// True for the one start that is to make the admin. Replicas that race wait here until the winner has committed.
pub fn claim(tx: &mut Tx) -> Result<bool> {
    let sql = "INSERT INTO settings (name, value) VALUES ('founded', 'yes') ON CONFLICT (name) DO NOTHING";
    Ok(tx.execute_and_count(sql, &[])? == 1)
}
