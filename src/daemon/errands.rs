//! The daemon's dealings with the harnesses and their processes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::driver::Daemon;
use super::machine::{HarnessFolder, HarnessRequest, Input, Machine};
use crate::api::Code;
use crate::control::{SessionInfo, SessionKey};
use crate::harness::{self, Pusher};
use crate::home;
use crate::model::Time;

/// The longest that a resumed session can go unnoticed, where the harness's folder gives no sign of it.
const LONGEST_SEARCH_INTERVAL: Duration = Duration::from_mins(1);

/// Makes the requests for one harness, in order.
pub fn work(daemon: &Arc<Daemon>, requests: &Receiver<(SessionInfo, HarnessRequest)>) {
    let mut with_stale_wakes = BTreeSet::new();
    for (session, request) in requests {
        if let Some(answer) = ask(daemon, session, request, &mut with_stale_wakes) {
            daemon.feed(answer);
        }
    }
}

/// `with_stale_wakes` are the sessions whose queues may still hold a wake that could not be withdrawn.
fn ask(
    daemon: &Daemon,
    session: SessionInfo,
    request: HarnessRequest,
    with_stale_wakes: &mut BTreeSet<SessionKey>,
) -> Option<Input> {
    let waking = harness::named(&session.key.harness)?.waking();
    match request {
        HarnessRequest::Probe(id, probe) => {
            let answer = waking.map(|waking| waking.probe(&session, &probe)).unwrap_or_default();
            Some(Input::Probed { session: session.key, id, answer })
        }
        HarnessRequest::Push { key, text } => {
            if with_stale_wakes.remove(&session.key) {
                // If this fails too, the push still goes. A marked second copy is better than a deaf session.
                withdraw(waking?.pusher()?, &session);
            }
            let error = waking?.pusher()?.push(&session, &key, &text).err()?;
            tracing::warn!("push failed session={}: {error}", session.key);
            // After any other error the wake may have gone through, and a probe finds out.
            (error.code == Code::WakeRefused).then_some(Input::PushRefused { session: session.key, key })
        }
        HarnessRequest::Withdraw => {
            if !withdraw(waking?.pusher()?, &session) {
                with_stale_wakes.insert(session.key);
            }
            None
        }
        HarnessRequest::RunHook => {
            waking?.request_hook(&session, &daemon.home);
            None
        }
    }
}

/// False if it failed.
fn withdraw(pusher: &dyn Pusher, session: &SessionInfo) -> bool {
    let outcome = pusher.withdraw(session);
    outcome
        .inspect_err(|error| tracing::warn!("a wake could not be withdrawn session={}: {error}", session.key))
        .is_ok()
}

/// Closes the sessions of harnesses that were killed.
pub fn bury_the_dead(daemon: &Arc<Daemon>) {
    for process in daemon.look(Machine::processes).into_iter().filter(|process| !process.is_alive()) {
        daemon.feed(Input::Died(process));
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
        let folders = daemon.look(Machine::folders_to_search);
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
