//! The requests and replies of the daemon's socket.
//!
//! An older program may call a newer daemon, and some of these types are in the journal, so their JSON names stay.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::api::{Error, PermissionRequest, Verdict};
use crate::home::credentials::SeatRef;
use crate::model::wake::Presence;
use crate::model::{Name, Seq, Time};

/// One conversation of one harness.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SessionKey {
    pub harness: Name,
    pub id: String,
}

impl SessionKey {
    /// The harness's own id. A script's may be that, a dot, and more, as omp's is after `/clear`.
    pub fn native_id(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }
}

impl fmt::Display for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.harness, self.id)
    }
}

/// What a hook or a command can tell of the session that it runs in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionInfo {
    pub key: SessionKey,
    /// The harness's process.
    pub pid: Option<u32>,
    pub project: Option<PathBuf>,
    /// The harness's own folder, through which the daemon asks about the session or wakes it.
    pub folder: Option<PathBuf>,
}

/// How a session came to start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    /// A new conversation.
    Fresh,
    /// An earlier conversation, opened again.
    Resumed,
    /// The same conversation, which goes on from a summary.
    Compacted,
    /// A new conversation that replaces or copies another: `/clear`, or a fork.
    Successor,
    /// A process of ours drives it, and stands in for its hooks.
    Headless,
}

/// What happened in a session, in terms common to all harnesses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Start(Opening),
    /// A prompt was taken up. It is one of our wakes if it holds that wake's first tag.
    Prompt {
        tags: Vec<String>,
    },
    /// A turn began with no prompt, as a compaction does. It proves nothing about the model.
    Working,
    /// A tool is about to run.
    #[serde(rename = "step")]
    ToolStart,
    /// A model call succeeded.
    Answered,
    /// A tool has ended, and text added now goes into the next model call.
    ///
    /// Where tools of one step report one by one, the next `ToolStart` proves nothing about that text; then
    /// `answers_needed` says how many `Answered` do. The turn's end always does.
    Boundary {
        answers_needed: u8,
    },
    /// A subagent began. It is sent only for a harness in which a subagent's hooks and commands look like its parent's.
    SubagentStart,
    SubagentEnd,
    /// The session waits for its person at a permission prompt.
    Permission,
    /// The session waits for its person to answer a question of the model's.
    Question,
    /// The turn ended.
    Stop,
    /// A stop that leaves work running in the background, during which the harness calls itself busy.
    StopAmidWork,
    /// The person cut the turn short.
    ///
    /// With `rewinds`, a typed prompt that got no answer is taken back out, with whatever a hook added to it.
    Interrupted {
        rewinds: bool,
    },
    /// A model call failed, and that ended the turn.
    Failed,
    /// No turn is running. If one was, no hook has told how it ended.
    Idle,
    /// The session closed.
    End,
}

/// Why a hook stays to wait for a wake.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Park {
    /// The hook runs as the session starts, and so may reach the daemon before that [`Signal::Start`].
    Opening,
    /// The usual case: the hook of a turn that has ended.
    Plain,
    /// The daemon asked the harness to run this hook.
    #[serde(rename = "rung")]
    Requested,
    /// A second hook, kept in reserve. A wake uses up the plain one, and a turn that is interrupted parks no other.
    Spare,
    /// The hook holds up the turn's end, and its reply can make the turn go on. It must be answered at once.
    TurnEnd,
    /// As `TurnEnd`, but its reply becomes the prompt of another turn.
    NextPrompt,
}

impl Park {
    pub fn holds_up_turn(self) -> bool {
        matches!(self, Park::TurnEnd | Park::NextPrompt)
    }
}

/// What one run of a hook tells the daemon.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hook {
    pub session: SessionInfo,
    /// Names this run of the hook. If it calls twice, the first reply never reached it.
    #[serde(rename = "carrier")]
    pub run_id: String,
    pub signal: Option<Signal>,
    /// The harness's id for the turn.
    pub turn: Option<String>,
    pub park: Option<Park>,
    /// With [`Signal::Failed`]: when the usage limit that failed the call ends, if the harness said.
    #[serde(default)]
    pub resets_at: Option<Time>,
    /// With a turn's end, the model's last reply or why its call failed. With [`Signal::Question`], the question.
    #[serde(default)]
    pub words: Option<String>,
    /// With a turn's end: what the harness refused the model in that turn.
    #[serde(default)]
    pub refused: Vec<String>,
}

impl Hook {
    /// A new run of a hook that has nothing to tell yet.
    pub fn of(session: SessionInfo) -> Hook {
        Hook {
            session,
            run_id: crate::home::nonce(),
            signal: None,
            turn: None,
            park: None,
            resets_at: None,
            words: None,
            refused: Vec::new(),
        }
    }

    /// Whether its session goes on while it waits for its reply.
    pub fn waits_in_background(&self) -> bool {
        self.park.is_some_and(|park| !park.holds_up_turn())
    }
}

/// A permission prompt that its caller can answer in the harness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedPrompt {
    pub session: SessionKey,
    pub request: PermissionRequest,
    /// What `request.summary` is made from, with nothing masked. It never leaves this machine.
    pub action: String,
    /// Its caller is not told when the dialog is answered in the terminal, so the daemon must notice that.
    pub outlives_dialog: bool,
    /// No other prompt of its session is open beside it, so a new one shows that it was answered.
    pub is_serial: bool,
}

