//! `aboard task diff`, and what a reviewer is told beside a report: whether it merges, and who else is in its files.

use serde::Serialize;

use super::place::{Place, owners_worktree};
use super::report::{MARKERS_LEFT, callers_work};
use super::{earlier_work, last_read, view};
use crate::api::{Code, Error, MAX_DIFF, Result, Task, TaskCode, TaskFilter};
use crate::cli::actor::Actor;
use crate::cli::output::{BAD, BOLD, DIM, GOOD, WARN};
use crate::cli::{Context, Outcome, page};
use crate::code::{Diff, DiffForm, Work};
use crate::model::task::{TaskRef, TaskState};
use crate::worktree::some_of;

const MAX_SHOWN_DIFF: usize = 16 * 1024 * 1024;

#[derive(Serialize)]
pub struct Review {
    /// The paths that conflict with the base. Null if that cannot be told.
    conflicts: Option<Vec<String>>,
    /// Whether `conflicts` is about the base as it is now. If not, it is what the report said.
    current: bool,
    overlaps: Vec<Overlap>,
    /// The files in which it leaves the markers of a conflict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflict_markers: Vec<String>,
}

/// Another unfinished task that changes some of the same files.
#[derive(Serialize)]
struct Overlap {
    #[serde(rename = "ref")]
    task: TaskRef,
    files: Vec<String>,
}

#[derive(Serialize)]
struct Shown {
    diff: String,
    /// There is more than is shown.
    cut: bool,
    /// The reported commit. Null for the work so far.
    commit: Option<String>,
    review: Option<Review>,
}

impl Review {
    /// Of a reported task that has code.
    pub fn of(context: &Context, actor: &Actor, task: &Task) -> Option<Review> {
        let code = task.code.as_ref().filter(|code| task.state == TaskState::Reported && code.file_count > 0)?;
        let place = Place::of(context, actor, task).ok().flatten();
        let marked = place.as_ref().map(|place| place.reader.with_conflict_markers(&code.base_commit, &code.commit));
        let conflicts_now = place.and_then(|place| {
            let tip = place.reader.tip_for(place.recorded_base().or(code.base.as_deref())?, &code.commit)?;
            place.reader.conflicts(&tip, &code.commit)
        });
        Some(Review {
            current: conflicts_now.is_some(),
            conflicts: conflicts_now.or(code.conflicts.clone()),
            overlaps: overlaps(context, actor, task, code),
            conflict_markers: marked.unwrap_or_default(),
        })
    }

    pub fn in_words(&self, context: &Context) -> String {
        let listed = |paths: &[String]| context.sanitize_line(&some_of(paths));
        let mut text = match (self.conflicts.as_deref(), self.current) {
            (None, _) => String::new(),
            (Some([]), true) => format!("{GOOD}It merges cleanly.{GOOD:#}\n"),
            (Some([]), false) => "It merged cleanly when it was reported.\n".to_owned(),
            (Some(paths), true) => format!("{WARN}It conflicts with its base{WARN:#} in: {}\n", listed(paths)),
            (Some(paths), false) => format!("When it was reported, it conflicted in: {}\n", listed(paths)),
        };
        if !self.conflict_markers.is_empty() {
            text += &format!("{WARN}{MARKERS_LEFT}{WARN:#} {}\n", listed(&self.conflict_markers));
        }
        for Overlap { task, files } in &self.overlaps {
            text += &format!("{task} also changes: {}\n", listed(files));
        }
        text
    }
}

fn overlaps(context: &Context, actor: &Actor, task: &Task, code: &TaskCode) -> Vec<Overlap> {
    let overlap = |other: &Task| {
        let so_far = || work_in_progress(context, actor, other).ok()??.so_far(DiffForm::Names, MAX_DIFF).ok();
        let mut files = so_far().map(|diff| diff.paths()).or_else(|| Some(other.code.as_ref()?.files.clone()))?;
        files.retain(|path| code.files.contains(path));
        (!files.is_empty()).then_some(Overlap { task: other.task, files })
    };
    let begun = [TaskState::Active, TaskState::Reported].into_iter().filter_map(|state| {
        actor
            .client
            .tasks(&actor.board, &TaskFilter { state: Some(state), limit: Some(200), ..Default::default() })
            .ok()
    });
    begun.flat_map(|page| page.tasks).filter(|other| other.task != task.task).filter_map(|it| overlap(&it)).collect()
}

