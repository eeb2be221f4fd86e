//! One server as this machine reaches it: its address, whether it answers, and starting the local one.

use std::io::ErrorKind;
use std::time::Duration;

use super::answer::{read_whole, refusal, unanswered};
use super::deadline::BRIEF_TIMEOUT;
use super::handshake::ServerFeatures;
use super::overdue::Watch;
use super::transport::{connection, local_connection};
use crate::api::{Code, Error, Result};
use crate::home::credentials::local;
use crate::home::instance_lock::Announcement;
use crate::home::running::BackgroundProcess;
use crate::home::servers::{Origin, TeamServer};
use crate::home::{self, Env, Home};
use crate::model::Name;

/// How a process responds to a request that needs no work of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Answers,
    Refuses,
    Silent,
}

/// One server, as this machine reaches it.
#[derive(Clone)]
pub struct Server {
    pub name: Name,
    pub(super) home: Home,
    env: Env,
    /// None for the local server.
    pub(super) origin: Option<Origin>,
    /// Whether a local server that is not running is started.
    pub(super) may_start: bool,
    /// The caller is the daemon, which must not begin a deleted home afresh by starting a server in it.
    needs_existing_home: bool,
    /// Called when a request is taking long, to tell whoever waits for it.
    mention_delay: Option<fn(&Name)>,
    pub(super) http: ureq::Agent,
    pub(super) features: ServerFeatures,
}

impl Server {
    /// With `may_start`, the local server is started whenever it is needed and not running.
    pub fn open(name: &Name, home: &Home, env: &Env, may_start: bool) -> Result<Server> {
        let unknown = || {
            Error::new(Code::ServerNotTrusted, format!("This machine knows no server called {name}."), "aboard servers")
        };
        let team = if *name == local() { None } else { Some(home.team_server(name)?.ok_or_else(unknown)?) };
        Ok(Server { may_start, ..Server::at(name, team.as_ref(), home, env) })
    }

    /// For the daemon. It starts the local server too, unless the home has been deleted.
    pub fn open_in_background(name: &Name, home: &Home, env: &Env) -> Result<Server> {
        Ok(Server { needs_existing_home: true, ..Server::open(name, home, env, true)? })
    }

    /// A server that is never started. It need not be saved yet, as when it is being added.
    /// With no `team`, it is the local one.
    pub fn at(name: &Name, team: Option<&TeamServer>, home: &Home, env: &Env) -> Server {
        let origin = team.map(|team| team.url.clone());
        let http = team.map_or_else(local_connection, |team| connection(team, env));
        Server {
            name: name.clone(),
            home: home.clone(),
            env: env.clone(),
            origin,
            may_start: false,
            needs_existing_home: false,
            mention_delay: None,
            http,
            features: ServerFeatures::default(),
        }
    }

    pub fn mentioning_delays(self, mention: fn(&Name)) -> Server {
        Server { mention_delay: Some(mention), ..self }
    }

    /// One GET with no credential. The outer error is for a server with no address, the inner for one that is silent.
    fn ask_briefly(&self, path: &str) -> Result<Result<(u16, Vec<u8>), ureq::Error>> {
        let request = self.http.get(self.url()? + path).config().timeout_global(Some(BRIEF_TIMEOUT));
        Ok(request.max_idle_age(Duration::ZERO).build().call().and_then(read_whole))
    }

    /// It asks for a path that no route has, so a server that is only busy with its database still answers.
    pub fn liveness(&self) -> Liveness {
        match self.ask_briefly("/v1/") {
            Ok(Ok(_)) => Liveness::Answers,
            // A sandbox that hides the server is no reason to take it for dead.
            Ok(Err(ureq::Error::Io(cause))) if cause.kind() == ErrorKind::PermissionDenied => Liveness::Answers,
            Ok(Err(ureq::Error::Timeout(_))) => Liveness::Silent,
            _ => Liveness::Refuses,
        }
    }

    /// Whether the server can use its database just now.
    pub fn check_health(&self) -> Result<()> {
        match self.ask_briefly("/healthz")? {
            Ok((200, _)) => Ok(()),
            Ok((status, bytes)) => Err(refusal(status, &bytes)),
            Err(cause) => Err(unanswered(cause)?),
        }
    }

    /// Kills a local server that is alive and answers nothing. The next request starts another.
    pub(super) fn kill_if_stuck(&self) {
        if self.origin.is_none()
            && self.may_start
            && let Some(running) = BackgroundProcess::Server.running(&self.home)
            && self.liveness() == Liveness::Silent
        {
            home::log::append_error(&self.home.server_log(), "the server does not answer, so it is replaced");
            let _ = BackgroundProcess::Server.kill(&self.home, running.process);
        }
    }

    /// Asked before every request, so that a credential never goes to another program that has taken a local port.
    pub fn url(&self) -> Result<String> {
        if let Some(origin) = &self.origin {
            return Ok(origin.to_string());
        }
        let running = if self.may_start {
            match BackgroundProcess::Server.up_to_date(&self.home, &self.env) {
                Some(found) => found,
                None => self.start_local()?,
            }
        } else {
            let stopped = || Error::new(Code::ServerUnreachable, "The local server is not running.", "aboard up");
            BackgroundProcess::Server.running(&self.home).ok_or_else(stopped)?
        };
        Ok(format!("http://{}", running.address))
    }

    fn start_local(&self) -> Result<Announcement> {
        if self.needs_existing_home && !self.home.data.exists() && !self.home.has_credentials() {
            return Err(Error::new(Code::ServerUnreachable, "The local server's home was deleted.", "aboard up"));
        }
        let _watch = self.mention().map(|mention| Watch::by_thread(Duration::ZERO, mention));
        BackgroundProcess::Server.ensure(&self.home, &self.env)
    }

    /// For a request that is about to be made.
    pub(super) fn mention_if_slow(&self, expected: Duration) -> Option<Watch> {
        let mention = self.mention()?;
        Some(if self.origin.is_some() {
            Watch::by_thread(expected, mention)
        } else {
            Watch::by_connection(expected, mention)
        })
    }

    fn mention(&self) -> Option<impl FnOnce() + Send + 'static> {
        let name = self.name.clone();
        self.mention_delay.map(|mention| move || mention(&name))
    }
}
