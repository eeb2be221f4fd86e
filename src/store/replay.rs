//! What each idempotency key was answered with.

use super::key::CredentialId;
use super::{PersonId, Tx};
use crate::api::Result;
use crate::model::Time;

/// The fingerprint of the request, and its reply.
pub fn find(tx: &mut Tx, credential: CredentialId, key: &str, since: Time) -> Result<Option<(String, String)>> {
    // The same key may be at another replica this very moment.
    tx.driver.lock_name(&format!("reply {credential} {key}"))?;
    let sql = "SELECT fingerprint, reply FROM replies WHERE credential_id = ?1 AND key = ?2 AND at >= ?3";
    tx.first(sql, &[&credential, &key, &since], |row| Ok((row.next()?, row.next()?)))
}

pub fn save(tx: &mut Tx, credential: CredentialId, key: &str, fingerprint: &str, reply: &str, now: Time) -> Result<()> {
    let sql = "INSERT INTO replies (credential_id, key, fingerprint, at, reply) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT (credential_id, key) DO UPDATE SET fingerprint = ?3, at = ?4, reply = ?5";
    tx.execute(sql, &[&credential, &key, &fingerprint, &now, &reply]).map(drop)
}

/// For the request, of a person or their agents, that was given this reply.
pub fn cut_fingerprint(tx: &mut Tx, person: PersonId, reply: &str, length: u32) -> Result<()> {
    let sql = format!(
        "UPDATE replies SET fingerprint = substr(fingerprint, 1, {length})
         WHERE credential_id IN (SELECT id FROM credentials WHERE person_id = ?1) AND reply = ?2"
    );
    tx.execute(&sql, &[&person, &reply]).map(drop)
}

/// A bounded share at a time, so that the writer is never held up for long.
pub fn forget_some(tx: &mut Tx, before: Time) -> Result<()> {
    let sql = "DELETE FROM replies WHERE at <= (
                   SELECT MAX(at) FROM (SELECT at FROM replies WHERE at < ?1 ORDER BY at LIMIT 10000) oldest)";
    tx.execute(sql, &[&before]).map(drop)
}
