//! `aboard attach`: the ways to look at an agent that was started here.

use std::path::PathBuf;
use std::process::Command;

use super::{Swarm, launcher};
use crate::api::{Code, Error, Result};
use crate::home::process::Process;
use crate::model::Name;

pub enum View {
    Terminal {
        /// Takes over the person's terminal.
        command: Command,
        /// What it shows now, for whoever has no terminal to give.
        screen: Option<String>,
    },
    Log {
        path: PathBuf,
        /// What writes it, while that lives.
        runner: Option<Process>,
    },
}

impl Swarm<'_> {
    pub fn view(&self, agent: &Name) -> Result<View> {
        let not_running = |why: &str| {
            let message = format!("@{agent} {why}.");
            Error::new(Code::AgentNotRunning, message, "Start it with `aboard start` or `aboard swarm up`.")
        };
        let record =
            self.record(agent)?.ok_or_else(|| not_running("was started by a dispatch, and has no terminal"))?;
        if &*record.launcher == launcher::HEADLESS {
            return Ok(View::Log { path: self.file(agent, "log"), runner: self.process(agent)? });
        }
        let started = record.started.ok_or_else(|| not_running("has been stopped"))?;
        let launcher = launcher::named(&record.launcher, self)?;
        let status = launcher.status(agent, &started.handle)?;
        if !status.running && status.screen.is_none() {
            return Err(not_running("has exited, and its window is closed"));
        }
        let command = launcher.attach(&started).ok_or_else(|| {
            let message = format!("The launcher {} gives no command that shows @{agent}.", record.launcher);
            Error::new(Code::LauncherFailed, message, "Look for it in that program.")
        })?;
        Ok(View::Terminal { command, screen: status.screen })
    }
}
