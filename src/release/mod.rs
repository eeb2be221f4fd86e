//! aboard's own releases: finding the latest, hearing of it unasked, and putting it in place of this program.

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

fn unsound(why: impl std::fmt::Display) -> Error {
    Error::new(Code::ReleaseInvalid, format!("{why}. Nothing was changed."), "Try again later, or build from source.")
}
