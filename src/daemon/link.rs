//! The daemon's dealings with one server: its stream, and its requests.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::driver::Daemon;
use super::machine::{Input, ServerAnswer, ServerRequest};
use crate::api::{Ack, MAX_PAGE, PresenceReport, Result, SeatPresence, StreamFilter, TakeSeat};
use crate::client::{Client, Server};
use crate::control::SessionKey;
use crate::home::credentials::SeatRef;
use crate::model::Name;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub fn follow(daemon: &Arc<Daemon>, name: &Name) -> ! {
    let (mut pause, mut last_error) = (FIRST_PAUSE, None);
    loop {
        let began = Instant::now();
        let person = Server::open_in_background(name, &daemon.home, &daemon.env).and_then(|server| server.person());
        match person.and_then(|person| person.follow(&StreamFilter { board: None, mail_only: Some(true) })) {
            Ok(updates) => {
                last_error = None;
                updates.for_each(|update| daemon.feed(Input::Update { server: name.clone(), update }));
                tracing::info!("stream ended server={name}");
            }
            Err(error) if last_error.replace(error.code) != Some(error.code) => tracing::warn!("{name}: {error}"),
            Err(_) => {}
        }
        daemon.feed(Input::StreamLost(name.clone()));
        pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
        std::thread::sleep(pause);
    }
}

/// With the epoch that the job's numbers belong to. One that is under way during a restore must fail, or it would
/// acknowledge a new message by an old number, or be told that its seat is lost.
pub type Asked = (SessionKey, SeatRef, Option<String>, ServerRequest);

/// Does one server's jobs, over one connection.
pub fn work(daemon: &Arc<Daemon>, jobs: &Receiver<Asked>) {
    let (mut kept, mut queue) = (None::<Server>, VecDeque::new());
    while let Some((session, seat, epoch, job)) = queue.pop_front().or_else(|| jobs.recv().ok()) {
        let server =
            kept.clone().map_or_else(|| Server::open_in_background(&seat.server, &daemon.home, &daemon.env), Ok);
        kept = server.clone().ok();
        let epoch = epoch.filter(|_| !matches!(job, ServerRequest::Take(_)));
        let agent = || server.clone()?.agent_with_token(&seat).map(|agent| agent.in_epoch(epoch.clone()));
        let answer = match job {
            ServerRequest::Take(caller) => ServerAnswer::Taken(
                caller,
                agent().and_then(|agent| agent.take_seat(&TakeSeat { session: session.to_string() })),
            ),
            ServerRequest::Fetch(id) => ServerAnswer::Fetched(id, logged(agent().and_then(|agent| agent.seat()))),
            ServerRequest::Claim(id, claim) => {
                ServerAnswer::Claimed(id, logged(agent().and_then(|agent| agent.claim(&claim))))
            }
            ServerRequest::Ack(seqs) => {
                let ack = Ack { board: None, seqs };
                ServerAnswer::Acked(logged(agent().and_then(|agent| agent.ack(&ack))).map(|_| ack.seqs))
            }
            ServerRequest::Release(release) => {
                ServerAnswer::Released(logged(agent().and_then(|agent| agent.release(&release))).map(drop))
            }
            ServerRequest::Report(presence) => {
                // Under the lock, so that the step that asked for this has asked for all.
                daemon.look(|_| queue.extend(jobs.try_iter()));
                let reports = with_those_next(&mut queue, (session, seat, presence), epoch.as_ref());
                report(daemon, server.and_then(|server| Ok(server.person()?.in_epoch(epoch))), reports);
                continue;
            }
        };
        daemon.feed(Input::Answer { session, seat, answer });
    }
}

type Report = (SessionKey, SeatRef, SeatPresence);

/// All seats' heartbeats fall together, and so take one request and one sync. An answer names a lost seat by its
/// agent, so each agent is in a request once.
fn with_those_next(queue: &mut VecDeque<Asked>, first: Report, epoch: Option<&String>) -> Vec<Report> {
    let mut reports = vec![first];
    while let Some((session, seat, its_epoch, ServerRequest::Report(presence))) = queue.front()
        && its_epoch.as_ref() == epoch
        && reports.len() < MAX_PAGE as usize
        && reports.iter().all(|(.., earlier)| earlier.agent != presence.agent)
    {
        reports.push((session.clone(), seat.clone(), presence.clone()));
        queue.pop_front();
    }
    reports
}

fn report(daemon: &Arc<Daemon>, person: Result<Client>, reports: Vec<Report>) {
    let seats = reports.iter().map(|(.., presence)| presence.clone()).collect();
    let noted = logged(person.and_then(|person| person.report_presence(&PresenceReport { seats })));
    for (session, seat, presence) in reports {
        let is_lost = noted.as_ref().map(|noted| noted.lost.contains(&presence.agent)).map_err(Clone::clone);
        daemon.feed(Input::Answer { session, seat, answer: ServerAnswer::Reported(is_lost) });
    }
}

fn logged<T>(result: Result<T>) -> Result<T> {
    result.inspect_err(|error| tracing::warn!("{error}"))
}
