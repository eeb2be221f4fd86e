//! Which commit of a task the person was last shown, so that a later report is not merged in its place.

use std::path::PathBuf;

use crate::api::{Code, Error, Result, Task};
use crate::cli::Context;
use crate::cli::actor::Actor;
use crate::code::short;
use crate::home::files;
use crate::model::Name;
use crate::model::task::{TaskRef, TaskState};

fn file(context: &Context, actor: &Actor, task: TaskRef) -> PathBuf {
    file_on(context, &actor.server, &actor.board, task)
}

fn file_on(context: &Context, server: &Name, board: &Name, task: TaskRef) -> PathBuf {
    context.home.task_commits().join(format!("{server}.{board}.{task}.read"))
}

/// For a report that is shown without its diff. That does not count as having read one that replaced an earlier.
pub fn note_glance(context: &Context, server: &Name, task: &Task) {
    let path = file_on(context, server, &task.board, task.task);
    if let Some(code) = task.code.as_ref().filter(|_| task.state == TaskState::Reported && !path.exists()) {
        // What only reads must work on a full disk too.
        let _ = files::write(&path, code.commit.as_bytes());
    }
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
        "You saw {task} at {}, and it has since been reported at {}, so nothing was merged.",
        short(&read),
        short(commit)
    );
    Err(Error::new(Code::TaskChanged, message, format!("Read it first: aboard task diff{} {task}", actor.flags)))
}
