//! The capability of starting a turn in an idle terminal, and of asking the harness what a session is doing.

use std::path::Path;

use crate::api::{Dialog, Result};
use crate::control::SessionInfo;
use crate::home::Home;

pub trait Waking: Sync {
    fn method(&self) -> WakeMethod;

    /// The channel for [`WakeMethod::Push`].
    fn pusher(&self) -> Option<&dyn Pusher> {
        None
    }

    /// Asks the harness itself about a session. Where it cannot tell, the answer is `Unknown` and never `Gone`.
    fn probe(&self, _session: &SessionInfo, _probe: &Probe) -> ProbeAnswer {
        ProbeAnswer::default()
    }

    /// Makes an idle session run a hook that parks, if the harness has a way.
    fn request_hook(&self, _session: &SessionInfo, _home: &Home) {}
}

/// How the daemon starts a turn in a harness's idle terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum WakeMethod {
    /// A script of ours keeps a hook waiting, and starts a turn with what that prints.
    ParkedHook,
    /// Claude Code's `asyncRewake`: the harness itself starts the turn when a waiting hook exits.
    RewakeHook,
    /// Through [`Waking::pusher`].
    Push,
}

/// A harness's own channel for giving a session a prompt.
pub trait Pusher: Sync {
    /// Has the session start a turn with this text. An error leaves open whether it will.
    fn push(&self, session: &SessionInfo, key: &str, text: &str) -> Result<()>;

    /// Removes any wake of ours that is still queued for the session, so that it cannot arrive beside its replacement.
    fn withdraw(&self, session: &SessionInfo) -> Result<()>;

    /// The ids of the sessions that are open now. One may have been resumed with no hook to say so.
    fn open_sessions(&self, folder: &Path) -> Vec<String>;

    /// A cheap sign that [`Pusher::open_sessions`] is worth asking early. It may miss a session.
    fn has_just_opened_a_session(&self, folder: &Path) -> bool;
}

/// What the daemon asks a harness about one of its sessions.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The key of a pushed wake to look for.
    pub push_key: Option<String>,
    /// The id of a prompt to look for. It came with mail, and no hook has told of an answer to it.
    pub prompt_id: Option<String>,
    /// The harness has known of the session before, so if it does not now, the session is gone.
    pub was_known: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProbeAnswer {
    pub status: Status,
    /// With [`Status::Waiting`]: what is open, if the harness says.
    pub dialog: Option<Dialog>,
    pub push: PushStatus,
    /// The prompt that was asked about is known to be in the conversation.
    pub has_prompt: bool,
}

/// What a harness says that a session is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    Idle,
    /// Idle, after a turn whose model call failed.
    Failed,
    Busy,
    /// On a permission prompt or another dialog.
    Waiting,
    Gone,
    /// The harness has no way to say, so its hooks are all there is.
    #[default]
    Unknown,
}

/// What a harness says became of a wake that was pushed to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PushStatus {
    Queued,
    InConversation,
    Answered,
    Absent,
    #[default]
    Unknown,
}
