//! The daemon's dealings with one server: its stream, and its requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::driver::Daemon;
use super::machine::{Input, Job, Outcome};
use crate::api::{Ack, Follow, PresenceReport, Result, TakeSeat};
use crate::client::Server;
use crate::control::SessionKey;
use crate::home::credentials::SeatRef;
use crate::model::Name;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub fn follow(daemon: &Arc<Daemon>, name: &Name) -> ! {
    let (mut pause, mut last_error) = (FIRST_PAUSE, None);
    loop {
        let began = Instant::now();
        let person = Server::open(name, &daemon.home, &daemon.env, true).and_then(|server| server.person());
        match person.and_then(|person| person.follow(&Follow { board: None, mail_only: Some(true) })) {
            Ok(updates) => {
                last_error = None;
                updates.for_each(|update| daemon.feed(Input::Update { server: name.clone(), update }));
                tracing::info!("stream ended server={name}");
            }
            Err(error) if last_error.replace(error.code) != Some(error.code) => tracing::warn!("{name}: {error}"),
            Err(_) => {}
        }
        daemon.feed(Input::LinkLost(name.clone()));
        pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
        std::thread::sleep(pause);
    }
}

/// With the epoch that the job's numbers belong to. One that is under way during a restore must fail, or it would
/// acknowledge a new message by an old number, or be told that its seat is lost.
pub type Asked = (SessionKey, SeatRef, Option<String>, Job);

/// Does one server's jobs, over one connection.
pub fn worker() -> impl FnMut(&Daemon, Asked) -> Option<Input> {
    let mut kept: Option<Server> = None;
    move |daemon, (session, seat, epoch, job)| {
        let server = kept.clone().map_or_else(|| Server::open(&seat.server, &daemon.home, &daemon.env, true), Ok);
        kept = server.clone().ok();
        let outcome = perform(server, &session, &seat, epoch, job);
        Some(Input::Answer { session, seat, outcome })
    }
}

fn perform(server: Result<Server>, session: &SessionKey, seat: &SeatRef, epoch: Option<String>, job: Job) -> Outcome {
    let epoch = epoch.filter(|_| !matches!(job, Job::Take(_)));
    let agent = || server.clone()?.agent(seat).map(|agent| agent.in_epoch(epoch.clone()));
    match job {
        Job::Take(caller) => Outcome::Taken(
            caller,
            agent().and_then(|agent| agent.take_seat(&TakeSeat { session: session.to_string() })),
        ),
        Job::Fetch => Outcome::Fetched(logged(agent().and_then(|agent| agent.seat()))),
        Job::Claim(ticket, claim) => Outcome::Claimed(ticket, logged(agent().and_then(|agent| agent.claim(&claim)))),
        Job::Ack(seqs) => {
            let ack = Ack { board: None, seqs };
            Outcome::Acked(logged(agent().and_then(|agent| agent.ack(&ack))).map(|_| ack.seqs))
        }
        Job::Release(release) => Outcome::Released(logged(agent().and_then(|agent| agent.release(&release))).map(drop)),
        Job::Report(presence) => {
            let report = PresenceReport { seats: vec![presence] };
            let noted = server.and_then(|server| server.person()?.in_epoch(epoch).report_presence(&report));
            Outcome::Reported(logged(noted).map(|noted| !noted.lost.is_empty()))
        }
    }
}

fn logged<T>(result: Result<T>) -> Result<T> {
    result.inspect_err(|error| tracing::warn!("{error}"))
}
