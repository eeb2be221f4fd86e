//! How each agent stands, and waiting for all to be seated.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Swarm;
use super::launcher::{self, Status};
use super::record::Record;
use crate::api::{Agent, Code, Result};
use crate::harness;
use crate::model::wake::Presence;
use crate::model::{Name, words};

const LOOK_EVERY: Duration = Duration::from_millis(200);
const LAST_LINES: usize = 8;

words! {
    AgentState {
        Running = "running",
        /// Never started, or stopped by `swarm down`.
        Stopped = "stopped",
        /// It ended by itself.
        Exited = "exited",
        /// A session that the swarm did not start has the seat.
        Elsewhere = "elsewhere",
    }
}

#[derive(Serialize)]
pub struct AgentStatus {
    pub name: Name,
    pub state: AgentState,
    pub seated: bool,
    /// Null until the agent is on the board.
    pub presence: Option<Presence>,
    pub launcher: Option<Name>,
    pub attach: Option<String>,
    /// What its harness asks before it will start.
    pub dialog: Option<&'static str>,
    /// The last that it showed before it exited.
    #[serde(skip)]
    pub last_words: Option<String>,
}

impl Swarm<'_> {
    pub fn survey(&self, names: &[Name]) -> Result<Vec<AgentStatus>> {
        let agents = match self.server.person()?.agents(&self.board) {
            Err(error) if error.code == Code::BoardNotFound => Vec::new(),
            listed => listed?.agents,
        };
        names.iter().map(|name| self.look(name, agents.iter().find(|agent| agent.name == *name))).collect()
    }

    pub(super) fn look(&self, name: &Name, agent: Option<&Agent>) -> Result<AgentStatus> {
        let (record, holder) = (self.record(name)?, self.holder(name)?);
        let up = record.as_ref().filter(|record| record.is_up);
        // The daemon knows before the server does.
        let presence = agent.map(|agent| holder.as_ref().map_or(agent.presence, |holder| holder.presence));
        let is_held = presence.is_some_and(|presence| presence != Presence::NoSession);
        // The order goes only after the process has shown itself.
        let is_starting = self.file(name, "order").exists();
        let is_alive = self.process(name)?.is_some();
        let seated = is_held && (holder.is_some() || !is_alive);
        let status =
            up.filter(|_| !(seated && is_alive)).map(|it| self.status(name, it)).transpose()?.unwrap_or_default();
        let state = match up {
            _ if is_alive || (is_starting && status.running) => AgentState::Running,
            Some(record) if !seated || holder.is_some_and(|holder| record.is_behind(&holder)) => AgentState::Exited,
            _ if seated => AgentState::Elsewhere,
            _ => AgentState::Stopped,
        };
        let dialogs =
            up.and_then(|record| harness::named(&record.harness)?.terminal()).map_or(&[][..], |it| it.dialogs());
        let screen = status.screen.unwrap_or_default();
        Ok(AgentStatus {
            name: name.clone(),
            state,
            seated,
            presence,
            launcher: up.map(|record| record.launcher.clone()),
            attach: up.and_then(|record| record.started.as_ref()?.attach.clone()),
            dialog: dialogs
                .iter()
                .find(|dialog| state == AgentState::Running && screen.contains(dialog.on_screen))
                .map(|dialog| dialog.asks),
            last_words: (state == AgentState::Exited).then(|| last_lines(&screen)),
        })
    }

    fn status(&self, name: &Name, record: &Record) -> Result<Status> {
        match (&record.started, launcher::named(&record.launcher, self)) {
            (Some(started), Ok(launcher)) => launcher.status(name, &started.handle),
            _ => Ok(Status::default()),
        }
    }

    /// Until each is seated or has exited, or the time is up. Tells of each change in a line.
    pub fn wait(&self, names: &[Name], patience: Duration, tell: &dyn Fn(String)) -> Result<Vec<AgentStatus>> {
        let (deadline, mut told) = (Instant::now() + patience, BTreeSet::new());
        loop {
            let all = self.survey(names)?;
            for standing in &all {
                let Some(news) = standing.news().filter(|news| told.insert(news.clone())) else { continue };
                tell(news);
                if standing.seated && standing.state == AgentState::Running {
                    self.note_conversation(&standing.name)?;
                }
            }
            if all.iter().all(|it| it.seated || it.state != AgentState::Running) || Instant::now() >= deadline {
                return Ok(all);
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    fn note_conversation(&self, name: &Name) -> Result<()> {
        let _turn = self.lock()?;
        let (Some(mut record), Some(holder)) = (self.record(name)?, self.holder(name)?) else { return Ok(()) };
        if record.note(&holder) { self.save(name, &record) } else { Ok(()) }
    }
}

impl AgentStatus {
    fn news(&self) -> Option<String> {
        let (name, attach) = (&self.name, self.attach.as_deref().unwrap_or("see its launcher"));
        match (self.state, self.dialog, self.last_words.as_deref()) {
            (AgentState::Running, Some(about), _) => Some(format!("@{name} is asking {about}. To answer: {attach}")),
            (AgentState::Running, ..) if self.seated => Some(format!("@{name} is seated.")),
            (_, _, Some("")) => Some(format!("@{name} exited, and left no word.")),
            (_, _, Some(words)) => Some(format!("@{name} exited. The last that it showed:\n{words}")),
            _ => None,
        }
    }
}

fn last_lines(screen: &str) -> String {
    let lines: Vec<&str> = screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("    {line}\n")).collect()
}
