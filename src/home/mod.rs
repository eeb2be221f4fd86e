//! This machine: its environment and clock, where aboard's files live, and its processes.
//!
//! It knows nothing of HTTP, of the daemon's protocol or of any harness, and never reads the database.
//!
//! [`Env`] is the process's environment, captured once. [`Home`] is aboard's three folders, located from that, and it
//! names every file in them: `credentials`, `servers` and `address` add the methods for their own files.
//!
//! The local server and the daemon are each a [`running::BackgroundProcess`], and each has two lock files:
//!
//! | Lock | File | Held by | So that |
//! |---|---|---|---|
//! | Instance lock | `NAME.lock` | The process, for life | Only one runs. The file holds its [`instance_lock::Announcement`] |
//! | Start lock | `NAME.turn` | Whoever starts or stops it | No two commands do that at once |

mod address;
pub mod build;
pub mod credentials;
pub mod descriptors;
mod env;
pub mod files;
pub mod instance_lock;
pub mod log;
pub mod mask;
pub mod network;
pub mod npm;
pub mod process;
pub mod program;
pub mod running;
pub mod servers;
mod system;
pub mod uninstalled;
pub mod yaml;

use std::path::PathBuf;

pub use env::Env;
pub use system::System;

use crate::api::{Code, Error, Result};
use crate::model::{Name, Time};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn now() -> Time {
    Time(jiff::Timestamp::now().as_millisecond())
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    bytes
}

/// 128 random bits, as text.
pub fn nonce() -> String {
    hex::encode(random::<16>())
}

/// aboard's three folders.
#[derive(Clone, Debug)]
pub struct Home {
    /// Credentials and settings.
    pub config: PathBuf,
    /// The local server's database and log.
    pub data: PathBuf,
    /// The daemon's journal, log and socket, and the install manifest.
    pub state: PathBuf,
    /// `ABOARD_HOME`, if that is where they are.
    pub root: Option<PathBuf>,
}

impl Home {
    pub fn locate(env: &Env) -> Result<Home> {
        if let Some(root) = env.var("ABOARD_HOME").map(|root| env.cwd.join(root)) {
            return Ok(Home {
                config: root.join("config"),
                data: root.join("data"),
                state: root.join("state"),
                root: Some(root),
            });
        }
        let xdg = |variable, default| -> Result<PathBuf> {
            let base = match env.absolute_path(variable) {
                Some(base) => base,
                None => env.user_home()?.join(default),
            };
            Ok(base.join("aboard"))
        };
        Ok(Home {
            config: xdg("XDG_CONFIG_HOME", ".config")?,
            data: xdg("XDG_DATA_HOME", ".local/share")?,
            state: xdg("XDG_STATE_HOME", ".local/state")?,
            root: None,
        })
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("aboard.db")
    }

    /// What the server saved when another database was put in place of the one that it had open.
    pub fn set_aside_databases(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(&self.data).into_iter().flatten().flatten();
        let set_aside = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("aboard.set-aside-"));
        set_aside.map(|entry| entry.path()).collect()
    }

    /// Whether this machine has a credential for any server. Without one, a deleted folder means a deleted home.
    pub fn has_credentials(&self) -> bool {
        self.config.join("servers").exists()
    }

    pub fn server_log(&self) -> PathBuf {
        self.data.join("server.log")
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.state.join("daemon.log")
    }

    /// What the daemon saves about seated sessions, for the next daemon.
    pub fn journal(&self) -> PathBuf {
        self.state.join("journal.jsonl")
    }

    /// An empty file which says that the daemon has had seated sessions. It is kept outside the daemon's own folder, so
    /// that if that is deleted, others know to wait for the running daemon and not start one that knows no session.
    pub fn had_sessions_file(&self) -> PathBuf {
        self.config.join("had-sessions")
    }

    /// The person's own list of agents that speak the Agent Client Protocol.
    pub fn configured_harnesses(&self) -> PathBuf {
        self.config.join("harnesses.yaml")
    }

    /// Small files by which the hooks and commands of one session pass word to each other.
    pub fn session_notes(&self) -> PathBuf {
        self.state.join("session-notes")
    }

    /// The hosts that evidence is fetched from, with their tokens.
    pub fn forges(&self) -> PathBuf {
        self.config.join("forges.json")
    }

    /// Until when each forge has asked not to be sent requests.
    pub fn forge_rate_limits(&self) -> PathBuf {
        self.state.join("forge-rests.json")
    }

    /// Where notifications are sent. The addresses are secrets.
    pub fn receivers(&self) -> PathBuf {
        self.config.join("receivers.json")
    }

    /// A folder for each receiver, with what it has been sent.
    pub fn notifications(&self) -> PathBuf {
        self.state.join("notifications")
    }

    /// The files of the daily check for a newer release.
    pub fn update_check(&self, extension: &str) -> PathBuf {
        self.state.join("update-check").with_extension(extension)
    }

    /// A folder for each swarm, with what was started for each of its agents.
    pub fn swarms(&self) -> PathBuf {
        self.state.join("swarms")
    }

    /// A record of each git worktree that aboard has made.
    pub fn worktrees(&self) -> PathBuf {
        self.state.join("worktrees")
    }

    /// For each checkout, the commands of its `aboard.yaml` that the person has confirmed.
    pub fn confirmed_commands(&self) -> PathBuf {
        self.state.join("confirmed")
    }

    /// What `init` has written. It is there for as long as any of that is.
    pub fn install_manifest(&self) -> PathBuf {
        self.state.join("install.json")
    }

    /// For each task, the commit at which it was claimed, and the one whose diff the person last read.
    pub fn task_commits(&self) -> PathBuf {
        self.worktrees().with_file_name("task-commits")
    }

    /// Holds the scratch worktrees in which merges are checked.
    pub fn merges(&self) -> PathBuf {
        self.worktrees().with_file_name("merges")
    }

    pub fn devices(&self) -> PathBuf {
        self.state.join("devices")
    }

    /// What this machine has been asked to do as a device of one server.
    pub fn device_state(&self, server: &Name) -> PathBuf {
        self.devices().join(&**server)
    }

    /// The launch tickets that no session has redeemed yet.
    pub fn tickets(&self) -> PathBuf {
        self.state.join("tickets")
    }

    /// A socket's path holds about 100 bytes, so that of a deep home goes in a private folder under `/tmp`.
    pub fn socket(&self) -> Result<PathBuf> {
        let beside_the_rest = self.state.join("daemon.sock");
        if beside_the_rest.as_os_str().len() < 100 {
            return Ok(beside_the_rest);
        }
        let folder = PathBuf::from(format!("/tmp/aboard-{}", rustix::process::getuid().as_raw()));
        files::create_folder(&folder)?;
        if !files::is_private_folder(&folder) {
            let message = format!("{} is not a private folder of yours.", folder.display());
            return Err(Error::new(Code::FileError, message, "Remove it, or set ABOARD_HOME to a shorter path."));
        }
        Ok(folder.join(files::name_for(&self.state)))
    }
}
