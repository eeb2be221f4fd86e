//! `aboard background …`: the hidden entry point of every process that aboard starts for itself.
//!
//! Those are the local server, the daemon and its keeper, the update check, a swarm's agent and a dispatch's runner.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::api::{Code, Error, Result};
use crate::device::journal::Journal;
use crate::harness::identity;
use crate::home::running::report_start;
use crate::home::{Env, Home, descriptors, log};
use crate::model::Name;
use crate::swarm::order::LaunchOrder;
use crate::swarm::unsuspend;
use crate::{daemon, device, release, server};

pub fn main(arguments: &[OsString]) -> ExitCode {
    descriptors::withhold_from_children();
    let words: Vec<&str> = arguments.iter().filter_map(|argument| argument.to_str()).collect();
    match run(&words, &Env::capture()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            report_start(Err(&error));
            ExitCode::FAILURE
        }
    }
}

fn run(words: &[&str], env: &Env) -> Result<()> {
    let home = Home::locate(env)?;
    match words {
        // The child gets a Unix session of its own and loses its parent, so it outlives a harness that ends all its
        // descendants.
        ["detach", process] => {
            rustix::process::setsid().map_err(Error::internal)?;
            let role = if *process == "daemon" { "keeper" } else { process };
            Command::new(env.program()).args(["background", role]).spawn().map(drop).map_err(Error::file(&env.exe))
        }
        ["keeper"] => daemon::keeper::run(&home, env),
        ["daemon"] => {
            log::start(&home.daemon_log())?;
            daemon::run(&home, env)
        }
        ["server"] => {
            log::start(&home.server_log())?;
            server::local::run(&home, env)
        }
        ["update-check"] if identity::detect(env).is_none() => release::check::run(&home, env),
        ["unsuspend"] => unsuspend::run(),
        ["seat", order] => take_seat(Path::new(order), &home, env),
        ["dispatch", server, unique_id] if identity::detect(env).is_none() => {
            let server = Name::parse(server)?;
            log::start(&Journal::of(&home, &server).files(unique_id).file("log"))?;
            device::runner::run(server, unique_id, &home, env)
        }
        _ => Err(Error::internal("aboard starts its background processes itself")),
    }
}

fn take_seat(path: &Path, home: &Home, env: &Env) -> Result<()> {
    // A launch order names a program to run. So an agent must not have one carried out that it wrote itself.
    let is_ours =
        home.swarms().canonicalize().is_ok_and(|ours| path.canonicalize().is_ok_and(|it| it.starts_with(ours)));
    if !is_ours && identity::detect(env).is_some() {
        return Err(Error::new(Code::HumanCommandInSession, "Only a person starts agents.", "Ask your user to do it."));
    }
    let order = LaunchOrder::take(path)?;
    if order.is_headless {
        log::start(&path.with_extension("log"))?;
    }
    order.carry_out(home, env)
}
