//! `aboard background …`: how the local server, the daemon, the update check and the processes behind agents come to
//! run, apart from whoever needed them.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};

use crate::api::{Code, Error, Result};
use crate::device::journal::Journal;
use crate::harness::identity;
use crate::home::running::report_start;
use crate::home::{Env, Home, files};
use crate::model::Name;
use crate::swarm::order::Order;
use crate::{daemon, device, release, server};

const LOG_BYTES: usize = 4 << 20;
const OLD_LOGS: usize = 2;
/// A daemon that dies this many times within a minute is left for the next hook or command to start.
const RESTARTS: usize = 20;

pub fn main(arguments: &[OsString]) -> ExitCode {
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
    let again = |role: &str| Command::new(&env.exe).args(["background", role]).spawn().map_err(Error::file(&env.exe));
    match words {
        // With a session of its own and no parent, it outlives a harness that ends all its descendants.
        ["detach", part] => {
            rustix::process::setsid().map_err(Error::internal)?;
            again(if *part == "daemon" { "keeper" } else { part }).map(drop)
        }
        // No hook runs in an idle Codex session, so nothing else would bring back a daemon that was killed.
        ["keeper"] => {
            let mut deaths: Vec<Instant> = Vec::new();
            while deaths.len() < RESTARTS && home.state.exists() {
                if again("daemon")?.wait().map_err(Error::internal)?.signal().is_none() {
                    break;
                }
                deaths.retain(|at| at.elapsed() < Duration::from_mins(1));
                deaths.push(Instant::now());
            }
            Ok(())
        }
        ["daemon"] => log_to(&home.daemon_log()).and_then(|()| daemon::run(&home, env)),
        ["server"] => log_to(&home.server_log()).and_then(|()| server::local::run(&home, env)),
        ["update-check"] if identity::detect(env).is_none() => release::check::run(&home, env),
        ["seat", order] => take_seat(Path::new(order), &home, env),
        ["dispatch", server, mark] if identity::detect(env).is_none() => {
            let server = Name::parse(server)?;
            log_to(&Journal::of(&home, &server).slot(mark).file("log"))?;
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
    let order = Order::take(path)?;
    if order.is_headless {
        log_to(&path.with_extension("log"))?;
    }
    order.carry_out(home, env)
}

fn log_to(path: &Path) -> Result<()> {
    files::open_private(path)?;
    let limit = ContentLimit::BytesSurpassed(LOG_BYTES);
    let log = FileRotate::new(path, AppendCount::new(OLD_LOGS), limit, Compression::None, None);
    tracing_subscriber::fmt().with_writer(Mutex::new(log)).with_target(false).init();
    // Half a process is worse than none: the next one starts from what is on disk.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}");
        std::process::abort();
    }));
    Ok(())
}
