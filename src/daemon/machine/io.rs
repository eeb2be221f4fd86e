//! All that goes into the machine, and all that comes out.

use std::path::PathBuf;

use crate::api::{Claim, Inbox, Release, Result, SeatPresence, SeatState, Update};
use crate::control::{Reply, Request, SessionInfo, SessionKey};
use crate::harness::{Probe, ProbeAnswer};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::{Name, Seq};

/// One open call on the daemon's socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub u64);

/// Ties an answer to the request that the machine made, so that a late one is not taken for a newer one's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RequestId(pub(super) u64);

/// A run of a hook that is waiting for its reply.
pub struct HookCall {
    pub call: CallId,
    pub run_id: String,
}

/// A harness's own folder, such as `~/.codex`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct HarnessFolder {
    pub harness: Name,
    pub path: PathBuf,
}

pub enum Input {
    /// `process` is the living one that the request's pid names.
    Call {
        call: CallId,
        request: Request,
        process: Option<Process>,
    },
    /// A caller went away without its reply.
    Hangup(CallId),
    Died(Process),
    /// The session ended while no daemon ran. Its process may live on.
    Ended(SessionKey),
    /// The sessions that a harness has open.
    Listed {
        harness: Name,
        ids: Vec<String>,
    },
    Probed {
        session: SessionKey,
        id: RequestId,
        answer: ProbeAnswer,
    },
    /// The harness has said that it will not start the wake that was pushed under this key.
    PushRefused {
        session: SessionKey,
        key: String,
    },
    Update {
        server: Name,
        update: Update,
    },
    StreamLost(Name),
    Answer {
        session: SessionKey,
        seat: SeatRef,
        answer: ServerAnswer,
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
        call: CallId,
        reply: Reply,
    },
    /// Keep a stream open to this server from now on.
    Follow(Name),
    /// One server's requests must be made one at a time, in order.
    AskServer {
        session: SessionKey,
        seat: SeatRef,
        request: ServerRequest,
    },
    /// One harness's requests must be made one at a time, in order.
    AskHarness {
        session: SessionInfo,
        request: HarnessRequest,
    },
    Log {
        what: &'static str,
        session: SessionKey,
        board: Option<Name>,
        seqs: Vec<Seq>,
    },
}

pub enum ServerRequest {
    /// Take the seat, for the command that waits on this call. With none, it is taken again after a restore.
    Take(Option<CallId>),
    Fetch(RequestId),
    Claim(RequestId, Claim),
    Ack(Vec<Seq>),
    Release(Release),
    Report(SeatPresence),
}

pub enum ServerAnswer {
    Taken(Option<CallId>, Result<SeatState>),
    Fetched(RequestId, Result<SeatState>),
    Claimed(RequestId, Result<Inbox>),
    Acked(Result<Vec<Seq>>),
    Released(Result<()>),
    /// True if the seat is no longer this session's.
    Reported(Result<bool>),
}

pub enum HarnessRequest {
    Probe(RequestId, Probe),
    Push {
        key: String,
        text: String,
    },
    /// Remove a pushed wake that has started no turn from the harness's queue.
    Withdraw,
    /// Have the session run a hook that parks.
    RunHook,
}
