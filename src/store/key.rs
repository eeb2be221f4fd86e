//! People's keys and agents' tokens. Only their hashes are stored.

use super::person::{self, Person};
use super::{Change, PersonId, Tx};
use crate::api::{Key, MemberId, Result};
use crate::model::{Name, Time};

pub type CredentialId = i64;

#[derive(Clone)]
pub struct Credential {
    pub id: CredentialId,
    pub person: Person,
    /// Set for an agent's token.
    pub agent: Option<MemberId>,
}

pub fn by_hash(tx: &mut Tx, hash: &str) -> Result<Option<Credential>> {
    let sql = format!(
        "SELECT c.id, {}, c.member_id FROM credentials c JOIN people p ON p.id = c.person_id
         WHERE c.hash = ?1 AND c.revoked = 0",
        person::COLUMNS
    );
    tx.first(&sql, &[&hash], |row| Ok(Credential { id: row.next()?, person: person::read(row)?, agent: row.next()? }))
}

pub fn insert_key(tx: &mut Tx, person: PersonId, name: &Name, hash: &str, now: Time) -> Result<()> {
    let sql = "INSERT INTO credentials (hash, person_id, name, created_at) VALUES (?1, ?2, ?3, ?4)";
    tx.execute(sql, &[&hash, &person, name, &now]).map(drop)
}

pub fn insert_token(tx: &mut Tx, maker: &Credential, agent: MemberId, hash: &str, now: Time) -> Result<()> {
    let sql = "INSERT INTO credentials (hash, person_id, member_id, parent_id, created_at) VALUES (?1, ?2, ?3, ?4, ?5)";
    tx.execute(sql, &[&hash, &maker.person.id, &agent, &maker.id, &now]).map(drop)
}

pub fn keys(tx: &mut Tx, person: PersonId) -> Result<Vec<(CredentialId, Key)>> {
    let sql = "SELECT id, name, created_at FROM credentials
               WHERE person_id = ?1 AND name IS NOT NULL AND revoked = 0 ORDER BY name";
    tx.all(sql, &[&person], |row| Ok((row.next()?, Key { name: row.next()?, created_at: row.next()?, secret: None })))
}

/// Also revokes the tokens that were made with it.
pub fn revoke_key(tx: &mut Tx, key: CredentialId) -> Result<()> {
    tx.announce(Change::Revoked);
    tx.execute("UPDATE credentials SET revoked = 1 WHERE id = ?1 OR parent_id = ?1", &[&key]).map(drop)
}

pub fn revoke_tokens(tx: &mut Tx, agent: MemberId) -> Result<()> {
    tx.announce(Change::Revoked);
    tx.execute("UPDATE credentials SET revoked = 1 WHERE member_id = ?1", &[&agent]).map(drop)
}
