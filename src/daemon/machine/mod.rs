//! Every decision about delivery: when a session is woken, with what, and what counts as proof that it arrived.
//!
//! The machine reads no clock and touches no socket or file. An [`Input`] and the time go in, and [`Effect`]s come
//! out. So a test can play any order of events against it, and `daemon::simulation` does.
//!
//! A [`Machine`] holds one `Session` for each conversation. A session is made of seven parts. Each keeps its own state
//! private, and only the session passes news from one to another:
//!
//! | Part | Knows |
//! |---|---|
//! | `seats` | The seats that the session holds, and a copy of each one's unread mail |
//! | `activity` | Whether the session is in a turn, by its hooks and by the harness's own word |
//! | `outbox` | Each delivery, from its claim to its receipt |
//! | `waker` | How a turn is started in this harness |
//! | `recovery` | When a turn whose model call failed is started again |
//! | `prompts` | The permission prompts that its person can answer from elsewhere |
//! | `remarks` | What it last said, and was refused |
//!
//! Two rules keep a session from stalling. After every input, the session works out what is due from its state alone,
//! so a missed event delays a wake and does not lose it. And whatever waits for an answer does so through
//! `Step::is_due`, which sets an alarm. Only a turn that the harness vouches for, and a dialog, are waited for without
//! end, and `doctor` is told of those.

mod activity;
mod calls;
mod io;
mod outbox;
mod prompts;
mod recovery;
mod remarks;
mod seats;
mod session;
mod step;
mod waker;

use std::collections::{BTreeMap, BTreeSet};

pub use io::{CallId, Effect, HarnessFolder, HarnessRequest, Input, ServerAnswer, ServerRequest};
use seats::Seat;
use session::Session;
use step::{Output, Step};

use crate::api::Update;
use crate::control::SessionKey;
use crate::harness::transcripts::LiveSession;
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::{Name, Time};

#[derive(Default)]
pub struct Machine {
    sessions: BTreeMap<SessionKey, Session>,
    streams: BTreeMap<Name, Stream>,
    /// The sessions that the current input has changed.
    touched: BTreeSet<SessionKey>,
    /// When each session must next be looked at.
    alarms: BTreeMap<SessionKey, Time>,
    /// Each seated session's line, as the journal has it.
    journalled: BTreeMap<SessionKey, String>,
    /// Those that have asked which permission prompts are on offer, and have yet to be told.
    calls_for_prompts: Vec<CallId>,
    last_request: u64,
    /// Each daemon has its own, so that a team's machines do not all report at once.
    first_beat: Option<Time>,
}

/// The daemon's event stream from one server.
#[derive(PartialEq)]
enum Stream {
    Connecting,
    Up { epoch: String },
    Lost,
}

impl Machine {
    /// Takes up a line of the journal. False if it is not one.
    pub fn restore(&mut self, line: &str) -> bool {
        let Some(session) = Session::from_journal(line) else { return false };
        let key = session.key().clone();
        self.journalled.insert(key.clone(), line.to_owned());
        self.touched.insert(key.clone());
        self.sessions.insert(key, session);
        true
    }

    pub fn step(&mut self, input: Input, now: Time) -> Vec<Effect> {
        self.then_advance(now, |machine, output| machine.take(input, output))
    }

    /// Lets the waiting hooks go, so that none of them starts another daemon. Those of our scripts wait for the next
    /// one instead, since a script takes being let go to mean that a newer hook has its place.
    pub fn dismiss(&mut self, now: Time) -> Vec<Effect> {
        let has_no_script = |session: &Session| !session.is_woken_by_script();
        self.then_advance(now, |machine, output| machine.change_each(output, has_no_script, Session::dismiss_hooks))
    }

    /// When [`Input::Alarm`] is next needed.
    pub fn alarm(&self) -> Option<Time> {
        self.alarms.values().min().copied()
    }

    pub fn session_keys(&self) -> Vec<SessionKey> {
        self.sessions.keys().cloned().collect()
    }

    pub fn process_of(&self, key: &SessionKey) -> Option<Process> {
        self.sessions.get(key)?.open_process()
    }

    pub fn epoch_of(&self, key: &SessionKey, seat: &SeatRef) -> Option<String> {
        self.sessions.get(key)?.seats().get(seat)?.epoch().map(str::to_owned)
    }

    /// Those of the open sessions.
    pub fn processes(&self) -> Vec<Process> {
        self.sessions.values().filter_map(Session::open_process).collect()
    }

    /// The open sessions whose harness's process is known, so that their end cannot be missed.
    pub fn live_sessions(&self) -> Vec<(SessionKey, LiveSession)> {
        self.sessions.values().filter_map(|session| Some((session.key().clone(), session.live_session()?))).collect()
    }

    /// Where a closed session could be resumed with no hook to say so, and when the last one there closed.
    pub fn folders_to_search(&self) -> BTreeMap<HarnessFolder, Time> {
        let mut folders = BTreeMap::new();
        for (folder, closed_at) in self.sessions.values().filter_map(Session::resumable_unseen) {
            let latest = folders.entry(folder).or_insert(closed_at);
            *latest = closed_at.max(*latest);
        }
        folders
    }

