//! Checks that notifications go out. It goes by how each receiver last did, and sends nothing.

use crate::api::Code;
use crate::harness::setup::{Check, Level};
use crate::home::Home;
use crate::home::running::BackgroundProcess;
use crate::notify::{Direction, Receiver};

const NAME: &str = "receiver";

pub fn check(home: &Home) -> Vec<Check> {
    match Receiver::all(home) {
        Ok(receivers) => receivers.iter().map(|receiver| check_one(receiver, home)).collect(),
        Err(error) => vec![Check::failed(NAME, error)],
    }
}

fn check_one(receiver: &Receiver, home: &Home) -> Check {
    let name = &receiver.name;
    if let Some(trouble) = receiver.trouble(home) {
        let fix = match trouble.direction {
            Direction::Sending => format!("aboard notify test {name}"),
            Direction::Listening => "See that ntfy is up, and lets you read the topic TOPIC-answers.".to_owned(),
        };
        return Check::new(NAME, Level::Error, Code::ReceiverFailing, format!("{name}: {}", trouble.describe()), fix);
    }
    if BackgroundProcess::Daemon.running(home).is_none() {
        let message = format!("{name} is told of nothing while the daemon is stopped.");
        return Check::new(NAME, Level::Warning, Code::DaemonStopped, message, "aboard daemon start");
    }
    Check::ok(NAME, format!("{name} has not failed"))
}
