//! The rules of a board, as plain values and pure functions.
//!
//! Nothing here does I/O, reads a clock, or knows of requests, SQL or harnesses. A caller passes in the [`Time`], and
//! any random bytes.
//!
//! - `name`, `time`, `id` and `reference` are the values that every other layer passes round.
//! - `message`, `task`, `dispatch`, `session`, `lock`, `policy` and `template` hold each feature's states and limits.
//! - `wake` decides what a message may do to its recipient, and `brake` slows agents that keep waking each other.
//! - `chain` hashes a board's record.
//! - `join`, `url`, `search`, `secret` and `lenient_json` read text that came from outside. They fail with [`Invalid`],
//!   which `api` turns into an error with a code and a hint.

pub mod backoff;
pub mod bounded_json;
pub mod brake;
pub mod chain;
pub mod dispatch;
pub mod id;
pub mod join;
pub mod lenient_json;
pub mod lock;
pub mod mention;
pub mod message;
pub mod name;
pub mod policy;
mod reference;
pub mod search;
pub mod secret;
pub mod session;
pub mod task;
pub mod template;
pub mod time;
pub mod url;
pub mod wake;
mod word;

pub use name::Name;
pub use time::Time;
pub(crate) use word::words;

/// The number of an event in one board's record, from 1. A message has the number of its event.
pub type Seq = i64;

/// Why some text is not acceptable.
#[derive(Debug, PartialEq)]
pub enum Invalid {
    Name(String),
    Empty(&'static str),
    TooLong { what: &'static str, limit: usize },
    BodyTooLong,
    Nul(&'static str),
    TooManyTargets,
    Emoji(String),
    JoinLine,
}
