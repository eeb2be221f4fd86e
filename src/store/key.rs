//! The credentials of people, agents, devices and browsers. Only their hashes are stored.
//!
//! Every credential but a person's key is made with a key, its maker. It expires no later, and is revoked with it.

use super::change::Change;
use super::person::{self, Person};
use super::sql::{Column, Param, Row, Tx, Value, params};
use crate::api::{Key, Result};
pub use crate::model::id::CredentialId;
use crate::model::id::{MemberId, PersonId};
use crate::model::{Name, Time, words};

words! {
    CredentialKind {
        /// A person's key.
        Key = "key",
        /// An agent's token.
        Agent = "agent",
        Device = "device",
        /// A browser's sign-in code, or the session that the code is exchanged for.
        Browser = "browser",
    }
}

impl Param for CredentialKind {
    fn value(&self) -> Value<'_> {
        Value::Text(self.as_str())
    }
}

impl Column for CredentialKind {
    fn read(value: Value) -> Option<Self> {
        if let Value::Text(word) = value { word.parse().ok() } else { None }
    }
}

/// Who a credential says its bearer is.
#[derive(Clone)]
pub enum Principal {
    /// A person, by the key of this name.
    Key(Name),
    /// A person, in the board view.
    Browser,
    Agent(MemberId),
    Device,
}

impl Principal {
    pub fn kind(&self) -> CredentialKind {
        match self {
            Principal::Key(_) => CredentialKind::Key,
            Principal::Browser => CredentialKind::Browser,
            Principal::Agent(_) => CredentialKind::Agent,
            Principal::Device => CredentialKind::Device,
        }
    }
}

#[derive(Clone)]
pub struct Credential {
    pub id: CredentialId,
    pub principal: Principal,
    /// The person whose key, agent, device or browser it is.
    pub person: Person,
    /// The key that it is, or else was made with.
    pub key: CredentialId,
    pub expires_at: Option<Time>,
}

impl Credential {
    /// For what the server does by itself on a person's behalf, when nobody has made a request.
    pub fn on_behalf_of(person: Person) -> Credential {
        let none = CredentialId::NONE;
        Credential { id: none, principal: Principal::Device, person, key: none, expires_at: None }
    }
}

/// Finds a credential that has not been revoked. The caller checks whether it has expired.
pub fn by_hash(tx: &mut Tx, hash: &str) -> Result<Option<Credential>> {
    let sql = format!(
        "SELECT c.id AS credential_id, c.kind, {}, c.member_id, c.name, c.expires_at,
                COALESCE(c.parent_id, c.id) AS key_id
         FROM credentials c JOIN people p ON p.id = c.person_id
         WHERE c.hash = :hash AND c.revoked = 0 AND p.removed = 0",
        person::COLUMNS
    );
    tx.first(&sql, params![hash], |row| {
        let principal = match row.get("kind")? {
            CredentialKind::Key => Principal::Key(row.get("name")?),
            CredentialKind::Agent => Principal::Agent(row.get("member_id")?),
            CredentialKind::Device => Principal::Device,
            CredentialKind::Browser => Principal::Browser,
        };
        Ok(Credential {
            id: row.get("credential_id")?,
            principal,
            person: person::read(row)?,
            key: row.get("key_id")?,
            expires_at: row.get("expires_at")?,
        })
    })
}

/// False if the person has a key of that name.
pub fn insert_key(
    tx: &mut Tx,
    person: PersonId,
    key: &Key,
    hash: &str,
    made_with: Option<CredentialId>,
) -> Result<bool> {
    let Key { name, created_at, expires_at, .. } = key;
    let sql = "INSERT INTO credentials (kind, hash, person_id, name, created_at, expires_at, made_with)
               VALUES (:kind, :hash, :person, :name, :created_at, :expires_at, :made_with) ON CONFLICT DO NOTHING";
    let params = params![kind = CredentialKind::Key, hash, person, name, created_at, expires_at, made_with];
    Ok(tx.execute_and_count(sql, params)? > 0)
}

/// Keeps a key from being revoked until this commits, so that the revocation misses nothing that is made with it.
/// False if it has been revoked already.
pub fn hold(tx: &mut Tx, key: CredentialId) -> Result<bool> {
    // The update changes nothing, and is made for the lock that it takes.
    let sql = "UPDATE credentials SET revoked = 0 WHERE id = :key AND revoked = 0";
    Ok(tx.execute_and_count(sql, params![key])? > 0)
}

/// A credential that is made with a key.
struct NewChild<'a> {
    kind: CredentialKind,
    hash: &'a str,
    agent: Option<MemberId>,
    expires_at: Option<Time>,
}

fn insert_child(tx: &mut Tx, maker: &Credential, new: NewChild, now: Time) -> Result<CredentialId> {
    let NewChild { kind, hash, agent, expires_at } = new;
    let sql = "INSERT INTO credentials (kind, hash, person_id, member_id, parent_id, created_at, expires_at)
               VALUES (:kind, :hash, :person, :agent, :maker, :now, :expires_at) RETURNING id";
    let params = params![kind, hash, person = maker.person.id, agent, maker = maker.id, now, expires_at];
    tx.execute_returning_one(sql, params, |row| row.get("id"))
}

pub fn insert_token(tx: &mut Tx, maker: &Credential, agent: MemberId, hash: &str, now: Time) -> Result<()> {
    let new = NewChild { kind: CredentialKind::Agent, hash, agent: Some(agent), expires_at: maker.expires_at };
    insert_child(tx, maker, new, now)?;
    Ok(())
}

