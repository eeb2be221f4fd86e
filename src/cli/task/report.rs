//! `aboard task done`, which adds what git says to the report, and never fails over git.

use super::{earlier_work, view};
use crate::api::{Result, Task, TaskCode, TaskFilter, TaskStep};
use crate::cli::actor::Actor;
use crate::cli::output::count;
use crate::cli::{Context, Outcome};
use crate::code::{Work, short, stored_diff};
use crate::git::Checkout;
use crate::home::mask::Mask;
use crate::model::task::TaskRef;
use crate::worktree::Made;
use crate::worktree::some_of;

pub const MARKERS_LEFT: &str = "Conflict markers are left in:";

pub fn done(context: &Context, actor: &Actor, number: TaskRef, text: String) -> Result<Outcome> {
    let Actor { client, board, flags, .. } = actor;
    let mut remarks = Vec::new();
    let code = gather(context, actor, number, &mut remarks).unwrap_or_else(|error| {
        remarks.push(format!("The report names no commit. {}", error.message));
        None
    });
    let needs_more = code.as_ref().is_some_and(|code| {
        code.uncommitted > 0 || has_conflicts(code) || remarks.iter().any(|remark| remark.starts_with(MARKERS_LEFT))
    });
    let reported = client.step(board, number, &TaskStep::Done { text, code })?;
    context.print(&reported, || {
        let task = &reported.task;
        let mut lines = vec!["It is reported, and waits to be accepted. You are told if it is rejected.".to_owned()];
        lines.extend(task.code.iter().map(|code| format!("Code: {}", view::code_in_words(context, code))));
        lines.extend(remarks.iter().map(|remark| context.sanitize_line(remark)));
        if needs_more {
            lines.push(format!("To replace this report afterwards: aboard task done{flags} {number} '…'"));
        } else {
            lines.extend(next_ready(context, actor, task));
        }
        view::heading(context, task) + &lines.join("\n")
    })
}

fn has_conflicts(code: &TaskCode) -> bool {
    code.conflicts.as_ref().is_some_and(|paths| !paths.is_empty())
}

/// The checkout in which the caller works: this folder's. But outside any checkout, or in the person's own, it is the
/// worktree that was made for the caller.
pub fn callers_work(context: &Context, actor: &Actor, number: TaskRef) -> Result<Option<Work>> {
    let here = Checkout::containing(&context.env.cwd)?;
    let made = actor.seat.as_ref().and_then(|seat| Made::for_task(&context.home, seat, number));
    let made = made.filter(|made| made.path.exists() && here.as_ref().is_none_or(|here| here.top == made.repository));
    Work::containing(&context.home, made.as_ref().map_or(&context.env.cwd, |made| &made.path))
}

fn gather(context: &Context, actor: &Actor, number: TaskRef, remarks: &mut Vec<String>) -> Result<Option<TaskCode>> {
    let Some(mut work) = callers_work(context, actor, number)? else { return Ok(None) };
    earlier_work::start_from_claim(context, actor, number, &mut work);
    actor.client.require_code()?;
    let uncommitted = work.reader.uncommitted()?;
    let code = work.as_reported(uncommitted.len())?;
    if !uncommitted.is_empty() {
        let paths = count(uncommitted.len(), "path");
        remarks.push(format!("Not committed, and so not in the report: {paths} ({}).", some_of(&uncommitted)));
    }
    if code.file_count == 0 && code.branch != code.base {
        remarks.push("Your branch has no committed change, so there is nothing to merge.".to_owned());
    }
    remarks.extend(earlier_work::advice(context, actor, number, &work));
    let marked = work.reader.with_conflict_markers(&code.base_commit, &code.commit);
    if !marked.is_empty() {
        remarks.push(format!("{MARKERS_LEFT} {}. Remove them and commit.", some_of(&marked)));
    }
    if let (Some(paths), Some(tip)) = (&code.conflicts, work.base.as_ref().and_then(|base| work.reader.tip_of(base)))
        && !paths.is_empty()
    {
        let cure = format!("Run `git merge {}`, resolve them and commit.", short(&tip));
        remarks.push(format!("It conflicts with its base in: {}. {cure}", some_of(paths)));
    }
    if code.file_count > 0 && context.home.stores_diffs_on(&actor.server) {
        let diff = stored_diff::make(&work.reader, &code, Mask::of_environment(&context.env));
        if let Err(error) = diff.and_then(|diff| actor.client.store_task_diff(&actor.board, number, &diff)) {
            remarks.push(format!("Its diff was not stored for the board view. {}", error.message));
        }
    }
    Ok(Some(code))
}

/// Says what `aboard task next` would claim. The report stands whether or not this can be found out.
fn next_ready(context: &Context, Actor { client, board, flags, seat, .. }: &Actor, reported: &Task) -> Option<String> {
    let filter = TaskFilter { ready: Some(true), limit: Some(200), ..TaskFilter::default() };
    let is_own = |task: &Task| reported.owner.as_ref().is_some_and(|me| task.assignees.contains(me));
    // A worktree that was made for one task goes when that is merged.
    let made = seat.as_ref().and_then(|seat| Made::for_task(&context.home, seat, reported.task));
    let takes_any = made.is_none_or(|made| made.task.is_none());
    let ready = client.tasks(board, &filter).ok()?.tasks;
    let claimable = ready.into_iter().filter(|task| is_own(task) || (takes_any && task.assignees.is_empty()));
    Some(match claimable.min_by_key(|task| (!is_own(task), task.priority, task.task)) {
        Some(next) => format!("{} is ready for you: aboard task next{flags}", next.task),
        None => "No other task is ready for you.".to_owned(),
    })
}
