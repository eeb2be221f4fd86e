//! A person's keys.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::PersonInvite;
use crate::model::{Name, Time};

/// A person's credential for the API.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Key {
    pub name: Name,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    /// The key of the same person that this one was made with, if that is known. It may have been revoked since.
    #[serde(default)]
    pub made_with: Option<Name>,
    /// Given only when the key is made. The server keeps its hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub name: Name,
    /// By default it does not expire. It never outlasts the key that makes it.
    pub ttl_seconds: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneKey {
    pub key: Key,
    /// Given when a key is revoked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made: Option<MadeWithKey>,
}

/// What was made with a key, or with a key that was, and does not end with it by itself.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct MadeWithKey {
    /// The key that the request bears is never among them, and nor is what was made with that.
    pub keys: Vec<Name>,
    pub invites: Vec<PersonInvite>,
    /// Those who came to the server through its invites. They are never removed with it.
    pub people: Vec<Name>,
    /// Whether `keys` and `invites` have been revoked too.
    pub revoked: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct KeyRevocation {
    /// Also revoke the keys and invites that were made with it. Then the key may be one that has ended already.
    pub all: Option<bool>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Keys {
    pub keys: Vec<Key>,
}
