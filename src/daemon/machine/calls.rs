//! What hooks and commands ask over the socket.

use super::Machine;
use super::io::{Caller, Job, Step};
use super::parcel::{Parcel, Return, Stage, Via};
use super::seat::Seat;
use super::session::{HOOK_PATIENCE, Session, context};
use crate::api::{Code, Error, Result, SeatState};
use crate::control::{
    Holder, Hook, Opening, Park, Reply, Report, Request, Seated, SessionInfo, SessionKey, SessionReport, Signal,
};
use crate::envelope::notice;
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::Name;

impl Machine {
    pub(super) fn call(&mut self, caller: Caller, request: Request, process: Option<Process>, step: &mut Step) {
        let reply = match request {
            Request::Hook(hook) => return self.hook(caller, hook, process, step),
            Request::Seats(info) => self.command_in(info, process, step).map(|session| Reply::Seats(seated(session))),
            Request::Bind { session, seat } => match self.bind(caller, session, &seat, process, step) {
                Ok(()) => return,
                Err(error) => Err(error),
            },
            Request::Unbind(seat) => {
                self.each(|session| session.seats.iter().any(|it| it.at == seat), |it| it.give_up_seat(&seat, step));
                Ok(Reply::Done)
            }
            Request::Holder(seat) => Ok(self.holder(&seat).map_or(Reply::Done, Reply::Holder)),
            Request::Report => Ok(Reply::Report(self.report(step))),
        };
        step.reply(caller, reply.unwrap_or_else(Reply::Refused));
    }

    fn session(&mut self, info: &SessionInfo, step: &Step) -> &mut Session {
        self.touched.insert(info.key.clone());
        self.sessions.entry(info.key.clone()).or_insert_with(|| {
            let mut session = Session::new(info.clone());
            session.watch.heard_at = step.now;
            session
        })
    }

    fn hook(&mut self, caller: Caller, hook: Hook, process: Option<Process>, step: &mut Step) {
        let Hook { session: info, carrier, signal, turn, park } = hook;
        // A parked hook outlives a harness that was killed.
        if info.pid.is_some() && process.is_none() {
            return step.reply(caller, Reply::Done);
        }
        let is_start = matches!(signal, Some(Signal::Start(_)));
        let inheritance = (signal == Some(Signal::Start(Opening::Successor))).then(|| self.inheritance(&info));
        let session = self.session(&info, step);
        if session.is_twin(process) {
            return step.reply(caller, context(is_start.then(notice::open_elsewhere)));
        }
        let is_opening = is_start || park == Some(Park::Opening) || matches!(signal, Some(Signal::Prompt { .. }));
        if signal == Some(Signal::End) {
            session.close(step);
        } else if is_opening || process.is_some_and(|process| Some(process) != session.process) {
            session.reopen(step);
        }
        if !session.is_open() {
            return step.reply(caller, Reply::Done);
        }
        session.learn(info, process);
        session.hooked = true;
        if is_start {
            session.is_headless = signal == Some(Signal::Start(Opening::Headless));
        }
        session.take_back(Return::Unshown, |parcel| parcel.carrier == carrier, step);

        let occasion = signal.and_then(|signal| {
            // A wake that is being put together was meant for an idle session.
            if session.gather.as_ref().is_some_and(|gather| gather.caller().is_none()) {
                session.abandon_gather(step);
            }
            session.signal(signal, turn, step)
        });
        if let Some(park) = park {
            session.waking.park(caller, carrier, park, step);
        } else if session.seats.is_empty() {
            step.reply(caller, context(inheritance.unwrap_or_default()));
        } else if is_start && session.greeting.is_none() {
            session.seats.iter_mut().for_each(Seat::refetch);
            session.greeting = Some((caller, step.now + HOOK_PATIENCE));
        } else if let Some(occasion) = occasion.filter(|_| session.gather.is_none()) {
            session.start_gather(occasion, Some((caller, carrier)), step);
        } else {
            step.reply(caller, Reply::Done);
        }
    }

    /// Tells a cleared or forked conversation of the seats that the one before it held.
    fn inheritance(&self, info: &SessionInfo) -> Vec<String> {
        let is_same_process = |session: &Session| info.pid.is_some() && session.info.pid == info.pid;
        let is_near = |session: &&Session| {
            let is_same_project = info.project.is_some() && session.info.project == info.project;
            session.info.key.harness == info.key.harness && (is_same_process(session) || is_same_project)
        };
        let seated = self.sessions.values().filter(|session| !session.seats.is_empty());
        let latest =
            |session: &&Session| (is_same_process(session), session.closed_at.unwrap_or(session.watch.heard_at));
        let seats = seated.filter(is_near).max_by_key(latest).map(Session::seat_refs).unwrap_or_default();
        seats.iter().map(|seat| notice::successor(&seat.server, &seat.board, &seat.agent)).collect()
    }

