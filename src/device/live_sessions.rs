//! Which sessions are open now, as the harnesses and their hooks report it. A file's age is never used.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Device;
use super::enrolment::Enrolment;
use super::transcript_dir::TranscriptDir;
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
        for (key, live) in (self.known_sessions)() {
            let id = key.native_id().to_owned();
            found.insert(SessionKey { id, ..key }, live);
        }
        for dir in TranscriptDir::all(enrolment) {
            for (id, live) in dir.transcripts.open_sessions(dir.folder) {
                let known = found.entry(SessionKey { harness: dir.harness.clone(), id }).or_insert(live);
                if known.source != StateSource::Runner {
                    *known = live;
                }
            }
        }
        found
    }
}
