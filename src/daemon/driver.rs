//! Feeds the machine, and carries out its effects. Whatever may take long goes to a worker's thread.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::journal::Journal;
use super::machine::{CallId, Effect, HarnessRequest, Input, Machine};
use super::{errands, keeper, link};
use crate::api::Result;
use crate::control::{Reply, Request, SessionInfo};
use crate::home::instance_lock::{InstanceLock, LockLost};
use crate::home::process::Process;
use crate::home::running::BackgroundProcess;
use crate::home::{self, Env, Home};
use crate::model::{Name, Time};

pub struct Daemon {
    pub home: Home,
    pub env: Env,
    state: Mutex<State>,
    alarm_moved: Condvar,
}

struct State {
    machine: Machine,
    journal: Journal,
    instance_lock: InstanceLock,
    callers: HashMap<CallId, Arc<UnixStream>>,
    links: BTreeMap<Name, Sender<link::Asked>>,
    harnesses: BTreeMap<Name, Sender<(SessionInfo, HarnessRequest)>>,
    clock: (Time, Instant),
    sleeps_until: Option<Time>,
}

impl State {
    /// The wall clock, except that setting it back stops no timer.
    fn now(&mut self) -> Time {
        let (steady, wall) = (self.clock.0 + self.clock.1.elapsed(), home::now());
        if wall > steady {
            self.clock = (wall, Instant::now());
        }
        wall.max(steady)
    }
}

impl Daemon {
    pub fn open(home: &Home, env: &Env, instance_lock: InstanceLock) -> Result<Arc<Daemon>> {
        let (journal, mut machine) = (Journal::open(home.journal())?, Machine::default());
        for _ in journal.lines().filter(|line| !machine.restore(line)) {
            tracing::warn!("a line of the journal cannot be read; that session must resume its seat");
        }
        let state = State {
            machine,
            journal,
            instance_lock,
            callers: HashMap::new(),
            links: BTreeMap::new(),
            harnesses: BTreeMap::new(),
            clock: (home::now(), Instant::now()),
            sleeps_until: None,
        };
        let (home, env) = (home.clone(), env.clone());
        Ok(Arc::new(Daemon { home, env, state: Mutex::new(state), alarm_moved: Condvar::new() }))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic ends the daemon")
    }

    pub fn look<T>(&self, at: impl FnOnce(&Machine) -> T) -> T {
        at(&self.lock().machine)
    }

    pub fn feed(self: &Arc<Self>, input: Input) {
        self.run(&mut self.lock(), input);
    }

    /// The reply is written to `stream` whenever the machine has it.
    pub fn call(self: &Arc<Self>, caller: CallId, stream: Arc<UnixStream>, request: Request, process: Option<Process>) {
        let mut state = self.lock();
        state.callers.insert(caller, stream);
        self.run(&mut state, Input::Call { call: caller, request, process });
    }

    pub fn hang_up(self: &Arc<Self>, caller: CallId) {
        let mut state = self.lock();
        if state.callers.remove(&caller).is_some() {
            self.run(&mut state, Input::Hangup(caller));
        }
    }

    /// Ends the process between two steps. With `dismiss`, parked hooks end too; without, they call the next daemon.
    pub fn exit(self: &Arc<Self>, dismiss: bool) -> ! {
        let mut state = self.lock();
        self.confirm_instance_lock(&mut state);
        let _ = state.journal.mend();
        if dismiss {
            let now = state.now();
            for effect in state.machine.dismiss(now) {
                self.carry_out(&mut state, effect);
            }
        }
        std::process::exit(if dismiss { 0 } else { keeper::MADE_WAY })
    }

    pub fn announce(&self, socket: String) -> Result<()> {
        self.lock().instance_lock.announce(&self.env, socket)
    }

    pub fn mend_lock_and_journal(&self) {
        let mut state = self.lock();
        self.confirm_instance_lock(&mut state);
        state.instance_lock.mend_announcement();
        if let Err(error) = state.journal.mend() {
            tracing::error!("the journal is behind: {error}");
        }
    }

    /// Ends the process if it is no longer the home's one daemon. Its parked hooks then call the next, if there is one.
    fn confirm_instance_lock(&self, state: &mut State) {
        let is_wanted = |lock: &InstanceLock| {
            !BackgroundProcess::Daemon.was_stopped_on_purpose(&self.home)
                && (!lock.is_folder_deleted() || self.home.has_credentials())
        };
        if let Err(lost) = state.instance_lock.confirm(is_wanted) {
            if lost == LockLost::Succeeded {
                tracing::warn!("the lock file was deleted, and another daemon has taken over");
            }
            std::process::exit(0);
        }
    }

    pub fn keep_time(self: &Arc<Self>) -> ! {
        let mut state = self.lock();
        loop {
            self.run(&mut state, Input::Alarm);
            state.sleeps_until = state.machine.alarm();
            let now = state.now();
            // A short nap at most, since a machine that was suspended has slept through its alarms.
            let nap = state.sleeps_until.map_or(Duration::MAX, |at| at.since(now)).min(Duration::from_secs(5));
            state = self.alarm_moved.wait_timeout(state, nap).expect("a panic ends the daemon").0;
        }
    }

    fn run(self: &Arc<Self>, state: &mut State, input: Input) {
        // Before every step, so that two daemons never both hand a message over.
        self.confirm_instance_lock(state);
        let mut inputs = VecDeque::from([input]);
        while let Some(input) = inputs.pop_front() {
            let now = state.now();
            for effect in state.machine.step(input, now) {
                inputs.extend(self.carry_out(state, effect));
            }
        }
        if state.machine.alarm().is_some_and(|at| state.sleeps_until.is_none_or(|until| at < until)) {
            self.alarm_moved.notify_one();
        }
    }

    fn carry_out(self: &Arc<Self>, state: &mut State, effect: Effect) -> Option<Input> {
        match effect {
            Effect::Save { session, line } => {
                if let Err(error) = state.journal.save(session, line) {
                    tracing::error!("the journal is behind: {error}");
                }
            }
            Effect::Reply { call: caller, reply } => {
                return answer(&*state.callers.remove(&caller)?, &reply).err().map(|_| Input::Hangup(caller));
            }
            Effect::Follow(server) => {
                let daemon = self.clone();
                std::thread::spawn(move || link::follow(&daemon, &server));
            }
            Effect::AskServer { session, seat, request } => {
                let worker = state.links.entry(seat.server.clone()).or_insert_with(|| self.worker(link::work));
                let epoch = state.machine.epoch_of(&session, &seat);
                let _ = worker.send((session, seat, epoch, request));
            }
            Effect::AskHarness { session, request } => {
                let worker = state.harnesses.entry(session.key.harness.clone());
                let _ = worker.or_insert_with(|| self.worker(errands::work)).send((session, request));
            }
            Effect::Log { what, session, board, seqs } => {
                let board = board.map(|board| format!(" board={board}")).unwrap_or_default();
                let seqs = if seqs.is_empty() { String::new() } else { format!(" seqs={seqs:?}") };
                tracing::info!("{what} session={}{board}{seqs}", session.to_string().escape_debug());
            }
        }
        None
    }

    fn worker<T: Send + 'static>(self: &Arc<Self>, work: fn(&Arc<Daemon>, &Receiver<T>)) -> Sender<T> {
        let ((sender, tasks), daemon) = (channel(), self.clone());
        std::thread::spawn(move || work(&daemon, &tasks));
        sender
    }
}

pub fn answer(mut stream: &UnixStream, reply: &Reply) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    let written = stream.write_all(&line);
    let _ = stream.shutdown(Shutdown::Both);
    written
}
