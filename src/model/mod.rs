//! The rules of a board. Nothing here does I/O or reads a clock.

pub mod backoff;
pub mod brake;
pub mod chain;
pub mod dispatch;
pub mod id;
pub mod join;
pub mod lenient_json;
pub mod lock;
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

/// A place in one board's record.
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
