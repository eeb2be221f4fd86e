//! What hooks and commands ask over the socket: which session each call belongs to, and who holds a seat.

use super::io::{CallId, ServerRequest};
use super::session::Session;
use super::step::Output;
use super::{Machine, Stream};
use crate::api::{Code, Error, Result, SeatState, Verdict};
use crate::control::{Hook, Opening, Reply, Report, Request, Seated, SessionInfo, SessionKey, Signal};
use crate::envelope::notice;
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::{Name, Time};

impl Machine {
    pub(super) fn answer_call(
        &mut self,
        call: CallId,
        request: Request,
        process: Option<Process>,
        output: &mut Output,
    ) {
        let reply = match request {
            Request::Hook(hook) => return self.route_hook(call, hook, process, output),
            Request::Offer(prompt) => {
                let key = prompt.session.clone();
                match self.change(&key, output, |session, step| session.note_offer(call, prompt, step)) {
                    Some(()) => return,
                    None => Ok(Reply::Done),
                }
            }
            Request::Prompts { .. } => return self.calls_for_prompts.push(call),
            Request::Answer { server, verdict, .. } => self.answer_prompt(&server, &verdict, output),
            Request::StartTurn { session, prompt, .. } => self.start_turn(&session, &prompt, output),
            // The caller has inherited its variables from a harness that has ended.
            Request::Seats(session) | Request::Bind { session, .. } if session.pid.is_some() && process.is_none() => {
                Ok(Reply::Seats(Seated::closed()))
            }
            Request::Seats(info) => self.note_command(&info, process, output).map(|()| self.seats_reply(&info.key)),
            Request::Bind { session, seat } => match self.begin_taking_seat(call, &session, &seat, process, output) {
                Ok(()) => return,
                Err(error) => Err(error),
            },
            Request::Unbind(seat) => {
                self.change_each(output, |it| it.holds(&seat), |session, step| session.give_up_seat(&seat, step));
                Ok(Reply::Done)
            }
            Request::ExpectPrompt(seat) => {
                self.change_each(output, |it| it.holds(&seat), Session::expect_prompt);
                Ok(Reply::Done)
            }
            Request::Holder(seat) => {
                let holder = self.sessions.values().find(|session| session.holds(&seat));
                Ok(holder.map_or(Reply::Done, |session| Reply::Holder(session.as_holder())))
            }
            Request::Report => Ok(Reply::Report(self.report(output.now))),
        };
        output.reply(call, reply.unwrap_or_else(Reply::Refused));
    }

    /// A new daemon first lets the prompts that were open be offered again, so that its list leaves none out.
    pub(super) fn list_prompts_when_known(&mut self, output: &mut Output) {
        if self.calls_for_prompts.is_empty() || self.sessions.values().any(Session::is_catching_up_on_prompts) {
            return;
        }
        for call in self.calls_for_prompts.drain(..) {
            output.reply(call, Reply::Prompts(self.sessions.values().flat_map(Session::seated_prompts).collect()));
        }
    }

    fn answer_prompt(&mut self, server: &Name, verdict: &Verdict, output: &mut Output) -> Result<Reply> {
        let mut is_answered = false;
        let is_on_server = |session: &Session| session.seats().iter().any(|seat| seat.at.server == *server);
        self.change_each(output, is_on_server, |session, step| is_answered |= session.answer_prompt(verdict, step));
        if is_answered { Ok(Reply::Done) } else { Err(Error::request_closed(&verdict.request)) }
    }

    fn start_turn(&mut self, key: &SessionKey, prompt: &str, output: &mut Output) -> Result<Reply> {
        let is_meant = |it: &Session| it.is_open() && it.key().harness == key.harness && it.key().native_id() == key.id;
        let mut is_sent = false;
        self.change_each(output, is_meant, |session, step| is_sent = is_sent || session.pass_prompt_on(prompt, step));
        let message = "That session is not listening to aboard just now, and has not been given the prompt.";
        if is_sent { Ok(Reply::Done) } else { Err(Error::new(Code::WakeRefused, message, "Send it again.")) }
    }

    fn add_session_if_new(&mut self, info: &SessionInfo, now: Time) {
        self.sessions.entry(info.key.clone()).or_insert_with(|| Session::new(info.clone(), now));
    }

