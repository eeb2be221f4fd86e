//! How far a person has read each board.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::{Name, Seq};

/// How far a person has read a board. Nobody else sees it, and it marks nothing as received.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Bookmark {
    pub board: Name,
    /// 0 until it is first moved.
    pub seq: Seq,
    /// How many messages follow it, counted up to 100.
    pub unread: i64,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BookmarkChange {
    /// A bookmark only moves forwards, and no further than the board's head.
    pub seq: Seq,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneBookmark {
    pub bookmark: Bookmark,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Bookmarks {
    pub bookmarks: Vec<Bookmark>,
}
