//! The daemon's part in a dispatch: check it, journal it, claim it, start its runner, and report what the journal says.
//!
//! Each round works from the server's list and the journal alone, so a daemon that is killed anywhere loses nothing.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use rustix::process::Signal;

use super::enrolment::{Allowed, Enrolment};
use super::journal::{Entry, EntryFiles, Journal, Stop};
use super::transcript_dir::TranscriptDir;
use super::{Device, newest_work, outcome, problem_text};
use crate::api::{Code, DeviceWork, DispatchOrder, DispatchProgress, Error, Result};
use crate::control::SessionKey;
use crate::home;
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::dispatch::{DispatchState, PromptRoute};
use crate::model::session::{StateSource, is_native_id};
use crate::worktree::{self, Made};

/// How often the journal is read while a dispatch is under way, and while all are only waiting.
const BUSY_ROUND: Duration = Duration::from_millis(50);
const QUIET_ROUND: Duration = Duration::from_millis(500);
const DAY: Duration = Duration::from_hours(24);
/// How long a finished entry is kept. It is longer than a dispatch can wait to be claimed, so that one which a
/// restored server offers again is not run twice.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
/// How often a runner is started for one dispatch before that counts as failed.
const MAX_LAUNCHES: u32 = 3;

struct Dispatcher<'a> {
    device: &'a Device,
    journal: Journal,
}

