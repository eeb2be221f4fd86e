//! Which sessions are open now, by the word of the harnesses themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Device;
use super::enrolment::Enrolment;
use crate::control::SessionKey;
use crate::harness::transcripts::LiveSession;
use crate::model::session::StateSource;

/// Gives the open sessions that the daemon knows from their hooks and runners.
pub type KnownSessions = Arc<dyn Fn() -> Vec<(SessionKey, LiveSession)> + Send + Sync>;

pub type LiveSessions = BTreeMap<SessionKey, LiveSession>;

impl Device {
    /// A runner knows best, then the harness's own channel, since its hooks leave things out.
    pub(super) fn live_sessions(&self, enrolment: &Enrolment) -> LiveSessions {
        let mut found = LiveSessions::new();
        for (key, sighted) in (self.hooked)() {
            // After `/clear`, omp's is its own id, a dot, and more.
            let id = key.id.split('.').next().unwrap_or_default().to_owned();
            found.insert(SessionKey { id, ..key }, sighted);
        }
        for shelf in enrolment.shelves() {
            for (id, sighted) in shelf.archive.open_sessions(shelf.folder) {
                let known = found.entry(SessionKey { harness: shelf.harness.clone(), id }).or_insert(sighted);
                if known.source != StateSource::Runner {
                    *known = sighted;
                }
            }
        }
        found
    }
}
