//! Keeps a thread running for each piece of work, so that a server or a receiver that is slow delays no other.

use std::collections::HashMap;
use std::thread::{self, JoinHandle};

use super::buttons::Buttons;
use super::notifier::Notifier;
use super::{Receiver, ntfy};
use crate::home::credentials::local;
use crate::home::{Env, Home};
use crate::model::Name;

#[derive(PartialEq, Eq, Hash)]
enum Work {
    Notify { receiver_id: String, server: Name },
    Listen { receiver_id: String },
}

pub struct Watch {
    home: Home,
    env: Env,
    threads: HashMap<Work, JoinHandle<()>>,
}

/// The servers that the person has a key for.
pub(super) fn servers(home: &Home) -> Vec<Name> {
    let known = home.team_servers().into_iter().map(|(name, _)| name).chain([local()]);
    known.filter(|server| matches!(home.key(server), Ok(Some(_)))).collect()
}

impl Watch {
    pub fn new(home: &Home, env: &Env) -> Watch {
        Watch { home: home.clone(), env: env.clone(), threads: HashMap::new() }
    }

    /// Starts whatever is missing. Each thread ends by itself when its work is over.
    pub fn round(&mut self) {
        self.threads.retain(|_, thread| !thread.is_finished());
        for receiver in Receiver::all(&self.home).unwrap_or_default() {
            for server in servers(&self.home) {
                let work = Work::Notify { receiver_id: receiver.id.clone(), server: server.clone() };
                let receiver = receiver.clone();
                self.keep_running(work, move |home, env| Notifier::run(home, env, receiver, &server));
            }
            if Buttons::of(&self.home, &receiver).are_out() {
                let work = Work::Listen { receiver_id: receiver.id.clone() };
                self.keep_running(work, move |home, env| ntfy::listen(home, env, &receiver.id));
            }
        }
    }

    fn keep_running(&mut self, work: Work, run: impl FnOnce(&Home, &Env) + Send + 'static) {
        self.threads.entry(work).or_insert_with(|| {
            let home = self.home.clone();
            let env = self.env.clone();
            thread::spawn(move || run(&home, &env))
        });
    }
}