pub fn run(device: &Device, work: &Receiver<DeviceWork>, request_rescan: &Sender<()>) {
    let dispatcher = Dispatcher { device, journal: Journal::of(&device.home, &device.server) };
    let mut orders: Vec<DispatchOrder> = Vec::new();
    let mut last_error = None;
    loop {
        let pause = if orders.is_empty() {
            Duration::MAX
        } else if last_error.is_none() && orders.iter().any(|order| order.state.is_under_way()) {
            BUSY_ROUND
        } else {
            QUIET_ROUND
        };
        match newest_work(work, pause) {
            Ok(work) => {
                orders = work.orders;
                dispatcher.clear_unlisted(&orders);
                let _ = request_rescan.send(());
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let already_logged = last_error.take();
        for order in &mut orders {
            if let Err(error) = dispatcher.advance(order) {
                if already_logged != Some(error.code) {
                    tracing::warn!("{}: {error}", order.id);
                }
                last_error = Some(error.code);
            }
        }
        orders.retain(|order| order.open);
    }
}

fn refusal(message: String, hint: &str) -> Error {
    Error::new(Code::ProjectNotAllowed, message, hint)
}

impl Dispatcher<'_> {
    /// Goes through the entries that the server no longer lists.
    fn clear_unlisted(&self, orders: &[DispatchOrder]) {
        for entry in self.journal.entries() {
            let is_listed = orders.iter().any(|order| order.unique_id == entry.unique_id);
            if !is_listed && let Err(error) = self.cancel_or_expire(&entry) {
                tracing::warn!("{}: {error}", entry.id);
            }
        }
    }

    fn cancel_or_expire(&self, entry: &Entry) -> Result<()> {
        let files = self.journal.files(&entry.unique_id);
        if entry.progress.is_open() {
            files.ask_to(Stop::Cancel)?;
            self.act_for_absent_runner(&files, None)?;
        } else if home::now().since(entry.at) > KEPT_FOR {
            files.delete()?;
        }
        Ok(())
    }

    /// Takes one dispatch as far as it can go now. `order` is replaced by each answer of the server.
    ///
    /// The first report is the claim. No runner is started until the server has recorded every report so far.
    fn advance(&self, order: &mut DispatchOrder) -> Result<()> {
        let files = self.journal.files(&order.unique_id);
        let entry = match files.read() {
            Ok(Some(entry)) => entry,
            Ok(None) if order.state == DispatchState::Accepted => match self.admit(order) {
                Ok(entry) => {
                    files.write(&entry)?;
                    entry
                }
                Err(error) => return self.report_unjournalled(order, DispatchState::Refused, problem_text(&error)),
            },
            _ => return self.report_lost_entry(order),
        };
        if order.claim.as_ref().is_some_and(|claim| *claim != entry.progress.claim) {
            // A copy of this machine's home has claimed the dispatch.
            order.open = false;
            return Ok(());
        }
        if entry.progress.is_open() {
            self.relay_to_runner(order, &files, &entry)?;
        }
        if entry.progress.step > order.step {
            *order = self.device.client.report_progress(order, &entry.progress)?;
            // That report may have been the claim, and have lost. So start again from the server's answer.
            let was_recorded = order.open && order.step >= entry.progress.step;
            return if was_recorded { self.advance(order) } else { Ok(()) };
        }
        self.act_for_absent_runner(&files, Some(order))
    }

    fn report_unjournalled(&self, order: &mut DispatchOrder, state: DispatchState, problem: String) -> Result<()> {
        let claim = order.claim.clone().unwrap_or_else(home::nonce);
        let mut progress = DispatchProgress::new(claim, order.step + 1, state);
        progress.problem = Some(problem);
        progress.looks = order.looks;
        *order = self.device.client.report_progress(order, &progress)?;
        Ok(())
    }

    /// The dispatch has been claimed, and the journal does not say what came of that.
    fn report_lost_entry(&self, order: &mut DispatchOrder) -> Result<()> {
        let name = self.device.enrolment()?.name;
        let server_knows = order.state == DispatchState::Uncertain && !order.reconcile;
        if !server_knows {
            let problem = format!(
                "{name} has lost its journal of this. Check {}'s sessions in the project there.",
                order.harness
            );
            self.report_unjournalled(order, DispatchState::Uncertain, problem)?;
        }
        // There is no more to do until the server's list changes.
        order.open = false;
        Ok(())
    }

    /// Checks a new dispatch against the enrolment, which overrides whatever the server believes, and makes its entry.
    fn admit(&self, order: &DispatchOrder) -> Result<Entry> {
        let enrolment = self.device.enrolment()?;
        let now = home::now();
        let asks_for_worktree = order.brief.as_ref().is_some_and(|brief| brief.worktree);
        let (allowed, worktree_dir) = match &order.native_id {
            Some(id) => self.allowed_session(&enrolment, &order.harness, id)?,
            None if asks_for_worktree => (enrolment.allowed_in_worktree(&order.harness, &order.project)?, None),
            None => (enrolment.allowed(&order.harness, &order.project)?, None),
        };
        let starts_today = self.journal.entries().iter().filter(|entry| now.since(entry.at) < DAY).count();
        if starts_today >= enrolment.max_starts as usize {
            let message = format!("{} has had its {} starts for these 24 hours.", enrolment.name, enrolment.max_starts);
            return Err(refusal(message, "Its owner can raise that there with: aboard device allow --max N"));
        }
        let seat_of = |agent| SeatRef { server: self.device.server.clone(), board: order.board.clone(), agent };
        let mut progress = DispatchProgress::new(home::nonce(), 1, DispatchState::Claimed);
        progress.project = Some(worktree_dir.as_ref().unwrap_or(&allowed.project).to_string_lossy().into_owned());
        Ok(Entry {
            id: order.id,
            unique_id: order.unique_id.clone(),
            at: now,
            harness: order.harness.clone(),
            project: allowed.project.clone(),
            worktree_dir,
            seat: order.agent.clone().map(seat_of),
            resume: order.native_id.clone(),
            brief: Some(order.brief.clone().ok_or_else(|| Error::internal("The server sent no prompt."))?),
            launches: 0,
            progress,
            offset: 0,
            process: None,
            action: None,
        })
    }

    /// The permission to message a session, and its folder if that is in a worktree that aboard made. The folder is
    /// taken from its transcript, and never from the server.
    fn allowed_session<'e>(
        &self,
        enrolment: &'e Enrolment,
        harness: &Name,
        id: &str,
    ) -> Result<(&'e Allowed, Option<PathBuf>)> {
        let name = &enrolment.name;
        let missing = || refusal(format!("That session is not under the roots of {name}."), "");
        if !is_native_id(id) {
            return Err(missing());
        }
        let copies: Vec<_> = TranscriptDir::holding(enrolment, harness, id).collect();
        let (_, transcript) = copies.first().ok_or_else(missing)?;
        let folder = &transcript.header.folder;
        let is_in_worktree = Made::containing(&self.device.home, folder).is_some();
        let (allowed, worktree_dir) = match enrolment.allowed(harness, &folder.to_string_lossy()) {
            Err(_) if is_in_worktree => {
                let project = worktree::own_folder(folder);
                (enrolment.allowed_in_worktree(harness, &project.to_string_lossy())?, Some(folder.clone()))
            }
            allowed => (allowed?, None),
        };
        // Another profile has its own account and permission rules.
        if allowed.profile.as_ref().is_some_and(|profile| !copies.iter().any(|(dir, _)| dir.folder == profile)) {
            let message = format!("That session is in another profile of {harness} than {name} allows in its folder.");
            return Err(refusal(
                message,
                "Its owner can run `aboard device allow` there with that profile's variables.",
            ));
        }
        if !allowed.any_session && !self.journal.has_started(harness, id) {
            let message = format!("{name} lets only sessions that a dispatch started be messaged.");
            return Err(refusal(message, "Its owner can change that there with: aboard device allow --any-session"));
        }
        Ok((allowed, worktree_dir))
    }

    /// Passes on to the runner a cancellation, an answer to its permission prompt, or a request to retire.
    fn relay_to_runner(&self, order: &DispatchOrder, files: &EntryFiles, entry: &Entry) -> Result<()> {
        let enrolment = Enrolment::load(&self.device.home, &self.device.server)?;
        let Some(allowed) = enrolment.as_ref().and_then(|enrolment| entry.allowed_by(enrolment).ok()) else {
            return files.ask_to(Stop::Cancel);
        };
        if order.cancel {
            return files.ask_to(Stop::Cancel);
        }
        if let Some(answer) = order.answer
            && allowed.remote_approvals
            && entry.progress.permission.as_ref().is_some_and(|prompt| prompt.remote && prompt.number == answer.number)
        {
            files.give(answer)?;
        } else if order.retire && entry.progress.replied.is_some() {
            files.ask_to(Stop::Retire)?;
        }
        Ok(())
    }

    /// Starts an open entry's runner, or settles the entry if its runner has died. Does nothing while the runner
    /// lives. With no order, the server no longer lists the dispatch.
    fn act_for_absent_runner(&self, files: &EntryFiles, order: Option<&DispatchOrder>) -> Result<()> {
        let Some(lock) = files.lock()? else { return Ok(()) };
        let Some(mut entry) = files.read()?.filter(|entry| entry.progress.is_open()) else { return Ok(()) };
        let orphaned_harness = entry.process.filter(|process| process.is_alive());
        let is_cancelled = files.requested_stop() == Some(Stop::Cancel);
        if is_cancelled && let Some(orphan) = orphaned_harness {
            orphan.signal(Signal::TERM);
        }

        if entry.progress.replied.is_some() {
            let problem =
                (!is_cancelled).then(|| "Its runner ended, so the session takes no more messages.".to_owned());
            return files.end(&mut entry, DispatchState::Replied, problem);
        }
        if is_cancelled {
            return files.end(&mut entry, DispatchState::Cancelled, None);
        }
        if entry.progress.native_id.is_none() {
            return self.launch_runner(files, entry, lock);
        }

        // The prompt may have been sent, so from here on nothing is started. `looks` counts `dispatch reconcile`.
        let looks = order.map_or(0, |order| order.looks);
        if let Some(orphan) = orphaned_harness {
            let problem =
                format!("Its runner ended, and {} still runs there as process {}.", entry.harness, orphan.pid);
            return files.change(&mut entry, |entry| {
                entry.progress.end(DispatchState::Uncertain, Some(problem));
                entry.progress.looks = looks;
            });
        }
        let has_been_looked_up = entry.progress.state == DispatchState::Uncertain
            && entry.process.is_none()
            && entry.progress.looks >= looks;
        if has_been_looked_up {
            return Ok(());
        }
        let enrolment = self.device.enrolment()?;
        let outcome = outcome::look_up(&enrolment, &entry);
        files.change(&mut entry, |entry| {
            entry.end_with(&outcome, &enrolment);
            entry.progress.looks = looks;
            entry.process = None;
        })
    }

    /// The journal proves that no prompt has been sent, so this is safe even if a runner has been started before.
    fn launch_runner(&self, files: &EntryFiles, mut entry: Entry, lock: File) -> Result<()> {
        let enrolment = self.device.enrolment()?;
        let allowed = entry.allowed_by(&enrolment)?;
        let route = self.choose_route(&enrolment, &entry);
        if entry.launches >= MAX_LAUNCHES {
            let problem =
                format!("Its runner kept ending before it sent the prompt. See {}.", files.file("log").display());
            return files.end(&mut entry, DispatchState::Failed, Some(problem));
        }
        let route = match route {
            Ok(Some(route)) => route,
            Ok(None) => return Ok(()),
            Err(error) => return files.end(&mut entry, DispatchState::Refused, Some(problem_text(&error))),
        };
        files.change(&mut entry, |entry| {
            entry.launches += 1;
            entry.progress.route = Some(route);
        })?;

        let Device { env, home, server, .. } = self.device;
        let mut runner = Command::new(env.program());
        runner.args(["background", "dispatch", server, &entry.unique_id]).current_dir("/").process_group(0);
        runner.env_clear().envs(&allowed.variables);
        if let Some(root) = &home.root {
            runner.env("ABOARD_HOME", root);
        }
        // The lock goes with the file, so it is held without a break from here until the runner ends.
        runner.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = runner.spawn().map_err(Error::file(&env.exe))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// How the prompt is to reach its session. None while an earlier dispatch's runner has that session, which is
    /// then asked to leave once its turn is over.
    fn choose_route(&self, enrolment: &Enrolment, entry: &Entry) -> Result<Option<PromptRoute>> {
        let Some(id) = &entry.resume else { return Ok(Some(PromptRoute::Created)) };
        if let Some(other) = self.journal.holders(id)?.iter().find(|other| other.unique_id != entry.unique_id) {
            self.journal.files(&other.unique_id).ask_to(Stop::Retire)?;
            return Ok(None);
        }
        let key = SessionKey { harness: entry.harness.clone(), id: id.clone() };
        match self.device.live_sessions(enrolment).get(&key) {
            None => Ok(Some(PromptRoute::Resumed)),
            Some(open) if open.source != StateSource::Runner => Ok(Some(PromptRoute::Attached)),
            Some(_) => {
                let message =
                    format!("That session is open on {}, and has no channel that a dispatch can use.", enrolment.name);
                Err(refusal(message, "Write to its agent on the board, or close it and send this again."))
            }
        }
    }
}
