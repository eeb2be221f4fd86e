//! Keeps the links of unfinished tasks fresh, so that no agent has to poll.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Fetcher, Forge, ProblemKind};
use crate::api::{ChangeState, Evidence, LinkFilter, OpenLink, PipelineState, Result};
use crate::client::{Client, Server};
use crate::home::credentials::local;
use crate::home::running::BackgroundProcess;
use crate::home::{self, Env, Home};
use crate::model::Name;

/// How many times less often a link is fetched when nothing is under way, or when fetching it has failed.
const IDLE_SLOWDOWN: u32 = 10;
const FETCH_MEMORY: Duration = Duration::from_hours(24);

pub struct Watch {
    home: Home,
    env: Env,
    fetcher: Fetcher,
    /// When each host's links are next checked.
    next_check_at: HashMap<String, Instant>,
    /// Until when each link is left alone that failed in a way that asking again soon will not mend.
    failed: HashMap<String, Instant>,
    /// When each link was last fetched here. Where a rate limit allows only some, those that have waited longest go first.
    fetched_at: HashMap<String, Instant>,
}

impl Watch {
    pub fn new(home: &Home, env: &Env) -> Watch {
        let home = home.clone();
        let env = env.clone();
        Watch {
            fetcher: Fetcher::new(&home, &env),
            home,
            env,
            next_check_at: HashMap::new(),
            failed: HashMap::new(),
            fetched_at: HashMap::new(),
        }
    }

    /// Does whatever is due. The forges are read anew, so one that was removed is asked nothing more.
    pub fn round(&mut self) {
        self.next_check_at.retain(|_, at| *at > Instant::now());
        self.failed.retain(|_, until| *until > Instant::now());
        self.fetched_at.retain(|_, at| at.elapsed() < FETCH_MEMORY);
        for forge in Forge::all(&self.home).unwrap_or_default() {
            let host = forge.at.url.authority().to_owned();
            let interval = Duration::from_secs(forge.every_seconds.into());
            if self.next_check_at.contains_key(&host) {
                continue;
            }
            let mut due = self.due_links(&host, interval);
            due.sort_by_key(|(_, link)| self.fetched_at.get(&link.evidence.url).copied());
            for (person, link) in &due {
                if !self.fetcher.should_rest(&forge) && !self.failed.contains_key(&link.evidence.url) {
                    self.refresh(person, &forge, link, interval);
                }
            }
            self.next_check_at.insert(host, Instant::now() + interval);
        }
    }

    /// From all servers, each with the client that it is reported through.
    fn due_links(&self, host: &str, interval: Duration) -> Vec<(Client, OpenLink)> {
        let running_local = BackgroundProcess::Server.running(&self.home).map(|_| local());
        let mut due = Vec::new();
        for server in self.home.team_servers().into_iter().map(|(name, _)| name).chain(running_local) {
            match self.open_links(&server, host) {
                Ok((person, links)) => {
                    let links = links.into_iter().filter(|link| is_due(&link.evidence, interval));
                    due.extend(links.map(|link| (person.clone(), link)));
                }
                Err(error) => tracing::warn!("the links to {host} on {server} were not refreshed: {error}"),
            }
        }
        due
    }

    fn open_links(&self, server: &Name, host: &str) -> Result<(Client, Vec<OpenLink>)> {
        let person = Server::open(server, &self.home, &self.env, false)?.person()?;
        let links = person.open_links(&LinkFilter { host: host.to_owned() })?.links;
        Ok((person, links))
    }

    fn refresh(
        &mut self,
        person: &Client,
        forge: &Forge,
        OpenLink { board, task, evidence }: &OpenLink,
        interval: Duration,
    ) {
        let Some(subject) = forge.subject(&evidence.url) else { return };
        let fetched = self.fetcher.fetch(forge, &subject);
        self.fetched_at.insert(evidence.url.clone(), Instant::now());
        let is_lasting = fetched.0.as_ref().is_err_and(|problem| problem.kind != ProblemKind::Passing);
        let reported = person.report_evidence(board, *task, &fetched.into_report(&evidence.url));
        if let Err(error) = &reported {
            tracing::warn!("a link of {task} on {board} was not reported: {error}");
        }
        if is_lasting || reported.is_err() {
            self.failed.insert(evidence.url.clone(), Instant::now() + interval * IDLE_SLOWDOWN);
        }
    }
}

/// Whether a link should be fetched again. It goes by the board's copy, so colleagues' machines share the work.
fn is_due(evidence: &Evidence, interval: Duration) -> bool {
    let (Some(observed), Some(at)) = (&evidence.observed, evidence.reported_at) else { return true };
    let is_under_way = match &observed.pipeline {
        Some(pipeline) if matches!(pipeline.state, PipelineState::Pending | PipelineState::Running) => true,
        // An open change may be pushed to at any moment, which starts a pipeline.
        _ => matches!(observed.state, Some(ChangeState::Open | ChangeState::Draft)),
    };
    home::now().since(at) >= if is_under_way { interval } else { interval * IDLE_SLOWDOWN }
}
