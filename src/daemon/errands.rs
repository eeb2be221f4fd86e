//! The daemon's dealings with the harnesses and their processes.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::driver::Daemon;
use super::machine::{Errand, Input, Machine};
use crate::api::Code;
use crate::control::SessionInfo;
use crate::harness;

/// Does one harness's errands.
pub fn work(daemon: &Arc<Daemon>, errands: &Receiver<(SessionInfo, Errand)>) {
    errands.iter().filter_map(|errand| run(daemon, errand)).for_each(|input| daemon.feed(input));
}

fn run(daemon: &Daemon, (session, errand): (SessionInfo, Errand)) -> Option<Input> {
    let harness = harness::named(&session.key.harness)?;
    match errand {
        Errand::Probe { ticket, key } => {
            let probe = harness.probe(&session, key.as_deref());
            Some(Input::Probed { session: session.key, ticket, probe })
        }
        Errand::Push { key, text } => {
            let error = harness.pusher()?.push(&session, &key, &text).err()?;
            tracing::warn!("push failed session={}: {error}", session.key);
            // After any other error the wake may have gone through, and a probe finds out.
            (error.code == Code::WakeRefused).then_some(Input::PushRefused { session: session.key, key })
        }
        Errand::Ring => {
            harness.ring(&session, &daemon.home);
            None
        }
    }
}

/// Closes the sessions of harnesses that were killed.
pub fn bury_the_dead(daemon: &Arc<Daemon>) {
    for process in daemon.look(Machine::processes).into_iter().filter(|process| !process.is_alive()) {
        daemon.feed(Input::Died(process));
    }
}

/// Reopens the sessions that were resumed with no hook to say so.
pub fn find_the_resumed(daemon: &Arc<Daemon>) {
    for (name, folder) in daemon.look(Machine::haunts) {
        if let Some(pusher) = harness::named(&name).and_then(|harness| harness.pusher()) {
            daemon.feed(Input::Listed { harness: name, ids: pusher.open_sessions(&folder) });
        }
    }
}
