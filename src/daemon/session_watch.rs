//! Noticing what no hook tells: that a harness was killed, or that a closed session was resumed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::driver::Daemon;
use super::machine::{HarnessFolder, Input, Machine};
use crate::harness::{self, session_note};
use crate::home::{self, files};
use crate::model::Time;

/// The longest that a resumed session can go unnoticed, where the harness's folder gives no sign of it.
const LONGEST_SEARCH_INTERVAL: Duration = Duration::from_mins(1);

/// Closes the sessions of harnesses that were killed.
pub fn close_dead_sessions(daemon: &Arc<Daemon>) {
    for process in daemon.inspect(Machine::processes).into_iter().filter(|process| !process.is_alive()) {
        daemon.feed(Input::Died(process));
    }
}

/// Closes the sessions whose last hook found no daemon, and left a note.
pub fn close_ended_sessions(daemon: &Arc<Daemon>) {
    for session in daemon.inspect(Machine::session_keys) {
        let note = session_note::path(&daemon.home, &session, session_note::ENDED);
        if note.exists() {
            daemon.feed(Input::Ended(session));
            let _ = files::remove(&note);
        }
    }
}

/// Reopens the sessions that were resumed with no hook to say so.
#[derive(Default)]
pub struct ResumeSearch {
    last_asked_at: BTreeMap<HarnessFolder, Time>,
}

impl ResumeSearch {
    /// The longer a session has been closed, the less often its harness is asked about it.
    pub fn round(&mut self, daemon: &Arc<Daemon>) {
        let folders = daemon.inspect(Machine::folders_to_search);
        self.last_asked_at.retain(|folder, _| folders.contains_key(folder));
        for (folder, closed_at) in folders {
            let Some(pusher) = harness::named(&folder.harness).and_then(|harness| harness.waking()?.pusher()) else {
                continue;
            };
            let now = home::now();
            let interval = (now.since(closed_at) / 2).min(LONGEST_SEARCH_INTERVAL);
            let is_due = self.last_asked_at.get(&folder).is_none_or(|at| now >= *at + interval || now < *at);
            if is_due || pusher.has_just_opened_a_session(&folder.path) {
                let ids = pusher.open_sessions(&folder.path);
                daemon.feed(Input::Listed { harness: folder.harness.clone(), ids });
                self.last_asked_at.insert(folder, now);
            }
        }
    }
}
