//! Advisory locks on resources and paths.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::{Name, Time};

/// Advice between members. It stops no program from touching what it names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ResourceLock {
    pub name: String,
    pub holder: Name,
    pub expires_at: Time,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLock {
    /// A resource, or a path from the top of the project. Taking one's own lock again renews it.
    pub name: String,
    /// 30 minutes by default; at most 7 days.
    pub ttl_seconds: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlock {
    pub name: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PlaceInQueue {
    /// How many others wait for the same lock, and asked first.
    pub ahead: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneLock {
    pub lock: ResourceLock,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Locks {
    pub locks: Vec<ResourceLock>,
}
