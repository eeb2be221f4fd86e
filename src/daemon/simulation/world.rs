//! The machine among queues that stand for its sockets and threads, so that a test picks what happens next.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::conversation::{Conversation, Kind, Move};
use super::promises;
use super::prompts::Prompts;
use super::server::{Server, seat};
use crate::api::Update;
use crate::control::{Hook, Opening, Park, Reply, Report, Request, SessionInfo, SessionKey};
use crate::daemon::machine::{CallId, Effect, HarnessRequest, Input, Machine, ServerRequest};
use crate::home::credentials::{SeatRef, local};

/// More steps than this with no time passing is a loop.
const MOST_STEPS_AT_ONCE: usize = 10_000;

/// What becomes of a request to the server. It takes effect in every case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Answered,
    /// The daemon gets an error.
    Failed,
    /// The daemon gets nothing at all.
    Unanswered,
}

pub struct World<'a, 'tx> {
    pub server: Server<'a, 'tx>,
    pub sessions: Vec<Conversation>,
    pub journal: BTreeMap<SessionKey, String>,
    pub broken_promises: Vec<String>,
    pub prompts: Prompts,
    /// How many requests the server has had, apart from reports of presence.
    pub requests: usize,
    /// The daemon dies when it next has text for a hook: after its journal is written, before its reply.
    pub dies_before_next_reply: bool,
    pub loses_next_probe: bool,
    /// Every claim fails, as on a full disk.
    pub claims_fail: bool,

    ended_sessions: Vec<Conversation>,
    daemon: Daemon,
    last_report: Option<Report>,
    counter: u32,
}

/// All that is lost when the daemon's process ends.
#[derive(Default)]
struct Daemon {
    machine: Machine,
    /// The hooks that wait for a reply.
    calls: BTreeMap<CallId, Hook>,
    to_server: VecDeque<(SessionKey, SeatRef, ServerRequest)>,
    to_harness: VecDeque<(SessionInfo, HarnessRequest)>,
    /// The answer to the last request, which a worker feeds in before it makes the next.
    from_server: Option<Input>,
    from_harness: Option<Input>,
    updates: VecDeque<Update>,
    is_following: bool,
    has_stream: bool,
}

impl<'a, 'tx> World<'a, 'tx> {
    pub fn new(server: Server<'a, 'tx>, kinds: &[Kind]) -> Self {
        let mut world = World {
            server,
            sessions: Vec::new(),
            journal: BTreeMap::new(),
            broken_promises: Vec::new(),
            prompts: Prompts::default(),
            requests: 0,
            dies_before_next_reply: false,
            loses_next_probe: false,
            claims_fail: false,
            ended_sessions: Vec::new(),
            daemon: Daemon::default(),
            last_report: None,
            counter: 0,
        };
        for (index, kind) in kinds.iter().enumerate() {
            let boards = if index == 0 { &["general", "docs"][..] } else { &["general"] };
            let seats: Vec<SeatRef> = boards.iter().map(|board| seat(board, &format!("worker-{index}"))).collect();
            seats.iter().for_each(|seat| world.server.add_agent(seat));
            let number = world.next_number();
            world.sessions.push(Conversation::new(*kind, number, seats));
            world.take_seats(index);
        }
        world
    }

    fn next_number(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }

    fn take_seats(&mut self, index: usize) {
        self.settle();
        for seat in self.sessions[index].seats.clone() {
            self.call(index, Request::Bind { session: self.sessions[index].info(), seat });
            self.settle();
        }
    }

    pub fn call(&mut self, index: usize, request: Request) {
        let call = CallId(self.next_number().into());
        let session = &mut self.sessions[index];
        if let Request::Hook(hook) = &request {
            session.is_held_up |= !hook.waits_in_background();
            self.daemon.calls.insert(call, hook.clone());
        }
        if let Request::Offer(prompt) = &request {
            self.prompts.note_call(call, prompt);
        }
        let process = Some(session.process);
        self.feed(Input::Call { call, request, process });
    }