pub(super) fn insert_for_device(tx: &mut Tx, maker: &Credential, hash: &str, now: Time) -> Result<CredentialId> {
    let new = NewChild { kind: CredentialKind::Device, hash, agent: None, expires_at: maker.expires_at };
    insert_child(tx, maker, new, now)
}

pub fn insert_for_browser(tx: &mut Tx, maker: &Credential, hash: &str, now: Time, expires_at: Time) -> Result<()> {
    let new = NewChild { kind: CredentialKind::Browser, hash, agent: None, expires_at: Some(expires_at) };
    insert_child(tx, maker, new, now)?;
    Ok(())
}

/// When the key that made a credential expires.
pub fn makers_end(tx: &mut Tx, id: CredentialId) -> Result<Option<Time>> {
    let sql = "SELECT k.expires_at FROM credentials c JOIN credentials k ON k.id = c.parent_id WHERE c.id = :id";
    tx.one(sql, params![id], |row| row.get("expires_at"))
}

/// Gives a credential another secret. Of several requests that race, only one is told true.
pub fn exchange(tx: &mut Tx, old_hash: &str, new_hash: &str, expires_at: Time) -> Result<bool> {
    let sql = "UPDATE credentials SET hash = :new_hash, expires_at = :expires_at
               WHERE hash = :old_hash AND revoked = 0";
    Ok(tx.execute_and_count(sql, params![old_hash, new_hash, expires_at])? > 0)
}

/// Another person's key goes unnamed, as the maker of the key that their invite gave.
const SELECT_KEYS: &str = "
    SELECT c.id, c.name, c.created_at, c.expires_at, k.name AS maker
    FROM credentials c LEFT JOIN credentials k ON k.id = c.made_with AND k.person_id = c.person_id
    WHERE c.person_id = :person AND c.kind = 'key'";

fn read_key(row: &mut Row) -> Result<(CredentialId, Key)> {
    let key = Key {
        name: row.get("name")?,
        created_at: row.get("created_at")?,
        expires_at: row.get("expires_at")?,
        made_with: row.get("maker")?,
        secret: None,
    };
    Ok((row.get("id")?, key))
}

/// A person's keys that have not been revoked, by name.
pub fn keys(tx: &mut Tx, person: PersonId) -> Result<Vec<(CredentialId, Key)>> {
    // The condition on the name is that of the partial index.
    let sql = format!("{SELECT_KEYS} AND c.name IS NOT NULL AND c.revoked = 0 ORDER BY c.name");
    tx.all(&sql, params![person], read_key)
}

/// A person's newest key of this name, though it may have been revoked.
pub fn last_named(tx: &mut Tx, person: PersonId, name: &Name) -> Result<Option<(CredentialId, Key)>> {
    let sql = format!("{SELECT_KEYS} AND c.name = :name ORDER BY c.id DESC LIMIT 1");
    tx.first(&sql, params![person, name], read_key)
}

/// A key that was made with another, directly or by way of an invite.
pub struct MadeKey {
    pub id: CredentialId,
    pub person: PersonId,
    pub name: Name,
    pub revoked: bool,
}

pub fn made_with(tx: &mut Tx, key: CredentialId) -> Result<Vec<MadeKey>> {
    let sql = "SELECT id, person_id, name, revoked FROM credentials WHERE made_with = :key ORDER BY id";
    tx.all(sql, params![key], |row| {
        Ok(MadeKey {
            id: row.get("id")?,
            person: row.get("person_id")?,
            name: row.get("name")?,
            revoked: row.get("revoked")?,
        })
    })
}

/// Some of the credentials that have expired and are yet to be revoked, each with its person. Agents' tokens go with
/// their keys.
pub fn expired(tx: &mut Tx, now: Time) -> Result<Vec<(CredentialId, PersonId)>> {
    let sql = "SELECT id, person_id FROM credentials
               WHERE expires_at IS NOT NULL AND revoked = 0 AND expires_at <= :now AND kind <> 'agent' LIMIT 100";
    tx.all(sql, params![now], |row| Ok((row.get("id")?, row.get("person_id")?)))
}

/// Revokes a credential, and those that end with it. Gives each, with its agent if it is a token.
pub fn revoke(tx: &mut Tx, id: CredentialId) -> Result<Vec<(CredentialId, Option<MemberId>)>> {
    let person = tx.one("SELECT person_id FROM credentials WHERE id = :id", params![id], |row| row.get("person_id"))?;
    tx.announce(Change::Revoked { person });
    let mut revoked = Vec::new();
    for column in ["id", "parent_id"] {
        let sql =
            format!("UPDATE credentials SET revoked = 1 WHERE {column} = :id AND revoked = 0 RETURNING id, member_id");
        revoked.extend(tx.execute_returning(&sql, params![id], |row| Ok((row.get("id")?, row.get("member_id")?)))?);
    }
    Ok(revoked)
}

pub fn has_token(tx: &mut Tx, agent: MemberId) -> Result<bool> {
    let sql = "SELECT id FROM credentials WHERE member_id = :agent AND revoked = 0 LIMIT 1";
    Ok(tx.first(sql, params![agent], |_| Ok(()))?.is_some())
}

pub fn revoke_tokens(tx: &mut Tx, person: PersonId, agent: MemberId) -> Result<()> {
    tx.announce(Change::Revoked { person });
    tx.execute("UPDATE credentials SET revoked = 1 WHERE member_id = :agent", params![agent])
}
