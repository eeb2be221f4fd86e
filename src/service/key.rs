//! A person's own keys and settings.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::access;
use super::gate::{Admitted, AnyMember, AnyPerson, KeyOnly};
use super::{Call, agent, ending, person_invite};
use crate::api::{Code, Error, Key, KeyRevocation, Keys, MadeWithKey, Me, MeChange, NewKey, OneKey, Result};
use crate::model::chain::sha256;
use crate::model::policy::PersonRole;
use crate::model::{Name, Time};
use crate::store::board::Lock;
use crate::store::key::{CredentialId, Principal};
use crate::store::{self, Change, Tx, key, person};

pub const KEY_PREFIX: &str = "aboard_key_";
pub const TOKEN_PREFIX: &str = "aboard_agent_";

/// A reply that is to carry a new secret.
///
/// The secret is derived from the caller's own and this nonce. So a retry can be given the same one, although the
/// database never holds it.
#[derive(Serialize, Deserialize)]
pub struct SecretReply<T> {
    pub reply: T,
    pub nonce: String,
}

pub fn derive_secret(prefix: &str, bearer: &str, nonce: &str) -> String {
    format!("{prefix}{}", &sha256(format!("{nonce}:{bearer}"))[..48])
}

/// Gives this key to the server's first admin, who is made now if there is none.
pub fn give_founder_key(tx: &mut Tx, handle: &Name, key_name: &Name, secret: &str, now: Time) -> Result<()> {
    person::lock_all(tx)?;
    let founder = match person::founder(tx)? {
        Some(founder) => Some(founder),
        None => person::insert(tx, handle, PersonRole::Admin, now)?,
    };
    let person = founder.ok_or_else(|| Error::internal("the server has people and no admin"))?.id;
    let keys = key::keys(tx, person)?;
    let name = key_name.numbered().find(|name| keys.iter().all(|(_, key)| key.name != *name));
    let key = Key {
        name: name.unwrap_or_else(|| key_name.clone()),
        created_at: now,
        expires_at: None,
        made_with: None,
        secret: None,
    };
    key::insert_key(tx, person, &key, &sha256(secret), None)?;
    Ok(())
}

pub fn me(tx: &mut Tx, call: &Admitted<AnyMember>) -> Result<Me> {
    describe_caller(tx, call)
}

fn callers_key_name(call: &Call) -> Option<Name> {
    if let Principal::Key(name) = &call.caller.principal { Some(name.clone()) } else { None }
}

fn describe_caller(tx: &mut Tx, call: &Call) -> Result<Me> {
    let access = call.agent().map(|_| access::enter_as_agent(tx, call, Lock::None)).transpose()?;
    let agent = access.map(|access| agent::view(&access.board, &access.me, call.now));
    let person::Person { handle, midturn, others, .. } = call.caller.person.clone();
    let role = if call.is_admin() { PersonRole::Admin } else { PersonRole::Member };
    Ok(Me { handle, role, key: callers_key_name(call), team: call.settings.url.is_some(), midturn, others, agent })
}

pub fn change_me(tx: &mut Tx, call: &Admitted<AnyPerson>, MeChange { midturn, others }: MeChange) -> Result<Me> {
    let person = call.caller.person.id;
    person::update_delivery(tx, person, midturn, others)?;
    for board in store::board::of_person(tx, person)? {
        for member in store::retirement::unretired(tx, board.id)?.iter().filter(|member| member.person == person) {
            tx.announce(Change::Seat { board: board.id, member: member.id });
        }
    }
    let before = describe_caller(tx, call)?;
    Ok(Me { midturn: midturn.unwrap_or(before.midturn), others: others.unwrap_or(before.others), ..before })
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyPerson>) -> Result<Keys> {
    Ok(Keys { keys: key::keys(tx, call.caller.person.id)?.into_iter().map(|(_, key)| key).collect() })
}

pub fn create(tx: &mut Tx, call: &Admitted<KeyOnly>, bearer: &str, new: NewKey) -> Result<SecretReply<Key>> {
    let NewKey { name, ttl_seconds } = new;
    if ttl_seconds == Some(0) {
        return Err(Error::new(
            Code::InvalidRequest,
            "A key lasts a second or more.",
            "aboard keys create NAME --ttl 30d",
        ));
    }
    let asked = ttl_seconds.map(|seconds| call.now + Duration::from_secs(seconds.into()));
    let expires_at = asked.into_iter().chain(call.caller.expires_at).min();
    let nonce = call.random("key");
    // Otherwise a revocation of all that this key has made could miss the new one.
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    let key = Key { name, created_at: call.now, expires_at, made_with: callers_key_name(call), secret: None };
    let hash = sha256(derive_secret(KEY_PREFIX, bearer, &nonce));
    if !key::insert_key(tx, call.caller.person.id, &key, &hash, Some(call.caller.id))? {
        let message = format!("You already have a key called {}.", key.name);
        let hint = format!("aboard keys revoke {}", key.name);
        return Err(Error::new(Code::NameTaken, message, hint));
    }
    Ok(SecretReply { reply: key, nonce })
}

pub fn revoke(tx: &mut Tx, call: &Admitted<KeyOnly>, name: &Name, asked: KeyRevocation) -> Result<OneKey> {
    let with_all = asked.all == Some(true);
    let keys = key::keys(tx, call.caller.person.id)?;
    let is_in_force = keys.iter().any(|(_, key)| key.name == *name);
    let Some((id, key)) = key::last_named(tx, call.caller.person.id, name)?.filter(|_| is_in_force || with_all) else {
        let nearest = name.nearest(keys.iter().map(|(_, key)| &key.name)).map(Name::to_string);
        let message = format!("You have no key called {name}.");
        return Err(Error::missing(Code::KeyNotFound, message, nearest, "aboard keys"));
    };
    if id == call.caller.id {
        let message = format!("{name} is the key that this request is made with, and revoking it would lock you out.");
        return Err(Error::new(Code::Forbidden, message, "Revoke it with another key."));
    }
    // Two keys that revoke each other at once would lock their person out.
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    ending::credential(tx, call, id)?;
    Ok(OneKey { key, made: Some(made_with(tx, call, id, with_all)?) })
}

/// Finds all that goes back to a key, and with `revokes` ends the caller's own keys and invites among that.
fn made_with(tx: &mut Tx, call: &Call, key: CredentialId, revokes: bool) -> Result<MadeWithKey> {
    let me = call.caller.person.id;
    let mut made = MadeWithKey { revoked: revokes, ..MadeWithKey::default() };
    let mut own_makers = vec![key];
    let mut to_follow = vec![key];
    while let Some(maker) = to_follow.pop() {
        // The caller has shown that they hold this key, as after they have replaced an old key with a new one.
        for found in key::made_with(tx, maker)?.into_iter().filter(|found| found.id != call.caller.id) {
            to_follow.push(found.id);
            if found.person == me {
                own_makers.push(found.id);
                made.keys.extend((!found.revoked).then_some(found.name));
            } else if !person::is_removed(tx, found.person)? {
                made.people.push(person::by_id(tx, found.person)?.handle);
            }
        }
    }
    made.people.sort();
    made.people.dedup();
    let mut invites = store::person_invite::open(tx, call.now)?;
    invites.retain(|invite| invite.made_with.is_some_and(|maker| own_makers.contains(&maker)));
    if revokes {
        for invite in &invites {
            store::person_invite::delete(tx, &invite.hash)?;
        }
        for id in own_makers {
            ending::credential(tx, call, id)?;
        }
    }
    made.invites = invites.into_iter().map(person_invite::view).collect();
    Ok(made)
}
