//! A harness's own session, as a device reports it.

use std::time::Duration;

use super::reference::reference;
use super::words;

/// How often a device with nothing to report says that it is there.
pub const HEARTBEAT: Duration = Duration::from_secs(30);
/// A device is fresh until it has missed three heartbeats.
pub const FRESH_FOR: Duration = Duration::from_secs(3 * HEARTBEAT.as_secs());
/// The most bytes in a folder, a branch, a remote or a project's name.
pub const MAX_FACT: usize = 1024;
/// How many pairs of a project and a harness one device allows.
pub const MAX_PERMITS: usize = 200;

reference! {
    /// Names a session on one server: `S-12`.
    SessionRef = 'S', "session", "^[Ss]-?[0-9]{1,9}$", "S-12"
}

words! {
    SessionState {
        Working = "working",
        Idle = "idle",
        /// On a permission prompt or another dialog.
        Waiting = "waiting",
        Closed = "closed",
        /// No channel of the harness says. A file's age is never taken for a state.
        Unknown = "unknown",
    }
}

impl SessionState {
    pub fn is_open(self) -> bool {
        !matches!(self, SessionState::Closed | SessionState::Unknown)
    }
}

words! {
    /// Who says what state a session is in.
    StateSource {
        /// Claude Code's list of its running sessions.
        Registry = "registry",
        /// Codex's shared app-server.
        AppServer = "app_server",
        /// The hooks or the extension that aboard has in the harness.
        Hooks = "hooks",
        /// The process of aboard's that drives it.
        Runner = "runner",
    }
}

/// Whether a harness's id is safe as an argument, in a file's name and in a URL.
pub fn is_native_id(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.len() <= 128 && text.chars().all(is_plain)
}

/// A git remote as `host/path`, however it is spelt, and without the name and password that it may hold.
/// This is no job for a URL parser: git also takes `user@host:path`.
pub fn plain_remote(url: &str) -> Option<String> {
    let url = url.trim().split(['?', '#']).next()?;
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(authority, _)| !authority.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?.to_ascii_lowercase();
    let path = path.trim_matches('/').trim_end_matches(".git");
    // An `@` further on means a password with a slash in it.
    (!host.is_empty() && !path.is_empty() && !path.contains('@')).then(|| format!("{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_has_one_spelling_and_no_password() {
        for url in [
            "https://example.com/shop/pay.git\n",
            "https://ann:s3cret@Example.com:8443/shop/pay/?token=s3cret",
            "git@example.com:shop/pay.git",
            "ssh://git@example.com:2222/shop/pay",
        ] {
            assert_eq!(plain_remote(url).as_deref(), Some("example.com/shop/pay"), "{url}");
        }
        for url in ["", "/srv/git/pay", "file:///srv/git/pay", "../a:b", "https://ann:s3/cret@example.com/pay"] {
            assert_eq!(plain_remote(url), None, "{url}");
        }
    }
}
