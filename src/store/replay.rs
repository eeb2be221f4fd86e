//! What each idempotency key was answered with. A fingerprint is a hash of the request that came with the key.

use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::Time;
use crate::model::id::{CredentialId, PersonId};

/// Gives the fingerprint of the earlier request with this key, and its reply.
pub fn find(tx: &mut Tx, credential: CredentialId, key: &str, since: Time) -> Result<Option<(String, String)>> {
    // The same key may be at another replica this very moment.
    tx.lock_name(&format!("reply {credential} {key}"))?;
    let sql =
        "SELECT fingerprint, reply FROM replies WHERE credential_id = :credential AND key = :key AND at >= :since";
    tx.first(sql, params![credential, key, since], |row| Ok((row.get("fingerprint")?, row.get("reply")?)))
}

pub fn save(tx: &mut Tx, credential: CredentialId, key: &str, fingerprint: &str, reply: &str, now: Time) -> Result<()> {
    let sql = "INSERT INTO replies (credential_id, key, fingerprint, at, reply)
               VALUES (:credential, :key, :fingerprint, :now, :reply)
               ON CONFLICT (credential_id, key) DO UPDATE SET fingerprint = :fingerprint, at = :now, reply = :reply";
    tx.execute(sql, params![credential, key, fingerprint, now, reply])
}

/// Shortens the fingerprint of the request, from a person or one of their agents, that was given this reply.
pub fn cut_fingerprint(tx: &mut Tx, person: PersonId, reply: &str, length: u32) -> Result<()> {
    // The length is a literal, since PostgreSQL's `substr` takes no BIGINT.
    let sql = format!(
        "UPDATE replies SET fingerprint = substr(fingerprint, 1, {length})
         WHERE credential_id IN (SELECT id FROM credentials WHERE person_id = :person) AND reply = :reply"
    );
    tx.execute(&sql, params![person, reply])
}

/// Replaces every reply that holds `part`, and shortens the fingerprints of their requests.
pub fn replace_those_holding(tx: &mut Tx, part: &str, reply: &str, length: u32) -> Result<()> {
    let sql = format!(
        "UPDATE replies SET reply = :reply, fingerprint = substr(fingerprint, 1, {length}) WHERE reply LIKE :pattern"
    );
    tx.execute(&sql, params![reply, pattern = format!("%{part}%")])
}

/// Deletes a slice of the old replies. False if there were none.
pub fn forget_some(tx: &mut Tx, before: Time) -> Result<bool> {
    let sql = "DELETE FROM replies WHERE at <= (
                   SELECT MAX(at) FROM (SELECT at FROM replies WHERE at < :before ORDER BY at LIMIT 500) oldest)";
    Ok(tx.execute_and_count(sql, params![before])? > 0)
}
