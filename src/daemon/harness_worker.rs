//! Carries out the machine's requests to one harness, on a thread of its own.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::driver::Daemon;
use super::machine::{HarnessRequest, Input};
use crate::api::Code;
use crate::control::{SessionInfo, SessionKey};
use crate::harness::{self, Pusher};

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
