//! A task's code in git: what a report says of it, and merging it.
//!
//! | File | Its job |
//! |---|---|
//! | `reader` | Asks git about a checkout that an agent may control |
//! | `report` | Gathers what a report names |
//! | `stored_diff` | The diff as a server keeps it |
//! | `merge` | Makes and checks a merge in a scratch worktree |
//! | `base` | Moves the base branch to a finished merge |

mod base;
mod merge;
mod reader;
mod report;
pub mod stored_diff;

pub use merge::{Attempt, Merger, Plan};
pub use reader::{Diff, DiffForm, Reader};
pub use report::Work;

/// A squashed commit is not in the base's history, so the message of the commit that replaces it names it.
const TRAILER: &str = "Aboard-Reported";

/// Enough of a commit's id for a person to read and for git to find.
pub fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}