    /// What `doctor` would be told.
    pub fn report(&mut self) -> Report {
        self.call(0, Request::Report);
        self.last_report.take().expect("a report is given at once")
    }

    pub fn machine(&self) -> &Machine {
        &self.daemon.machine
    }

    fn session_with(&mut self, key: &SessionKey) -> Option<&mut Conversation> {
        self.sessions.iter_mut().find(|session| session.id == key.id)
    }

    fn feed(&mut self, input: Input) {
        for effect in self.daemon.machine.step(input, self.server.now) {
            let everyone = self.sessions.iter().chain(&self.ended_sessions);
            self.broken_promises.extend(promises::check_effect(&effect, everyone).err());
            match effect {
                Effect::Save { session, line: Some(line) } => drop(self.journal.insert(session, line)),
                Effect::Save { session, line: None } => drop(self.journal.remove(&session)),
                Effect::Reply { reply: Reply::Wake(_) | Reply::Context(_), .. } if self.dies_before_next_reply => {
                    return self.restart_daemon();
                }
                Effect::Reply { reply: Reply::Report(report), .. } => self.last_report = Some(report),
                Effect::Reply { call, reply } => {
                    self.broken_promises.extend(self.prompts.note_reply(call, &reply).err());
                    if let Some(hook) = self.daemon.calls.remove(&call)
                        && let Some(session) = self.session_with(&hook.session.key)
                    {
                        session.note_reply(&hook, reply);
                    }
                }
                Effect::Follow(_) => self.daemon.is_following = true,
                Effect::AskServer { session, seat, request } => {
                    self.daemon.to_server.push_back((session, seat, request))
                }
                Effect::AskHarness { session, request } => self.daemon.to_harness.push_back((session, request)),
                Effect::Log { .. } => {}
            }
        }
    }

    // Each of these four does one piece of work, and returns false if there was none.

    pub fn run_hook(&mut self) -> bool {
        let index = self.sessions.iter().position(|session| !session.hooks.is_empty() && !session.is_held_up);
        let Some((index, hook)) = index.and_then(|index| Some((index, self.sessions[index].hooks.pop_front()?))) else {
            return false;
        };
        self.call(index, Request::Hook(hook));
        true
    }

    pub fn work_on_server(&mut self, outcome: Outcome) -> bool {
        if let Some(answer) = self.daemon.from_server.take() {
            self.feed(answer);
            return true;
        }
        let Some((session, seat, request)) = self.daemon.to_server.pop_front() else { return false };
        self.requests += usize::from(!matches!(request, ServerRequest::Report(_)));
        let fails = outcome == Outcome::Failed || (self.claims_fail && matches!(request, ServerRequest::Claim(..)));
        let answer = self.server.perform(&session, &seat, request, fails);
        self.daemon.from_server = (outcome != Outcome::Unanswered).then_some(Input::Answer { session, seat, answer });
        true
    }

    pub fn work_on_stream(&mut self) -> bool {
        let daemon = &mut self.daemon;
        daemon.updates.extend(self.server.updates());
        if !daemon.has_stream {
            daemon.updates.clear();
            daemon.has_stream = daemon.is_following;
            daemon.updates.extend(daemon.has_stream.then(|| Update::Hello { epoch: "one".into() }));
        }
        let Some(update) = daemon.updates.pop_front() else { return false };
        self.feed(Input::Update { server: local(), update });
        true
    }

    pub fn work_on_harness(&mut self) -> bool {
        if let Some(answer) = self.daemon.from_harness.take() {
            self.feed(answer);
            return true;
        }
        let Some((info, request)) = self.daemon.to_harness.pop_front() else { return false };
        if matches!(request, HarnessRequest::Probe(..)) && std::mem::take(&mut self.loses_next_probe) {
            return true;
        }
        let Some(session) = self.session_with(&info.key) else { return true };
        match request {
            HarnessRequest::Probe(id, probe) => {
                let answer = session.probe(&probe);
                self.daemon.from_harness = Some(Input::Probed { session: info.key, id, answer });
            }
            HarnessRequest::Push { key, text } => session.note_push(key, text),
            HarnessRequest::Withdraw => _ = session.lose_queued_wakes(),
            HarnessRequest::RunHook if session.kind.watches_a_file() && session.is_idle() => {
                session.park(Park::Requested)
            }
            HarnessRequest::RunHook => {}
        }
        true
    }

