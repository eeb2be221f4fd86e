//! The git worktree that a dispatch asks for. The server says only that one is wanted: its folder, its branch and what
//! is run in it are all this machine's to decide.

use std::path::PathBuf;

use super::journal::Entry;
use crate::api::{Code, Error, Result};
use crate::harness::{Harness, setup};
use crate::home::{Env, Home, files};
use crate::worktree::{Settings, Wanted};

/// Makes the worktree of a new session. Returns the folder in it that matches the project.
pub(super) fn make(entry: &Entry, harness: &dyn Harness, home: &Home, env: &Env) -> Result<PathBuf> {
    let seat = entry.seat.clone().ok_or_else(|| Error::internal("a new session has no seat"))?;
    let task = entry.brief.as_ref().and_then(|brief| brief.task);
    let (mut made, dir) = Wanted { dir: &entry.project, seat, task, base: None }.plan(home)?;
    let settings = Settings::read(&made.repository)?.without_check();
    if !settings.is_confirmed(home, &made.repository) {
        return Err(Error::new(
            Code::CommandsUnconfirmed,
            "The project's aboard.yaml has a `setup` command that is new or has changed.",
            "Its owner confirms it there by running `aboard device allow --worktrees` again.",
        ));
    }
    made.make(home, &settings, &|note| tracing::info!("{note}"))?;
    made.lend(home, &setup::project_files(harness, &made.repository, &entry.project, env))?;
    files::create_folder(&dir)?;
    Ok(dir)
}
