//! What a daemon tells of a session beyond its presence, so that the server can say why it stands still.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::PermissionRequest;
use crate::model::{Time, words};

/// The most bytes in an agent's last words, in one thing that it was refused, and in a failure's reason.
pub const MAX_WORDS: usize = 2000;
/// The most refusals, and the most requests, that are told of one session.
pub const MAX_TOLD: usize = 8;

words! {
    /// What a session that is `waiting` has open.
    Dialog {
        Permission = "permission",
        /// The model has asked its person something.
        Question = "question",
        /// A menu of the harness's own.
        Menu = "menu",
    }
}

/// Only the agent's own person is ever shown the words in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SessionDetail {
    /// By the daemon's clock, so it only tells one rest from the next. It is left out while the session works.
    pub last_turn_end: Option<Time>,
    /// A runner drives it, so nothing reaches it in the middle of a turn.
    pub headless: bool,
    /// Nothing can start a turn in it, so mail that finds it idle waits for its next prompt.
    pub no_idle_wake: bool,
    /// Work in the background will start its next turn.
    pub background_work: bool,
    pub dialog: Option<Dialog>,
    /// Set from a failed model call until the model answers again.
    pub failure: Option<ModelFailure>,
    /// The end of its last reply, or the question that it has open.
    pub last_words: Option<String>,
    /// What it was refused in its last turn.
    pub refused: Vec<String>,
    pub requests: Vec<PermissionRequest>,
    /// Its machine keeps words and requests from this server.
    pub withheld: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ModelFailure {
    /// In the harness's words.
    pub why: Option<String>,
    /// When the daemon restarts the turn. Null if it will not, or is doing so now.
    pub next_try: Option<Time>,
}

impl SessionDetail {
    /// Takes out all that an agent or its harness wrote.
    pub fn withhold_words(&mut self) {
        self.last_words = None;
        self.refused.clear();
        self.requests.clear();
        if let Some(failure) = &mut self.failure {
            failure.why = None;
        }
        self.withheld = true;
    }
}
