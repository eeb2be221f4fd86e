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
use super::server_worker::{self, Job};
use super::{harness_worker, keeper};
use crate::api::Result;
use crate::control::{Reply, Request, SessionInfo};
use crate::home::instance_lock::{InstanceLock, LockLost};
use crate::home::process::Process;
use crate::home::running::BackgroundProcess;
use crate::home::{self, Env, Home};
use crate::model::{Name, Time};

/// What all the daemon's threads share.
pub struct Daemon {
    pub home: Home,
    pub env: Env,
    state: Mutex<State>,
    /// Wakes the timer's thread when the machine's next alarm has become earlier.
    alarm_moved: Condvar,
}

struct State {
    machine: Machine,
    journal: Journal,
    instance_lock: InstanceLock,
    /// The calls that await their reply.
    callers: HashMap<CallId, Arc<UnixStream>>,
    server_workers: BTreeMap<Name, Sender<Job>>,
    harness_workers: BTreeMap<Name, Sender<(SessionInfo, HarnessRequest)>>,
    clock: Clock,
    /// The alarm that the timer's thread waits for.
    sleeps_until: Option<Time>,
}

/// The wall clock, except that it never goes back. So setting the system's clock back stops no timer.
struct Clock {
    latest: Time,
    read_at: Instant,
}

impl Clock {
    fn now(&mut self) -> Time {
        let steady = self.latest + self.read_at.elapsed();
        let wall = home::now();
        if wall > steady {
            self.latest = wall;
            self.read_at = Instant::now();
        }
        wall.max(steady)
    }
}

/// Why the daemon ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// It was told to stop. Its parked hooks end too.
    ForGood,
    /// Another daemon is to take over, which its parked hooks then call.
    MakeWay,
}

impl Daemon {
    pub fn open(home: &Home, env: &Env, instance_lock: InstanceLock) -> Result<Arc<Daemon>> {
        let journal = Journal::open(home.journal())?;
        let mut machine = Machine::default();
        for line in journal.lines() {
            let is_restored = machine.restore(line);
            if !is_restored {
                tracing::warn!("a line of the journal cannot be read; that session must resume its seat");
            }
        }
        let state = State {
            machine,
            journal,
            instance_lock,
            callers: HashMap::new(),
            server_workers: BTreeMap::new(),
            harness_workers: BTreeMap::new(),
            clock: Clock { latest: home::now(), read_at: Instant::now() },
            sleeps_until: None,
        };
        let home = home.clone();
        let env = env.clone();
        Ok(Arc::new(Daemon { home, env, state: Mutex::new(state), alarm_moved: Condvar::new() }))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic ends the daemon")
    }

    /// Reads something of the machine, between two of its steps.
    pub fn inspect<T>(&self, read: impl FnOnce(&Machine) -> T) -> T {
        read(&self.lock().machine)
    }

    /// Returns once the machine is between two steps. If a step is stuck, it never does.
    pub fn wait_for_current_step(&self) {
        let _between_steps = self.lock();
    }

    pub fn feed(self: &Arc<Self>, input: Input) {
        self.run(&mut self.lock(), input);
    }

    /// Gives the machine a request. Its reply is written to `stream` whenever the machine has it.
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

    /// Ends the process between two steps.
    pub fn exit(self: &Arc<Self>, reason: Exit) -> ! {
        let mut state = self.lock();
        self.confirm_instance_lock(&mut state);
        let _ = state.journal.mend();
        if reason == Exit::ForGood {
            if BackgroundProcess::Daemon.was_stopped_on_purpose(&self.home) {
                let _ = home::uninstalled::note_open_harnesses(&self.home, &Vec::from_iter(state.machine.processes()));
            }
            let now = state.clock.now();
            for effect in state.machine.dismiss(now) {
                self.carry_out(&mut state, effect);
            }
        }
        std::process::exit(if reason == Exit::ForGood { 0 } else { keeper::MADE_WAY })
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
            if lost == LockLost::TakenOver {
                tracing::warn!("the lock file was deleted, and another daemon has taken over");
            }
            std::process::exit(0);
        }
    }

    /// The timer's thread: it steps the machine whenever an alarm is due.
    pub fn run_timer(self: &Arc<Self>) -> ! {
        let mut state = self.lock();
        loop {
            self.run(&mut state, Input::Alarm);
            state.sleeps_until = state.machine.alarm();
            let now = state.clock.now();
            // The wait is short, because its clock stands still while the computer is suspended.
            let wait = state.sleeps_until.map_or(Duration::MAX, |at| at.since(now)).min(Duration::from_secs(5));
            state = self.alarm_moved.wait_timeout(state, wait).expect("a panic ends the daemon").0;
        }
    }

    fn run(self: &Arc<Self>, state: &mut State, input: Input) {
        // Before every step, so that two daemons never both hand a message over.
        self.confirm_instance_lock(state);
        let mut inputs = VecDeque::from([input]);
        while let Some(input) = inputs.pop_front() {
            let now = state.clock.now();
            for effect in state.machine.step(input, now) {
                if let Some(consequence) = self.carry_out(state, effect) {
                    inputs.push_back(consequence);
                }
            }
        }
        if let Some(alarm) = state.machine.alarm()
            && state.sleeps_until.is_none_or(|until| alarm < until)
        {
            self.alarm_moved.notify_one();
        }
    }

    /// Gives an input if the machine must hear how the effect went.
    fn carry_out(self: &Arc<Self>, state: &mut State, effect: Effect) -> Option<Input> {
        match effect {
            Effect::Save { session, line } => {
                if let Err(error) = state.journal.save(session, line) {
                    tracing::error!("the journal is behind: {error}");
                }
            }
            Effect::Reply { call: caller, reply } => {
                let stream = state.callers.remove(&caller)?;
                if write_reply(&stream, &reply).is_err() {
                    return Some(Input::Hangup(caller));
                }
            }
            Effect::Follow(server) => {
                let daemon = self.clone();
                std::thread::spawn(move || server_worker::follow(&daemon, &server));
            }
            Effect::AskServer { session, seat, request } => {
                let worker = state
                    .server_workers
                    .entry(seat.server.clone())
                    .or_insert_with(|| self.spawn_worker(server_worker::work));
                let epoch = state.machine.epoch_of(&session, &seat);
                let _ = worker.send(Job { session, seat, epoch, request });
            }
            Effect::AskHarness { session, request } => {
                let entry = state.harness_workers.entry(session.key.harness.clone());
                let worker = entry.or_insert_with(|| self.spawn_worker(harness_worker::work));
                let _ = worker.send((session, request));
            }
            Effect::Log { what, session, board, seqs } => {
                let board = board.map(|board| format!(" board={board}")).unwrap_or_default();
                let seqs = if seqs.is_empty() { String::new() } else { format!(" seqs={seqs:?}") };
                tracing::info!("{what} session={}{board}{seqs}", session.to_string().escape_debug());
            }
        }
        None
    }

    fn spawn_worker<T: Send + 'static>(self: &Arc<Self>, work: fn(&Arc<Daemon>, &Receiver<T>)) -> Sender<T> {
        let (sender, jobs) = channel();
        let daemon = self.clone();
        std::thread::spawn(move || work(&daemon, &jobs));
        sender
    }
}

/// Writes the one reply of a call, and closes its connection.
pub fn write_reply(mut stream: &UnixStream, reply: &Reply) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    let written = stream.write_all(&line);
    let _ = stream.shutdown(Shutdown::Both);
    written
}