/// The checkout in which an active task is being done, if that is known here.
fn work_in_progress(context: &Context, actor: &Actor, task: &Task) -> Result<Option<Work>> {
    // An agent that was started for it may have begun without claiming it.
    if task.state == TaskState::Open && task.code.is_none() {
        let made = earlier_work::worktree_for(context, actor, task.task);
        return made.map_or(Ok(None), |made| Work::containing(&context.home, &made.path));
    }
    if task.state != TaskState::Active {
        return Ok(None);
    }
    match owners_worktree(context, actor, task) {
        Some(made) => Work::containing(&context.home, &made.path),
        None if actor.seat.as_ref().is_some_and(|seat| task.owner.as_ref() == Some(&seat.agent)) => {
            callers_work(context, actor, task.task)
        }
        None => Ok(None),
    }
}

pub fn diff(context: &Context, actor: &Actor, number: TaskRef, is_stat: bool) -> Result<Outcome> {
    let task = actor.client.task_without_log(&actor.board, number)?;
    let form = if is_stat { DiffForm::Stat } else { DiffForm::Patch };
    let (diff, code) = match (work_in_progress(context, actor, &task)?, &task.code) {
        (Some(work), _) => (work.so_far(form, MAX_SHOWN_DIFF)?, None),
        (None, Some(code)) => (reported_diff(context, actor, &task, code, form)?, Some(code)),
        (None, None) => {
            let message = format!("{number} has no report that names a commit, and no worktree on this machine.");
            return Err(Error::new(Code::CommitNotFound, message, format!("aboard task show{} {number}", actor.flags)));
        }
    };
    let commit = code.map(|code| code.commit.clone());
    if let Some(commit) = commit.as_ref().filter(|_| task.merged.is_none()) {
        last_read::note(context, actor, number, commit)?;
    }
    let shown = Shown { diff: diff.text, cut: diff.is_cut, commit, review: Review::of(context, actor, &task) };
    context.print(&shown, || {
        let parts = [
            view::heading(context, &task),
            code.map_or("The work so far, committed or not.".to_owned(), |code| view::code_in_words(context, code)),
            "\n".to_owned(),
            shown.review.as_ref().map(|review| review.in_words(context)).unwrap_or_default(),
            if shown.diff.is_empty() { "Nothing has changed.".to_owned() } else { coloured(context, &shown.diff) },
            if shown.cut { format!("{WARN}The rest is too long to show.{WARN:#}") } else { String::new() },
        ];
        page::cut_text(context, parts.concat(), view::TASK_BYTES, &format!("aboard task diff{} {number}", actor.flags))
    })
}

/// From git if the commit is on this machine, and otherwise as the server has it.
fn reported_diff(context: &Context, actor: &Actor, task: &Task, code: &TaskCode, form: DiffForm) -> Result<Diff> {
    if let Some(place) = Place::of(context, actor, task)? {
        // git's own answer comes first, since a report could name any starting point. Merged work has none left.
        let tip =
            place.recorded_base().or(code.base.as_deref()).and_then(|base| place.reader.tip_for(base, &code.commit));
        let fork = tip.and_then(|tip| place.reader.fork_point(&tip, &code.commit)).filter(|fork| *fork != code.commit);
        return place.reader.diff(fork.as_ref().unwrap_or(&code.base_commit), &code.commit, form, MAX_SHOWN_DIFF);
    }
    if matches!(form, DiffForm::Stat) {
        let text = code.files.iter().map(|path| format!(" {}\n", path.replace('\n', "\\n"))).collect();
        return Ok(Diff { text, is_cut: code.files.len() < code.file_count as usize });
    }
    let stored = actor.client.task_diff(&actor.board, task.task)?.stored.ok_or_else(|| {
        let message = format!("The commit of {} is not in a repository here, and its diff is not stored.", task.task);
        Error::new(Code::CommitNotFound, message, "Run this in the repository, once the branch has been fetched.")
    })?;
    Ok(Diff { text: stored.diff, is_cut: stored.cut })
}

fn coloured(context: &Context, diff: &str) -> String {
    let lines = diff.lines().filter(|line| !line.starts_with("index ")).map(|line| {
        let style = match line.bytes().next() {
            Some(b'd') => BOLD,
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            Some(b'@') => DIM,
            _ => Default::default(),
        };
        format!("{style}{}{style:#}\n", context.sanitize_line(line))
    });
    lines.fold("\n".to_owned(), |text, line| text + &line)
}
