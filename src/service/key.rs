//! A person's own keys and settings.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::access::{self, key_only, person_only};
use super::{Call, agent, seat};
use crate::api::{Code, Error, Key, Keys, Me, MeChange, NewKey, OneKey, Result};
use crate::model::chain::sha256;
use crate::model::policy::PersonRole;
use crate::model::{Name, Time};
use crate::store::board::Lock;
use crate::store::key::CredentialId;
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
    let key = Key { name: name.unwrap_or_else(|| key_name.clone()), created_at: now, expires_at: None, secret: None };
    key::insert_key(tx, person, &key, &sha256(secret))?;
    Ok(())
}

pub fn me(tx: &mut Tx, call: &Call) -> Result<Me> {
    let access = call.caller.agent.map(|_| access::enter_as_agent(tx, call, Lock::None)).transpose()?;
    let agent = access.map(|access| agent::view(&access.board, &access.me, call.now));
    let person::Person { handle, midturn, others, .. } = call.caller.person.clone();
    let role = if access::is_admin(call) { PersonRole::Admin } else { PersonRole::Member };
    Ok(Me { handle, role, key: call.caller.name.clone(), team: call.settings.url.is_some(), midturn, others, agent })
}

pub fn change_me(tx: &mut Tx, call: &Call, MeChange { midturn, others }: MeChange) -> Result<Me> {
    person_only(call, "change how their agents get messages")?;
    let person = call.caller.person.id;
    person::update_delivery(tx, person, midturn, others)?;
    for board in store::board::of_person(tx, person)? {
        for member in store::agent::on_board(tx, board.id)?.iter().filter(|member| member.person == person) {
            tx.announce(Change::Seat { board: board.id, member: member.id });
        }
    }
    let before = me(tx, call)?;
    Ok(Me { midturn: midturn.unwrap_or(before.midturn), others: others.unwrap_or(before.others), ..before })
}

pub fn list(tx: &mut Tx, call: &Call) -> Result<Keys> {
    person_only(call, "list keys")?;
    Ok(Keys { keys: key::keys(tx, call.caller.person.id)?.into_iter().map(|(_, key)| key).collect() })
}

pub fn create(tx: &mut Tx, call: &Call, bearer: &str, new: NewKey) -> Result<SecretReply<Key>> {
    key_only(call, "make a key")?;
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
    let key = Key { name, created_at: call.now, expires_at, secret: None };
    if !key::insert_key(tx, call.caller.person.id, &key, &sha256(derive_secret(KEY_PREFIX, bearer, &nonce)))? {
        let message = format!("You already have a key called {}.", key.name);
        let hint = format!("aboard keys revoke {}", key.name);
        return Err(Error::new(Code::NameTaken, message, hint));
    }
    Ok(SecretReply { reply: key, nonce })
}

/// Revokes a key and its tokens. An agent that is left with none loses its session.
pub(super) fn end(tx: &mut Tx, key: CredentialId, now: Time) -> Result<()> {
    for agent in key::revoke_key(tx, key)? {
        if !key::has_token(tx, agent)? {
            let found = store::agent::by_id(tx, agent)?;
            let mut member = seat::locked(tx, &found)?;
            seat::vacate(tx, &mut member, now)?;
        }
    }
    Ok(())
}

pub fn revoke(tx: &mut Tx, call: &Call, name: &Name) -> Result<OneKey> {
    key_only(call, "revoke a key")?;
    let mut keys = key::keys(tx, call.caller.person.id)?;
    let Some(at) = keys.iter().position(|(_, key)| key.name == *name) else {
        let nearest = name.nearest(keys.iter().map(|(_, key)| &key.name)).map(Name::to_string);
        return Err(Error::missing(
            Code::KeyNotFound,
            format!("You have no key called {name}."),
            nearest,
            "aboard keys",
        ));
    };
    let (id, key) = keys.swap_remove(at);
    if id == call.caller.id {
        let message = format!("{name} is the key that this request is made with, and revoking it would lock you out.");
        return Err(Error::new(Code::Forbidden, message, "Revoke it with another key."));
    }
    // Two keys that revoke each other at once would lock their person out.
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    end(tx, id, call.now)?;
    Ok(OneKey { key })
}
