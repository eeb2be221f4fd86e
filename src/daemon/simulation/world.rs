//! The machine among queues that stand for its sockets and threads, so that a test picks what happens next.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::server::Server;
use super::session::{Conversation, Kind, Move};
use crate::api::Update;
use crate::control::{Hook, Opening, Park, Reply, Request, SessionInfo, SessionKey};
use crate::daemon::machine::{Caller, Effect, Errand, Input, Job, Machine};
use crate::home::credentials::local;

pub struct World<'a, 'tx> {
    pub server: Server<'a, 'tx>,
    pub session: Conversation,
    pub past: Vec<Conversation>,
    pub journal: BTreeMap<SessionKey, String>,
    machine: Machine,
    /// The hooks that wait for a reply.
    calls: BTreeMap<Caller, Hook>,
    jobs: VecDeque<(SessionKey, Job)>,
    /// The answer to the job before, which a worker feeds in before it starts the next.
    answer: Option<Input>,
    errands: VecDeque<(SessionInfo, Errand)>,
    probed: Option<Input>,
    updates: VecDeque<Update>,
    is_following: bool,
    is_linked: bool,
    /// The daemon dies when it next has text for a hook: after its journal is written, before its reply.
    pub is_doomed: bool,
    counter: u32,
}

impl<'a, 'tx> World<'a, 'tx> {
    pub fn new(server: Server<'a, 'tx>, kind: Kind) -> Self {
        let mut world = World {
            server,
            session: Conversation::new(kind, 0),
            past: Vec::new(),
            journal: BTreeMap::new(),
            machine: Machine::default(),
            calls: BTreeMap::new(),
            jobs: VecDeque::new(),
            answer: None,
            errands: VecDeque::new(),
            probed: None,
            updates: VecDeque::new(),
            is_following: false,
            is_linked: false,
            is_doomed: false,
            counter: 0,
        };
        world.take_seat();
        world
    }

    fn take_seat(&mut self) {
        self.settle();
        self.call(Request::Bind { session: self.session.info(), seat: self.server.seat.clone() });
        self.settle();
    }

    fn call(&mut self, request: Request) {
        self.counter += 1;
        let caller = Caller::from(self.counter);
        if let Request::Hook(hook) = &request {
            self.session.is_held_up |= hook.park.is_none();
            self.calls.insert(caller, hook.clone());
        }
        self.feed(Input::Call { caller, request, process: Some(self.session.process) });
    }

    fn feed(&mut self, input: Input) {
        for effect in self.machine.step(input, self.server.now) {
            match effect {
                Effect::Save { session, line: Some(line) } => drop(self.journal.insert(session, line)),
                Effect::Save { session, line: None } => drop(self.journal.remove(&session)),
                Effect::Reply { reply: Reply::Wake(_) | Reply::Context(_), .. } if self.is_doomed => {
                    return self.restart_daemon();
                }
                Effect::Reply { reply: Reply::Refused(error), .. } => panic!("{error}"),
                Effect::Reply { caller, reply } => {
                    self.calls
                        .remove(&caller)
                        .into_iter()
                        .zip([reply])
                        .for_each(|(it, reply)| self.session.replied(&it, reply));
                }
                Effect::Follow(_) => self.is_following = true,
                Effect::Ask { session, job, .. } => self.jobs.push_back((session, job)),
                Effect::Errand { session, errand } => self.errands.push_back((session, errand)),
                Effect::Log { .. } => {}
            }
        }
    }

    /// Hooks reach the daemon as they are run.
    pub fn run_hooks(&mut self) -> bool {
        let has_work = !self.session.hooks.is_empty() && !self.session.is_held_up;
        while let Some(hook) = self.session.hooks.pop_front_if(|_| !self.session.is_held_up) {
            self.call(Request::Hook(hook));
        }
        has_work
    }

    pub fn work_on_server(&mut self, is_lost: bool) -> bool {
        if let Some(answer) = self.answer.take() {
            self.feed(answer);
        } else if let Some((session, job)) = self.jobs.pop_front() {
            let outcome = self.server.perform(&session, job, is_lost);
            self.answer = Some(Input::Answer { session, seat: self.server.seat.clone(), outcome });
        } else {
            return false;
        }
        true
    }

