//! Signing a browser in and out.
//!
//! A sign-in code and a session are each a credential that is made with a key, and ends with it. What is hashed for
//! them holds a line break, which no header can, so neither works as a bearer token.

use std::time::Duration;

use super::access;
use super::ending;
use super::gate::{Admitted, BrowserOnly, KeyOnly};
use super::key::{SecretReply, derive_secret};
use crate::api::{Code, Error, Result, SignedOut};
use crate::model::Time;
use crate::model::chain::sha256;
use crate::store::Tx;
use crate::store::key::{self, CredentialId};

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

fn insert(tx: &mut Tx, call: &Admitted<KeyOnly>, hash: &str, lasts: Duration) -> Result<Time> {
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

pub fn create_code(tx: &mut Tx, call: &Admitted<KeyOnly>, bearer: &str) -> Result<SecretReply<Time>> {
    let nonce = call.random("browser");
    Ok(SecretReply { reply: insert(tx, call, &code_hash(&code(bearer, &nonce)), CODE_LASTS)?, nonce })
}

/// Gives the session's end.
pub fn sign_in_with_key(tx: &mut Tx, call: &Admitted<KeyOnly>, credential: &str) -> Result<Time> {
    insert(tx, call, &sha256(credential), SESSION_LASTS)
}

fn spent_code() -> Error {
    Error::new(Code::BrowserLinkInvalid, "That link has been used, or has expired.", "aboard open")
}

pub fn find_code(tx: &mut Tx, code: &str, now: Time) -> Result<CredentialId> {
    let found = key::by_hash(tx, &code_hash(code))?.filter(|found| found.expires_at.is_some_and(|at| at > now));
    found.map(|found| found.id).ok_or_else(spent_code)
}

/// The sign-in code becomes the session, and so cannot be used again.
pub fn sign_in_with_code(tx: &mut Tx, code: &str, credential: &str, now: Time) -> Result<Time> {
    let id = find_code(tx, code, now)?;
    let expires_at = earlier_expiry(now + SESSION_LASTS, key::makers_end(tx, id)?);
    key::exchange(tx, &code_hash(code), &sha256(credential), expires_at)?.then_some(expires_at).ok_or_else(spent_code)
}

pub fn sign_out(tx: &mut Tx, call: &Admitted<BrowserOnly>) -> Result<SignedOut> {
    ending::credential(tx, call, call.caller.id)?;
    Ok(SignedOut {})
}
