//! No terminal: the command runs in the background, and its log stands for the screen.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::{Launcher, Started, Status};
use crate::api::{Error, Result};
use crate::home::files;
use crate::home::process::Process;
use crate::install::quote;
use crate::model::Name;
use crate::swarm::order;

pub struct Headless {
    pub folder: PathBuf,
}

impl Headless {
    fn log(&self, agent: &Name) -> PathBuf {
        self.folder.join(format!("{agent}.log"))
    }
}

impl Launcher for Headless {
    fn start(&self, agent: &Name, command: &[OsString], dir: &Path) -> Result<Started> {
        let mut runner = order::without_identity(&command[0]);
        runner.args(&command[1..]).current_dir(dir).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let pid = runner.spawn().map_err(Error::file(command[0].as_ref()))?.id();
        Ok(Started {
            handle: serde_json::to_string(&Process::find(pid)).map_err(Error::internal)?,
            attach: Some(format!("tail -f {}", quote(&self.log(agent).to_string_lossy()))),
        })
    }

    fn status(&self, agent: &Name, handle: &str) -> Result<Status> {
        let running = serde_json::from_str(handle).is_ok_and(Process::is_alive);
        // The log of a running agent is not shown, since it quotes the model, whose words could pass for a dialog.
        Ok(Status { running, screen: if running { None } else { files::read(&self.log(agent))? } })
    }

    /// Ending the agent's process, which is done for every launcher, leaves nothing.
    fn stop(&self, _agent: &Name, _handle: &str) -> Result<()> {
        Ok(())
    }
}
