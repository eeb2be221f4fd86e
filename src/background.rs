//! `aboard background …`: how the local server, the daemon, the update check and the processes behind agents come to
//! run, apart from whoever needed them.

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
        // With a session of its own and no parent, it outlives a harness that ends all its descendants.
        ["detach", part] => {
            rustix::process::setsid().map_err(Error::internal)?;
            let role = if *part == "daemon" { "keeper" } else { part };
            Command::new(&env.exe).args(["background", role]).spawn().map(drop).map_err(Error::file(&env.exe))
        }
        ["keeper"] => daemon::keeper::run(&home, env),
        ["daemon"] => log::start(&home.daemon_log()).and_then(|()| daemon::run(&home, env)),
        ["server"] => log::start(&home.server_log()).and_then(|()| server::local::run(&home, env)),
        ["update-check"] if identity::detect(env).is_none() => release::check::run(&home, env),
        ["seat", order] => take_seat(Path::new(order), &home, env),
        ["dispatch", server, mark] if identity::detect(env).is_none() => {
            let server = Name::parse(server)?;
            log::start(&Journal::of(&home, &server).files(mark).file("log"))?;
            device::runner::run(server, mark, &home, env)
        }
        _ => Err(Error::internal("aboard starts its background processes itself")),
    }
}

fn take_seat(path: &Path, home: &Home, env: &Env) -> Result<()> {
    // An order names a program, so an agent must not get one of its own writing carried out.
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
