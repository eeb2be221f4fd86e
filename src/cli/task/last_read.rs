//! Which commit of a task the person last read the diff of, so that a later report is not merged in its place.

use std::path::PathBuf;

use crate::api::{Code, Error, Result};
use crate::cli::Context;
use crate::cli::actor::Actor;
use crate::code::short;
use crate::home::files;
use crate::model::task::TaskRef;

fn file(context: &Context, actor: &Actor, task: TaskRef) -> PathBuf {
    context.home.task_commits().join(format!("{}.{}.{task}.read", actor.server, actor.board))
}

/// What an agent reads counts for nothing.
pub fn note(context: &Context, actor: &Actor, task: TaskRef, commit: &str) -> Result<()> {
    if actor.seat.is_some() { Ok(()) } else { files::write(&file(context, actor, task), commit.as_bytes()) }
}

/// For when the person has merged it, or has sent it back and so expects another commit.
pub fn forget(context: &Context, actor: &Actor, task: TaskRef) {
    if actor.seat.is_none() {
        // One that stays only has the person read the diff again.
        let _ = files::remove(&file(context, actor, task));
    }
}

pub fn require_same(context: &Context, actor: &Actor, task: TaskRef, commit: &str) -> Result<()> {
    let Some(read) = files::read(&file(context, actor, task))?.filter(|read| read != commit) else { return Ok(()) };
    let message = format!(
        "You read {task} at {}, and it has since been reported at {}, so nothing was merged.",
        short(&read),
        short(commit)
    );
    Err(Error::new(Code::TaskChanged, message, format!("Read it again: aboard task diff{} {task}", actor.flags)))
}
