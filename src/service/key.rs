//! People and their keys.

use serde::{Deserialize, Serialize};

use super::access::{self, person_only};
use super::{Call, agent};
use crate::api::{Code, Error, Key, Keys, Me, MeChange, NewKey, OneKey, Result};
use crate::model::chain::sha256;
use crate::model::{Name, Time};
use crate::store::board::Lock;
use crate::store::{self, Change, Tx, key, person};

pub const KEY_PREFIX: &str = "aboard_key_";
pub const TOKEN_PREFIX: &str = "aboard_agent_";

/// A reply that is to carry a new secret.
///
/// The secret is derived from the caller's own and this nonce. So a retry can be given the same one, although the
/// database never holds it.
#[derive(Serialize, Deserialize)]
pub struct Minted<T> {
    pub reply: T,
    pub nonce: String,
}

pub fn secret(prefix: &str, bearer: &str, nonce: &str) -> String {
    format!("{prefix}{}", &sha256(format!("{nonce}:{bearer}"))[..48])
}

/// Gives the server's first person, made now if need be, this key.
pub fn found(tx: &mut Tx, handle: &Name, key_name: &Name, secret: &str, now: Time) -> Result<()> {
    let person = match person::founder(tx)? {
        Some(person) => person.id,
        None => person::insert(tx, handle, now)?,
    };
    let keys = key::keys(tx, person)?;
    let free = key_name.numbered().find(|name| keys.iter().all(|(_, key)| key.name != *name));
    key::insert_key(tx, person, &free.unwrap_or_else(|| key_name.clone()), &sha256(secret), now)
}

pub fn me(tx: &mut Tx, call: &Call) -> Result<Me> {
    let place = call.caller.agent.map(|_| access::enter_as_agent(tx, call, Lock::None)).transpose()?;
    let agent = place.map(|place| agent::view(&place.board, &place.me, call.now));
    Ok(Me { handle: call.caller.person.handle.clone(), midturn: call.caller.person.midturn, agent })
}

pub fn change_me(tx: &mut Tx, call: &Call, change: MeChange) -> Result<Me> {
    person_only(call, "change the mid-turn policy")?;
    let person = person::Person { midturn: change.midturn, ..call.caller.person.clone() };
    person::update(tx, &person)?;
    for board in access::boards(tx, call)? {
        for member in store::agent::on_board(tx, board.id)?.iter().filter(|member| member.person == person.id) {
            tx.announce(Change::Seat { board: board.id, member: member.id });
        }
    }
    Ok(Me { handle: person.handle, midturn: person.midturn, agent: None })
}

pub fn list(tx: &mut Tx, call: &Call) -> Result<Keys> {
    person_only(call, "list keys")?;
    Ok(Keys { keys: key::keys(tx, call.caller.person.id)?.into_iter().map(|(_, key)| key).collect() })
}

pub fn create(tx: &mut Tx, call: &Call, bearer: &str, new: NewKey) -> Result<Minted<Key>> {
    person_only(call, "make a key")?;
    let name = new.name;
    if list(tx, call)?.keys.iter().any(|key| key.name == name) {
        return Err(Error::new(
            Code::NameTaken,
            format!("You already have a key called {name}."),
            format!("aboard keys revoke {name}"),
        ));
    }
    let nonce = call.random("key");
    key::insert_key(tx, call.caller.person.id, &name, &sha256(secret(KEY_PREFIX, bearer, &nonce)), call.now)?;
    Ok(Minted { reply: Key { name, created_at: call.now, secret: None }, nonce })
}

pub fn revoke(tx: &mut Tx, call: &Call, name: &Name) -> Result<OneKey> {
    person_only(call, "revoke a key")?;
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
    key::revoke_key(tx, id)?;
    Ok(OneKey { key })
}
