//! Carries out the machine's requests to one harness, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::driver::Daemon;
use super::machine::{HarnessRequest, Input};
use crate::api::Code;
use crate::control::SessionInfo;
use crate::harness;

/// Makes the requests for one harness, in order.
pub fn work(daemon: &Arc<Daemon>, requests: &Receiver<(SessionInfo, HarnessRequest)>) {
    for (session, request) in requests {
        if let Some(answer) = ask(daemon, session, request) {
            daemon.feed(answer);
        }
    }
}

fn ask(daemon: &Daemon, session: SessionInfo, request: HarnessRequest) -> Option<Input> {
    let waking = harness::named(&session.key.harness)?.waking();
    match request {
        HarnessRequest::Probe(id, probe) => {
            let answer = waking.map(|waking| waking.probe(&session, &probe)).unwrap_or_default();
            Some(Input::Probed { session: session.key, id, answer })
        }
        HarnessRequest::Push { key, text } => {
            let error = waking?.pusher()?.push(&session, &key, &text).err()?;
            tracing::warn!("push failed session={}: {error}", session.key);
            // After any other error the wake may have gone through, and a probe finds out.
            (error.code == Code::WakeRefused).then_some(Input::PushRefused { session: session.key, key })
        }
        HarnessRequest::Withdraw => {
            let error = waking?.pusher()?.withdraw(&session).err()?;
            tracing::warn!("a wake could not be withdrawn session={}: {error}", session.key);
            None
        }
        HarnessRequest::RunHook => {
            waking?.request_hook(&session, &daemon.home);
            None
        }
    }
}
