//! What takes a server's space, and how long it keeps what may expire.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::Name;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct StorageUsage {
    /// The whole database on disk, with its indexes.
    pub database_bytes: i64,
    /// How much of that is free for new rows. Null on PostgreSQL.
    pub free_bytes: Option<i64>,
    /// The largest first. The last may stand for all the others.
    pub boards: Vec<BoardUsage>,
    /// The largest first.
    pub histories: Vec<HistoryUsage>,
    pub retention: Retention,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct BoardUsage {
    /// Null for the sum of the small boards, and of the private ones that the caller is not on.
    pub board: Option<Name>,
    pub events: i64,
    /// What has been added to its record. A message is stored once more, and indexed.
    pub record_bytes: i64,
    pub diff_bytes: i64,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct HistoryUsage {
    pub person: Name,
    pub generations: i64,
    pub bytes: i64,
}

/// Null keeps them for ever. It is also stored as this.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
pub struct Retention {
    /// From when a generation of history was stored.
    pub histories_seconds: Option<u32>,
    /// From when a diff's task was accepted or cancelled.
    pub diffs_seconds: Option<u32>,
}

/// Fields that are left out stay as they are, and 0 keeps them for ever.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RetentionChange {
    pub histories_seconds: Option<u32>,
    pub diffs_seconds: Option<u32>,
    /// Change nothing, and only say what would go.
    #[serde(default)]
    pub dry_run: bool,
}

/// A retention, and what is already too old under it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Expiry {
    pub applied: bool,
    pub retention: Retention,
    pub generations: usize,
    pub diffs: usize,
    pub bytes: i64,
}
