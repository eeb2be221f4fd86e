//! How long a hook may keep its session waiting.
//!
//! Hooks run in every session of a harness, and most sessions never join a board. Nothing can be waiting for those, so
//! their hooks give up on a slow daemon within a second. The journal says which sessions have a seat.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{SessionInfo, SessionKey};
use crate::home::Home;

/// The promise is one second. The rest of it is left for starting and ending the process, and for noticing that the
/// time is up.
pub const UNSEATED_HOOK_TIMEOUT: Duration = Duration::from_millis(700);

pub struct HookDeadline<'a> {
    began: Instant,
    home: &'a Home,
    session: &'a SessionKey,
    /// Looked up only once the time is up, so the usual hook reads no file.
    has_seat: OnceCell<bool>,
}

impl<'a> HookDeadline<'a> {
    pub fn new(began: Instant, home: &'a Home, session: &'a SessionKey) -> HookDeadline<'a> {
        HookDeadline { began, home, session, has_seat: OnceCell::new() }
    }

    /// Never true for a session that has a seat.
    pub fn has_passed(&self) -> bool {
        if self.began.elapsed() < UNSEATED_HOOK_TIMEOUT {
            return false;
        }
        let has_seat = *self.has_seat.get_or_init(|| self.may_have_seat());
        !has_seat
    }

    pub fn may_have_seat(&self) -> bool {
        #[derive(Deserialize)]
        struct Line {
            info: SessionInfo,
        }
        let Ok(journal) = std::fs::read(self.home.journal()) else {
            // If the journal has just been deleted, any session may have a seat.
            return self.home.had_sessions_file().exists();
        };
        let is_of_session = |line| serde_json::from_slice(line).is_ok_and(|line: Line| line.info.key == *self.session);
        journal.rsplit(|byte| *byte == b'\n').any(is_of_session)
    }
}
