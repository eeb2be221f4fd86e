//! Explains what the daemon says of its sessions: why one gets no mail, or has stopped.

use crate::api::Code;
use crate::control::{Obstacle, Report, RestartPlan, SessionReport, Trouble};
use crate::harness::setup::{Check, Level};
use crate::home::credentials::{SeatRef, local};
use crate::home::{self, Home};
use crate::model::time::brief;
use crate::model::{Name, Time};

const NAME: &str = "delivery";
/// How many stuck messages are named.
const NAMED: usize = 10;

pub fn check(report: &Report, home: &Home) -> Vec<Check> {
    let mut checks: Vec<Check> = report.unreachable.iter().map(unreachable).collect();
    for session in &report.sessions {
        if session.hooked {
            checks.extend(session.troubles.iter().map(|trouble| explain(trouble, session, home)));
        } else {
            checks.push(without_hooks(session));
        }
    }
    if checks.iter().all(|check| check.level < Level::Warning) {
        let summary = match report.sessions.len() {
            0 => "no open session has a seat".to_owned(),
            1 => "1 seated session, nothing stuck".to_owned(),
            sessions => format!("{sessions} seated sessions, nothing stuck"),
        };
        checks.insert(0, Check::ok(NAME, summary));
    }
    checks
}

fn unreachable(server: &Name) -> Check {
    let message = format!("The daemon cannot reach the {server} server, or is refused by it, so its messages wait.");
    let fix = if *server == local() { "aboard up" } else { "aboard status" };
    Check::new(NAME, Level::Error, Code::ServerUnreachable, message, fix)
}

fn without_hooks(session: &SessionReport) -> Check {
    let message = format!("No hook has run in the session of {}, so messages may not reach it.", who(session));
    let fix = "Mend any fault in its harness's hooks, then restart the session and resume it.";
    Check::new(NAME, Level::Error, Code::HooksNeverRan, message, fix)
}

fn explain(trouble: &Trouble, session: &SessionReport, home: &Home) -> Check {
    match trouble {
        Trouble::NotWoken(obstacle) => not_woken(*obstacle, session, home),
        Trouble::ModelFails { since, restart } => model_fails(*since, *restart, session),
        Trouble::MailUnreadable { seat, error } => {
            let message = format!("The daemon cannot take the mail of {}. {}", named(seat), error.message);
            let fix =
                if error.hint.is_empty() || error.hint == "aboard doctor" { "aboard status" } else { &error.hint };
            Check::new(NAME, Level::Error, error.code, message, fix)
        }
        Trouble::SilentTurn { since } => {
            let message =
                format!("Mail waits for {}, whose turn has shown no sign of life for {}.", who(session), age(*since));
            let fix = "Look at that session. If a command hangs there, press Esc.";
            Check::new(NAME, Level::Warning, Code::TurnSilent, message, fix)
        }
        Trouble::Dialog { since } => {
            let message = format!("Mail waits for {}, which has shown a dialog for {}.", who(session), age(*since));
            let fix = "Answer or close the dialog in that session. If there is none, send it any prompt.";
            Check::new(NAME, Level::Warning, Code::DialogOpen, message, fix)
        }
        Trouble::Backlog { seat, count } => {
            let message = format!("{} has {count} old quiet messages that will not come by themselves.", named(seat));
            let SeatRef { server, board, agent } = seat;
            let fix = format!(
                "Have that agent run: aboard inbox --skip-quiet --as {agent} --board {board} --server {server}"
            );
            Check::new(NAME, Level::Info, Code::QuietBacklog, message, fix)
        }
    }
}

fn not_woken(obstacle: Obstacle, session: &SessionReport, home: &Home) -> Check {
    let (cause, fix) = match obstacle {
        Obstacle::NoHookParked => {
            ("No hook of aboard's is waiting in it.", "Send that session any prompt, and they follow.".to_owned())
        }
        Obstacle::NoTurnStarted => (
            "Its harness takes each wake and starts no turn: a hook of yours may block them, or Esc has paused its queue.",
            "Look at that session, and send it any prompt.".to_owned(),
        ),
        Obstacle::ClaimFails => {
            ("Its server does not hand them over.", format!("Why is in {}", home.daemon_log().display()))
        }
    };
    let stuck: Vec<String> = session.stuck.iter().take(NAMED).map(|seq| format!("#{seq}")).collect();
    let message = format!("{} is idle, yet has not been woken for {}. {cause}", who(session), stuck.join(", "));
    Check::new(NAME, Level::Error, Code::DeliveryStuck, message, fix)
}

fn model_fails(since: Time, restart: RestartPlan, session: &SessionReport) -> Check {
    let (level, next) = match restart {
        RestartPlan::At(at) => (Level::Warning, format!("Its turn is restarted in {}.", brief(at.since(home::now())))),
        RestartPlan::Held => {
            (Level::Warning, "A pause or its delivery mode keeps its turn from restarting.".to_owned())
        }
        RestartPlan::AwaitsServer => (Level::Warning, "Nothing is restarted until its server answers.".to_owned()),
        RestartPlan::GivenUp => (Level::Error, "aboard has given up restarting its turn.".to_owned()),
        RestartPlan::NotOurs => (Level::Warning, "You typed that prompt, so aboard does not restart it.".to_owned()),
    };
    let message = format!("The model calls of {} have failed for {}. {next}", who(session), age(since));
    let fix = "Look at that session for the reason. Once it is over, any prompt or message starts a turn.";
    Check::new(NAME, level, Code::ModelFails, message, fix)
}

fn age(since: Time) -> String {
    brief(home::now().since(since))
}

fn named(seat: &SeatRef) -> String {
    format!("@{} on {}", seat.agent, seat.board)
}

fn who(session: &SessionReport) -> String {
    let seats: Vec<String> = session.seats.iter().map(named).collect();
    format!("{} ({})", seats.join(" and "), session.key)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::SessionKey;
    use crate::model::wake::Presence;

    #[test]
    fn messages_that_an_idle_session_was_not_woken_for_are_an_error() {
        let session = SessionReport {
            key: SessionKey { harness: Name::fixed("codex"), id: "t1".into() },
            seats: vec![SeatRef { server: local(), board: Name::fixed("general"), agent: Name::fixed("rev") }],
            presence: Presence::Idle,
            hooked: true,
            stuck: vec![4, 7],
            troubles: vec![Trouble::NotWoken(Obstacle::NoHookParked)],
        };
        let home = Home { config: "/c".into(), data: "/d".into(), state: "/s".into(), root: None };
        let checks = check(&Report { sessions: vec![session], unreachable: Vec::new() }, &home);
        assert_eq!((checks.len(), checks[0].level, checks[0].code), (1, Level::Error, Some(Code::DeliveryStuck)));
        assert_eq!(
            checks[0].message,
            "@rev on general (codex:t1) is idle, yet has not been woken for #4, #7. No hook of aboard's is waiting in it."
        );
    }
}