    pub fn work_on_stream(&mut self) -> bool {
        self.updates.extend(self.server.updates());
        if !self.is_linked {
            self.updates.clear();
            self.is_linked = self.is_following;
            self.updates.extend(self.is_linked.then(|| Update::Hello { epoch: "one".into() }));
        }
        self.updates.pop_front().map(|update| self.feed(Input::Update { server: local(), update })).is_some()
    }

    pub fn work_on_harness(&mut self) -> bool {
        if let Some(probed) = self.probed.take() {
            self.feed(probed);
            return true;
        }
        let Some((info, errand)) = self.errands.pop_front() else { return false };
        match errand {
            _ if info.key != self.session.info().key => {}
            Errand::Probe { ticket, key } => {
                self.probed = Some(Input::Probed { session: info.key, ticket, probe: self.session.probe(key) });
            }
            Errand::Push { key, text } => self.session.pushed(key, text),
            Errand::Ring if self.session.kind == Kind::Claude && self.session.is_idle() => {
                self.session.park(Park::Rung)
            }
            Errand::Ring => {}
        }
        true
    }

    pub fn settle(&mut self) {
        for _ in 0..10_000 {
            if !(self.run_hooks() || self.work_on_harness() || self.work_on_server(false) || self.work_on_stream()) {
                return;
            }
        }
        panic!("the daemon never comes to rest");
    }

    /// Nothing else moves meanwhile.
    pub fn lag(&mut self, span: Duration) {
        self.server.now = self.server.now + span;
        self.feed(Input::Alarm);
    }

    /// Everything moves meanwhile, except a turn that is running.
    pub fn wait(&mut self, span: Duration) {
        let until = self.server.now + span;
        while self.server.now < until {
            self.settle();
            self.session.play(Move::TakeWake { is_blocked: false });
            self.settle();
            let next = self.machine.alarm().unwrap_or(until).min(until);
            self.lag(next.since(self.server.now).max(Duration::from_millis(1)));
        }
    }

    /// Lets the server work until it has done a job of this kind, whose answer is still on its way.
    pub fn work_until(&mut self, is_it: impl Fn(&Job) -> bool, is_lost: bool) {
        while !(self.answer.is_none() && self.jobs.front().is_some_and(|(_, job)| is_it(job))) {
            assert!(self.run_hooks() || self.work_on_harness() || self.work_on_server(false) || self.work_on_stream());
        }
        self.work_on_server(is_lost);
    }

    pub fn cut_link(&mut self) {
        if std::mem::take(&mut self.is_linked) {
            self.feed(Input::LinkLost(local()));
        }
    }

    pub fn restart_daemon(&mut self) {
        // A push's key holds the time, and no process starts in the millisecond in which the last one died.
        self.server.now = self.server.now + Duration::from_millis(1);
        self.machine = Machine::default();
        (self.answer, self.probed, self.is_following, self.is_linked, self.is_doomed) =
            (None, None, false, false, false);
        self.jobs.clear();
        self.errands.clear();
        assert!(self.journal.values().all(|line| self.machine.restore(line)));
        // Each hook calls again, as the same carrier.
        std::mem::take(&mut self.calls).into_values().rev().for_each(|hook| self.session.hooks.push_front(hook));
        self.session.is_held_up = false;
        self.feed(Input::Alarm);
    }

    /// Kills the harness, then resumes its conversation or starts another in its seat.
    pub fn kill_harness(&mut self, resumes: bool) {
        (self.is_doomed, self.counter) = (false, self.counter + 1);
        self.calls.clear();
        self.feed(Input::Died(self.session.process));
        if resumes {
            self.session.open(self.counter, Opening::Resumed);
        } else {
            let next = Conversation::new(self.session.kind, self.counter);
            self.past.push(std::mem::replace(&mut self.session, next));
            // The old session's going reaches the server first, as it has by the time that a person types.
            self.wait(Duration::from_secs(11));
            self.take_seat();
        }
    }
}
