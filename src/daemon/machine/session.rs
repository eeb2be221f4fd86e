//! One conversation: what is known of it, and its opening and closing.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::gather::Gather;
use super::io::{Caller, Job, Outcome, Step};
use super::parcel::{Parcel, Return, Stage, Via};
use super::seat::Seat;
use super::turn::Turns;
use super::wake::Waking;
use super::watch::Watch;
use crate::api::Code;
use crate::control::{Reply, SessionInfo};
use crate::envelope::notice;
use crate::harness::archive::Sighted;
use crate::harness::{self, Harness};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::session::{SessionState, StateSource};
use crate::model::wake::Presence;
use crate::model::{Name, Time};

/// How long a hook is kept waiting for a server. A turn stands still meanwhile.
pub const HOOK_PATIENCE: Duration = Duration::from_secs(2);

/// The epoch of each server whose stream is up.
pub type Links = BTreeMap<Name, Option<String>>;

/// What is not skipped is its line of the journal.
#[derive(Serialize, Deserialize)]
pub struct Session {
    pub info: SessionInfo,
    pub process: Option<Process>,
    /// A closed session keeps its seats, in case it is resumed.
    pub closed_at: Option<Time>,
    pub hooked: bool,
    /// Its runner parks for wakes, whatever the harness's own way is.
    #[serde(default)]
    pub is_headless: bool,
    #[serde(default)]
    pub has_answered: bool,
    pub seats: Vec<Seat>,
    pub parcels: Vec<Parcel>,
    pub turns: Turns,
    #[serde(skip)]
    pub watch: Watch,
    #[serde(skip)]
    pub waking: Waking,
    #[serde(skip)]
    pub gather: Option<Gather>,
    /// A starting session's hook, which waits to be told who it is.
    #[serde(skip)]
    pub greeting: Option<(Caller, Time)>,
    #[serde(skip)]
    pub alarm: Option<Time>,
    #[serde(skip)]
    pub saved: Option<String>,
}

impl Session {
    pub fn new(info: SessionInfo) -> Session {
        Session {
            info,
            process: None,
            closed_at: None,
            hooked: false,
            is_headless: false,
            has_answered: false,
            seats: Vec::new(),
            parcels: Vec::new(),
            turns: Turns::default(),
            watch: Watch::default(),
            waking: Waking::default(),
            gather: None,
            greeting: None,
            alarm: None,
            saved: None,
        }
    }

