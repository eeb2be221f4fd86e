//! Signing a browser in and out.
//!
//! A sign-in code and a session are each a credential that is made with a key, and ends with it. What is hashed for
//! them holds a line break, which no header can, so neither works as a bearer token.

use std::time::Duration;

use super::Call;
use super::access::{self, key_only};
use super::key::{SecretReply, derive_secret};
use crate::api::{Code, Error, Result, SignedOut};
use crate::model::Time;
use crate::model::chain::sha256;
use crate::store::{Tx, key};

const CODE_LASTS: Duration = Duration::from_mins(5);
pub const SESSION_LASTS: Duration = Duration::from_hours(30 * 24);

/// What a session is authenticated by.
pub fn credential(cookie: &str, secret: &str) -> String {
    format!("session\n{cookie}\n{secret}")
}

pub fn code(bearer: &str, nonce: &str) -> String {
    derive_secret("", bearer, nonce)
}

fn code_hash(code: &str) -> String {
    sha256(format!("link\n{code}"))
}

fn insert(tx: &mut Tx, call: &Call, hash: &str, lasts: Duration) -> Result<Time> {
    key_only(call, "sign a browser in")?;
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    let expires_at = earlier_expiry(call.now + lasts, call.caller.expires_at);
    key::insert_for_browser(tx, &call.caller, hash, call.now, expires_at)?;
    Ok(expires_at)
}

fn earlier_expiry(own: Time, of_key: Option<Time>) -> Time {
    of_key.map_or(own, |of_key| of_key.min(own))
}

pub fn create_code(tx: &mut Tx, call: &Call, bearer: &str) -> Result<SecretReply<Time>> {
    let nonce = call.random("browser");
    Ok(SecretReply { reply: insert(tx, call, &code_hash(&code(bearer, &nonce)), CODE_LASTS)?, nonce })
}

/// Gives the session's end.
pub fn sign_in_with_key(tx: &mut Tx, call: &Call, credential: &str) -> Result<Time> {
    insert(tx, call, &sha256(credential), SESSION_LASTS)
}

/// The sign-in code becomes the session, and so cannot be used again.
pub fn sign_in_with_code(tx: &mut Tx, code: &str, credential: &str, now: Time) -> Result<Time> {
    let spent = || Error::new(Code::BrowserLinkInvalid, "That link has been used, or has expired.", "aboard open");
    let hash = code_hash(code);
    let stored_code = key::by_hash(tx, &hash)?
        .filter(|stored_code| stored_code.expires_at.is_some_and(|at| at > now))
        .ok_or_else(spent)?;
    let expires_at = earlier_expiry(now + SESSION_LASTS, key::makers_end(tx, stored_code.id)?);
    key::exchange(tx, &hash, &sha256(credential), expires_at)?.then_some(expires_at).ok_or_else(spent)
}

pub fn sign_out(tx: &mut Tx, call: &Call) -> Result<SignedOut> {
    if !call.caller.is_browser() {
        return Err(Error::new(Code::Forbidden, "Only a browser signs out.", "To end a key: aboard keys revoke NAME"));
    }
    key::revoke_key(tx, call.caller.id)?;
    Ok(SignedOut {})
}
