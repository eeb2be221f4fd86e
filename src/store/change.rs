//! What the store tells the server of each commit, so that the server can tell its streams.
//!
//! PostgreSQL's replicas pass these to each other as JSON, so the names of variants and fields are part of the format.

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::id::{BoardId, DeviceId, MemberId, PersonId};

/// One thing that a commit changed. It says only where to look, and not what is there now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    /// An event was appended to a board's record.
    Recorded { board: BoardId, seq: Seq },
    /// A member's inbox, settings or session changed.
    Seat { board: BoardId, member: MemberId },
    /// An agent went to work, went idle or went away.
    Presence { board: BoardId, member: MemberId },
    /// A member was handed messages, or received them.
    Receipts { board: BoardId, member: MemberId },
    /// A device, or the work that waits for it, changed.
    Device { person: PersonId, device: DeviceId },
    /// Some credential of this person's, or of their agents', no longer works.
    Revoked { person: PersonId },
}

#[derive(Serialize, Deserialize)]
pub enum FeedEvent {
    /// Each board's commits arrive in order, whichever replica made them.
    Committed(Vec<Change>),
    /// Commits may have gone unreported, so anything may have changed.
    Missed,
}

/// Whoever is told of commits. It is called on one of the store's own threads.
pub type Feed = Box<dyn Fn(FeedEvent) + Send>;
