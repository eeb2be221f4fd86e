//! The credentials of people, agents, devices and browsers. Only their hashes are stored.

use super::person::{self, Person};
use super::{Change, PersonId, Tx};
use crate::api::{Key, MemberId, Result};
pub use crate::model::id::CredentialId;
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Credential {
    pub id: CredentialId,
    pub person: Person,
    /// Set for an agent's token.
    pub agent: Option<MemberId>,
    /// Set for a key.
    pub name: Option<Name>,
    pub expires_at: Option<Time>,
}

impl Credential {
    pub fn is_browser(&self) -> bool {
        self.agent.is_none() && self.name.is_none()
    }
}

pub fn by_hash(tx: &mut Tx, hash: &str) -> Result<Option<Credential>> {
    let sql = format!(
        "SELECT c.id, {}, c.member_id, c.name, c.expires_at FROM credentials c JOIN people p ON p.id = c.person_id
         WHERE c.hash = ?1 AND c.revoked = 0 AND p.removed = 0",
        person::COLUMNS
    );
    tx.first(&sql, &[&hash], |row| {
        let (id, person) = (row.next()?, person::read(row)?);
        Ok(Credential { id, person, agent: row.next()?, name: row.next()?, expires_at: row.next()? })
    })
}

/// False if the person has a key of that name.
pub fn insert_key(tx: &mut Tx, person: PersonId, key: &Key, hash: &str) -> Result<bool> {
    let sql = "INSERT INTO credentials (hash, person_id, name, created_at, expires_at) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT DO NOTHING";
    Ok(tx.execute(sql, &[&hash, &person, &key.name, &key.created_at, &key.expires_at])? > 0)
}

/// Keeps a key from being revoked until this commits, so that nothing made with it is missed. False if it has been.
pub fn hold(tx: &mut Tx, key: CredentialId) -> Result<bool> {
    Ok(tx.execute("UPDATE credentials SET revoked = 0 WHERE id = ?1 AND revoked = 0", &[&key])? > 0)
}

pub fn insert_token(tx: &mut Tx, maker: &Credential, agent: MemberId, hash: &str, now: Time) -> Result<()> {
    let sql = "INSERT INTO credentials (hash, person_id, member_id, parent_id, created_at, expires_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    tx.execute(sql, &[&hash, &maker.person.id, &agent, &maker.id, &now, &maker.expires_at]).map(drop)
}

/// For a browser or a device.
pub fn insert_child(tx: &mut Tx, maker: &Credential, hash: &str, now: Time, end: Option<Time>) -> Result<CredentialId> {
    let sql = "INSERT INTO credentials (hash, person_id, parent_id, created_at, expires_at)
               VALUES (?1, ?2, ?3, ?4, ?5) RETURNING id";
    tx.one(sql, &[&hash, &maker.person.id, &maker.id, &now, &end], |row| row.next())
}

/// When the key that made a credential expires.
pub fn makers_end(tx: &mut Tx, id: CredentialId) -> Result<Option<Time>> {
    let sql = "SELECT k.expires_at FROM credentials c JOIN credentials k ON k.id = c.parent_id WHERE c.id = ?1";
    tx.one(sql, &[&id], |row| row.next())
}

/// Gives a credential another secret. Of several who race, one is told true.
pub fn exchange(tx: &mut Tx, old_hash: &str, hash: &str, expires_at: Time) -> Result<bool> {
    let sql = "UPDATE credentials SET hash = ?2, expires_at = ?3 WHERE hash = ?1 AND revoked = 0";
    Ok(tx.execute(sql, &[&old_hash, &hash, &expires_at])? > 0)
}

pub fn keys(tx: &mut Tx, person: PersonId) -> Result<Vec<(CredentialId, Key)>> {
    let sql = "SELECT id, name, created_at, expires_at FROM credentials
               WHERE person_id = ?1 AND name IS NOT NULL AND revoked = 0 ORDER BY name";
    tx.all(sql, &[&person], |row| {
        Ok((row.next()?, Key { name: row.next()?, created_at: row.next()?, expires_at: row.next()?, secret: None }))
    })
}

pub fn expired_keys(tx: &mut Tx, now: Time) -> Result<Vec<CredentialId>> {
    let sql = "SELECT id FROM credentials
               WHERE expires_at IS NOT NULL AND revoked = 0 AND expires_at <= ?1 AND member_id IS NULL LIMIT 100";
    tx.all(sql, &[&now], |row| row.next())
}

/// Also revokes the credentials that were made with it, and gives the tokens' agents.
pub fn revoke_key(tx: &mut Tx, key: CredentialId) -> Result<Vec<MemberId>> {
    tx.announce(Change::Revoked);
    tx.execute("UPDATE credentials SET revoked = 1 WHERE id = ?1", &[&key])?;
    let sql = "UPDATE credentials SET revoked = 1 WHERE parent_id = ?1 AND revoked = 0 RETURNING member_id";
    Ok(tx.all(sql, &[&key], |row| row.next::<Option<MemberId>>())?.into_iter().flatten().collect())
}

pub fn has_token(tx: &mut Tx, agent: MemberId) -> Result<bool> {
    let sql = "SELECT id FROM credentials WHERE member_id = ?1 AND revoked = 0 LIMIT 1";
    Ok(tx.first(sql, &[&agent], |row| row.next::<CredentialId>())?.is_some())
}

pub fn revoke_tokens(tx: &mut Tx, agent: MemberId) -> Result<()> {
    tx.announce(Change::Revoked);
    tx.execute("UPDATE credentials SET revoked = 1 WHERE member_id = ?1", &[&agent]).map(drop)
}

pub fn revoke_all(tx: &mut Tx, person: PersonId) -> Result<()> {
    tx.announce(Change::Revoked);
    tx.execute("UPDATE credentials SET revoked = 1 WHERE person_id = ?1", &[&person]).map(drop)
}
