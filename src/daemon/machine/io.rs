//! All that goes into the machine, and all that comes out.

use std::path::PathBuf;
use std::time::Duration;

use crate::api::{Claim, Inbox, Release, Result, SeatPresence, SeatState, Update};
use crate::control::{Reply, Request, SessionInfo, SessionKey};
use crate::harness::Probe;
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::{Name, Seq, Time};

/// One open call on the socket.
pub type Caller = u64;
/// Ties an answer to its question.
pub type Ticket = u64;

pub enum Input {
    /// `process` is the living one that the request's pid names.
    Call {
        caller: Caller,
        request: Request,
        process: Option<Process>,
    },
    /// A caller went away without its reply.
    Hangup(Caller),
    Died(Process),
    /// The sessions that a harness has open.
    Listed {
        harness: Name,
        ids: Vec<String>,
    },
    Probed {
        session: SessionKey,
        ticket: Ticket,
        probe: Probe,
    },
    /// The harness has said that it will not start this wake.
    PushRefused {
        session: SessionKey,
        key: String,
    },
    Update {
        server: Name,
        update: Update,
    },
    LinkLost(Name),
    Answer {
        session: SessionKey,
        seat: SeatRef,
        outcome: Outcome,
    },
    Alarm,
}

pub enum Effect {
    /// A session's line of the journal; none once it has no seat. It comes before any reply that relies on it.
    Save {
        session: SessionKey,
        line: Option<String>,
    },
    Reply {
        caller: Caller,
        reply: Reply,
    },
    Follow(Name),
    /// A server's jobs are done one at a time, in order.
    Ask {
        session: SessionKey,
        seat: SeatRef,
        job: Job,
    },
    /// So are a harness's errands.
    Errand {
        session: SessionInfo,
        errand: Errand,
    },
    Log {
        what: &'static str,
        session: SessionKey,
        board: Option<Name>,
        seqs: Vec<Seq>,
    },
}

pub enum Job {
    Take(Option<Caller>),
    Fetch,
    Claim(Ticket, Claim),
    Ack(Vec<Seq>),
    Release(Release),
    Report(SeatPresence),
}

pub enum Outcome {
    Taken(Option<Caller>, Result<SeatState>),
    Fetched(Result<SeatState>),
    Claimed(Ticket, Result<Inbox>),
    Acked(Result<Vec<Seq>>),
    Released(Result<()>),
    /// True if the seat is no longer this session's.
    Reported(Result<bool>),
}

pub enum Errand {
    Probe { ticket: Ticket, key: Option<String> },
    Push { key: String, text: String },
    Ring,
}

/// A folder of a harness in which a closed session may have been opened again with no hook to say so.
pub type Haunt = (Name, PathBuf);

/// One step of the machine, as the part that is working sees it.
pub struct Step {
    pub now: Time,
    pub effects: Vec<Effect>,
    pub(super) alarm: Option<Time>,
    pub(super) tickets: Ticket,
    pub(super) first_beat: Time,
}

impl Step {
    /// Whether a time has come. If not, the session is looked at again when it does.
    pub fn is_due(&mut self, at: Time) -> bool {
        if at > self.now {
            self.alarm = Some(self.alarm.map_or(at, |alarm| alarm.min(at)));
        }
        at <= self.now
    }

    /// What recurs does so on a beat that all sessions share, so that the daemon wakes once for all of them.
    pub fn next_beat(&self, after: Time, every: Duration) -> Time {
        let every = every.as_millis() as i64;
        Time(after.0 + every - (after.0 - self.first_beat.0).rem_euclid(every))
    }

    pub fn ticket(&mut self) -> Ticket {
        self.tickets += 1;
        self.tickets
    }

    pub fn reply(&mut self, caller: Caller, reply: Reply) {
        self.effects.push(Effect::Reply { caller, reply });
    }

    pub fn ask(&mut self, session: &SessionKey, seat: &SeatRef, job: Job) {
        self.effects.push(Effect::Ask { session: session.clone(), seat: seat.clone(), job });
    }

    pub fn log(&mut self, what: &'static str, session: &SessionKey, board: Option<&Name>, seqs: &[Seq]) {
        self.effects.push(Effect::Log { what, session: session.clone(), board: board.cloned(), seqs: seqs.to_vec() });
    }
}

/// The wait after so many failures in a row.
pub fn backoff(first: Duration, failures: u32, longest: Duration) -> Duration {
    first.saturating_mul(1 << failures.saturating_sub(1).min(20)).min(longest)
}
