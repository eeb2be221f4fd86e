//! The daemon's part in a dispatch: check it, journal it, claim it, start its runner, and report what the journal says.
//!
//! Each round works from the server's list and the journal alone, so a daemon that is killed anywhere loses nothing.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use rustix::process::Signal;

use super::enrolment::{Allowed, Enrolment};
use super::journal::{Entry, EntryFiles, Journal, Stop};
use super::{Device, lookup, told};
use crate::api::{Code, DeviceWork, DispatchOrder, DispatchProgress, Error, Result};
use crate::control::SessionKey;
use crate::harness;
use crate::home;
use crate::home::credentials::SeatRef;
use crate::model::dispatch::{DispatchState, PromptRoute};
use crate::model::session::{StateSource, is_native_id};

const BUSY_ROUND: Duration = Duration::from_millis(50);
const QUIET_ROUND: Duration = Duration::from_millis(500);
const DAY: Duration = Duration::from_hours(24);
/// Longer than a dispatch can wait to be claimed, so that none that a restored server offers again is run twice.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const LAUNCHES: u32 = 3;

struct Dispatcher<'a> {
    device: &'a Device,
    journal: Journal,
}

pub fn run(device: &Device, work: &Receiver<DeviceWork>, collector: &Sender<()>) {
    let dispatcher = Dispatcher { device, journal: Journal::of(&device.home, &device.server) };
    let (mut orders, mut last_error) = (Vec::<DispatchOrder>::new(), None);
    loop {
        let is_busy = last_error.is_none() && orders.iter().any(|order| order.state.is_under_way());
        let rest = if is_busy { BUSY_ROUND } else { QUIET_ROUND };
        match work.recv_timeout(if orders.is_empty() { Duration::MAX } else { rest }) {
            Ok(first) => {
                orders = work.try_iter().last().unwrap_or(first).orders;
                dispatcher.clear_up(&orders);
                let _ = collector.send(());
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let earlier = last_error.take();
        for order in &mut orders {
            if let Err(error) = dispatcher.tend(order) {
                if earlier != Some(error.code) {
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
    /// Stops whatever the server no longer wants, and forgets what is old.
    fn clear_up(&self, orders: &[DispatchOrder]) {
        for entry in
            self.journal.entries().iter().filter(|entry| orders.iter().all(|it| it.unique_id != entry.unique_id))
        {
            let slot = self.journal.files(&entry.unique_id);
            let cleared = match entry.progress.is_open() {
                true => slot.ask_to(Stop::Cancel).and_then(|()| self.recover(&slot, None)),
                false if home::now().since(entry.at) > KEPT_FOR => slot.delete(),
                false => Ok(()),
            };
            cleared.unwrap_or_else(|error| tracing::warn!("{}: {error}", entry.id));
        }
    }

    fn tend(&self, order: &mut DispatchOrder) -> Result<()> {
        let slot = self.journal.files(&order.unique_id);
        let entry = match slot.read() {
            Ok(Some(entry)) => entry,
            Ok(None) if order.state == DispatchState::Accepted => match self.admit(order) {
                Ok(entry) => slot.write(&entry).map(|()| entry)?,
                Err(error) => return self.report_unjournalled(order, DispatchState::Refused, Some(told(&error))),
            },
            _ => return self.report_lost(order),
        };
        if order.claim.as_ref().is_some_and(|claim| *claim != entry.progress.claim) {
            // A copy of this machine's home has claimed it.
            order.open = false;
            return Ok(());
        }
        if entry.progress.is_open() {
            self.pass_on(order, &slot, &entry)?;
        }
        if entry.progress.step > order.step {
            *order = self.device.client.report_progress(order, &entry.progress)?;
            // Once more from the top, since that may have been the claim, and have failed.
            return if order.open && order.step >= entry.progress.step { self.tend(order) } else { Ok(()) };
        }
        self.recover(&slot, Some(order))
    }

    fn report_unjournalled(
        &self,
        order: &mut DispatchOrder,
        state: DispatchState,
        problem: Option<String>,
    ) -> Result<()> {
        let claim = order.claim.clone().unwrap_or_else(home::nonce);
        let progress =
            DispatchProgress { problem, looks: order.looks, ..DispatchProgress::new(claim, order.step + 1, state) };
        self.device.client.report_progress(order, &progress).map(|answer| *order = answer)
    }

    /// It has been claimed, and the journal does not say what came of that.
    fn report_lost(&self, order: &mut DispatchOrder) -> Result<()> {
        let (name, harness) = (self.device.enrolment()?.name, &order.harness);
        let problem = format!("{name} has lost its journal of this. Check {harness}'s sessions in the project there.");
        let reported = match order.state {
            DispatchState::Uncertain if !order.reconcile => Ok(()),
            _ => self.report_unjournalled(order, DispatchState::Uncertain, Some(problem)),
        };
        // Until the server's list changes.
        reported.map(|()| order.open = false)
    }

    /// This device's own list has the last word.
    fn admit(&self, order: &DispatchOrder) -> Result<Entry> {
        let (enrolment, now) = (self.device.enrolment()?, home::now());
        let allowed = match &order.native_id {
            Some(id) => self.allowed_session(&enrolment, order, id)?,
            None => enrolment.allowed(&order.harness, &order.project)?,
        };
        let today = self.journal.entries().iter().filter(|entry| now.since(entry.at) < DAY).count();
        if today >= enrolment.max_starts as usize {
            let message = format!("{} has had its {} starts for these 24 hours.", enrolment.name, enrolment.max_starts);
            return Err(refusal(message, "Its owner can raise that there with: aboard device allow --max N"));
        }
        let (server, board) = (self.device.server.clone(), order.board.clone());
        let progress = DispatchProgress::new(home::nonce(), 1, DispatchState::Claimed);
        Ok(Entry {
            id: order.id,
            unique_id: order.unique_id.clone(),
            at: now,
            harness: order.harness.clone(),
            project: allowed.project.clone(),
            seat: order.agent.clone().map(|agent| SeatRef { server, board, agent }),
            resume: order.native_id.clone(),
            brief: Some(order.brief.clone().ok_or_else(|| Error::internal("The server sent no prompt."))?),
            launches: 0,
            progress: DispatchProgress { project: Some(allowed.project.to_string_lossy().into_owned()), ..progress },
            offset: 0,
            process: None,
            action: None,
        })
    }

    /// Its folder is what its transcript says, and never what the server does.
    fn allowed_session<'e>(&self, enrolment: &'e Enrolment, order: &DispatchOrder, id: &str) -> Result<&'e Allowed> {
        let (name, harness) = (&enrolment.name, &order.harness);
        let found = enrolment.shelf(harness).filter(|_| is_native_id(id)).and_then(|shelf| shelf.find(enrolment, id));
        let missing = || refusal(format!("That session is not under the roots of {name}."), "");
        let allowed = enrolment.allowed(harness, &found.ok_or_else(missing)?.1.folder.to_string_lossy())?;
        if !allowed.any_session && !self.journal.has_started(harness, id) {
            let message = format!("{name} lets only sessions that a dispatch started be messaged.");
            return Err(refusal(message, "Its owner can change that there with: aboard device allow --any-session"));
        }
        Ok(allowed)
    }

    /// Tells the runner what the server and the owner want.
    fn pass_on(&self, order: &DispatchOrder, slot: &EntryFiles, entry: &Entry) -> Result<()> {
        let enrolment = Enrolment::load(&self.device.home, &self.device.server)?;
        let allowed =
            enrolment.as_ref().and_then(|it| it.allowed(&entry.harness, &entry.project.to_string_lossy()).ok());
        let asked = entry.progress.permission.as_ref().filter(|prompt| prompt.remote).map(|prompt| prompt.number);
        match (allowed, order.answer) {
            _ if order.cancel => slot.ask_to(Stop::Cancel),
            (None, _) => slot.ask_to(Stop::Cancel),
            (Some(it), Some(answer)) if it.remote_approvals && Some(answer.number) == asked => {
                slot.give(answer).map(drop)
            }
            _ if order.retire && entry.progress.replied.is_some() => slot.ask_to(Stop::Retire),
            _ => Ok(()),
        }
    }

    /// Does nothing while the entry has a runner. With no order, it is only to be stopped.
    fn recover(&self, slot: &EntryFiles, order: Option<&DispatchOrder>) -> Result<()> {
        let Some(lock) = slot.lock()? else { return Ok(()) };
        let Some(mut entry) = slot.read()?.filter(|entry| entry.progress.is_open()) else { return Ok(()) };
        let orphan = entry.process.filter(|process| process.is_alive());
        let (looks, is_cancelled) = (order.map_or(0, |order| order.looks), slot.stop() == Some(Stop::Cancel));
        if is_cancelled && let Some(orphan) = orphan {
            orphan.signal(Signal::TERM);
        }
        match (&entry.progress, orphan) {
            (DispatchProgress { replied: Some(_), .. }, _) => {
                let problem =
                    (!is_cancelled).then(|| "Its runner ended, so the session takes no more messages.".to_owned());
                slot.change(&mut entry, |it| it.progress.end(DispatchState::Replied, problem))
            }
            _ if is_cancelled => slot.change(&mut entry, |it| it.progress.end(DispatchState::Cancelled, None)),
            (DispatchProgress { native_id: None, .. }, _) => self.launch(slot, entry, lock),
            (_, Some(orphan)) => slot.change(&mut entry, |it| {
                let problem =
                    format!("Its runner ended, and {} still runs there as process {}.", it.harness, orphan.pid);
                it.progress.end(DispatchState::Uncertain, Some(problem));
                it.progress.looks = looks;
            }),
            (known, None)
                if known.state == DispatchState::Uncertain && entry.process.is_none() && known.looks >= looks =>
            {
                Ok(())
            }
            (_, None) => {
                let enrolment = self.device.enrolment()?;
                let trace = lookup::trace(&enrolment, &entry);
                slot.change(&mut entry, |it| {
                    it.conclude(&trace, &enrolment);
                    (it.progress.looks, it.process) = (looks, None);
                })
            }
        }
    }

    /// The journal proves that no prompt has been sent, so starting again is no blind retry.
    fn launch(&self, slot: &EntryFiles, mut entry: Entry, lock: File) -> Result<()> {
        let enrolment = self.device.enrolment()?;
        let allowed = enrolment.allowed(&entry.harness, &entry.project.to_string_lossy())?;
        let route = match self.route(&enrolment, &entry) {
            _ if entry.launches >= LAUNCHES => {
                let problem =
                    format!("Its runner kept ending before it sent the prompt. See {}.", slot.file("log").display());
                return slot.change(&mut entry, |it| it.progress.end(DispatchState::Failed, Some(problem)));
            }
            Ok(Some(route)) => route,
            Ok(None) => return Ok(()),
            Err(error) => {
                return slot.change(&mut entry, |it| it.progress.end(DispatchState::Refused, Some(told(&error))));
            }
        };
        slot.change(&mut entry, |it| (it.launches, it.progress.route) = (it.launches + 1, Some(route)))?;
        let (Device { env, home, server, .. }, mut runner) = (self.device, Command::new(&self.device.env.exe));
        runner.args(["background", "dispatch", server, &entry.unique_id]).current_dir("/").process_group(0);
        runner.env_clear().envs(&allowed.variables).envs(home.root.iter().map(|root| ("ABOARD_HOME", root)));
        // The lock goes with the file, so it is held without a break from here until the runner ends.
        runner.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = runner.spawn().map_err(Error::file(&env.exe))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// None while an earlier dispatch's runner has the session. That one leaves once its turn is over.
    fn route(&self, enrolment: &Enrolment, entry: &Entry) -> Result<Option<PromptRoute>> {
        let Some(id) = &entry.resume else { return Ok(Some(PromptRoute::Created)) };
        if let Some(other) = self.journal.holders(id)?.iter().find(|other| other.unique_id != entry.unique_id) {
            return self.journal.files(&other.unique_id).ask_to(Stop::Retire).map(|()| None);
        }
        let key = SessionKey { harness: entry.harness.clone(), id: id.clone() };
        let can_attach = harness::named(&entry.harness).and_then(|it| it.transcripts()?.attach()).is_some();
        match self.device.live_sessions(enrolment).get(&key) {
            None => Ok(Some(PromptRoute::Resumed)),
            Some(open) if can_attach && open.source != StateSource::Runner => Ok(Some(PromptRoute::Attached)),
            Some(_) => {
                let message =
                    format!("That session is open on {}, and has no channel that a dispatch can use.", enrolment.name);
                Err(refusal(message, "Write to its agent on the board, or close it and send this again."))
            }
        }
    }
}
