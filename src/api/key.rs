//! A person's keys.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::{Name, Time};

/// A person's credential for the API.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Key {
    pub name: Name,
    pub created_at: Time,
    pub expires_at: Option<Time>,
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
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Keys {
    pub keys: Vec<Key>,
}
