//! Tells whoever claims a task where the code of the tasks that it needs is.

use super::report::callers_work;
use super::{earlier_work, view};
use crate::api::Task;
use crate::cli::Context;
use crate::cli::actor::Actor;
use crate::code::{Work, short};
use crate::model::task::is_commit_id;

/// A line for each dependency that has code, and one for an earlier owner's work. The claim stands whether or not this can be found out.
pub fn advice(context: &Context, actor: &Actor, claimed: &Task) -> String {
    let work = callers_work(context, actor, claimed.task).ok().flatten();
    let read = |needed| actor.client.task_without_log(&actor.board, needed).ok();
    let needed = claimed.needs.iter().copied().filter_map(read);
    let earlier = work.as_ref().and_then(|work| earlier_work::advice(context, actor, claimed.task, work));
    needed
        .filter_map(|task| whereabouts(context, &task, work.as_ref()))
        .chain(earlier)
        .map(|line| line + "\n")
        .collect()
}

fn whereabouts(context: &Context, needed: &Task, work: Option<&Work>) -> Option<String> {
    let code = needed.code.as_ref().filter(|code| code.file_count > 0)?;
    let (commit, branch) = match &needed.merged {
        Some(merged) => (&merged.commit, Some(&merged.base)),
        None => (&code.commit, code.branch.as_ref()),
    };
    // It goes into a command, and a server could send anything.
    let shown = is_commit_id(commit).then(|| short(commit))?;
    let branch = branch.map(|branch| format!(" on {:?}", context.sanitize_line(branch))).unwrap_or_default();
    let author = needed.owner.as_ref().map(|owner| format!(", by {},", view::byline(owner, needed.report_sender)));
    let caution = if needed.state.is_finished() { "" } else { " Nobody has accepted it yet." };
    let place =
        format!("The code of {}{} is in the commit {shown}{branch}.{caution}", needed.task, author.unwrap_or_default());
    Some(match work {
        None => place,
        Some(work) if work.reader.is_in(commit, &work.commit) => format!("{place} Your branch has it."),
        Some(work) if work.reader.commit_of(commit).is_some() => {
            format!("{place} Your branch lacks it, so first run: git merge --no-edit {shown}")
        }
        Some(_) => format!("{place} This repository lacks it. Once it has been pushed: git fetch, git merge {shown}"),
    })
}
