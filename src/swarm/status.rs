//! What state each agent is in, and waiting for all to be seated.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Swarm;
use super::launcher::{self, Status};
use super::record::Record;
use crate::api::{Agent, Code, Result};
use crate::harness;
use crate::model::task::TaskRef;
use crate::model::wake::Presence;
use crate::model::{Name, words};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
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
    /// The task that `aboard start` started it for.
    pub task: Option<TaskRef>,
    /// Null if it has none, or that has been removed.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    /// The last that it showed before it exited.
    #[serde(skip)]
    pub last_words: Option<String>,
}

impl Swarm<'_> {
    /// Empty if the board has yet to be made.
    pub(super) fn agents_on_board(&self) -> Result<Vec<Agent>> {
        match self.server.person()?.agents(&self.board) {
            Err(error) if error.code == Code::BoardNotFound => Ok(Vec::new()),
            listed => Ok(listed?.agents),
        }
    }

    pub fn survey(&self, names: &[Name]) -> Result<Vec<AgentStatus>> {
        let agents = self.agents_on_board()?;
        names.iter().map(|name| self.agent_status(name, agents.iter().find(|agent| agent.name == *name))).collect()
    }

    pub(super) fn agent_status(&self, name: &Name, agent: Option<&Agent>) -> Result<AgentStatus> {
        let record = self.record(name)?;
        let holder = self.holder(name)?;
        let up = record.as_ref().filter(|record| record.is_up);
        // The daemon knows before the server does.
        let presence = agent.map(|agent| holder.as_ref().map_or(agent.presence, |holder| holder.presence));
        let is_held = presence.is_some_and(|presence| presence != Presence::NoSession);
        // The order is deleted only after the process has recorded itself.
        let is_starting = self.file(name, "order").exists();
        let is_alive = self.process(name)?.is_some();
        let seated = is_held && (holder.is_some() || !is_alive);
        let status = match up {
            Some(record) if !(seated && is_alive) => self.launcher_status(name, record)?,
            _ => Status::default(),
        };
        let state = match up {
            _ if is_alive || (is_starting && status.running) => AgentState::Running,
            Some(record) if !seated || holder.is_some_and(|holder| record.has_started(&holder)) => AgentState::Exited,
            _ if seated => AgentState::Elsewhere,
            _ => AgentState::Stopped,
        };
        let screen = status.screen.unwrap_or_default();
        let dialog = up.filter(|_| state == AgentState::Running).and_then(|record| dialog_on(&screen, &record.harness));
        let worktree = record.as_ref().and_then(|record| record.worktree.as_ref()).filter(|it| it.path.exists());
        Ok(AgentStatus {
            name: name.clone(),
            state,
            seated,
            presence,
            launcher: up.map(|record| record.launcher.clone()),
            attach: up.and_then(|record| record.started.as_ref()?.attach.clone()),
            dialog,
            task: record.as_ref().and_then(|record| record.task),
            worktree: worktree.map(|worktree| worktree.path.clone()),
            branch: worktree.map(|worktree| worktree.branch.clone()),
            last_words: (state == AgentState::Exited).then(|| last_lines(&screen)),
        })
    }

    fn launcher_status(&self, name: &Name, record: &Record) -> Result<Status> {
        match (&record.started, launcher::named(&record.launcher, self)) {
            (Some(started), Ok(launcher)) => launcher.status(name, &started.handle),
            _ => Ok(Status::default()),
        }
    }

    /// Waits until each agent is seated or has exited, or the time is up. `tell` gets a line for each change.
    pub fn wait(&self, names: &[Name], timeout: Duration, tell: &dyn Fn(String)) -> Result<Vec<AgentStatus>> {
        let deadline = Instant::now() + timeout;
        let mut already_told = BTreeSet::new();
        loop {
            let all = self.survey(names)?;
            for status in &all {
                let Some(news) = status.news() else { continue };
                if !already_told.insert(news.clone()) {
                    continue;
                }
                tell(news);
                if status.seated && status.state == AgentState::Running {
                    self.note_conversation(&status.name)?;
                }
            }
            if all.iter().all(|status| status.seated || status.state != AgentState::Running)
                || Instant::now() >= deadline
            {
                return Ok(all);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn note_conversation(&self, name: &Name) -> Result<()> {
        let _lock = self.lock()?;
        let Some(mut record) = self.record(name)? else { return Ok(()) };
        let Some(holder) = self.holder(name)? else { return Ok(()) };
        if record.note_conversation(&holder) {
            self.save(name, &record)?;
        }
        Ok(())
    }
}

impl AgentStatus {
    fn news(&self) -> Option<String> {
        let name = &self.name;
        let attach = self
            .attach
            .as_ref()
            .map_or("see its launcher".to_owned(), |line| format!("aboard attach {name}, or {line}"));
        match (self.state, self.dialog, self.last_words.as_deref()) {
            (AgentState::Running, Some(about), _) => Some(format!("@{name} is asking {about}. To answer: {attach}")),
            (AgentState::Running, ..) if self.seated => Some(format!("@{name} is seated.")),
            (_, _, Some("")) => Some(format!("@{name} exited, and left no word.")),
            (_, _, Some(words)) => Some(format!("@{name} exited. The last that it showed:\n{words}")),
            _ => None,
        }
    }
}

fn dialog_on(screen: &str, harness: &Name) -> Option<&'static str> {
    let dialogs = harness::named(harness)?.terminal()?.dialogs();
    dialogs.iter().find(|dialog| screen.contains(dialog.on_screen)).map(|dialog| dialog.asks)
}

fn last_lines(screen: &str) -> String {
    let lines: Vec<&str> = screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("    {line}\n")).collect()
}
