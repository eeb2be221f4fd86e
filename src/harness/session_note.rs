//! A small private file in which one hook of a session leaves word for a later one.

use std::path::PathBuf;

use crate::control::SessionKey;
use crate::home::Home;
use crate::model::chain::sha256;

/// The subject of the note that tells the next daemon that a session has ended. That daemon removes it.
pub const ENDED: &str = "ended";

/// `subject` tells the notes of one session apart. The hook of the session's end removes them.
pub fn path(home: &Home, session: &SessionKey, subject: &str) -> PathBuf {
    home.session_notes().join(format!("{}.{subject}", &sha256(session.to_string())[..24]))
}
