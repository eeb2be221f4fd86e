//! A session's line in the journal, and the reading of lines that the first release wrote.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Session;
use crate::daemon::machine::outbox::State;
use crate::daemon::machine::waker::AnyWaker;
use crate::model::Name;

/// What only the first release's lines have, and how they are told from later ones.
#[derive(Deserialize)]
struct FirstRelease {
    waker: Option<IgnoredAny>,
    #[serde(default)]
    is_headless: bool,
    turns: FirstReleaseTurns,
}

#[derive(Deserialize)]
struct FirstReleaseTurns {
    #[serde(default)]
    quick_wakes: u32,
}

/// Stands in while a line with no waker is being read. [`Session::from_journal`] then chooses the right one.
pub fn waker_to_be_chosen() -> AnyWaker {
    AnyWaker::for_harness(&Name::fixed("unknown"))
}

impl Session {
    /// None for a session with no seat, which its next hook brings back.
    pub fn journal_line(&self) -> Option<String> {
        serde_json::to_string(Some(self).filter(|session| !session.seats.is_empty())?).ok()
    }

    pub fn from_journal(line: &str) -> Option<Session> {
        let mut session: Session = serde_json::from_str(line).ok()?;
        let old: FirstRelease = serde_json::from_str(line).ok()?;
        if old.waker.is_none() {
            let harness = &session.info.key.harness;
            session.waker = AnyWaker::from_first_release(harness, old.is_headless, old.turns.quick_wakes);
            // That release remembered a failed turn only by the count of failures and the mail left unanswered.
            if let Some((failed_at, _)) = session.activity.failed_turns() {
                let unanswered = session.outbox.deliveries.in_state(State::Unanswered).flat_map(|it| &it.contents);
                session.recovery.note_work_for(unanswered.map(|(seat, _)| seat.clone()));
                session.recovery.note_failure(None, failed_at);
            }
        }
        Some(session)
    }
}
