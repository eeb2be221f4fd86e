//! Checks the server and the daemon, and starts neither.

use std::net::TcpStream;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use crate::api::{Code, Error};
use crate::client::Server;
use crate::control::{DaemonClient, Reply, Request};
use crate::harness::setup::{Check, Level};
use crate::home::build::Build;
use crate::home::credentials::local;
use crate::home::instance_lock::Announcement;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home};
use crate::model::Name;

const RESTART: &str = "aboard down && aboard up";
const STOPPED: &str = "Not running. It starts when it is needed.";
/// Far less than other commands allow, since a part that hangs is just what this is run to find.
const TIMEOUT: Duration = Duration::from_secs(5);

pub fn check(part: BackgroundProcess, home: &Home, env: &Env, is_sandboxed: bool) -> Vec<Check> {
    match (part, part.running(home)) {
        // From a sandbox it cannot be started, and may be running unseen.
        (_, None) if is_sandboxed => vec![Check::failed(part.name(), Error::sandboxed())],
        (BackgroundProcess::Server, running) => {
            let own = running.map_or_else(|| stopped_server(home, env), |running| server(&running, home, env));
            [own].into_iter().chain(home.team_servers().iter().map(|(name, _)| team_server(name, home, env))).collect()
        }
        (BackgroundProcess::Daemon, None) => {
            vec![Check::new("daemon", Level::Info, Code::DaemonStopped, STOPPED, "aboard daemon start")]
        }
        (BackgroundProcess::Daemon, Some(running)) => daemon(&running, home, env),
    }
}

fn stopped_server(home: &Home, env: &Env) -> Check {
    // A server of ours that was starting meanwhile is no rival.
    let is_taken = |address| {
        TcpStream::connect_timeout(&address, TIMEOUT).is_ok() && BackgroundProcess::Server.running(home).is_none()
    };
    match home.local_address(env) {
        Err(error) => Check::failed("server", error),
        Ok(Some(address)) if is_taken(address) => Check::failed("server", Error::port_in_use(address)),
        Ok(_) => Check::new("server", Level::Info, Code::ServerStopped, STOPPED, "aboard up"),
    }
}

fn server(running: &Announcement, home: &Home, env: &Env) -> Check {
    let question = |home: &Home, env: &Env| {
        let server = Server::open(&local(), home, env, false)?;
        server.check_health()?;
        server.person()?.me()
    };
    match ask(home, env, question) {
        Some(Ok(_)) if running.build < Build::of(env) => {
            Check::new("server", Level::Warning, Code::ServerOutdated, "It is older than this program.", "aboard up")
        }
        Some(Ok(_)) => {
            Check::ok("server", format!("answers at http://{} (pid {})", running.address, running.process.pid))
        }
        Some(Err(error)) if error.code != Code::ServerUnreachable => Check::failed("server", error),
        _ => silent("server", Code::ServerUnreachable, running, &home.server_log()),
    }
}

fn team_server(name: &Name, home: &Home, env: &Env) -> Check {
    match Server::open(name, home, env, false).and_then(|server| server.person()?.me_without_retry()) {
        Ok(me) => Check::ok("team server", format!("{name} answers, and you are @{}", me.handle)),
        Err(error) => {
            let is_down = error.code == Code::ServerUnreachable;
            let hint = if is_down { "Check your network, or ask whoever runs it.".to_owned() } else { error.hint };
            Check::failed("team server", Error::new(error.code, format!("{name}: {}", error.message), hint))
        }
    }
}

fn daemon(running: &Announcement, home: &Home, env: &Env) -> Vec<Check> {
    let fault = match ask(home, env, |home, env| DaemonClient { home, env, may_start: false }.call(&Request::Report)) {
        Some(Ok(Some(Reply::Report(report)))) => {
            let answers = Check::ok("daemon", format!("answers (pid {})", running.process.pid));
            return [answers].into_iter().chain(super::delivery::check(&report, home)).collect();
        }
        Some(Err(error)) if error.code == Code::SandboxBlocked => Check::failed("daemon", error),
        _ if running.build < Build::of(env) => {
            let message = "It is older than this program.";
            Check::new("daemon", Level::Warning, Code::DaemonOutdated, message, "aboard daemon start")
        }
        _ => silent("daemon", Code::DaemonUnreachable, running, &home.daemon_log()),
    };
    vec![fault]
}

/// None if no answer comes in time.
fn ask<T: Send + 'static>(home: &Home, env: &Env, question: fn(&Home, &Env) -> T) -> Option<T> {
    let home = home.clone();
    let env = env.clone();
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = sender.send(question(&home, &env));
    });
    answer.recv_timeout(TIMEOUT).ok()
}

fn silent(name: &str, code: Code, running: &Announcement, log: &Path) -> Check {
    let message = format!("It runs (pid {}) but does not answer. Its log is {}.", running.process.pid, log.display());
    Check::new(name, Level::Error, code, message, RESTART)
}
