//! Swarms: a board and its agents, started from one file. Only a person's own command starts anything.
//!
//! This module knows no harness by name, and delivers no message: a started agent is a session like any other.
//!
//! A `SwarmFile` lists an `AgentSpec` for each agent. [`Swarm::start`] makes the board match it, writes a
//! `LaunchOrder` for each agent, and has a `Launcher` run `aboard background seat ORDER`. That process becomes the
//! harness in a terminal, or the runner of a headless one. A `Record` remembers each agent between commands, and an
//! [`AgentStatus`] is worked out from the record, the daemon and the launcher.
//!
//! `aboard start` is a swarm of one: [`Single`] becomes a `SwarmFile` with no file behind it.

mod attach;
pub mod file;
mod launcher;
mod opening;
pub mod order;
mod record;
mod runner;
mod seats;
mod single;
mod start;
pub mod starter_file;
mod status;
mod stop;
mod tidy;
pub mod unsuspend;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

pub use attach::View;
pub use launcher::{HEADLESS, TMUX};
pub use record::{Known, known};
pub use single::Single;
pub use start::Starter;
pub use status::{AgentState, AgentStatus};

use crate::api::Result;
use crate::client::Server;
use crate::control::{DaemonClient, Holder, Reply, Request};
use crate::home::credentials::SeatRef;
use crate::home::{Env, Home, files};
use crate::model::Name;
use crate::model::chain::sha256;

/// What this machine has started for one board.
pub struct Swarm<'a> {
    pub env: &'a Env,
    pub home: &'a Home,
    pub server: Server,
    pub board: Name,
    /// False inside a sandbox.
    pub may_start_daemon: bool,
}

impl Swarm<'_> {
    fn folder(&self) -> PathBuf {
        self.home.swarms().join(&*self.server.name).join(&*self.board)
    }

    fn file(&self, agent: &Name, extension: &str) -> PathBuf {
        self.folder().join(&**agent).with_extension(extension)
    }

    /// Tells this swarm from every other swarm of this user's, and is short enough for a socket's path.
    fn id(&self) -> String {
        let hash = sha256(self.folder().as_os_str().as_encoded_bytes());
        format!("aboard-{:.16}-{}", self.board, &hash[..6])
    }

    fn seat(&self, agent: &Name) -> SeatRef {
        SeatRef { server: self.server.name.clone(), board: self.board.clone(), agent: agent.clone() }
    }

    /// Held by whatever starts, stops or records, so that two `up` at once start each agent once.
    fn lock(&self) -> Result<File> {
        files::lock(&self.folder().join(".turn"))
    }

    /// Every agent that was ever started, including those that have since left the file.
    pub fn recorded(&self) -> BTreeSet<Name> {
        record::recorded_in(&self.folder())
    }

    fn ask_daemon(&self, request: &Request) -> Result<Option<Reply>> {
        DaemonClient { home: self.home, env: self.env, may_start: self.may_start_daemon }.call(request)
    }

    fn holder(&self, agent: &Name) -> Result<Option<Holder>> {
        Ok(match self.ask_daemon(&Request::Holder(self.seat(agent)))? {
            Some(Reply::Holder(holder)) => Some(holder),
            _ => None,
        })
    }
}
