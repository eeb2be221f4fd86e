//! Every decision about delivery. It reads no clock and touches nothing: an input and the time go in, and effects
//! come out.

mod calls;
mod choose;
mod gather;
mod io;
mod parcel;
mod seat;
mod session;
mod turn;
mod wake;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use io::{Caller, Effect, Errand, Haunt, Input, Job, Outcome};
use io::{Step, Ticket};
use seat::Seat;
use session::{Links, Session};

use crate::api::Update;
use crate::control::SessionKey;
use crate::harness::archive::Sighted;
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::{Name, Time};

/// A session with no seat and no parked hook is forgotten after this. Its next hook brings it back.
const FORGOTTEN_AFTER: Duration = Duration::from_hours(24);
/// A harness may list a session for a moment after saying that it has ended.
const LINGERS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Machine {
    sessions: BTreeMap<SessionKey, Session>,
    links: Links,
    lost_links: BTreeSet<Name>,
    /// The sessions that this step has changed.
    touched: BTreeSet<SessionKey>,
    tickets: Ticket,
    /// Each daemon has its own, so that a team's machines do not all report at once.
    first_beat: Option<Time>,
}

impl Machine {
    /// Takes up a line of the journal. False if it is not one.
    pub fn restore(&mut self, line: &str) -> bool {
        let Ok(mut session) = serde_json::from_str::<Session>(line) else { return false };
        session.saved = Some(line.to_owned());
        self.touched.insert(session.info.key.clone());
        self.sessions.insert(session.info.key.clone(), session);
        true
    }

    pub fn step(&mut self, input: Input, now: Time) -> Vec<Effect> {
        self.stepping(now, |machine, step| machine.take(input, step))
    }

    /// Lets every waiting hook go, so that none of them starts another daemon.
    pub fn dismiss(&mut self, now: Time) -> Vec<Effect> {
        self.stepping(now, |machine, step| machine.each(|_| true, |session| session.dismiss_callers(step)))
    }

    /// When [`Input::Alarm`] is next needed.
    pub fn alarm(&self) -> Option<Time> {
        self.sessions.values().filter_map(|session| session.alarm).min()
    }

    pub fn process_of(&self, key: &SessionKey) -> Option<Process> {
        self.sessions.get(key).filter(|session| session.is_open())?.process
    }

    pub fn epoch_of(&self, key: &SessionKey, at: &SeatRef) -> Option<String> {
        self.sessions.get(key)?.seats.iter().find(|seat| seat.at == *at)?.epoch.clone()
    }

    pub fn processes(&self) -> Vec<Process> {
        self.sessions.values().filter(|session| session.is_open()).filter_map(|session| session.process).collect()
    }

    /// The open sessions whose harness's process is known, so that their end cannot be missed.
    pub fn sightings(&self) -> Vec<(SessionKey, Sighted)> {
        let open = self.sessions.values().filter(|it| it.is_open() && it.hooked && it.process.is_some());
        open.map(|session| (session.info.key.clone(), session.sighted())).collect()
    }

    pub fn haunts(&self) -> BTreeSet<Haunt> {
        let closed = self.sessions.values().filter(|session| !session.is_open() && session.is_pushed());
        closed.filter_map(|session| Some((session.info.key.harness.clone(), session.info.folder.clone()?))).collect()
    }

    fn stepping(&mut self, now: Time, act: impl FnOnce(&mut Machine, &mut Step)) -> Vec<Effect> {
        let first_beat = *self.first_beat.get_or_insert(now);
        let mut step = Step { now, effects: Vec::new(), alarm: None, tickets: self.tickets, first_beat };
        act(self, &mut step);
        let mut effects = Vec::new();
        for key in std::mem::take(&mut self.touched) {
            effects.extend(self.advance(key, &mut step));
        }
        self.tickets = step.tickets;
        effects.append(&mut step.effects);
        effects
    }

