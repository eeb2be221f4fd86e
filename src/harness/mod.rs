//! All that is particular to one harness is in its folder. The rest of the program sees only [`Harness`].

pub mod archive;
mod bridge;
mod claude_code;
mod codex;
pub mod executable;
pub mod headless;
pub mod hook;
pub mod identity;
pub mod launch;
mod omp;
mod opencode;
mod reset_time;
pub mod setup;
pub mod ticket;

use std::path::Path;

use crate::api::Result;
use crate::control::SessionInfo;
use crate::home::{Env, Home};

/// What every harness is taught.
pub const SKILL: &str = include_str!("SKILL.md");

/// Of two that both seem to be running a command, the earlier here is believed when nothing else tells.
pub const ALL: &[&dyn Harness] = &[&codex::Codex, &omp::Omp, &opencode::OpenCode, &claude_code::ClaudeCode];

pub fn named(name: &str) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|harness| harness.name() == name)
}

/// By its name, its command or its title, in any letter case.
pub fn typed(text: &str) -> Option<&'static dyn Harness> {
    let is_it = |word: &&str| word.eq_ignore_ascii_case(text.trim());
    ALL.iter().copied().find(|it| [it.name(), it.program(), it.title()].iter().any(is_it))
}

/// What a harness says that a session is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    Idle,
    Busy,
    /// On a permission prompt or another dialog.
    Waiting,
    Gone,
    /// It has no way to say, so its hooks are all there is.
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

/// What the daemon asks a harness about one of its sessions.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The key of a pushed wake to look for.
    pub push_key: Option<String>,
    /// The harness has known of the session before, so if it does not now, the session is gone.
    pub was_known: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProbeAnswer {
    pub status: Status,
    pub push: PushStatus,
}

/// How the daemon starts a turn in a harness's idle terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum WakeMethod {
    /// A script of ours keeps a hook waiting, and starts a turn with what that prints.
    ParkedHook,
    /// Claude Code's `asyncRewake`: the harness itself starts the turn when a waiting hook exits.
    RewakeHook,
    /// Through [`Harness::pusher`].
    Push,
}

pub trait Harness: setup::Setup + launch::Launch + Sync {
    /// As in `aboard hook NAME`.
    fn name(&self) -> &'static str;

    /// The name that its agents get by default.
    fn seat_name(&self) -> &'static str;

    /// The signs, in a command's environment, that this harness runs it.
    fn sighting(&self, env: &Env) -> Option<identity::Sighting>;

    /// The session that calls an MCP tool, if it is one of this harness.
    fn tool_caller(&self, _env: &Env, _call: &identity::ToolCall) -> Option<identity::Sighting> {
        None
    }

    /// Whether this command runs in the harness's sandbox, where a daemon must not be started.
    fn is_sandboxed(&self, _env: &Env) -> bool {
        false
    }

    fn hook(&self, run: &hook::Run) -> Result<hook::Output>;

    /// Its own record of its sessions. Without one, a device neither lists nor starts them.
    fn archive(&self) -> Option<&'static dyn archive::Archive> {
        None
    }

    fn wake_method(&self) -> WakeMethod {
        WakeMethod::ParkedHook
    }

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

pub trait Pusher: Sync {
    /// Has the session start a turn with this text. An error leaves open whether it will.
    fn push(&self, session: &SessionInfo, key: &str, text: &str) -> Result<()>;

    /// Removes any wake of ours that is still queued for the session, so that it cannot arrive beside its replacement.
    fn withdraw(&self, session: &SessionInfo) -> Result<()>;

    /// The ids of the sessions that are open now. One may have been resumed with no hook to say so.
    fn open_sessions(&self, folder: &Path) -> Vec<String>;

    /// A cheap look, for when [`Pusher::open_sessions`] is worth asking out of turn. It may miss a session.
    fn has_just_opened_a_session(&self, folder: &Path) -> bool;
}