    pub fn harness(&self) -> Option<&'static dyn Harness> {
        harness::named(&self.info.key.harness).filter(|_| !self.is_headless)
    }

    pub fn is_pushed(&self) -> bool {
        self.harness().is_some_and(|harness| harness.pusher().is_some())
    }

    pub fn is_open(&self) -> bool {
        self.closed_at.is_none()
    }

    pub fn seat_mut(&mut self, at: &SeatRef) -> Option<&mut Seat> {
        self.seats.iter_mut().find(|seat| seat.at == *at)
    }

    pub fn seat_refs(&self) -> Vec<SeatRef> {
        self.seats.iter().map(|seat| seat.at.clone()).collect()
    }

    /// What a command needs in order to mean one of this session's seats.
    pub fn flags(&self, at: &SeatRef) -> String {
        let others = || self.seats.iter().map(|seat| &seat.at).filter(|other| *other != at);
        let flags = [
            (others().any(|other| other.server != at.server), "server", &at.server),
            (others().next().is_some(), "board", &at.board),
            (others().any(|other| (&other.server, &other.board) == (&at.server, &at.board)), "as", &at.agent),
        ];
        flags.iter().filter(|(needed, ..)| *needed).map(|(_, flag, name)| format!(" --{flag} {name}")).collect()
    }

    /// Whether a caller is the same conversation, open a second time in another process.
    pub fn is_twin(&self, process: Option<Process>) -> bool {
        self.is_open() && !self.seats.is_empty() && self.process.zip(process).is_some_and(|(ours, its)| ours != its)
    }

    pub fn learn(&mut self, info: SessionInfo, process: Option<Process>) {
        self.process = process.or(self.process);
        self.info.pid = self.process.map(|process| process.pid);
        self.info.folder = info.folder.or(self.info.folder.take());
        // The folder that it was opened in, wherever its commands have gone since.
        self.info.project = self.info.project.take().or(info.project);
    }

    pub fn reopen(&mut self, step: &mut Step) {
        if self.closed_at.take().is_some() {
            step.log("session reopened", &self.info.key, None, &[]);
            self.seats.iter_mut().for_each(Seat::start_over);
        }
    }

    pub fn close(&mut self, step: &mut Step) {
        if !self.is_open() {
            return;
        }
        if !self.seats.is_empty() {
            step.log("session closed", &self.info.key, None, &[]);
        }
        (self.closed_at, self.is_headless) = (Some(step.now), false);
        self.dismiss_callers(step);
        // A pushed wake may outlive the terminal in the harness's own queue, so it is asked after on a resume.
        // One whose prompt was seen has left that queue, and must not be waited for.
        for parcel in self.parcels.iter_mut().filter(|parcel| parcel.via == Via::Push && parcel.stage == Stage::Shown) {
            parcel.move_to(Stage::Doubted, step.now);
        }
        self.take_back(Return::Unsure, |parcel| parcel.via != Via::Push && parcel.stage != Stage::Kept, step);
        self.seats.iter_mut().for_each(|seat| seat.marks.clear());
        (self.turns, self.watch, self.waking) = Default::default();
    }

    pub fn dismiss_callers(&mut self, step: &mut Step) {
        self.waking.retire(step);
        self.abandon_gather(step);
        if let Some((caller, _)) = self.greeting.take() {
            step.reply(caller, Reply::Done);
        }
    }

    pub fn hang_up(&mut self, caller: Caller, step: &mut Step) {
        self.waking.hang_up(caller);
        self.greeting.take_if(|(greeted, _)| *greeted == caller);
        if self.gather.as_ref().is_some_and(|gather| gather.caller() == Some(caller)) {
            self.abandon_gather(step);
        }
        self.take_back(Return::Unshown, |parcel| parcel.caller == Some(caller), step);
    }

    pub fn give_up_seat(&mut self, at: &SeatRef, step: &mut Step) {
        if self.seat_mut(at).is_some() {
            step.log("seat given up", &self.info.key, Some(&at.board), &[]);
            self.forget_mail(at, step);
            self.seats.retain(|seat| seat.at != *at);
        }
    }

    fn forget_mail(&mut self, at: &SeatRef, step: &mut Step) {
        self.abandon_gather(step);
        self.parcels.iter_mut().for_each(|parcel| parcel.contents.retain(|(seat, _)| seat != at));
        self.parcels.retain(|parcel| !parcel.contents.is_empty());
    }

    pub fn answered(&mut self, at: &SeatRef, outcome: Outcome, step: &mut Step) {
        let Some(seat) = self.seat_mut(at) else { return };
        let is_lost = match &outcome {
            Outcome::Fetched(Ok(state)) => (state.agent.id, state.generation) != (seat.id, seat.generation),
            Outcome::Claimed(_, Err(error)) => error.code == Code::SeatLost,
            Outcome::Reported(Ok(is_lost)) => *is_lost,
            _ => false,
        };
        match outcome {
            _ if is_lost && !seat.talk.retaking => self.give_up_seat(at, step),
            Outcome::Fetched(state) => {
                let is_first = seat.mail.is_none();
                seat.fetched(state, step.now);
                if is_first && self.gather.is_none() {
                    self.release_strays(at, step);
                }
            }
            Outcome::Released(outcome) => drop(seat.noting_failure(outcome, step.now)),
            Outcome::Acked(seqs) => seat.acked(seqs, step.now),
            Outcome::Reported(outcome) => seat.reported(outcome, step.now),
            Outcome::Claimed(ticket, inbox) => {
                seat.talk.is_stalled = false;
                let inbox = seat.noting_failure(inbox, step.now);
                self.claimed(at, ticket, inbox.unwrap_or_default(), step);
            }
            Outcome::Taken(..) => {}
        }
    }

    /// Does whatever the session's state calls for now. No step relies on having seen the event that led there.
    pub fn advance(&mut self, links: &Links, step: &mut Step) {
        for at in self.seat_refs() {
            self.check_epoch(&at, links, step);
        }
        if self.is_open() && !self.seats.is_empty() {
            self.finish_gather(step);
            self.resolve_doubts(step);
            let wants_wake = self.wake(step);
            self.keep_watch(wants_wake, step);
        }
        let (key, presence) = (self.info.key.clone(), self.presence());
        for index in 0..self.seats.len() {
            let handed = self.handed(&self.seats[index].at);
            let seat = &mut self.seats[index];
            let is_linked = links.get(&seat.at.server).is_some_and(Option::is_some);
            seat.sync(&key, presence, handed, is_linked, step);
        }
        self.greet(step);
    }

    /// In another database the same numbers mean other messages, and the seat must be taken anew.
    fn check_epoch(&mut self, at: &SeatRef, links: &Links, step: &mut Step) {
        let (Some(Some(epoch)), is_open) = (links.get(&at.server), self.is_open()) else { return };
        let Some(seat) = self.seat_mut(at) else { return };
        if seat.epoch.get_or_insert_with(|| epoch.clone()) == epoch {
            return;
        }
        seat.received.clear();
        if is_open && !seat.talk.retaking && step.is_due(seat.talk.retry_at) {
            (seat.talk.retaking, seat.mail) = (true, None);
            self.forget_mail(at, step);
            step.ask(&self.info.key, at, Job::Take(None));
        }
    }

    fn greet(&mut self, step: &mut Step) {
        let Some((caller, deadline)) = self.greeting else { return };
        if !self.seats.iter().all(Seat::is_current) && !step.is_due(deadline) {
            return;
        }
        let reminder = |seat: &Seat| {
            let (owed, tasks) = seat.mail.as_ref().map(|mail| (&mail.owed[..], &mail.tasks[..])).unwrap_or_default();
            notice::reminder(&seat.at.board, &seat.at.agent, Some(&seat.role), &self.flags(&seat.at), owed, tasks)
        };
        step.reply(caller, context(self.seats.iter().map(reminder)));
        self.greeting = None;
    }

    pub fn presence(&self) -> Presence {
        if !self.is_open() {
            Presence::NoSession
        } else if self.watch.is_waiting() {
            Presence::Waiting
        } else if !self.is_idle() {
            Presence::Working
        } else if self.turns.failures > 0 {
            Presence::Limited
        } else {
            Presence::Idle
        }
    }

    pub fn sighted(&self) -> Sighted {
        let state = match self.turns.running {
            _ if self.watch.is_waiting() => SessionState::Waiting,
            Some(_) => SessionState::Working,
            None => SessionState::Idle,
        };
        let source = if self.is_headless { StateSource::Runner } else { StateSource::Hooks };
        Sighted { state, source, attended: !self.is_headless }
    }

    /// Both its hooks and the harness itself say so. A runner misses nothing, so its word is enough.
    pub fn is_idle(&self) -> bool {
        self.turns.running.is_none() && (self.is_headless || self.watch.is_calm())
    }
}

/// The reply that adds these texts to a turn.
pub fn context(texts: impl IntoIterator<Item = String>) -> Reply {
    let text = texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
    if text.is_empty() { Reply::Done } else { Reply::Context(text) }
}