    fn take(&mut self, input: Input, step: &mut Step) {
        let now = step.now;
        match input {
            Input::Call { caller, request, process } => self.call(caller, request, process, step),
            Input::Hangup(caller) => self.each(Session::is_open, |session| session.hang_up(caller, step)),
            Input::Died(process) => self.each(|it| it.process == Some(process), |session| session.close(step)),
            Input::Listed { harness, ids } => {
                let is_back = |it: &Session| {
                    let is_listed = it.info.key.harness == harness && ids.contains(&it.info.key.id);
                    is_listed && it.closed_at.is_some_and(|at| now >= at + LINGERS)
                };
                self.each(is_back, |session| {
                    (session.process, session.info.pid) = (None, None);
                    session.reopen(step);
                });
            }
            Input::Probed { session, ticket, probe } => {
                self.sessions.entry(session.clone()).and_modify(|session| session.probed(ticket, probe, step));
                self.touched.insert(session);
            }
            Input::PushRefused { session, key } => {
                self.push_refused(&session, &key, step);
                self.touched.insert(session);
            }
            Input::Answer { session, seat, outcome } => {
                match outcome {
                    Outcome::Taken(caller, state) => self.taken(&session, &seat, caller, state, step),
                    _ => drop(self.sessions.entry(session.clone()).and_modify(|it| it.answered(&seat, outcome, step))),
                }
                self.touched.insert(session);
            }
            Input::Update { server, update } => self.update(server, update, now),
            Input::LinkLost(server) => {
                self.each_seat(&server, |_| true, Seat::start_over);
                self.links.insert(server.clone(), None);
                self.lost_links.insert(server);
            }
            Input::Alarm => self.each(|session| session.alarm.is_some_and(|at| at <= now), |_| {}),
        }
    }

    fn update(&mut self, server: Name, update: Update, now: Time) {
        match update {
            Update::Hello { epoch } => {
                self.each_seat(&server, |_| true, Seat::start_over);
                self.lost_links.remove(&server);
                self.links.insert(server, Some(epoch));
            }
            Update::Mail { agent, pending } => {
                self.each_seat(&server, |seat| seat.id == agent, |seat| seat.note_mail(pending.clone(), now));
            }
            Update::Seat { agent } => self.each_seat(&server, |seat| seat.id == agent, Seat::refetch),
            _ => {}
        }
    }

    fn each(&mut self, which: impl Fn(&Session) -> bool, mut act: impl FnMut(&mut Session)) {
        for session in self.sessions.values_mut().filter(|session| which(session)) {
            act(session);
            self.touched.insert(session.info.key.clone());
        }
    }

    fn each_seat(&mut self, server: &Name, which: impl Fn(&Seat) -> bool, mut act: impl FnMut(&mut Seat)) {
        let is_it = |seat: &Seat| seat.at.server == *server && which(seat);
        self.each(
            |session| session.seats.iter().any(is_it),
            |session| session.seats.iter_mut().filter(|seat| is_it(seat)).for_each(&mut act),
        );
    }

    /// Returns the change to the journal, if there is one.
    fn advance(&mut self, key: SessionKey, step: &mut Step) -> Option<Effect> {
        let session = self.sessions.get_mut(&key)?;
        step.alarm = None;
        for seat in session.seats.iter().filter(|seat| session.is_open() || !seat.received.is_empty()) {
            if !self.links.contains_key(&seat.at.server) {
                self.links.insert(seat.at.server.clone(), None);
                step.effects.push(Effect::Follow(seat.at.server.clone()));
            }
        }
        session.advance(&self.links, step);

        let is_seated = !session.seats.is_empty();
        let is_idle_for_good = || !session.waking.is_parked();
        let is_done = !is_seated
            && (!session.is_open() || (is_idle_for_good() && step.is_due(session.watch.heard_at + FORGOTTEN_AFTER)));
        session.alarm = step.alarm;
        let line = is_seated.then(|| serde_json::to_string(session).ok()).flatten();
        let has_changed = line != session.saved;
        if is_done {
            self.sessions.remove(&key);
        } else if has_changed {
            session.saved.clone_from(&line);
        }
        has_changed.then_some(Effect::Save { session: key, line })
    }
}
