//! The delivery daemon: one for each home. `machine` decides, and the rest carries that out.

mod driver;
mod errands;
mod journal;
pub mod keeper;
mod link;
mod machine;
#[cfg(test)]
mod simulation;
mod socket;
mod upkeep;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use driver::Daemon;
use machine::Machine;
use tokio::signal::unix::{SignalKind, signal};

use crate::api::{Error, Result};
use crate::device;
use crate::forge::Watch;
use crate::home::instance_lock::CHECK_FILES_EVERY;
use crate::home::running::{BackgroundProcess, Build, report_start};
use crate::home::{Env, Home, VERSION, descriptors};

const ROUNDS_EVERY: Duration = Duration::from_secs(2);

pub fn run(home: &Home, env: &Env) -> Result<()> {
    // Each parked hook is a descriptor. No higher, since dispatched harnesses inherit the limit.
    descriptors::raise_limit(descriptors::PORTABLE_LIMIT);
    let Some(lock) = BackgroundProcess::Daemon.take_lock(home)? else {
        report_start(Ok(()));
        return Ok(());
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().map_err(Error::internal)?;
    let listen_for = |kind| runtime.block_on(async { signal(kind) }).map_err(Error::internal);
    let (mut stop, mut make_way) = (listen_for(SignalKind::terminate())?, listen_for(SignalKind::user_defined1())?);

    let (path, build) = (home.socket()?, Build::of(env));
    let daemon = Daemon::open(home, env, lock)?;
    let listener = socket::listen(&path)?;
    daemon.announce(path.display().to_string())?;
    let mut socket_file = upkeep::SocketFile::at(path);
    tracing::info!("daemon {VERSION} started");
    report_start(Ok(()));

    errands::bury_the_dead(&daemon);
    spawn(&daemon, |daemon| daemon.keep_time());
    socket::serve(&daemon, listener, build.clone());
    // These two wait for other programs, so neither shares its thread.
    let mut resume_search = errands::ResumeSearch::default();
    every_round(&daemon, move |daemon| resume_search.round(daemon));
    let mut watch = Watch::new(home, env);
    every_round(&daemon, move |_| watch.round());
    let seen = daemon.clone();
    device::serve(home, env, &(Arc::new(move || seen.look(Machine::live_sessions)) as device::KnownSessions));
    every_round(&daemon, errands::bury_the_dead);
    spawn(&daemon, move |daemon| {
        loop {
            thread::sleep(CHECK_FILES_EVERY);
            upkeep::put_files_back(daemon, &mut socket_file, &build);
        }
    });

    let is_for_good = runtime.block_on(async {
        tokio::select! {
            _ = stop.recv() => true,
            _ = make_way.recv() => false,
        }
    });
    tracing::info!("daemon stopped");
    daemon.exit(is_for_good)
}

fn spawn(daemon: &Arc<Daemon>, work: impl FnOnce(&Arc<Daemon>) + Send + 'static) {
    let daemon = daemon.clone();
    thread::spawn(move || work(&daemon));
}

fn every_round(daemon: &Arc<Daemon>, mut work: impl FnMut(&Arc<Daemon>) + Send + 'static) {
    spawn(daemon, move |daemon| {
        loop {
            thread::sleep(ROUNDS_EVERY);
            work(daemon);
        }
    });
}