    fn route_hook(&mut self, call: CallId, hook: Hook, process: Option<Process>, output: &mut Output) {
        // A parked hook outlives a harness that was killed.
        if hook.session.pid.is_some() && process.is_none() {
            return output.reply(call, Reply::Done);
        }
        let is_successor = hook.signal == Some(Signal::Start(Opening::Successor));
        let if_seatless = if is_successor { self.seats_left_to(&hook.session) } else { Vec::new() };
        let key = hook.session.key.clone();
        self.add_session_if_new(&hook.session, output.now);
        self.change(&key, output, |session, step| session.answer_hook(call, hook, process, if_seatless, step));
    }

    /// Tells a cleared or forked conversation of the seats that the one before it held.
    fn seats_left_to(&self, successor: &SessionInfo) -> Vec<String> {
        let is_same_process = |it: &Session| successor.pid.is_some() && it.info().pid == successor.pid;
        let is_same_project = |it: &Session| successor.project.is_some() && it.info().project == successor.project;
        let predecessor = (self.sessions.values())
            .filter(|it| !it.seats().is_empty() && it.key().harness == successor.key.harness)
            .filter(|it| is_same_process(it) || is_same_project(it))
            .max_by_key(|it| (is_same_process(it), it.last_seen_at()));
        let seats = predecessor.map(|session| session.seats().refs()).unwrap_or_default();
        seats.iter().map(|seat| notice::successor(&seat.server, &seat.board, &seat.agent)).collect()
    }

    fn note_command(&mut self, info: &SessionInfo, process: Option<Process>, output: &mut Output) -> Result<()> {
        self.add_session_if_new(info, output.now);
        self.change(&info.key, output, |session, step| session.note_command(info, process, step)).unwrap_or(Ok(()))
    }

    fn seats_reply(&self, key: &SessionKey) -> Reply {
        let ended = || Reply::Refused(Error::new(Code::SessionRequired, "The session has ended.", "aboard status"));
        self.sessions.get(key).map_or_else(ended, |session| Reply::Seats(session.as_seated()))
    }

    /// The call is answered by [`Machine::finish_taking_seat`], once the server has.
    fn begin_taking_seat(
        &mut self,
        call: CallId,
        info: &SessionInfo,
        seat: &SeatRef,
        process: Option<Process>,
        output: &mut Output,
    ) -> Result<()> {
        if self.sessions.values().any(|other| *other.key() != info.key && other.is_open() && other.holds(seat)) {
            return Err(Error::seat_held(&seat.agent, &seat.board));
        }
        self.note_command(info, process, output)?;
        self.change(&info.key, output, |session, step| {
            session.reopen(step);
            step.ask_server(seat, ServerRequest::Take(Some(call)));
        });
        Ok(())
    }

    pub(super) fn finish_taking_seat(
        &mut self,
        key: &SessionKey,
        seat: &SeatRef,
        call: Option<CallId>,
        state: Result<SeatState>,
        output: &mut Output,
    ) {
        match (state, call) {
            (Ok(state), _) => {
                let is_earlier_holder = |other: &Session| other.key() != key && other.holds(seat);
                self.change_each(output, is_earlier_holder, |session, step| session.give_up_seat(seat, step));
                self.change(key, output, |session, step| session.take_seat(seat, &state, step));
                if let Some(call) = call {
                    output.reply(call, self.seats_reply(key));
                }
            }
            (Err(error), Some(call)) => output.reply(call, Reply::Refused(error)),
            (Err(error), None) => {
                self.change(key, output, |session, step| session.note_retake_failed(seat, error, step));
            }
        }
    }

    fn report(&self, now: Time) -> Report {
        let seated = || self.sessions.values().filter(|session| session.is_open() && !session.seats().is_empty());
        let is_needed = |server: &Name| seated().any(|session| session.servers_needed().any(|it| it == server));
        let lost = self.streams.iter().filter(|(server, stream)| **stream == Stream::Lost && is_needed(server));
        Report {
            sessions: seated().map(|session| session.diagnose(now)).collect(),
            unreachable: lost.map(|(server, _)| server.clone()).collect(),
        }
    }
}
