//! aboard's own releases: finding the latest, hearing of it unasked, and putting it in place of this program.
//!
//! It knows nothing of boards or sessions, sends no credential, and restarts nothing: the new program replaces the
//! running server and daemon when it first needs them.
//!
//! [`Source`] is where releases are published, and [`Installed`] the files of this one. `aboard upgrade` downloads from
//! the first and replaces the second. [`check`] asks the source once a day, in the background.

pub mod check;
mod installed;
mod source;

pub use installed::Installed;
pub use source::Source;

use crate::api::{Code, Error};
use crate::harness::executable::Version;
use crate::home::VERSION;

/// As in an archive's name: `linux-x86_64`.
pub fn platform() -> String {
    format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH)
}

pub fn is_newer(version: Version) -> bool {
    Version::parse(VERSION).is_some_and(|ours| version > ours)
}

fn invalid_release(why: impl std::fmt::Display) -> Error {
    Error::new(Code::ReleaseInvalid, format!("{why}. Nothing was changed."), "Try again later, or build from source.")
}
