//! `aboard background dispatch SERVER UNIQUE_ID`: the process behind one dispatch. It outlives any daemon, and reports
//! only by writing its journal entry.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::enrolment::Enrolment;
use super::journal::{Entry, EntryFiles, Journal, Stop};
use super::mask::Mask;
use super::outcome::{self, Outcome};
use super::transcript_dir::TranscriptDir;
use super::{problem_text, worktree};
use crate::api::{Code, Error, PermissionAnswer, PermissionPrompt, Result, Verdict};
use crate::client::Server;
use crate::control::{DaemonClient, Request, SessionKey};
use crate::envelope::{launch, notice};
use crate::harness::LaunchOptions;
use crate::harness::headless::{DaemonConnection, HeadlessSession, Permission, RunningHarness, TurnObserver, Wake};
use crate::harness::{self, Harness};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::home::{Env, Home};
use crate::model::Name;
use crate::model::chain::sha256;
use crate::model::dispatch::{DispatchState, MAX_ACTION, PromptRoute};
use crate::model::session::{MAX_FACT, is_native_id};
use crate::worktree::Made;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const ANSWER_POLL_INTERVAL: Duration = Duration::from_millis(200);
/// An open session's transcript is read often at first, and more rarely as its turn goes on.
const SHORTEST_TRANSCRIPT_POLL: Duration = Duration::from_millis(100);
const LONGEST_TRANSCRIPT_POLL: Duration = Duration::from_secs(5);
/// Long enough for a server that is restarting, or for an earlier runner's seat to be freed.
const SEAT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a seated session waits for a message before its runner leaves.
const IDLE_TIMEOUT: Duration = Duration::from_hours(1);
const IDLE_TIMEOUT_WITH_TASK: Duration = Duration::from_hours(24);
/// How long an open session has to take a prompt up. It does not do so in the middle of a long command.
const PROMPT_TIMEOUT: Duration = Duration::from_mins(10);
const REPLY_TIMEOUT: Duration = Duration::from_hours(12);

struct Runner<'a> {
    home: &'a Home,
    env: &'a Env,
    server: Name,
    journal: Journal,
    files: EntryFiles,
    entry: Entry,
    enrolment: Enrolment,
    mask: Mask,
    /// How many permission prompts there have been. Each is known by its number.
    permission_prompts: u32,
    /// What the earlier runs of the harness cost, in millionths of a dollar.
    earlier_cost: u32,
    /// The other people and their agents whose messages began the running turn.
    outsiders: Vec<String>,
}

pub fn run(server: Name, unique_id: &str, home: &Home, env: &Env) -> Result<()> {
    let journal = Journal::of(home, &server);
    let enrolment = Enrolment::require(home, &server)?;
    let files = journal.files(unique_id);
    let entry = files.read()?.filter(|entry| entry.progress.is_open() && entry.progress.native_id.is_none());
    let entry = entry.ok_or_else(|| Error::internal("this dispatch has been run already"))?;
    let mask = Mask::of(&enrolment);
    let mut runner = Runner {
        home,
        env,
        server,
        journal,
        files,
        entry,
        enrolment,
        mask,
        permission_prompts: 0,
        earlier_cost: 0,
        outsiders: Vec::new(),
    };
    let result = match runner.entry.progress.route {
        Some(PromptRoute::Attached) => runner.prompt_open_session(),
        _ => harness::find(&runner.entry.harness, home).and_then(|harness| runner.drive_headless(harness)),
    };
    runner.finish(result)
}

fn cancelled() -> Error {
    Error::new(Code::DispatchWrongState, "It was cancelled.", "")
}