    /// Makes a change, and then has each session that it touched do whatever has become due.
    fn then_advance(&mut self, now: Time, change: impl FnOnce(&mut Machine, &mut Output)) -> Vec<Effect> {
        let first_beat = *self.first_beat.get_or_insert(now);
        let mut output = Output::new(now, first_beat, self.last_request);
        change(self, &mut output);
        let touched = std::mem::take(&mut self.touched);
        // The journal is written before any reply that relies on it.
        let mut effects: Vec<Effect> = touched.into_iter().filter_map(|key| self.advance(key, &mut output)).collect();
        self.list_prompts_when_known(&mut output);
        self.last_request = output.last_request;
        effects.append(&mut output.effects);
        effects
    }

    fn take(&mut self, input: Input, output: &mut Output) {
        match input {
            Input::Call { call, request, process } => self.answer_call(call, request, process, output),
            Input::Hangup(call) => {
                self.change_each(output, Session::is_open, |session, step| session.note_hangup(call, step));
            }
            Input::Died(process) => self.change_each(output, |it| it.open_process() == Some(process), Session::close),
            Input::Ended(session) => self.change_each(output, |it| *it.key() == session, Session::close),
            Input::Listed { harness, ids } => {
                let is_listed =
                    |it: &Session| !it.is_open() && it.key().harness == harness && ids.contains(&it.key().id);
                self.change_each(output, is_listed, Session::note_listed);
            }
            Input::Probed { session, id, answer } => {
                self.change(&session, output, |session, step| session.note_probe(id, answer, step));
            }
            Input::PushRefused { session, key } => {
                self.change(&session, output, |session, step| session.note_push_refused(&key, step));
            }
            Input::Answer { session, seat, answer: ServerAnswer::Taken(call, state) } => {
                self.finish_taking_seat(&session, &seat, call, state, output);
            }
            Input::Answer { session, seat, answer } => {
                self.change(&session, output, |session, step| session.note_server_answer(&seat, answer, step));
            }
            Input::Update { server, update } => self.note_update(server, update, output.now),
            Input::StreamLost(server) => {
                self.change_seats(&server, |_| true, Seat::start_over);
                self.streams.insert(server, Stream::Lost);
            }
            Input::Alarm => {
                let due = self.alarms.iter().filter(|(_, at)| **at <= output.now);
                self.touched.extend(due.map(|(key, _)| key.clone()));
            }
        }
    }

    fn note_update(&mut self, server: Name, update: Update, now: Time) {
        match update {
            Update::Hello { epoch } => {
                self.change_seats(&server, |_| true, Seat::start_over);
                self.streams.insert(server, Stream::Up { epoch });
            }
            Update::Mail { agent, pending } => {
                self.change_seats(&server, |seat| seat.is_agent(agent), |seat| seat.note_mail(pending.clone(), now));
            }
            Update::Seat { agent } => self.change_seats(&server, |seat| seat.is_agent(agent), Seat::refetch),
            _ => {}
        }
    }

    /// None if there is no such session.
    fn change<T>(
        &mut self,
        key: &SessionKey,
        output: &mut Output,
        change: impl FnOnce(&mut Session, &mut Step) -> T,
    ) -> Option<T> {
        let session = self.sessions.get_mut(key)?;
        self.touched.insert(key.clone());
        let mut step = output.step_for(session.info().clone());
        Some(change(session, &mut step))
    }

    fn change_each(
        &mut self,
        output: &mut Output,
        which: impl Fn(&Session) -> bool,
        mut change: impl FnMut(&mut Session, &mut Step),
    ) {
        for session in self.sessions.values_mut().filter(|session| which(session)) {
            let mut step = output.step_for(session.info().clone());
            change(session, &mut step);
            self.touched.insert(session.key().clone());
        }
    }

    fn change_seats(&mut self, server: &Name, which: impl Fn(&Seat) -> bool, mut change: impl FnMut(&mut Seat)) {
        for (key, session) in &mut self.sessions {
            for seat in session.seats_mut().filter(|seat| seat.at.server == *server && which(seat)) {
                change(seat);
                self.touched.insert(key.clone());
            }
        }
    }

    /// Returns the change to the journal, if there is one.
    fn advance(&mut self, key: SessionKey, output: &mut Output) -> Option<Effect> {
        let session = self.sessions.get_mut(&key)?;
        for server in session.servers_needed() {
            self.streams.entry(server.clone()).or_insert_with(|| {
                output.effects.push(Effect::Follow(server.clone()));
                Stream::Connecting
            });
        }
        let epoch_of = |server: &Name| match self.streams.get(server) {
            Some(Stream::Up { epoch }) => Some(epoch.as_str()),
            _ => None,
        };
        let mut step = output.step_for(session.info().clone());
        session.advance(epoch_of, &mut step);

        let is_forgotten = session.can_be_forgotten(&mut step);
        let line = session.journal_line().filter(|_| !is_forgotten);
        self.alarms.remove(&key);
        if is_forgotten {
            self.sessions.remove(&key);
        } else if let Some(alarm) = step.alarm() {
            self.alarms.insert(key.clone(), alarm);
        }
        let earlier = match &line {
            Some(line) => self.journalled.insert(key.clone(), line.clone()),
            None => self.journalled.remove(&key),
        };
        (earlier != line).then_some(Effect::Save { session: key, line })
    }
}
