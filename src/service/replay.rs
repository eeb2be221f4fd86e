//! Idempotency keys: a write that is sent twice takes effect once.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::gate::Admitted;
use crate::api::{Code, Error, Result};
use crate::model::chain::sha256;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time};
use crate::store::{PersonId, Tx, replay};

const HONOURED_FOR: Duration = Duration::from_hours(24);

#[derive(Clone)]
pub struct IdempotencyKey {
    pub key: String,
    /// A hash of the route that the key came with, and then one of the body.
    fingerprint: String,
}

/// The length of a fingerprint's first part.
const ROUTE_HASH: u32 = 32;

impl IdempotencyKey {
    pub fn new(key: String, route: &str, body: &[u8]) -> IdempotencyKey {
        let length = ROUTE_HASH as usize;
        let fingerprint = format!("{}{}", &sha256(route)[..length], &sha256(body)[..length]);
        IdempotencyKey { key, fingerprint }
    }
}

/// The stored reply to a post.
#[derive(Serialize, Deserialize)]
pub struct PostedAt(pub Name, pub Seq);

/// Cuts the body's hash off a retracted post's fingerprint, since the body could be guessed from it. The key stays,
/// so that a late retry does not post the message again.
pub(super) fn forget_request(tx: &mut Tx, sender: PersonId, reply: &PostedAt) -> Result<()> {
    replay::cut_fingerprint(tx, sender, &serde_json::to_string(reply).map_err(Error::internal)?, ROUTE_HASH)
}

/// Stands for a stored reply that held retracted text.
const WITHDRAWN_REPLY: &str = "withdrawn";

/// Withdraws the stored replies that hold a task's text. Their keys stay, so that a late retry changes nothing.
pub(super) fn forget_task(tx: &mut Tx, board: &Name, task: TaskRef) -> Result<()> {
    let start_of_task = format!(r#"{{"ref":"{task}","board":"{board}""#);
    replay::replace_those_holding(tx, &start_of_task, WITHDRAWN_REPLY, ROUTE_HASH)
}

/// Deletes a slice of the replies that are no longer honoured. False if there were none.
pub fn forget_old(tx: &mut Tx, now: Time) -> Result<bool> {
    tx.waive_locks();
    replay::forget_some(tx, now - HONOURED_FOR)
}

/// What `act` gives is stored with its changes, so it must hold no secret and no message body.
pub fn once<A, T: Serialize + DeserializeOwned>(
    tx: &mut Tx,
    call: &Admitted<A>,
    idempotency: Option<&IdempotencyKey>,
    act: impl FnOnce(&mut Tx) -> Result<T>,
) -> Result<T> {
    let Some(IdempotencyKey { key, fingerprint }) = idempotency else { return act(tx) };
    match replay::find(tx, call.caller.id, key, call.now - HONOURED_FOR)? {
        Some((earlier, reply)) if fingerprint.starts_with(&earlier) && reply == WITHDRAWN_REPLY => {
            let message = "That request was carried out, and some of the task's text has been retracted since.";
            Err(Error::new(Code::TaskChanged, message, "Read the task again."))
        }
        Some((earlier, reply)) if fingerprint.starts_with(&earlier) => {
            serde_json::from_str(&reply).map_err(Error::internal)
        }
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
