//! The daemon's two threads for each server: one follows its stream, and one makes the machine's requests.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::driver::Daemon;
use super::machine::{Input, ServerAnswer, ServerRequest};
use crate::api::{
    Ack, MAX_PAGE, PresenceReport, Result, SeatPresence, SeatState, SessionDetail, StreamFilter, TakeSeat,
};
use crate::client::{Client, Server};
use crate::control::SessionKey;
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::backoff::Backoff;

const RECONNECT_BACKOFF: Backoff = Backoff { first: Duration::from_millis(50), longest: Duration::from_secs(5) };
/// The most words in one report of several seats, which keeps it well under what a server takes in one request.
const BATCH_BYTES: usize = 128 * 1024;

/// Feeds the machine every update of one server, and opens the stream again whenever it ends.
pub fn follow(daemon: &Arc<Daemon>, name: &Name) -> ! {
    let mut failures: u32 = 1;
    let mut last_error = None;
    loop {
        let began = Instant::now();
        let person = Server::open_in_background(name, &daemon.home, &daemon.env).and_then(|server| server.person());
        match person.and_then(|person| person.follow(&StreamFilter { board: None, mail_only: Some(true) })) {
            Ok(updates) => {
                last_error = None;
                for update in updates {
                    daemon.feed(Input::Update { server: name.clone(), update });
                }
                tracing::info!("stream ended server={name}");
            }
            Err(error) => {
                // A server that stays away is logged once.
                if last_error != Some(error.code) {
                    tracing::warn!("{name}: {error}");
                }
                last_error = Some(error.code);
            }
        }
        daemon.feed(Input::StreamLost(name.clone()));
        let has_lasted = began.elapsed() > RECONNECT_BACKOFF.longest;
        failures = if has_lasted { 1 } else { failures.saturating_add(1) };
        std::thread::sleep(RECONNECT_BACKOFF.after(failures));
    }
}

/// One request that the machine makes for a session's seat.
pub struct Job {
    pub session: SessionKey,
    pub seat: SeatRef,
    /// The database's epoch that the request's numbers belong to. A request that is under way during a restore must
    /// fail, or it would acknowledge a new message by an old number, or be told that its seat is lost.
    pub epoch: Option<String>,
    pub request: ServerRequest,
}

/// One seat's part of a report of presence.
struct Heartbeat {
    session: SessionKey,
    seat: SeatRef,
    presence: SeatPresence,
}

/// Does one server's jobs, over one connection.
pub fn work(daemon: &Arc<Daemon>, jobs: &Receiver<Job>) {
    let mut connected: Option<Server> = None;
    let mut queue = VecDeque::new();
    while let Some(Job { session, seat, epoch, request }) = queue.pop_front().or_else(|| jobs.recv().ok()) {
        let server = match &connected {
            Some(server) => Ok(server.clone()),
            None => Server::open_in_background(&seat.server, &daemon.home, &daemon.env),
        };
        connected = server.clone().ok();
        // Taking a seat rests on no earlier numbers, so it holds in any epoch.
        let epoch = epoch.filter(|_| !matches!(request, ServerRequest::Take(_)));
        let agent = || server.clone()?.agent_with_token(&seat).map(|agent| agent.in_epoch(epoch.clone()));
        let answer = match request {
            ServerRequest::Take(caller) => ServerAnswer::Taken(
                caller,
                agent().and_then(|agent| agent.take_seat(&TakeSeat { session: session.to_string() })),
            ),
            ServerRequest::Fetch(id) => {
                let state = logged(agent().and_then(|agent| agent.seat()));
                ServerAnswer::Fetched(id, state.map(|state| with_trusted_verdicts(daemon, &seat.server, state)))
            }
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
                // The machine's step that queued this heartbeat may be queuing others. Its lock is free once it has.
                daemon.wait_for_current_step();
                queue.extend(jobs.try_iter());
                let heartbeats = batch_heartbeats(&mut queue, Heartbeat { session, seat, presence }, epoch.as_ref());
                let person = server.and_then(|server| Ok(server.person()?.in_epoch(epoch)));
                send_heartbeats(daemon, person, heartbeats);
                continue;
            }
        };
        daemon.feed(Input::Answer { session, seat, answer });
    }
}

/// A server that this machine's person has not let answer permission prompts is not listened to, whatever it says.
fn with_trusted_verdicts(daemon: &Daemon, server: &Name, mut state: SeatState) -> SeatState {
    if !state.verdicts.is_empty() && !daemon.home.relays_to(server) {
        state.verdicts.clear();
    }
    state
}

/// Takes the heartbeats that follow `first` in the queue, so that all seats cost one request and one sync.
///
/// The server's answer names a lost seat by its agent, so no agent is in a batch twice.
fn batch_heartbeats(queue: &mut VecDeque<Job>, first: Heartbeat, epoch: Option<&String>) -> Vec<Heartbeat> {
    let mut batch = vec![first];
    while let Some(job) = queue.front()
        && let ServerRequest::Report(presence) = &job.request
        && job.epoch.as_ref() == epoch
        && batch.len() < MAX_PAGE as usize
        && batch.iter().map(|earlier| &earlier.presence).chain([presence]).map(bytes_of_words).sum::<usize>()
            < BATCH_BYTES
        && batch.iter().all(|earlier| earlier.presence.agent != presence.agent)
    {
        batch.push(Heartbeat { session: job.session.clone(), seat: job.seat.clone(), presence: presence.clone() });
        queue.pop_front();
    }
    batch
}

fn bytes_of_words(presence: &SeatPresence) -> usize {
    let Some(detail) = &presence.detail else { return 0 };
    let summaries = detail.requests.iter().map(|request| &request.summary);
    summaries.chain(&detail.last_words).chain(&detail.refused).map(String::len).sum()
}

fn send_heartbeats(daemon: &Arc<Daemon>, person: Result<Client>, heartbeats: Vec<Heartbeat>) {
    let mut seats: Vec<SeatPresence> = heartbeats.iter().map(|heartbeat| heartbeat.presence.clone()).collect();
    if heartbeats.first().is_some_and(|heartbeat| !daemon.home.relays_to(&heartbeat.seat.server)) {
        seats.iter_mut().filter_map(|seat| seat.detail.as_mut()).for_each(SessionDetail::withhold_words);
    }
    let noted = logged(person.and_then(|person| person.report_presence(PresenceReport { seats })));
    for Heartbeat { session, seat, presence } in heartbeats {
        let is_lost = noted.as_ref().map(|noted| noted.lost.contains(&presence.agent)).map_err(Clone::clone);
        daemon.feed(Input::Answer { session, seat, answer: ServerAnswer::Reported(is_lost) });
    }
}

fn logged<T>(result: Result<T>) -> Result<T> {
    result.inspect_err(|error| tracing::warn!("{error}"))
}
