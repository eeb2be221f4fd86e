//! A request that a device start or message a session, and its states.

use super::reference::reference;
use super::words;

/// The most bytes in a prompt, and in as much of a reply as is kept.
pub const MAX_PROMPT: usize = 32 * 1024;
/// The most bytes in what a permission prompt asks for. A longer one is cut, and can be answered only on its device.
pub const MAX_ACTION: usize = 32 * 1024;

reference! {
    /// Names a dispatch on one server: `D-7`.
    DispatchRef = 'D', "dispatch", "^[Dd]-?[0-9]{1,9}$", "D-7"
}

words! {
    DispatchState {
        /// The server has it, and the device has yet to.
        Accepted = "accepted",
        Claimed = "claimed",
        Running = "running",
        /// On a permission prompt.
        Waiting = "waiting",
        Replied = "replied",
        Failed = "failed",
        /// By the device. Nothing was started.
        Refused = "refused",
        /// It may or may not have run. `problem` says what to check.
        Uncertain = "uncertain",
        Cancelled = "cancelled",
        /// Its device did not claim it in time. Nothing was started.
        Expired = "expired",
    }
}

impl DispatchState {
    /// Completes the sentence "D-7 …".
    pub fn phrase(self) -> String {
        match self {
            DispatchState::Replied | DispatchState::Failed | DispatchState::Expired => format!("has {self}"),
            DispatchState::Refused | DispatchState::Cancelled => format!("was {self}"),
            _ => format!("is {self}"),
        }
    }

    /// Whether the dispatch moves on with nobody's help.
    pub fn is_under_way(self) -> bool {
        matches!(self, DispatchState::Accepted | DispatchState::Claimed | DispatchState::Running)
    }

    /// Whether the dispatch's outcome is known.
    pub fn is_settled(self) -> bool {
        !self.is_under_way() && !matches!(self, DispatchState::Waiting | DispatchState::Uncertain)
    }
}

words! {
    /// How a prompt reached its session.
    #[schema(as = Route)]
    PromptRoute {
        Created = "created",
        /// The session was closed, and a new run of the harness carried it on.
        Resumed = "resumed",
        /// The session was open, and took it over its live channel.
        Attached = "attached",
    }
}
