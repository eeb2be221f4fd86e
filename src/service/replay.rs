//! Idempotency keys: a write that is sent twice takes effect once.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Call;
use crate::api::{Code, Error, Result};
use crate::store::{Tx, replay};

pub const HONOURED_FOR: Duration = Duration::from_hours(24);

pub struct Ticket {
    pub key: String,
    /// A hash of the request that the key came with.
    pub fingerprint: String,
}

/// What `act` gives is stored with its changes, so it must hold no secret and no message body.
pub fn once<T: Serialize + DeserializeOwned>(
    tx: &mut Tx,
    call: &Call,
    ticket: Option<&Ticket>,
    act: impl FnOnce(&mut Tx) -> Result<T>,
) -> Result<T> {
    let Some(Ticket { key, fingerprint }) = ticket else { return act(tx) };
    match replay::find(tx, call.caller.id, key, call.now - HONOURED_FOR)? {
        Some((earlier, reply)) if earlier == *fingerprint => serde_json::from_str(&reply).map_err(Error::internal),
        Some(_) => Err(Error::new(
            Code::IdempotencyKeyReused,
            "That Idempotency-Key came with a different request before.",
            "Use a new key for each new request.",
        )),
        None => {
            let result = act(tx)?;
            let reply = serde_json::to_string(&result).map_err(Error::internal)?;
            replay::save(tx, call.caller.id, key, fingerprint, &reply, call.now)?;
            Ok(result)
        }
    }
}