impl Runner<'_> {
    fn change(&mut self, change: impl FnOnce(&mut Entry)) -> Result<()> {
        // With the lock file gone the daemon starts a second runner, and only one of the two may send the prompt.
        if self.entry.progress.native_id.is_none() && self.files.has_lost_inherited_lock() {
            return Err(Error::internal("the lock file of this dispatch was deleted, so another runner takes it over"));
        }
        self.files.change(&mut self.entry, change)
    }

    /// Fails if the dispatch is cancelled or no longer allowed. The runner reads the enrolment itself, since the
    /// daemon may be stopped.
    fn check_still_wanted(&self) -> Result<()> {
        let enrolment = Enrolment::require(self.home, &self.server)?;
        self.entry.allowed_by(&enrolment)?;
        if self.files.requested_stop() == Some(Stop::Cancel) { Err(cancelled()) } else { Ok(()) }
    }

    fn prompt(&self) -> String {
        let entry = &self.entry;
        let Some(brief) = &entry.brief else { return String::new() };
        // Only a new session is told who it is.
        let seat = entry.seat.as_ref().filter(|_| entry.resume.is_none()).map(|seat| (&seat.board, &seat.agent));
        let made = self.worktree().filter(|_| entry.resume.is_none());
        let worktree = made.as_ref().map(|made| launch::Worktree {
            branch: &made.branch,
            base: made.base_branch(),
            is_behind: made.commits_behind().is_ok_and(|commits| commits > 0),
        });
        notice::dispatched(entry.id, &entry.unique_id, seat, worktree.as_ref(), brief)
    }

    fn worktree(&self) -> Option<Made> {
        Made::containing(self.home, self.entry.worktree_dir.as_ref()?)
    }

    /// Journals how the dispatch ended, if the runner can tell.
    fn finish(&mut self, result: Result<()>) -> Result<()> {
        let cancellation = self.check_still_wanted().err();
        let failure = result.err();
        let reason = cancellation.as_ref().or(failure.as_ref());
        let problem = reason.map(|error| self.mask.apply_and_cut(&problem_text(error), 2 * MAX_FACT).text);
        if self.entry.progress.state == DispatchState::Uncertain && reason.is_none() {
            // The session still holds the prompt back, and the entry says so.
            return Ok(());
        }
        let progress = &self.entry.progress;
        let prompt_may_have_arrived = progress.native_id.is_some() && progress.created.is_none();
        let state = if progress.replied.is_some() {
            DispatchState::Replied
        } else if cancellation.is_some() {
            DispatchState::Cancelled
        } else if failure.is_some() && !prompt_may_have_arrived {
            DispatchState::Failed
        } else {
            // The entry stays open, so the daemon looks the outcome up in the transcript.
            return self.change(|entry| entry.progress.problem = problem);
        };
        self.change(|entry| entry.progress.end(state, problem))
    }

    fn drive_headless(&mut self, harness: &dyn Harness) -> Result<()> {
        let program = self.entry.allowed_by(&self.enrolment)?.program.clone();
        if self.entry.asks_for_worktree() {
            let dir = worktree::make(&self.entry, harness, self.home, self.env)?;
            self.change(|entry| {
                entry.progress.project = Some(dir.to_string_lossy().into_owned());
                entry.worktree_dir = Some(dir);
            })?;
        }
        let dir = self.entry.dir().to_owned();
        let writable = self.worktree().as_ref().map(Made::commit_folders).transpose()?.unwrap_or_default();
        let Entry { harness: name, resume, seat, .. } = self.entry.clone();
        let open = harness.headless().ok_or_else(|| Error::internal("this harness cannot be driven"))?;
        let options = LaunchOptions { program, dir, model: None, args: Vec::new(), resume, writable };
        let mut session = HeadlessSession::open(&name, open, options, self.home, self.env)?;
        if !is_native_id(&session.daemon.session.key.id) {
            let message =
                format!("The session ids of {name} are not plain letters, digits, - and _, as a dispatch needs.");
            return Err(Error::new(Code::HarnessFailed, message, "Run it with `aboard start` there."));
        }
        session.daemon.begin()?;
        let result = self.run_turns(&mut session, seat.as_ref());
        let daemon = session.daemon.clone();
        // This ends the harness, which must come before anybody is told that the session is free.
        drop(session);
        let ended = daemon.end();
        result.and(ended)
    }

    /// Runs the prompt's turn. A session with a seat then stays, and runs a turn for each wake.
    fn run_turns(&mut self, session: &mut HeadlessSession, seat: Option<&SeatRef>) -> Result<()> {
        if let Some(seat) = seat {
            self.take_seat(session, seat)?;
        }
        let has_task = self.entry.brief.as_ref().is_some_and(|brief| brief.task.is_some());
        session.preface = Some(self.prompt());
        let reply = session.run_turn(Wake::of(String::new()), self)?;
        let evidence = format!("{} said that the turn completed", self.entry.harness);
        self.files.change(&mut self.entry, |entry| {
            entry.note_created("answered the prompt");
            entry.note_replied(&reply, evidence, &mut self.mask);
            entry.progress.seated = seat.is_some();
        })?;
        if seat.is_none() {
            return Ok(());
        }

        let idle_timeout = if has_task { IDLE_TIMEOUT_WITH_TASK } else { IDLE_TIMEOUT };
        while session.has_conversation() {
            session.stop_harness_if_saved();
            let Some(wake) = self.wait_for_wake(session, idle_timeout)? else { return Ok(()) };
            self.outsiders = wake.outsiders().into_iter().collect();
            // After a turn that failed, the daemon wakes the session again.
            let _ = session.run_turn(wake, self);
            self.change(|entry| {
                entry.progress.state = DispatchState::Replied;
                entry.progress.permission = None;
            })?;
        }
        Err(Error::new(Code::HarnessFailed, "Its conversation is lost, so the session takes no more messages.", ""))
    }

    fn take_seat(&mut self, session: &HeadlessSession, seat: &SeatRef) -> Result<()> {
        let server = Server::open(&seat.server, self.home, self.env, true)?;
        let began = Instant::now();
        loop {
            match server.ensure_token(seat).and_then(|()| session.daemon.take_seat(seat)) {
                Err(error) if error.code == Code::AgentSeatHeld || error.code.may_retry() => {
                    self.check_still_wanted()?;
                    if began.elapsed() >= SEAT_TIMEOUT {
                        return Err(error);
                    }
                    std::thread::sleep(POLL_INTERVAL);
                }
                result => return result,
            }
        }
    }

    /// None when it is time to leave. A wake that comes just then goes back to the inbox as the session ends.
    fn wait_for_wake(&self, session: &HeadlessSession, timeout: Duration) -> Result<Option<Wake>> {
        if self.files.requested_stop().is_some() {
            return Ok(None);
        }
        let began = Instant::now();
        let daemon = session.daemon.clone();
        let (sender, wakes) = mpsc::channel();
        std::thread::spawn(move || sender.send(daemon.wait_for_wake()));
        while self.files.requested_stop().is_none() && began.elapsed() < timeout {
            let received = wakes.recv_timeout(POLL_INTERVAL);
            self.check_still_wanted()?;
            match received {
                Ok(wake) => return wake,
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Ok(None)
    }

    /// Journals that a prompt is about to go to this session. `process` is the harness, if the runner started it.
    fn note_sending(&mut self, id: &str, process: Option<Process>) -> Result<()> {
        self.check_still_wanted()?;
        let is_later_turn = self.entry.progress.native_id.is_some();
        if is_later_turn {
            return self.change(|entry| entry.process = process);
        }
        let mut offset = 0;
        if self.entry.resume.is_some() {
            offset = self.transcript_length(id).unwrap_or(0);
        } else {
            self.journal.note_started(&self.entry.harness, id)?;
        }
        self.change(|entry| {
            entry.progress.native_id = Some(id.to_owned());
            entry.offset = offset;
            entry.process = process;
        })
    }

    fn transcript_length(&self, id: &str) -> Option<u64> {
        let (_, transcript) = TranscriptDir::holding(&self.enrolment, &self.entry.harness, id).next()?;
        Some(transcript.path.metadata().ok()?.len())
    }

    /// The session runs in its own terminal, where its permission prompts stay. Only its transcript shows progress.
    fn prompt_open_session(&mut self) -> Result<()> {
        let enrolment = self.enrolment.clone();
        let id = self.entry.resume.clone().unwrap_or_default();
        let is_open_in =
            |dir: &TranscriptDir| dir.transcripts.open_sessions(dir.folder).iter().any(|(it, _)| *it == id);
        let dirs: Vec<_> = TranscriptDir::holding(&enrolment, &self.entry.harness, &id).map(|(dir, _)| dir).collect();
        let dir = *dirs.iter().find(|dir| is_open_in(dir)).or(dirs.first()).ok_or_else(cancelled)?;
        self.note_sending(&id, None)?;
        let sent = match dir.transcripts.prompt_sender() {
            Some(send_prompt) => send_prompt(dir.folder, &id, &self.prompt()),
            None => self.send_through_script(&id),
        };
        // After any other error than a refusal, the prompt may have arrived.
        if let Err(error) = sent
            && error.code == Code::WakeRefused
        {
            self.change(|entry| entry.progress.native_id = None)?;
            return Err(error);
        }

        let began = Instant::now();
        loop {
            std::thread::sleep((began.elapsed() / 10).clamp(SHORTEST_TRANSCRIPT_POLL, LONGEST_TRANSCRIPT_POLL));
            self.check_still_wanted()?;
            let is_closed = dir.transcripts.complete_source(dir.folder).is_some() && !is_open_in(&dir);
            let outcome = outcome::look_up(&enrolment, &self.entry);
            self.change(|entry| entry.note_outcome(&outcome, &enrolment))?;
            let timeout = if outcome == Outcome::InTurn { REPLY_TIMEOUT } else { PROMPT_TIMEOUT };
            if is_closed || began.elapsed() > timeout || matches!(outcome, Outcome::CutOff | Outcome::Replied(_)) {
                return Ok(());
            }
        }
    }

    /// For a harness with no channel of its own. Our script in it keeps a hook waiting at the daemon.
    fn send_through_script(&self, id: &str) -> Result<()> {
        let request = Request::StartTurn {
            key_hash: sha256(self.home.key(&self.server)?.unwrap_or_default()),
            server: self.server.clone(),
            session: SessionKey { harness: self.entry.harness.clone(), id: id.to_owned() },
            prompt: self.prompt(),
        };
        DaemonClient { home: self.home, env: self.env, may_start: true }.call(&request).map(drop)
    }

    /// The action, with what else the person must know in order to judge it.
    fn describe(&self, permission: &Permission) -> String {
        let mut text = permission.action.clone();
        // What follows a tool's name says what more an approval allows. The session's own folder goes without saying.
        let own_folder = format!(", in {}", self.entry.dir().display());
        let tool = permission.tool.strip_suffix(&own_folder).unwrap_or(&permission.tool);
        if tool.contains(", ") {
            text += &format!("\nIt would run as: {tool}");
        }
        if !self.outsiders.is_empty() {
            text += &format!("\nThis turn began with a message from {}.", self.outsiders.join(" and "));
        }
        text
    }

    fn wait_for_answer(&self, number: u32) -> Result<PermissionAnswer> {
        loop {
            self.check_still_wanted()?;
            if self.entry.process.is_some_and(|process| !process.is_alive()) {
                return Err(Error::new(Code::HarnessFailed, "The harness ended at a permission prompt.", ""));
            }
            match self.files.answer() {
                Some(answer) if answer.number == number => return Ok(answer),
                _ => std::thread::sleep(ANSWER_POLL_INTERVAL),
            }
        }
    }
}

impl TurnObserver for Runner<'_> {
    fn before_prompt(&mut self, harness: &RunningHarness) -> Result<()> {
        self.earlier_cost = self.entry.progress.cost_micros.unwrap_or(0);
        self.note_sending(&harness.session_id, harness.process())
    }

    fn prompt_taken(&mut self) -> Result<()> {
        match self.entry.progress.created {
            Some(_) => Ok(()),
            None => self.change(|entry| entry.note_created("took the prompt")),
        }
    }

    fn decide(&mut self, permission: &Permission, _: &RunningHarness, _: &DaemonConnection) -> Result<Verdict> {
        self.permission_prompts += 1;
        let number = self.permission_prompts;
        let enrolment = Enrolment::require(self.home, &self.server)?;
        let allowed = self.entry.allowed_by(&enrolment)?;
        let whole = self.describe(permission);
        let action = self.mask.apply_and_cut(&whole, MAX_ACTION).text;
        // Nobody may approve from afar what they cannot see exactly.
        let remote = allowed.remote_approvals && action == whole;
        self.change(|entry| {
            entry.action = Some(whole);
            entry.progress.state = DispatchState::Waiting;
            entry.progress.permission = Some(PermissionPrompt { number, action, remote });
        })?;

        let answer = self.wait_for_answer(number)?;
        self.change(|Entry { progress, .. }| {
            progress.state = if progress.replied.is_some() { DispatchState::Replied } else { DispatchState::Running };
            progress.permission = None;
            progress.answered = Some(answer);
        })?;
        Ok(Verdict { request: number.to_string(), allow: answer.allow, reason: None })
    }

    fn tick(&mut self, harness: &RunningHarness) -> Result<()> {
        if let Some(dollars) = harness.cost() {
            let total = self.earlier_cost.saturating_add((dollars * 1e6).round() as u32);
            self.change(|entry| entry.progress.cost_micros = Some(total))?;
        }
        self.check_still_wanted()
    }
}
