//! Checks the server and the daemon, and starts neither.

use std::net::TcpStream;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use crate::api::{Code, Error};
use crate::client::Server;
use crate::control::{Control, Reply, Report, Request, SessionReport};
use crate::harness::setup::{Check, Level};
use crate::home::credentials::local;
use crate::home::running::{Build, Part, Running};
use crate::home::{Env, Home};
use crate::model::Name;

const RESTART: &str = "aboard down && aboard up";
const STOPPED: &str = "Not running. It starts when it is needed.";
/// Far less than other commands allow, since a part that hangs is just what this is run to find.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn check(part: Part, home: &Home, env: &Env, is_sandboxed: bool) -> Vec<Check> {
    match (part, part.running(home)) {
        // From a sandbox it cannot be started, and may be running unseen.
        (_, None) if is_sandboxed => vec![Check::failed(part.name(), Error::sandboxed())],
        (Part::Server, running) => {
            let own = running.map_or_else(|| stopped_server(home, env), |running| server(&running, home, env));
            [own].into_iter().chain(home.team_servers().iter().map(|(name, _)| team_server(name, home, env))).collect()
        }
        (Part::Daemon, None) => {
            vec![Check::new("daemon", Level::Info, Code::DaemonStopped, STOPPED, "aboard daemon start")]
        }
        (Part::Daemon, Some(running)) => daemon(&running, home, env),
    }
}

fn stopped_server(home: &Home, env: &Env) -> Check {
    // A server of ours that was starting meanwhile is no rival.
    let is_taken =
        |address| TcpStream::connect_timeout(&address, PATIENCE).is_ok() && Part::Server.running(home).is_none();
    match home.local_address(env) {
        Err(error) => Check::failed("server", error),
        Ok(Some(address)) if is_taken(address) => Check::failed("server", Error::port_in_use(address)),
        Ok(_) => Check::new("server", Level::Info, Code::ServerStopped, STOPPED, "aboard up"),
    }
}

fn server(running: &Running, home: &Home, env: &Env) -> Check {
    match ask(home, env, |home, env| Server::open(&local(), home, env, false)?.person()?.me()) {
        Some(Ok(_)) => {
            Check::ok("server", format!("answers at http://{} (pid {})", running.address, running.process.pid))
        }
        Some(Err(error)) if error.code != Code::ServerUnreachable => Check::failed("server", error),
        _ => silent("server", Code::ServerUnreachable, running, &home.server_log()),
    }
}

fn team_server(name: &Name, home: &Home, env: &Env) -> Check {
    match Server::open(name, home, env, false).and_then(|server| server.person()?.glance()) {
        Ok(me) => Check::ok("team server", format!("{name} answers, and you are @{}", me.handle)),
        Err(error) => {
            let is_down = error.code == Code::ServerUnreachable;
            let hint = if is_down { "Check your network, or ask whoever runs it.".to_owned() } else { error.hint };
            Check::failed("team server", Error::new(error.code, format!("{name}: {}", error.message), hint))
        }
    }
}

fn daemon(running: &Running, home: &Home, env: &Env) -> Vec<Check> {
    let fault = match ask(home, env, |home, env| Control { home, env, may_start: false }.call(&Request::Report)) {
        Some(Ok(Some(Reply::Report(report)))) => {
            let answers = Check::ok("daemon", format!("answers (pid {})", running.process.pid));
            return [answers].into_iter().chain(deliveries(&report, home)).collect();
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
    let (home, env, (sender, answer)) = (home.clone(), env.clone(), mpsc::channel());
    std::thread::spawn(move || drop(sender.send(question(&home, &env))));
    answer.recv_timeout(PATIENCE).ok()
}

fn silent(name: &str, code: Code, running: &Running, log: &Path) -> Check {
    let message = format!("It runs (pid {}) but does not answer. Its log is {}.", running.process.pid, log.display());
    Check::new(name, Level::Error, code, message, RESTART)
}

fn deliveries(report: &Report, home: &Home) -> Vec<Check> {
    let unreachable = report.unreachable.iter().map(|server| {
        let message = format!("The daemon cannot reach the {server} server, so its messages wait.");
        Check::new(
            "delivery",
            Level::Error,
            Code::ServerUnreachable,
            message,
            if *server == local() { "aboard up" } else { "aboard status" },
        )
    });
    let faults: Vec<_> = unreachable.chain(report.sessions.iter().filter_map(|session| fault(session, home))).collect();
    let sound = match report.sessions.len() {
        0 => "no open session has a seat".to_owned(),
        1 => "1 seated session, nothing stuck".to_owned(),
        sessions => format!("{sessions} seated sessions, nothing stuck"),
    };
    if faults.is_empty() { vec![Check::ok("delivery", sound)] } else { faults }
}

fn fault(session: &SessionReport, home: &Home) -> Option<Check> {
    let seats: Vec<_> = session.seats.iter().map(|seat| format!("@{} on {}", seat.agent, seat.board)).collect();
    let who = format!("{} ({})", seats.join(" and "), session.key);
    if !session.hooked {
        let message = format!("No hook has run in the session of {who}, so messages may not reach it.");
        let fix = "Mend any fault in its harness's hooks, then restart the session and resume it.";
        return Some(Check::new("delivery", Level::Error, Code::HooksNeverRan, message, fix));
    }
    let stuck: Vec<_> = session.stuck.iter().take(10).map(|seq| format!("#{seq}")).collect();
    let message = format!("{who} is idle, yet has not been woken for {}.", stuck.join(", "));
    let fix = format!(
        "Send that session any prompt, and they arrive with it. Why they wait is in {}",
        home.daemon_log().display()
    );
    (!stuck.is_empty()).then(|| Check::new("delivery", Level::Error, Code::DeliveryStuck, message, fix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::SessionKey;
    use crate::home::credentials::SeatRef;
    use crate::model::Name;
    use crate::model::wake::Presence;

    #[test]
    fn a_stuck_message_is_named_with_its_seat() {
        let session = SessionReport {
            key: SessionKey { harness: Name::fixed("codex"), id: "t1".into() },
            seats: vec![SeatRef { server: local(), board: Name::fixed("general"), agent: Name::fixed("rev") }],
            presence: Presence::Idle,
            hooked: true,
            stuck: vec![4, 7],
        };
        let home = Home { config: "/c".into(), data: "/d".into(), state: "/s".into(), root: None };
        let checks = deliveries(&Report { sessions: vec![session], unreachable: Vec::new() }, &home);
        assert_eq!((checks.len(), checks[0].level, checks[0].code), (1, Level::Error, Some(Code::DeliveryStuck)));
        assert_eq!(checks[0].message, "@rev on general (codex:t1) is idle, yet has not been woken for #4, #7.");
    }
}
