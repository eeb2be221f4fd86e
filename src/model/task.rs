//! A task's reference and states, and when one counts as stale.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::reference::reference;
use super::{Time, words};

/// The most bytes in a goal, a note, a report or a handoff.
pub const MAX_TEXT: usize = 16 * 1024;
pub const MAX_CRITERION: usize = 1000;
/// The most criteria, dependencies, assignees or links that one task has.
pub const MAX_LISTED: usize = 50;

/// What stands in place of a title, a report or a handoff that has been retracted.
pub const RETRACTED: &str = "[retracted]";

/// How long an agent may be without a session before its task is stale. It allows for a restart or a resume.
const GONE_AFTER: Duration = Duration::from_mins(10);

reference! {
    /// Names a task on one board: `T-4`.
    TaskRef = 'T', "task", "^[Tt]-?[0-9]{1,9}$", "T-4"
}

/// `T-1, T-2`
pub fn listed(references: &[impl ToString]) -> String {
    references.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

words! {
    TaskState {
        Open = "open",
        Active = "active",
        /// The task owner says that it is done. Nobody has agreed yet.
        Reported = "reported",
        Accepted = "accepted",
        Cancelled = "cancelled",
    }
}

impl TaskState {
    pub fn is_finished(self) -> bool {
        matches!(self, TaskState::Accepted | TaskState::Cancelled)
    }
}

/// Which of the ready tasks comes first: 0 is urgent, 1 high, 2 normal and 3 low.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Priority(pub u32);

impl Priority {
    const NAMES: [&str; 4] = ["urgent", "high", "normal", "low"];

    /// None for a number that is no priority.
    pub fn name(self) -> Option<&'static str> {
        Priority::NAMES.get(self.0 as usize).copied()
    }
}

impl Default for Priority {
    fn default() -> Priority {
        Priority(2)
    }
}

impl std::str::FromStr for Priority {
    type Err = &'static str;

    /// A name, or a number with or without a `P`.
    fn from_str(text: &str) -> Result<Priority, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let by_name = Priority::NAMES.iter().position(|name| *name == text).map(|at| at as u32);
        let number = by_name.or_else(|| text.strip_prefix('p').unwrap_or(&text).parse().ok());
        number.map(Priority).filter(|it| it.name().is_some()).ok_or("expected urgent, high, normal or low, or 0 to 3")
    }
}

/// Whether this is a commit's whole id, in either of git's hashes.
pub fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

words! {
    /// How far a task must be before those that need it are ready.
    ProceedAt { Accepted = "accepted", Reported = "reported" }
}

impl ProceedAt {
    pub fn is_met_by(self, state: TaskState) -> bool {
        state == TaskState::Accepted || (state == TaskState::Reported && self == ProceedAt::Reported)
    }
}

words! {
    StaleReason {
        /// Whoever should be on it has no session, or has been removed.
        Gone = "gone",
        /// The task owner has written nothing on the task or about it.
        Silent = "silent",
    }
}

/// A flag for a person to act on. It changes nothing by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stale {
    pub reason: StaleReason,
    pub since: Time,
}

impl Stale {
    /// `heard_at` is when whoever is on the task last wrote, and `away_since` when the last of them left.
    pub fn of(heard_at: Time, away_since: Option<Time>, is_owned: bool, limit: Duration, now: Time) -> Option<Stale> {
        if let Some(left_at) = away_since {
            let since = left_at.max(heard_at);
            if now.since(since) >= limit.min(GONE_AFTER) {
                return Some(Stale { reason: StaleReason::Gone, since });
            }
        }
        let is_silent = is_owned && now.since(heard_at) >= limit;
        is_silent.then_some(Stale { reason: StaleReason::Silent, since: heard_at })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_names_one_task_however_it_is_typed_and_a_bare_number_names_none() {
        for text in ["T-4", "t-4", " T4 ", "T-04"] {
            assert_eq!(text.parse(), Ok(TaskRef(4)), "{text}");
        }
        for text in ["4", "#4", "T-", "T--4", "T-+4", "T-4x", "T-4 T-5", "T-99999999999"] {
            assert!(text.parse::<TaskRef>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_owner_is_gone_after_ten_minutes_away_and_silent_after_the_limit() {
        let minute = |count: i64| Time(count * 60_000);
        let at = |now, away: Option<i64>, is_owned| {
            Stale::of(minute(0), away.map(minute), is_owned, Duration::from_hours(1), minute(now)).map(|it| it.reason)
        };
        assert_eq!([at(14, Some(5), true), at(15, Some(5), true)], [None, Some(StaleReason::Gone)]);
        assert_eq!(
            [at(59, None, true), at(60, None, true), at(60, None, false)],
            [None, Some(StaleReason::Silent), None]
        );
    }
}
