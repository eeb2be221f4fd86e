//! `aboard background dispatch SERVER MARK`: the process behind one dispatch. It outlives any daemon, and tells of what
//! happens only through the journal.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::enrolment::Enrolment;
use super::journal::{Entry, EntryFiles, Journal, Stop};
use super::lookup::{self, Trace};
use super::mask::Mask;
use super::told;
use crate::api::{Code, Error, PermissionPrompt, Result};
use crate::client::Server;
use crate::envelope::notice;
use crate::harness::LaunchOptions;
use crate::harness::headless::{HeadlessSession, Permission, RunningHarness, TurnObserver, Wake};
use crate::harness::{self, Harness};
use crate::home::credentials::SeatRef;
use crate::home::{Env, Home};
use crate::model::Name;
use crate::model::dispatch::{DispatchState, MAX_ACTION, PromptRoute};
use crate::model::session::MAX_FACT;

const PULSE: Duration = Duration::from_millis(100);
const SLOW_PULSE: Duration = Duration::from_millis(500);
/// For a server that is restarting, or a runner before this one whose seat has yet to be freed.
const SEATED_WITHIN: Duration = Duration::from_secs(30);
/// How long a session waits for a message before its runner leaves: with a task, and without.
const WAITS_ON_TASK: Duration = Duration::from_hours(24);
const WAITS: Duration = Duration::from_hours(1);
/// How long an open session has to take a prompt up, which it does not in the middle of a long command, and to answer.
const TAKEN_WITHIN: Duration = Duration::from_mins(10);
const ANSWERED_WITHIN: Duration = Duration::from_hours(12);

struct Runner<'a> {
    home: &'a Home,
    env: &'a Env,
    server: Name,
    journal: Journal,
    slot: EntryFiles,
    entry: Entry,
    enrolment: Enrolment,
    mask: Mask,
    prompts: u32,
    /// What the runs of the harness before this one cost.
    earlier_cost: u32,
}

pub fn run(server: Name, unique_id: &str, home: &Home, env: &Env) -> Result<()> {
    let (journal, enrolment) = (Journal::of(home, &server), Enrolment::require(home, &server)?);
    let (slot, mask) = (journal.files(unique_id), Mask::of(&enrolment));
    let entry = slot.read()?.filter(|it| it.progress.is_open() && it.progress.native_id.is_none());
    let entry = entry.ok_or_else(|| Error::internal("this dispatch has been run already"))?;
    let harness = harness::named(&entry.harness).ok_or_else(|| Error::internal("a dispatch names no harness"))?;
    let mut runner = Runner { home, env, server, journal, slot, entry, enrolment, mask, prompts: 0, earlier_cost: 0 };
    let outcome = match runner.entry.progress.route {
        Some(PromptRoute::Attached) => runner.attach(),
        _ => runner.drive(harness),
    };
    runner.finish(outcome)
}

fn cancelled() -> Error {
    Error::new(Code::DispatchWrongState, "It was cancelled.", "")
}

