//! The delivery daemon, of which each home has one. It knows which session holds which seat, and hands messages over.
//!
//! It reaches boards only through the public API, and it writes no message's text to disk.
//!
//! `machine` makes every decision and does no I/O. The other files feed it inputs and carry out its effects:
//!
//! | File | Its job |
//! |---|---|
//! | `driver` | `Daemon`, which runs the machine under one lock, and its timer |
//! | `socket` | Takes the calls of hooks and commands |
//! | `server_worker` | Follows each server's stream, and makes the requests to it |
//! | `harness_worker` | Asks each harness about its sessions, and pushes wakes to it |
//! | `session_watch` | Finds sessions that were killed or resumed with no hook to say so |
//! | `journal` | Saves what the next daemon needs |
//! | `upkeep` | Puts the daemon's deleted files back |
//! | `keeper` | The daemon's parent process, which replaces it when it dies or sticks |
//!
//! The driver starts a worker when the machine first needs it, and the worker feeds its answers back to the driver.
//! The daemon also lends threads to jobs that are no part of delivery: `forge::Watch`, `notify::Watch`, `merges`
//! and `device`.

mod driver;
mod harness_worker;
mod journal;
pub mod keeper;
mod machine;
mod merges;
mod server_worker;
mod session_watch;
#[cfg(test)]
mod simulation;
mod socket;
mod upkeep;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use driver::{Daemon, Exit};
use machine::Machine;
use tokio::signal::unix::{SignalKind, signal};

use crate::api::{Error, Result};
use crate::device;
use crate::forge::Watch;
use crate::home::build::Build;
use crate::home::instance_lock::CHECK_FILES_EVERY;
use crate::home::running::{BackgroundProcess, report_start};
use crate::home::{Env, Home, VERSION, descriptors};
use crate::notify;

const ROUND_INTERVAL: Duration = Duration::from_secs(2);

pub fn run(home: &Home, env: &Env) -> Result<()> {
    // Each parked hook is a descriptor. No higher, since dispatched harnesses inherit the limit.
    descriptors::raise_limit(descriptors::PORTABLE_LIMIT);
    let Some(lock) = BackgroundProcess::Daemon.take_lock(home)? else {
        report_start(Ok(()));
        return Ok(());
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().map_err(Error::internal)?;
    let listen_for = |kind| runtime.block_on(async { signal(kind) }).map_err(Error::internal);
    let mut stop = listen_for(SignalKind::terminate())?;
    let mut make_way = listen_for(SignalKind::user_defined1())?;

    let path = home.socket()?;
    let build = Build::of(env);
    let daemon = Daemon::open(home, env, lock)?;
    let listener = socket::listen(&path)?;
    daemon.announce(path.display().to_string())?;
    let mut socket_file = upkeep::SocketFile::at(path);
    tracing::info!("daemon {VERSION} started");
    report_start(Ok(()));

    session_watch::close_ended_sessions(&daemon);
    session_watch::close_dead_sessions(&daemon);
    spawn(&daemon, |daemon| daemon.run_timer());
    socket::serve(&daemon, listener, build.clone());
    // These two wait for other programs, so neither shares its thread.
    let mut resume_search = session_watch::ResumeSearch::default();
    every_round(&daemon, move |daemon| resume_search.round(daemon));
    let mut forge_watch = Watch::new(home, env);
    every_round(&daemon, move |_| forge_watch.round());
    let mut notify_watch = notify::Watch::new(home, env);
    every_round(&daemon, move |_| notify_watch.round());
    let mut merges = merges::Merges::new(home, env);
    every_round(&daemon, move |_| merges.round());
    let for_device = daemon.clone();
    device::serve(home, env, &(Arc::new(move || for_device.inspect(Machine::live_sessions)) as device::KnownSessions));
    every_round(&daemon, session_watch::close_dead_sessions);
    spawn(&daemon, move |daemon| {
        loop {
            thread::sleep(CHECK_FILES_EVERY);
            upkeep::put_files_back(daemon, &mut socket_file, &build);
        }
    });

    let reason = runtime.block_on(async {
        tokio::select! {
            _ = stop.recv() => Exit::ForGood,
            _ = make_way.recv() => Exit::MakeWay,
        }
    });
    tracing::info!("daemon stopped");
    daemon.exit(reason)
}

fn spawn(daemon: &Arc<Daemon>, work: impl FnOnce(&Arc<Daemon>) + Send + 'static) {
    let daemon = daemon.clone();
    thread::spawn(move || work(&daemon));
}

fn every_round(daemon: &Arc<Daemon>, mut work: impl FnMut(&Arc<Daemon>) + Send + 'static) {
    spawn(daemon, move |daemon| {
        loop {
            thread::sleep(ROUND_INTERVAL);
            work(daemon);
        }
    });
}
