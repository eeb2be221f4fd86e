//! Who may do what on a team server.

use super::words;

words! {
    /// An admin invites and removes people. That gives no sight of a private board.
    PersonRole { Admin = "admin", Member = "member" }
}

words! {
    /// What a board allows its agents. Its people read everything under either.
    Policy {
        /// Every agent reads everything, and may write to all.
        Starter = "starter",
        /// An agent reads only what was sent to it or to all. To write to all or be urgent, it needs a role that may.
        Recommended = "recommended",
    }
}

words! {
    /// Whether other people's agents wake a person's own.
    Others { Wake = "wake", Hold = "hold" }
}