    fn work(&mut self) -> bool {
        self.run_hook() || self.work_on_harness() || self.work_on_server(Outcome::Answered) || self.work_on_stream()
    }

    /// Does all that can be done with no time passing.
    pub fn settle(&mut self) {
        if (0..MOST_STEPS_AT_ONCE).all(|_| self.work()) {
            panic!("the daemon never comes to rest");
        }
    }

    /// Lets the server work until it has done a request of this kind, whose answer is still on its way.
    pub fn work_until(&mut self, is_it: impl Fn(&ServerRequest) -> bool, outcome: Outcome) {
        while self.daemon.from_server.is_some() || !self.daemon.to_server.front().is_some_and(|(.., it)| is_it(it)) {
            assert!(self.work(), "no such request is made");
        }
        self.work_on_server(outcome);
    }

    /// Time passes, and nothing else moves.
    pub fn lag(&mut self, span: Duration) {
        self.server.now = self.server.now + span;
        self.feed(Input::Alarm);
    }

    /// Time passes and everything moves. Each session takes its wakes, and then makes `each_turn` if there is one.
    pub fn wait(&mut self, span: Duration, each_turn: &[Move]) {
        let until = self.server.now + span;
        while self.server.now < until {
            self.settle();
            for next in [Move::TakeWake { is_blocked: false }].iter().chain(each_turn) {
                self.sessions.iter_mut().for_each(|session| session.play(*next));
                self.settle();
            }
            // A wake may have been queued just now, and is taken up about as soon as a real harness would.
            let soon = self.server.now + Duration::from_millis(100);
            let has_work = self.sessions.iter().any(Conversation::has_wake_to_take);
            let next = self.daemon.machine.alarm().into_iter().chain(has_work.then_some(soon)).fold(until, Ord::min);
            self.lag(next.since(self.server.now).max(Duration::from_millis(1)));
        }
    }

    pub fn cut_stream(&mut self) {
        if std::mem::take(&mut self.daemon.has_stream) {
            self.feed(Input::StreamLost(local()));
        }
    }

    pub fn restart_daemon(&mut self) {
        // A push's key holds the time, and no process starts in the millisecond in which the last one died.
        self.server.now = self.server.now + Duration::from_millis(1);
        self.dies_before_next_reply = false;
        let dead = std::mem::take(&mut self.daemon);
        assert!(self.journal.values().all(|line| self.daemon.machine.restore(line)));
        // Each waiting hook calls again, as the same run.
        for hook in dead.calls.into_values().rev() {
            if let Some(session) = self.session_with(&hook.session.key) {
                session.hooks.push_front(hook);
            }
        }
        self.sessions.iter_mut().for_each(|session| session.is_held_up = false);
        self.feed(Input::Alarm);
        for prompt in self.prompts.take_open() {
            self.call(0, Request::Offer(prompt));
        }
    }

    pub fn kill_harness(&mut self, index: usize) {
        self.dies_before_next_reply = false;
        let session = &mut self.sessions[index];
        session.hooks.clear();
        self.daemon.calls.retain(|_, hook| hook.session.key.id != session.id);
        let process = session.process;
        self.feed(Input::Died(process));
    }

    pub fn resume(&mut self, index: usize) {
        let pid = self.next_number();
        self.sessions[index].open(pid, Opening::Resumed);
    }

    /// Starts another conversation in a killed one's seats.
    pub fn replace(&mut self, index: usize) {
        let number = self.next_number();
        let next = Conversation::new(self.sessions[index].kind, number, self.sessions[index].seats.clone());
        self.ended_sessions.push(std::mem::replace(&mut self.sessions[index], next));
        // The server must first have heard that the old session has gone, or have found it out.
        self.wait(Duration::from_secs(61), &[]);
        self.take_seats(index);
    }
}
