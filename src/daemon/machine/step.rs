//! How the parts of the machine read the time, set alarms and ask for effects.

use std::time::Duration;

use super::io::{CallId, Effect, HarnessRequest, RequestId, ServerRequest};
use crate::control::{Reply, SessionInfo, SessionKey};
use crate::home::credentials::SeatRef;
use crate::model::backoff::Backoff;
use crate::model::{Name, Seq, Time};

/// What one input has led to so far, over all sessions.
pub struct Output {
    pub now: Time,
    pub effects: Vec<Effect>,
    pub last_request: u64,
    first_beat: Time,
}

/// One session's share in an [`Output`].
pub struct Step<'a> {
    pub now: Time,
    session: SessionInfo,
    output: &'a mut Output,
    alarm: Option<Time>,
}

impl Output {
    pub fn new(now: Time, first_beat: Time, last_request: u64) -> Output {
        Output { now, effects: Vec::new(), last_request, first_beat }
    }

    pub fn step_for(&mut self, session: SessionInfo) -> Step<'_> {
        Step { now: self.now, session, output: self, alarm: None }
    }

    pub fn reply(&mut self, call: CallId, reply: Reply) {
        self.effects.push(Effect::Reply { call, reply });
    }
}

impl Step<'_> {
    pub fn session(&self) -> &SessionKey {
        &self.session.key
    }

    /// Whether a time has come. If not, the session is looked at again when it does.
    pub fn is_due(&mut self, at: Time) -> bool {
        self.set_alarm(at);
        at <= self.now
    }

    /// Has the session looked at again at this time, if it is still to come.
    pub fn set_alarm(&mut self, at: Time) {
        if at > self.now {
            self.alarm = Some(self.alarm.map_or(at, |alarm| alarm.min(at)));
        }
    }

    /// The earliest alarm that has been set.
    pub fn alarm(&self) -> Option<Time> {
        self.alarm
    }

    /// What recurs does so on a beat that all sessions share, so that the daemon wakes once for all of them.
    pub fn next_beat(&self, after: Time, every: Duration) -> Time {
        let every = every.as_millis() as i64;
        let since_last_beat = (after.0 - self.output.first_beat.0).rem_euclid(every);
        Time(after.0 - since_last_beat + every)
    }

    pub fn new_request_id(&mut self) -> RequestId {
        self.output.last_request += 1;
        RequestId(self.output.last_request)
    }

    pub fn reply(&mut self, call: CallId, reply: Reply) {
        self.output.reply(call, reply);
    }

    pub fn ask_server(&mut self, seat: &SeatRef, request: ServerRequest) {
        let session = self.session.key.clone();
        self.output.effects.push(Effect::AskServer { session, seat: seat.clone(), request });
    }

    pub fn ask_harness(&mut self, request: HarnessRequest) {
        self.output.effects.push(Effect::AskHarness { session: self.session.clone(), request });
    }

    pub fn log(&mut self, what: &'static str, board: Option<&Name>, seqs: &[Seq]) {
        let session = self.session.key.clone();
        self.output.effects.push(Effect::Log { what, session, board: board.cloned(), seqs: seqs.to_vec() });
    }
}

/// Failures in a row at one thing, and when it may next be tried.
#[derive(Clone, Copy, Default)]
pub struct Attempts {
    pub failures: u32,
    pub next_at: Time,
}

impl Attempts {
    pub fn note_failure(&mut self, backoff: Backoff, now: Time) {
        self.failures += 1;
        self.next_at = now + backoff.after(self.failures);
    }
}
