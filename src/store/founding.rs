use super::Tx;
use crate::api::Result;

/// True for the one start of a team's server that is to make its admin. Replicas that race wait here for the winner.
pub fn claim(tx: &mut Tx) -> Result<bool> {
    let sql = "INSERT INTO settings (name, value) VALUES ('founded', 'yes') ON CONFLICT (name) DO NOTHING";
    Ok(tx.execute(sql, &[])? == 1)
}