/// An offered prompt, and the seats of its session.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatedPrompt {
    pub seats: Vec<SeatRef>,
    pub prompt: OfferedPrompt,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Hook(Hook),
    /// Its reply is the person's answer, whenever that comes.
    Offer(OfferedPrompt),
    /// Which prompts are on offer? They are unmasked, so it needs the person's key for some server, as `Answer` does.
    Prompts {
        server: Name,
        key_hash: String,
    },
    /// The person's answer, given on this machine. `key_hash` is the SHA-256 of their key for a server of that session.
    Answer {
        server: Name,
        key_hash: String,
        verdict: Verdict,
    },
    /// Has our script start a turn with a dispatch's prompt, in an open session. It too needs the person's key.
    StartTurn {
        server: Name,
        key_hash: String,
        session: SessionKey,
        prompt: String,
    },
    /// Which seats does this session hold?
    Seats(SessionInfo),
    /// Gives the session a seat whose token is on this machine.
    Bind {
        session: SessionInfo,
        seat: SeatRef,
    },
    /// Forgets whichever session holds a seat.
    Unbind(SeatRef),
    /// The session that had this seat is being resumed with a prompt, which no wake may overtake.
    ExpectPrompt(SeatRef),
    /// Which session has this seat, or had it when it closed?
    Holder(SeatRef),
    /// How does every seated session stand?
    Report,
}

impl Request {
    /// Whether its reply may take days.
    pub fn is_parked(&self) -> bool {
        matches!(self, Request::Offer(_)) || matches!(self, Request::Hook(hook) if hook.waits_in_background())
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Nothing to say. A parked hook ends without waking anything.
    Done,
    /// Text for a hook to add to the turn.
    Context(String),
    /// A parked hook starts a turn with this text.
    Wake(String),
    Verdict(Verdict),
    Prompts(Vec<SeatedPrompt>),
    Seats(Seated),
    Holder(Holder),
    Report(Report),
    Refused(Error),
    /// The caller is newer than this daemon, and should replace it.
    Outdated,
}

impl Seated {
    pub fn closed() -> Seated {
        Seated { closed: true, ..Seated::default() }
    }
}

impl Reply {
    /// The reply that adds these texts to a turn, if there are any.
    pub fn context(texts: impl IntoIterator<Item = String>) -> Reply {
        let text = texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
        if text.is_empty() { Reply::Done } else { Reply::Context(text) }
    }
}

/// What the daemon knows of the caller's session.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seated {
    pub seats: Vec<SeatRef>,
    /// The folder that the session was opened in.
    pub project: Option<PathBuf>,
    /// The caller can only be a subagent.
    pub subagent: bool,
    /// Whether any hook of this session has reached the daemon.
    pub hooked: bool,
    /// The session has closed, so the caller is something that outlived it, such as a tmux server. It has no seats.
    #[serde(default)]
    pub closed: bool,
}

/// The session that has a seat, or had it last.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub session: SessionInfo,
    pub presence: Presence,
    /// Until its model has answered once, a harness may have saved nothing to resume.
    pub has_answered: bool,
}

/// The daemon's own account of delivery, mainly for `doctor`.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub sessions: Vec<SessionReport>,
    /// The servers that seated sessions need and the daemon cannot reach.
    pub unreachable: Vec<Name>,
}

/// One open session that holds a seat.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionReport {
    pub key: SessionKey,
    pub seats: Vec<SeatRef>,
    pub presence: Presence,
    pub hooked: bool,
    /// Messages that should have woken this idle session a while ago, and have not.
    pub stuck: Vec<Seq>,
    #[serde(default)]
    pub troubles: Vec<Trouble>,
}

/// Something that keeps a session from getting its mail or from going on, for `doctor` to explain.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// Why the messages in [`SessionReport::stuck`] have woken nothing.
    NotWoken(Obstacle),
    /// The seat's server refuses the daemon's requests, or does not answer them.
    MailUnreadable {
        seat: SeatRef,
        error: Error,
    },
    ModelFails {
        since: Time,
        restart: RestartPlan,
    },
    /// Mail waits for the end of a turn of which no hook has told since this time.
    SilentTurn {
        since: Time,
    },
    /// Mail has waited since this time, behind a permission prompt or another dialog.
    Dialog {
        since: Time,
    },
    /// This many quiet messages were passed over by a digest, and are still unread.
    Backlog {
        seat: SeatRef,
        count: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// No hook is waiting for a wake.
    NoHookParked,
    /// The harness is handed wakes, and starts no turn for them.
    NoTurnStarted,
    /// The server does not give the daemon the messages.
    ClaimFails,
}

/// What the daemon will do about a turn whose model call failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RestartPlan {
    At(Time),
    /// A pause or the delivery mode holds wakes.
    Held,
    /// That depends on the state of its seats, which the daemon cannot fetch just now.
    AwaitsServer,
    GivenUp,
    /// The person typed that turn's prompt, and it had nothing to do with a board.
    NotOurs,
}