    fn command_in(&mut self, info: SessionInfo, process: Option<Process>, step: &mut Step) -> Result<&mut Session> {
        let session = self.session(&info, step);
        if let Some(seat) = session.seats.first().filter(|_| session.is_twin(process)) {
            return Err(Error::seat_held(&seat.at.agent, &seat.at.board));
        }
        if process.is_some_and(|process| Some(process) != session.process) {
            session.reopen(step);
        }
        // A command's folder is wherever the agent has gone, which says nothing of the project.
        session.learn(SessionInfo { project: None, ..info }, process);
        Ok(session)
    }

    fn bind(
        &mut self,
        caller: Caller,
        info: SessionInfo,
        seat: &SeatRef,
        process: Option<Process>,
        step: &mut Step,
    ) -> Result<()> {
        let key = info.key.clone();
        let holds_it = |session: &Session| session.is_open() && session.seats.iter().any(|it| it.at == *seat);
        if self.sessions.values().any(|session| session.info.key != key && holds_it(session)) {
            return Err(Error::seat_held(&seat.agent, &seat.board));
        }
        self.command_in(info, process, step)?.reopen(step);
        step.ask(&key, seat, Job::Take(Some(caller)));
        Ok(())
    }

    pub(super) fn taken(
        &mut self,
        key: &SessionKey,
        at: &SeatRef,
        caller: Option<Caller>,
        state: Result<SeatState>,
        step: &mut Step,
    ) {
        if state.is_ok() {
            let is_other_holder = |it: &Session| it.info.key != *key && it.seats.iter().any(|seat| seat.at == *at);
            self.each(is_other_holder, |session| session.give_up_seat(at, step));
        }
        let reply = match (self.sessions.get_mut(key), state) {
            (Some(session), Ok(state)) => {
                let is_same = |it: &&mut Seat| (it.id, it.generation) == (state.agent.id, state.generation);
                match session.seat_mut(at).filter(|it| is_same(it) && !it.talk.retaking) {
                    Some(seat) => seat.start_over(),
                    None => {
                        session.give_up_seat(at, step);
                        session.seats.push(Seat::new(at.clone(), &state));
                        step.log("seat taken", key, Some(&at.board), &[]);
                    }
                }
                Reply::Seats(seated(session))
            }
            (Some(session), Err(error)) if caller.is_none() => {
                match session.seat_mut(at).filter(|_| error.code.http_status() >= 500) {
                    Some(seat) => {
                        seat.talk.retaking = false;
                        seat.noting_failure::<()>(Err(error), step.now);
                    }
                    None => session.give_up_seat(at, step),
                }
                return;
            }
            (_, Err(error)) => Reply::Refused(error),
            (None, Ok(_)) => {
                Reply::Refused(Error::new(Code::SessionRequired, "The session has ended.", "aboard status"))
            }
        };
        if let Some(caller) = caller {
            step.reply(caller, reply);
        }
    }

    pub(super) fn push_refused(&mut self, key: &SessionKey, push: &str, step: &mut Step) {
        if let Some(session) = self.sessions.get_mut(key) {
            let is_it = |it: &mut Parcel| it.via == Via::Push && it.carrier == push;
            session.take_back(Return::Refused, |parcel| is_it(parcel) && parcel.stage == Stage::Released, step);
        }
    }

    fn holder(&self, seat: &SeatRef) -> Option<Holder> {
        let session = self.sessions.values().find(|session| session.seats.iter().any(|it| it.at == *seat))?;
        Some(Holder { session: session.info.clone(), presence: session.presence(), has_answered: session.has_answered })
    }

    fn report(&self, step: &Step) -> Report {
        let seated = || self.sessions.values().filter(|session| session.is_open() && !session.seats.is_empty());
        let is_needed =
            |server: &Name| seated().flat_map(|session| &session.seats).any(|seat| seat.at.server == *server);
        let sessions = seated().map(|session| SessionReport {
            key: session.info.key.clone(),
            seats: session.seat_refs(),
            presence: session.presence(),
            hooked: session.hooked,
            stuck: session.stuck(step.now),
        });
        let unreachable = self.lost_links.iter().filter(|server| is_needed(server)).cloned().collect();
        Report { sessions: sessions.collect(), unreachable }
    }
}

fn seated(session: &Session) -> Seated {
    Seated {
        seats: session.seat_refs(),
        project: session.info.project.clone(),
        subagent: session.turns.running.as_ref().is_some_and(|turn| turn.subagents > 0),
        hooked: session.hooked,
    }
}
