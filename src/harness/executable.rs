//! A harness's program: finding it on `PATH`, and asking for its version.

use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::setup::Setup;
use crate::home::{Env, program};

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// Later than any that is published.
    pub const NEWEST: Version = Version(9999, 0, 0);

    /// Reads `1.2.3`, also as `v1.2.3-beta`.
    pub fn parse(word: &str) -> Option<Version> {
        let mut numbers = word.trim().trim_start_matches('v').split(['.', '-', '+']).map(|part| part.parse().ok());
        Some(Version(numbers.next()??, numbers.next()??, numbers.next()??))
    }

    /// None when the program is missing, hangs or prints something else.
    pub fn of(harness: &dyn Setup, env: &Env) -> Option<Version> {
        let mut command = command(env, harness.program())?;
        let finished = program::run_to_end(command.arg("--version"), "", VERSION_TIMEOUT).ok()?;
        finished.stdout.lines().find_map(|line| harness.read_version(line))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0)
}

/// Every program of this name on `PATH`. Relative entries are skipped, since they name whatever folder one is in.
pub fn on_path(env: &Env, name: &str) -> impl Iterator<Item = PathBuf> {
    let folders = std::env::split_paths(env.var("PATH").unwrap_or_default());
    folders
        .filter(|folder| folder.is_absolute())
        .map(move |folder| folder.join(name))
        .filter(|path| is_executable(path))
}

/// A command that runs the first program of this name on `PATH`, in the environment `env`.
pub(super) fn command(env: &Env, name: &str) -> Option<Command> {
    let mut command = Command::new(on_path(env, name).next()?);
    // The program may be a wrapper round the real one. In a group of their own, both can be killed.
    command.env_clear().envs(env.variables()).process_group(0);
    Some(command)
}
