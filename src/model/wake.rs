//! Who is woken by what, and why a message waits.

use super::words;

words! {
    /// What wakes an agent's session.
    Mode {
        Focused = "focused",
        #[serde(alias = "auto")]
        All = "all",
        Humans = "humans",
        Off = "off",
    }
}

words! {
    /// Whose messages may arrive between the steps of a turn.
    Midturn { OwnerOnly = "owner-only", MyAgents = "my-agents" }
}

words! {
    Presence {
        Working = "working",
        Idle = "idle",
        /// On a permission prompt.
        Waiting = "waiting",
        /// Its model calls fail.
        Limited = "limited",
        NoSession = "no_session",
    }
}

words! {
    /// How much a message matters to one recipient.
    Weight {
        /// Sent to all by an agent, asking nothing.
        Ambient = "ambient",
        /// Addressed to it or its role, mentioning or answering it, a question, or urgent.
        Concerns = "concerns",
        /// Sent by a person.
        Person = "person",
    }
}

words! {
    /// What an unread message may do now.
    Standing {
        Wakes = "wakes",
        /// It wakes nobody, and is delivered with the next turn.
        Quiet = "quiet",
        /// The delivery mode holds it.
        Mode = "mode",
        Braked = "braked",
        Paused = "paused",
    }
}

words! {
    ReceiptState { Waiting = "waiting", Handed = "handed", Received = "received", Answered = "answered" }
}

words! {
    /// Why a message is still waiting.
    #[schema(as = Reason)]
    WaitReason {
        NoSession = "no_session",
        Busy = "busy",
        Quiet = "quiet",
        Mode = "mode",
        Braked = "braked",
        Paused = "paused",
        Permission = "permission",
        Limited = "limited",
        /// Its session is idle, and of a kind that cannot be woken.
        NextPrompt = "next_prompt",
        /// The recipient has left the board for good.
        Removed = "removed",
    }
}

impl Mode {
    pub fn wakes_for(self, weight: Weight) -> bool {
        match self {
            Mode::All => true,
            Mode::Focused => weight != Weight::Ambient,
            Mode::Humans => weight == Weight::Person,
            Mode::Off => false,
        }
    }
}

impl Standing {
    pub fn of(mode: Mode, weight: Weight, braked: bool, paused: bool) -> Standing {
        let would_wake = mode.wakes_for(weight);
        if would_wake && paused {
            Standing::Paused
        } else if braked {
            Standing::Braked
        } else if would_wake {
            Standing::Wakes
        } else if mode == Mode::Focused {
            Standing::Quiet
        } else {
            Standing::Mode
        }
    }

    /// None means that nothing stands in the way: the session is being woken.
    pub fn reason(self, presence: Presence) -> Option<WaitReason> {
        match (self, presence) {
            (Standing::Paused, _) => Some(WaitReason::Paused),
            (Standing::Braked, _) => Some(WaitReason::Braked),
            (Standing::Mode, _) => Some(WaitReason::Mode),
            (_, Presence::NoSession) => Some(WaitReason::NoSession),
            (Standing::Quiet, _) => Some(WaitReason::Quiet),
            (_, Presence::Working) => Some(WaitReason::Busy),
            (_, Presence::Waiting) => Some(WaitReason::Permission),
            (_, Presence::Limited) => Some(WaitReason::Limited),
            (_, Presence::Idle) => None,
        }
    }
}
