//! Noticing a pooler, such as PgBouncer in transaction mode, that passes PostgreSQL's sessions from client to client.
//!
//! Behind one, our prepared statements would go missing, `LISTEN` would hear nothing, and our settings would slow down
//! other programs' queries. No pooler announces its mode, so we ask which session answers. That changes nothing.

use std::collections::HashSet;

use super::errors;
use super::session::Session;
use crate::api::{Code, Error, Result};

/// A process's number alone could recur on another host of the same URL.
const SELECT_SESSION: &str = "SELECT pg_backend_pid() || ' ' || extract(epoch FROM pg_postmaster_start_time())";
/// A busy pooler may hand the same session back by chance, but hardly every time.
const ROUNDS: usize = 4;

/// Refuses unless each of two connections keeps a session, and that is not the other's.
pub fn require_own_sessions(one: &mut Session, other: &mut Session) -> Result<()> {
    let mut seen_by_one = HashSet::new();
    let mut seen_by_other = HashSet::new();
    for _ in 0..ROUNDS {
        // Asking twice in a row catches a pooler that takes its sessions in turn.
        seen_by_one.insert(session_of(one)?);
        seen_by_one.insert(session_of(one)?);
        seen_by_other.insert(session_of(other)?);
    }
    if seen_by_one.len() == 1 && seen_by_other.len() == 1 && seen_by_one != seen_by_other {
        return Ok(());
    }
    Err(Error::new(
        Code::DatabasePoolerUnsupported,
        "The database's URL leads to a pooler that shares sessions between its clients. Nothing was changed.",
        "Use PostgreSQL's own port, or a pool in session mode: for PgBouncer, pool_mode=session.",
    ))
}

/// By a simple query, since a prepared one would stay behind in a shared session.
fn session_of(session: &mut Session) -> Result<Option<String>> {
    session.script(SELECT_SESSION).map_err(|cause| errors::in_our_words(&cause))
}
