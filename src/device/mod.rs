//! This machine as a device: telling a server of its sessions, and starting what its owner has allowed.
//!
//! None of it runs before `aboard device enroll`, and nothing that a server says can widen what the [`Enrolment`]
//! allows. It knows no harness by name, and leaves the delivery of messages to the daemon's machine.
//!
//! The daemon runs four threads for each enrolment:
//!
//! | Thread | Does |
//! |---|---|
//! | `poll_for_work` | Long-polls the server, and passes each new list of work to the next two |
//! | `dispatcher` | Checks and claims each dispatch, starts its [`runner`], and reports its [`journal`] entry |
//! | `capture` | Uploads the history that was asked for, which `generation` reads and `mask` clears of credentials |
//! | `collector` | Reports which sessions exist, and what each is doing |
//!
//! A runner is a process of its own, so a dispatch outlives the daemon. If the runner dies too, `outcome` reads the
//! harness's transcript to find out how far the dispatch got.

mod capture;
mod collector;
mod dispatcher;
pub mod enrolment;
mod generation;
pub mod journal;
mod last_reported;
mod live_sessions;
mod mask;
mod outcome;
mod records;
pub mod runner;
mod transcript_dir;
mod worktree;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use self::enrolment::Enrolment;
pub use self::live_sessions::KnownSessions;
use crate::api::{Code, DeviceWork, Error, Result, WorkWanted};
use crate::client::{Client, Server};
use crate::home::{Env, Home};
use crate::model::Name;
use crate::model::backoff::Backoff;

const POLL_SECONDS: u32 = 50;
const POLL_BACKOFF: Backoff = Backoff { first: Duration::from_millis(100), longest: Duration::from_secs(5) };

/// One enrolment of this machine, as each of its threads has it.
#[derive(Clone)]
struct Device {
    home: Home,
    env: Env,
    server: Name,
    client: Client,
    known_sessions: KnownSessions,
}

impl Device {
    fn connect(server: &Name, home: &Home, env: &Env, known_sessions: &KnownSessions) -> Result<Device> {
        let connection = Server::open_in_background(server, home, env)?;
        let enrolment = Enrolment::require(home, server)?;
        Ok(Device {
            home: home.clone(),
            env: env.clone(),
            server: server.clone(),
            client: connection.with_credential(enrolment.secret),
            known_sessions: known_sessions.clone(),
        })
    }

    /// Read anew each time, so that when the device's owner takes a permission back, that holds at once.
    fn enrolment(&self) -> Result<Enrolment> {
        Enrolment::require(&self.home, &self.server)
    }

    fn spawn(&self, work: impl FnOnce(&Device) + Send + 'static) {
        let device = self.clone();
        thread::spawn(move || work(&device));
    }
}

/// An error as the `problem` of a dispatch's progress.
fn problem_text(error: &Error) -> String {
    let lead = if error.hint.starts_with("aboard ") { "There, run: " } else { "" };
    format!("{} {lead}{}", error.message, error.hint).trim_end().to_owned()
}

/// Waits for a list of work, and skips to the newest if several have queued up.
fn newest_work(lists: &Receiver<DeviceWork>, timeout: Duration) -> Result<DeviceWork, RecvTimeoutError> {
    let first = lists.recv_timeout(timeout)?;
    Ok(lists.try_iter().last().unwrap_or(first))
}

/// Starts the threads of each enrolment. A change of credential replaces the daemon, so they never need a new one.
pub fn serve(home: &Home, env: &Env, known_sessions: &KnownSessions) {
    for server in Enrolment::servers(home) {
        match Device::connect(&server, home, env, known_sessions) {
            Ok(device) => start_threads(&device),
            Err(error) => tracing::warn!("this device does not report to {server}: {error}"),
        }
    }
}

/// Each job has a thread, so that a long upload or a first listing holds up no dispatch.
fn start_threads(device: &Device) {
    let (to_dispatcher, dispatcher_work) = mpsc::channel();
    let (to_capture, capture_work) = mpsc::channel();
    let (to_collector, rescan_requests) = mpsc::channel();
    device.spawn(move |device| collector::run(device, &rescan_requests));
    device.spawn(move |device| dispatcher::run(device, &dispatcher_work, &to_collector));
    device.spawn(move |device| capture::run(device, &capture_work));
    device.spawn(move |device| poll_for_work(device, &[to_dispatcher, to_capture]));
}

/// Returns when the device has been revoked, which ends the other threads and all that they started.
fn poll_for_work(device: &Device, workers: &[Sender<DeviceWork>]) {
    let broadcast = |work: &DeviceWork| {
        for worker in workers {
            let _ = worker.send(work.clone());
        }
    };
    let mut known_version = None;
    let mut failures = 0u32;
    loop {
        match device.client.fetch_work(&WorkWanted { unless: known_version.clone(), wait: Some(POLL_SECONDS) }) {
            Ok(work) => {
                failures = 0;
                if known_version.as_ref() != Some(&work.version) {
                    broadcast(&work);
                    known_version = Some(work.version);
                }
            }
            Err(error) if error.code == Code::Unauthorized => {
                tracing::warn!("this device has been revoked on {}", device.server);
                broadcast(&DeviceWork::default());
                return;
            }
            Err(error) => {
                if failures == 0 {
                    tracing::warn!("{}: {error}", device.server);
                }
                failures = failures.saturating_add(1);
                thread::sleep(POLL_BACKOFF.after(failures));
            }
        }
    }
}