impl Runner<'_> {
    fn change(&mut self, change: impl FnOnce(&mut Entry)) -> Result<()> {
        // With the lock file gone the daemon starts a second runner, and only one of the two may send the prompt.
        if self.entry.progress.native_id.is_none() && self.slot.has_lost_inherited_lock() {
            return Err(Error::internal("the lock file of this dispatch was deleted, so another runner takes it over"));
        }
        self.slot.change(&mut self.entry, change)
    }

    /// It checks its owner's list itself, since the daemon may be stopped.
    fn go_on(&self) -> Result<()> {
        let enrolment = Enrolment::require(self.home, &self.server)?;
        enrolment.allowed(&self.entry.harness, &self.entry.project.to_string_lossy())?;
        if self.slot.stop() == Some(Stop::Cancel) { Err(cancelled()) } else { Ok(()) }
    }

    fn prompt(&self) -> String {
        let (Entry { id, unique_id, seat, resume, .. }, brief) = (&self.entry, self.entry.brief.as_ref());
        let seat = seat.as_ref().filter(|_| resume.is_none()).map(|seat| (&seat.board, &seat.agent));
        brief.map(|brief| notice::dispatched(*id, unique_id, seat, brief)).unwrap_or_default()
    }

    fn finish(&mut self, outcome: Result<()>) -> Result<()> {
        let (stopped, error) = (self.go_on().err(), outcome.err());
        let problem = stopped.as_ref().or(error.as_ref()).map(|error| self.mask.within(&told(error), 2 * MAX_FACT).0);
        let progress = &self.entry.progress;
        let state = match () {
            _ if progress.replied.is_some() => DispatchState::Replied,
            _ if stopped.is_some() => DispatchState::Cancelled,
            // The daemon looks it up.
            _ if error.is_none() || (progress.native_id.is_some() && progress.created.is_none()) => {
                return self.change(|it| it.progress.problem = problem);
            }
            _ => DispatchState::Failed,
        };
        self.change(|it| it.progress.end(state, problem))
    }

    fn drive(&mut self, harness: &dyn Harness) -> Result<()> {
        let Entry { harness: name, project, resume, seat, .. } = self.entry.clone();
        let program = self.enrolment.allowed(&name, &project.to_string_lossy())?.program.clone();
        let open = harness.headless().ok_or_else(|| Error::internal("this harness cannot be driven"))?;
        let start = LaunchOptions { program, dir: project, model: None, args: Vec::new(), resume };
        let mut session = HeadlessSession::open(&name, open, start, self.home, self.env)?;
        session.line.begin()?;
        let outcome = self.converse(&mut session, seat.as_ref());
        let line = session.line.clone();
        // The harness has ended by the time that anybody is told that the session is free.
        drop(session);
        outcome.and(line.end())
    }

    fn converse(&mut self, session: &mut HeadlessSession, seat: Option<&SeatRef>) -> Result<()> {
        seat.map(|seat| self.sit(session, seat)).transpose()?;
        let waits = if self.entry.brief.as_ref().is_some_and(|it| it.task.is_some()) { WAITS_ON_TASK } else { WAITS };
        session.preface = Some(self.prompt());
        let reply = session.turn(Wake::of(String::new()), self)?;
        let evidence = format!("{} said that the turn completed", self.entry.harness);
        let mask = &mut self.mask;
        self.slot.change(&mut self.entry, |it| {
            it.note_created("answered the prompt");
            it.note_replied(&reply, evidence, mask);
            it.progress.seated = seat.is_some();
        })?;
        while seat.is_some() {
            session.rest();
            let Some(wake) = self.wait_for_wake(session, waits)? else { break };
            // The daemon wakes it again after a turn that failed.
            let _ = session.turn(wake, self);
            self.change(|it| (it.progress.state, it.progress.permission) = (DispatchState::Replied, None))?;
        }
        Ok(())
    }

    fn sit(&mut self, session: &HeadlessSession, seat: &SeatRef) -> Result<()> {
        let (server, began) = (Server::open(&seat.server, self.home, self.env, true)?, Instant::now());
        loop {
            match server.ensure_token(seat).and_then(|()| session.line.sit(seat)) {
                Err(error) if error.code == Code::AgentSeatHeld || error.code.may_retry() => {
                    self.go_on().and(if began.elapsed() < SEATED_WITHIN { Ok(()) } else { Err(error) })?;
                    std::thread::sleep(SLOW_PULSE);
                }
                outcome => return outcome,
            }
        }
    }

    /// None when it is time to leave. A wake that comes just then goes back to the inbox as the session ends.
    fn wait_for_wake(&self, session: &HeadlessSession, patience: Duration) -> Result<Option<Wake>> {
        let (line, (sender, wakes), began) = (session.line.clone(), mpsc::channel(), Instant::now());
        if self.slot.stop().is_none() {
            std::thread::spawn(move || sender.send(line.wait_for_wake()));
        }
        while self.slot.stop().is_none() && began.elapsed() < patience {
            match wakes.recv_timeout(SLOW_PULSE) {
                Err(RecvTimeoutError::Timeout) => self.go_on()?,
                woken => return self.go_on().and(woken.unwrap_or(Ok(None))),
            }
        }
        Ok(None)
    }

    /// Journals that the prompt is about to go to this session.
    fn note_sending(&mut self, id: &str, channel: Option<&RunningHarness>) -> Result<()> {
        self.go_on()?;
        let (shelf, process) = (self.enrolment.shelf(&self.entry.harness), channel.and_then(RunningHarness::process));
        if self.entry.progress.native_id.is_some() {
            return self.change(|it| it.process = process);
        }
        let transcript = shelf.filter(|_| self.entry.resume.is_some()).and_then(|it| it.find(&self.enrolment, id));
        let offset = transcript.and_then(|(path, _)| path.metadata().ok()).map_or(0, |meta| meta.len());
        if self.entry.resume.is_none() {
            self.journal.note_started(&self.entry.harness, id)?;
        }
        self.change(|it| (it.progress.native_id, it.offset, it.process) = (Some(id.to_owned()), offset, process))
    }

    /// The session runs in its own terminal, where its permission prompts stay. Its transcript is all that tells.
    fn attach(&mut self) -> Result<()> {
        let (enrolment, id) = (self.enrolment.clone(), self.entry.resume.clone().unwrap_or_default());
        let shelf = enrolment.shelf(&self.entry.harness);
        let (shelf, attach) = shelf.and_then(|it| Some((it, it.archive.attach()?))).ok_or_else(cancelled)?;
        self.note_sending(&id, None)?;
        if let Err(error) = attach(shelf.folder, &id, &self.prompt()) {
            // After any other error it may have arrived.
            if error.code == Code::WakeRefused {
                return self.change(|it| it.progress.native_id = None).and(Err(error));
            }
        }
        let began = Instant::now();
        loop {
            std::thread::sleep((began.elapsed() / 10).clamp(PULSE, 10 * SLOW_PULSE));
            self.go_on()?;
            let is_known_open = || shelf.archive.open_sessions(shelf.folder).iter().any(|(open, _)| *open == id);
            let is_closed = shelf.archive.knows_all(shelf.folder).is_some() && !is_known_open();
            let trace = lookup::trace(&enrolment, &self.entry);
            self.change(|it| it.learn(&trace, &enrolment))?;
            let patience = if trace == Trace::Unended { ANSWERED_WITHIN } else { TAKEN_WITHIN };
            if is_closed || began.elapsed() > patience || matches!(trace, Trace::CutOff | Trace::Replied(_)) {
                return Ok(());
            }
        }
    }
}

