//! What had been committed before a task's present owner began on it.

use std::path::PathBuf;

use super::report::callers_work;
use crate::cli::Context;
use crate::cli::actor::Actor;
use crate::code::{Reader, Work, short};
use crate::home::files;
use crate::model::task::{TaskRef, is_commit_id};
use crate::worktree::Made;

pub fn worktree_for(context: &Context, actor: &Actor, task: TaskRef) -> Option<Made> {
    Made::made_for(&context.home, &actor.server, &actor.board, task)
}

/// The tip of the branch that aboard made for the task, if `commit` lacks it. Another agent may have begun there.
pub fn left_behind(context: &Context, actor: &Actor, task: TaskRef, reader: &Reader, commit: &str) -> Option<String> {
    let made = worktree_for(context, actor, task)?;
    let is_in_base = |tip: &str| reader.tip_of(&made.base).is_some_and(|base| reader.is_in(tip, &base));
    reader.tip_of(&made.branch).filter(|tip| !reader.is_in(tip, commit) && !is_in_base(tip))
}

pub fn advice(context: &Context, actor: &Actor, task: TaskRef, work: &Work) -> Option<String> {
    let tip = left_behind(context, actor, task, &work.reader, &work.commit)?;
    Some(format!("Earlier work on {task} is not in your branch. To build on it: git merge --no-edit {}", short(&tip)))
}

fn claim_file(context: &Context, actor: &Actor, task: TaskRef) -> PathBuf {
    context.home.task_commits().join(format!("{}.{}.{task}.claimed", actor.server, actor.board))
}

/// Work that is done on the base itself has no branch to show where it began. The claim stands if this fails.
pub fn note_claim(context: &Context, actor: &Actor, task: TaskRef) {
    if let Ok(Some(work)) = callers_work(context, actor, task)
        && work.branch == work.base
        // An agent may claim its own task again, after it has begun.
        && claimed_at(context, actor, task, &work).is_none()
    {
        let _ = files::write(&claim_file(context, actor, task), work.commit.as_bytes());
    }
}

/// For a task that is finished.
pub fn forget_claim(context: &Context, actor: &Actor, task: TaskRef) {
    let _ = files::remove(&claim_file(context, actor, task));
}

fn claimed_at(context: &Context, actor: &Actor, task: TaskRef, work: &Work) -> Option<String> {
    let claimed = files::read(&claim_file(context, actor, task)).ok()??;
    (is_commit_id(&claimed) && work.reader.is_in(&claimed, &work.commit)).then_some(claimed)
}

/// Has work on the base itself start from where the task was claimed, if nothing else says where.
pub fn start_from_claim(context: &Context, actor: &Actor, task: TaskRef, work: &mut Work) {
    if work.branch == work.base
        && work.base_commit == work.commit
        && let Some(claimed) = claimed_at(context, actor, task, work)
    {
        work.base_commit = claimed;
    }
}
