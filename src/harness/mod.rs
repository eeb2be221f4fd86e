//! The harnesses: the programs, such as Claude Code and Codex, in which agents run.
//!
//! All that is particular to one harness is in its folder, and [`ALL`] lists them. This module knows nothing of
//! servers, or of when a message is due: it translates between a harness and the daemon's `control` protocol.
//!
//! A [`Harness`] has names, and recognises its own sessions. Everything else is a capability that it may lack:
//!
//! | Capability | Module | Lets aboard |
//! |---|---|---|
//! | Hooks | [`hook`] | Learn what a session does, and add text to its turns |
//! | Waking | [`Waking`] | Start a turn in an idle terminal |
//! | Relay | [`relay`] | Give a permission prompt the answer that its person gave elsewhere |
//! | Terminal | [`terminal`] | Open it with a prompt, for a swarm |
//! | Headless | [`headless`] | Drive it with no terminal, over its own protocol or through [`acp`] |
//! | Transcripts | [`transcripts`] | List its sessions and read their history |
//! | Setup | [`setup`] | Install, check and remove what it needs |

pub mod acp;
mod bridge;
mod claude_code;
mod codex;
mod copilot;
pub mod executable;
mod gemini;
pub mod headless;
pub mod hook;
pub mod identity;
mod kilo;
mod launch_options;
mod omp;
mod opencode;
mod pi;
mod pi_family;
mod qwen;
mod registry;
pub mod relay;
mod reset_time;
pub mod session_note;
pub mod setup;
pub mod terminal;
pub mod ticket;
pub mod transcripts;
mod unsupported;
mod waking;

use std::path::PathBuf;

use self::identity::{DetectedHarness, ToolCall};
pub use self::launch_options::LaunchOptions;
pub use self::registry::{
    ALL, dispatchable_names, find, named, sorted, titles_with_transcripts, typed, with_configured,
};
pub use self::waking::{Probe, ProbeAnswer, PushStatus, Pusher, Status, WakeMethod, Waking};
use crate::home::Env;

/// The skill that teaches an agent to use aboard. Every harness gets the same one.
pub const SKILL: &str = include_str!("SKILL.md");

pub trait Harness: Sync {
    /// The name in `aboard hook NAME`, in `--harness NAME` and in stored records.
    fn name(&self) -> &'static str;

    /// The name as people write it, such as "Claude Code".
    fn title(&self) -> &'static str;

    /// The command that starts the harness.
    fn program(&self) -> &'static str {
        self.name()
    }

    /// The name that its agents get by default.
    fn seat_name(&self) -> &'static str {
        self.program()
    }

    /// Where the harness keeps its settings and sessions, such as `~/.claude`.
    fn folder(&self, env: &Env) -> Option<PathBuf>;

    /// Where it keeps its sessions, if that can differ from [`Harness::folder`].
    fn transcript_folder(&self, env: &Env) -> Option<PathBuf> {
        self.folder(env)
    }

    /// Looks in a command's environment for signs that this harness runs the command.
    fn detect(&self, env: &Env) -> Option<DetectedHarness>;

    /// The session that calls an MCP tool, if it is one of this harness.
    fn detect_tool_caller(&self, _env: &Env, _call: &ToolCall) -> Option<DetectedHarness> {
        None
    }

    /// Whether this command runs in the harness's sandbox, where a daemon must not be started.
    fn is_sandboxed(&self, _env: &Env) -> bool {
        false
    }

    /// Without hooks, an agent gets its mail only by running `aboard inbox`.
    fn hooks(&self) -> Option<hook::Handler> {
        None
    }

    /// Without waking, an idle session's mail waits for its next prompt.
    fn waking(&self) -> Option<&'static dyn Waking> {
        None
    }

    /// Without a terminal, a swarm can only run the harness headless.
    fn terminal(&self) -> Option<&dyn terminal::Terminal> {
        None
    }

    /// Without headless driving, the harness takes no dispatch, and a swarm must give it a terminal.
    fn headless(&self) -> Option<headless::OpenHeadless> {
        None
    }

    /// Without transcripts, a device does not list the harness's sessions, and a dispatch whose runner dies is uncertain.
    fn transcripts(&self) -> Option<&'static dyn transcripts::Transcripts> {
        None
    }

    /// Without a setup, `init`, `doctor` and `uninstall` pass the harness over.
    fn setup(&self) -> Option<&dyn setup::Setup> {
        None
    }
}