impl TurnObserver for Runner<'_> {
    fn sending(&mut self, channel: &RunningHarness) -> Result<()> {
        self.earlier_cost = self.entry.progress.cost_micros.unwrap_or(0);
        self.note_sending(&channel.session, Some(channel))
    }

    fn taken(&mut self) -> Result<()> {
        match self.entry.progress.created {
            Some(_) => Ok(()),
            None => self.change(|it| it.note_created("took the prompt")),
        }
    }

    fn permits(&mut self, permission: &Permission) -> Result<bool> {
        self.prompts += 1;
        let enrolment = Enrolment::require(self.home, &self.server)?;
        let allowed = enrolment.allowed(&self.entry.harness, &self.entry.project.to_string_lossy())?;
        let (number, (action, _)) = (self.prompts, self.mask.within(&permission.action, MAX_ACTION));
        // Nobody may approve from afar what they cannot see exactly.
        let remote = allowed.remote_approvals && action == permission.action;
        self.change(|it| {
            (it.progress.state, it.action) = (DispatchState::Waiting, Some(permission.action.clone()));
            it.progress.permission = Some(PermissionPrompt { number, action, remote });
        })?;
        let answer = loop {
            self.go_on()?;
            if self.entry.process.is_some_and(|process| !process.is_alive()) {
                return Err(Error::new(Code::HarnessFailed, "The harness ended at a permission prompt.", ""));
            }
            match self.slot.answer().filter(|answer| answer.number == number) {
                Some(answer) => break answer,
                None => std::thread::sleep(2 * PULSE),
            }
        };
        self.change(|Entry { progress, .. }| {
            progress.state = if progress.replied.is_some() { DispatchState::Replied } else { DispatchState::Running };
            (progress.permission, progress.answered) = (None, Some(answer));
        })?;
        Ok(answer.allow)
    }

    fn pulse(&mut self, channel: &RunningHarness) -> Result<()> {
        let cost = channel.cost().map(|dollars| self.earlier_cost.saturating_add((dollars * 1e6).round() as u32));
        self.change(|it| it.progress.cost_micros = cost.or(it.progress.cost_micros))?;
        self.go_on()
    }
}
