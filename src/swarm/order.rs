//! `aboard background seat FILE`, the one command that launchers run.
//!
//! Prompts, arguments and folders travel in the file, so no launcher can hand them to a shell or read them as its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::opening::Opening;
use super::{runner, unsuspend};
use crate::api::{Code, Error, Result};
use crate::harness::LaunchOptions;
use crate::harness::identity::SESSION_VARIABLE;
use crate::harness::{self, headless};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::home::{Env, Home, files};
use crate::model::Name;

/// The contents of that file: all that is needed to start one agent.
#[derive(Serialize, Deserialize)]
pub struct LaunchOrder {
    pub(super) seat: SeatRef,
    pub(super) harness: Name,
    pub(super) start: LaunchOptions,
    pub(super) variables: BTreeMap<String, String>,
    pub(super) opening: Opening,
    pub is_headless: bool,
}

impl LaunchOrder {
    /// An order is carried out once, by the process that then stands for the agent.
    pub fn take(path: &Path) -> Result<LaunchOrder> {
        let spent = || Error::new(Code::LauncherFailed, "This agent has been started already.", "aboard swarm up");
        let file = std::fs::File::open(path).map_err(|_| spent())?;
        file.lock().map_err(Error::file(path))?;
        let order = files::read_json(path)?.ok_or_else(spent)?;
        let process = Process::current()?;
        // In this order, so that the agent shows as starting or as running throughout.
        files::write_json(&path.with_extension("process"), &process)?;
        files::remove(path)?;
        Ok(order)
    }

    pub fn carry_out(mut self, home: &Home, env: &Env) -> Result<()> {
        let harness = harness::find(&self.harness, home)?;
        if let Some(open) = harness.headless().filter(|_| self.is_headless) {
            rustix::process::setsid().map_err(Error::internal)?;
            return runner::run(self, open, home, env);
        }
        let terminal = harness.terminal().ok_or_else(|| Error::internal("this harness has no terminal"))?;
        let prompt = if self.start.resume.is_some() { self.opening.note } else { self.opening.first() };
        let sandbox_arguments = terminal.sandbox_arguments(&self.start, env);
        self.start.args.splice(0..0, [sandbox_arguments, terminal.waking_arguments(home)?].concat());
        unsuspend::start(env);
        let mut command = without_identity(&self.start.program);
        command.args(terminal.arguments(&self.start, &prompt)).current_dir(&self.start.dir);
        command.envs(&self.variables).envs(terminal.variables(&self.start, &prompt, env)).env("PWD", &self.start.dir);
        Err(Error::file(&self.start.program)(command.exec()))
    }
}

/// What every launcher runs.
pub(super) fn command(env: &Env, path: &Path) -> Vec<OsString> {
    vec![env.program().into(), "background".into(), "seat".into(), path.into()]
}

/// A command with this process's environment, less the variables that say which agent or session runs it.
pub(super) fn without_identity(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for variable in ["ABOARD_AGENT", "ABOARD_SUBAGENT", SESSION_VARIABLE, headless::VARIABLE, harness::acp::VARIABLE] {
        command.env_remove(variable);
    }
    command
}
