//! This machine as a device: telling a server of its sessions, and starting what its owner has allowed.
//!
//! None of it runs before `aboard device enroll`, and nothing that a server says can widen what the enrolment allows.

mod capture;
mod collector;
mod dispatcher;
pub mod enrolment;
mod generation;
pub mod journal;
mod live_sessions;
mod lookup;
mod mask;
pub mod runner;
mod transcript;

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use self::enrolment::Enrolment;
pub use self::live_sessions::KnownSessions;
use crate::api::{Code, DeviceWork, Error, Result, WorkWanted};
use crate::client::{Client, Server};
use crate::home::{Env, Home};
use crate::model::Name;

const WAIT_SECONDS: u32 = 50;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// One enrolment of this machine, as the daemon's threads share it.
#[derive(Clone)]
struct Device {
    home: Home,
    env: Env,
    server: Name,
    client: Client,
    hooked: KnownSessions,
}

impl Device {
    /// Read anew each time, so that what its owner takes back holds at once.
    fn enrolment(&self) -> Result<Enrolment> {
        Enrolment::require(&self.home, &self.server)
    }
}

/// A failure, as a receipt gives it.
fn told(error: &Error) -> String {
    format!("{} {}", error.message, error.hint).trim_end().to_owned()
}

/// Starts the threads of each enrolment. A change of credential replaces the daemon.
pub fn serve(home: &Home, env: &Env, hooked: &KnownSessions) {
    for server in Enrolment::servers(home) {
        let open =
            || Ok::<_, Error>((Server::open_in_background(&server, home, env)?, Enrolment::require(home, &server)?));
        match open() {
            Ok((connection, enrolment)) => {
                let (home, env, client) = (home.clone(), env.clone(), connection.with_credential(enrolment.secret));
                start(Arc::new(Device { home, env, server, client, hooked: hooked.clone() }));
            }
            Err(error) => tracing::warn!("this device does not report to {server}: {error}"),
        }
    }
}

/// Each has a thread, so that a long upload or a first listing holds up no dispatch.
fn start(device: Arc<Device>) {
    let ((orders, to_tend), (captures, to_upload)) = (mpsc::channel(), mpsc::channel());
    let (nudge, nudges) = mpsc::channel();
    let [collecting, tending, uploading] = [(); 3].map(|()| device.clone());
    thread::spawn(move || collector::run(&collecting, &nudges));
    thread::spawn(move || dispatcher::run(&tending, &to_tend, &nudge));
    thread::spawn(move || capture::run(&uploading, &to_upload));
    thread::spawn(move || listen(&device, &[orders, captures]));
}

/// Returns when the device has been revoked, which ends the other threads and all that they started.
fn listen(device: &Device, workers: &[Sender<DeviceWork>]) {
    let (mut unless, mut pause) = (None, FIRST_PAUSE);
    loop {
        match device.client.fetch_work(&WorkWanted { unless: unless.clone(), wait: Some(WAIT_SECONDS) }) {
            Ok(work) => {
                pause = FIRST_PAUSE;
                if unless.replace(work.version.clone()).as_ref() != Some(&work.version) {
                    workers.iter().for_each(|worker| drop(worker.send(work.clone())));
                }
            }
            Err(error) if error.code == Code::Unauthorized => {
                tracing::warn!("this device has been revoked on {}", device.server);
                return workers.iter().for_each(|worker| drop(worker.send(DeviceWork::default())));
            }
            Err(error) => {
                if pause == FIRST_PAUSE {
                    tracing::warn!("{}: {error}", device.server);
                }
                thread::sleep(pause);
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
        }
    }
}
