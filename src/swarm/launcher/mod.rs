//! What gives an agent a place to run. A launcher knows nothing of boards or harnesses: it runs one command.
//!
//! `tmux` and `headless` are the built-in kinds of [`Launcher`], and `external` runs a program as one. The handle in
//! [`Started`] is how a launcher finds that command again.

mod external;
mod headless;
mod tmux;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Swarm;
use crate::api::{Code, Error, Result};
use crate::harness::executable::on_path;
use crate::model::Name;

pub const TMUX: &str = "tmux";
pub const HEADLESS: &str = "headless";
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Serialize, Deserialize)]
pub struct Started {
    /// Means something only to the launcher.
    pub handle: String,
    /// A command with which a person can look at the agent.
    pub attach: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Status {
    pub running: bool,
    /// What the agent shows, or showed last.
    pub screen: Option<String>,
}

pub trait Launcher {
    /// Checks that the launcher works, before any agent starts.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn start(&self, agent: &Name, command: &[OsString], dir: &Path) -> Result<Started>;

    fn status(&self, agent: &Name, handle: &str) -> Result<Status>;

    /// What shows the agent in the person's terminal. By default, a shell runs the line that `start` gave.
    fn attach(&self, started: &Started) -> Option<Command> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "--", started.attach.as_ref()?]);
        Some(shell)
    }

    /// Also clears away what is left of an agent that has ended.
    fn stop(&self, agent: &Name, handle: &str) -> Result<()>;
}

pub fn named(name: &Name, swarm: &Swarm) -> Result<Box<dyn Launcher>> {
    let find = |program: &str| -> Result<PathBuf> {
        on_path(swarm.env, program).next().ok_or_else(|| {
            let message = format!("The launcher {name} needs {program}, which is not on PATH.");
            Error::new(Code::LauncherNotFound, message, "Install it, or choose another: tmux, headless or herdr.")
        })
    };
    Ok(match &**name {
        TMUX => Box::new(tmux::Tmux { program: find(TMUX)?, server: swarm.id() }),
        HEADLESS => Box::new(headless::Headless { folder: swarm.folder() }),
        _ => Box::new(external::External { program: find(&format!("aboard-launcher-{name}"))?, swarm: swarm.id() }),
    })
}

fn failed(program: &Path, why: &str) -> Error {
    let name = program.file_name().unwrap_or_default().display();
    Error::new(Code::LauncherFailed, format!("{name} failed: {why}"), format!("See that {name} works by itself."))
}
