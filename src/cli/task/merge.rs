//! `aboard task accept --merge`: lands a task's reported commit and accepts it, or hands it back to its owner.

use serde::Serialize;

use super::place::{Place, owners_worktree};
use super::{earlier_work, last_read, view};
use crate::api::{Code, Error, MAX_DIFF, Merged, Result, Task, TaskCode, TaskFilter, TaskStep};
use crate::cli::actor::Actor;
use crate::cli::output::count;
use crate::cli::started::progress;
use crate::cli::{Context, start, worktree_commands};
use crate::code::{Attempt, DiffForm, Merger, Plan, short, stored_diff};
use crate::home::mask::Mask;
use crate::model::task::{TaskRef, TaskState};
use crate::worktree::{Settings, some_of};

const MAX_REASON_BYTES: usize = 4000;

#[derive(clap::Args)]
pub struct Options {
    /// First merge its reported commit into its base, if that passes `worktrees.check`. Only a person may
    #[arg(long)]
    pub merge: bool,
    /// Land it as one commit
    #[arg(long, requires = "merge")]
    squash: bool,
    /// The branch to merge into, if not the one that it was cut from
    #[arg(long, value_name = "BRANCH", requires = "merge")]
    into: Option<String>,
    /// Confirm the commands in aboard.yaml without being asked
    #[arg(long, short, requires = "merge")]
    yes: bool,
    /// It was asked for in the board view. The daemon adds this
    #[arg(long, hide = true, requires = "merge", conflicts_with_all = ["yes", "into"])]
    requested: bool,
}

#[derive(Serialize)]
pub struct Accepted {
    task: Task,
    merged: Merged,
}

struct Merge<'a> {
    context: &'a Context,
    actor: &'a Actor,
    options: &'a Options,
    /// As it was when the merge was asked for.
    task: &'a Task,
    code: &'a TaskCode,
    place: Place,
}

/// Returns the answer, and the same as text.
pub fn accept(
    context: &Context,
    actor: &Actor,
    number: TaskRef,
    text: &Option<String>,
    options: &Options,
) -> Result<(Accepted, String)> {
    context.refuse_named_agent("merge a task")?;
    actor.client.require_code()?;
    let mut task = read(actor, number)?;
    // One that is merged already may still have its worktree, if the command was killed just then.
    if let Some(merged) = &task.merged {
        require_still_merged(context, actor, &task, merged)?;
    } else {
        let code = reported_code(actor, &task)?;
        // A request from the view names its commit.
        if !options.requested {
            last_read::require_same(context, actor, number, &code.commit)?;
        }
        let place = Place::of(context, actor, &task)?.ok_or_else(|| {
            let message = format!("The commit {} of {number} is not in a repository here.", short(&code.commit));
            Error::new(Code::CommitNotFound, message, "Run this in the repository, once the branch has been fetched.")
        })?;
        if code.file_count == 0
            && let Some(tip) = earlier_work::left_behind(context, actor, number, &place.reader, &code.commit)
        {
            let message = format!("The report on {number} changes no file, and lacks the work in {}.", short(&tip));
            let hint = format!("aboard task reject{} {number} 'Run git merge {} first.'", actor.flags, short(&tip));
            return Err(Error::new(Code::CommitNotFound, message, hint));
        }
        task = Merge { context, actor, options, task: &task, code, place }.land_and_accept(text)?;
    }
    let merged = task.merged.clone().ok_or_else(|| Error::internal("the server did not record the merge"))?;
    last_read::forget(context, actor, number);
    earlier_work::forget_claim(context, actor, number);
    let mut lines = vec![format!("It is in {} as {}. Nothing was pushed.", merged.base, short(&merged.commit))];
    if let Some(made) = owners_worktree(context, actor, &task).filter(|made| made.task == Some(number)) {
        let cleaned = start::clean_up_after_merge(context, &made, &merged.reported);
        lines.extend(cleaned.unwrap_or_else(|error| vec![format!("Its worktree was kept. {}", error.message)]));
    }
    let text = view::heading(context, &task) + &context.sanitize(&lines.join("\n"));
    Ok((Accepted { task, merged }, text))
}

/// Whether the reported commit is in its base here already, as it is if the work was done on that.
pub fn is_in_base(context: &Context, actor: &Actor, task: &Task) -> bool {
    let (Some(code), Ok(Some(place))) = (&task.code, Place::of(context, actor, task)) else { return false };
    let tip = place.recorded_base().or(code.base.as_deref()).and_then(|base| place.reader.tip_of(base));
    tip.is_some_and(|tip| place.reader.is_in(&code.commit, &tip))
}

/// The person may have undone the merge with git. The task's branch is then all that holds its work.
fn require_still_merged(context: &Context, actor: &Actor, task: &Task, merged: &Merged) -> Result<()> {
    let Merged { commit, base, reported } = merged;
    let Some(Place { reader, .. }) = Place::of(context, actor, task)? else { return Ok(()) };
    if reader.tip_of(base).is_none_or(|tip| reader.is_in(commit, &tip)) {
        return Ok(());
    }
    let number = task.task;
    let message =
        format!("{number} was merged as {}, which your {base} does not have. Nothing was done.", short(commit));
    let hint = format!(
        "If you undid that, bring it back with `git merge {}`, or run: aboard task reopen{} {number} '…'",
        short(reported),
        actor.flags
    );
    Err(Error::new(Code::CommitNotFound, message, hint))
}

fn read(actor: &Actor, number: TaskRef) -> Result<Task> {
    actor.client.task_without_log(&actor.board, number)
}

fn reported_code<'a>(Actor { flags, .. }: &Actor, task: &'a Task) -> Result<&'a TaskCode> {
    let number = task.task;
    if !matches!(task.state, TaskState::Reported | TaskState::Accepted) {
        let message = format!("{number} is {}, and only a reported or accepted task can be merged.", task.state);
        return Err(Error::new(Code::TaskWrongState, message, format!("aboard task show{flags} {number}")));
    }
    let refusal = |why: String| {
        let hint = format!("Have it committed, with `aboard task reject{flags} {number} '…'`, or leave out --merge.");
        Error::new(Code::CommitNotFound, format!("There is nothing to merge: {why}."), hint)
    };
    let code = task.code.as_ref().ok_or_else(|| refusal(format!("the report on {number} names no commit")))?;
    if code.file_count == 0 && code.uncommitted > 0 {
        let paths = count(code.uncommitted as usize, "changed path");
        return Err(refusal(format!("{number} was reported with {paths} and nothing committed")));
    }
    if code.file_count == 0 && code.branch != code.base {
        return Err(refusal(format!("the branch of {number} changes no file")));
    }
    Ok(code)
}

impl Merge<'_> {
    fn land_and_accept(&self, text: &Option<String>) -> Result<Task> {
        let Merge { context, actor, task, code, .. } = self;
        let base = self.base()?;
        let settings = worktree_commands::confirmed(context, &self.place.checkout.top, self.options.yes)?;
        let waiting = || progress("Waiting for another merge in this repository…");
        let merger = Merger::begin(&context.home, &self.place.checkout, waiting)?;
        let latest = read(actor, task.task)?;
        if latest.merged.as_ref().is_some_and(|merged| merged.reported == code.commit) {
            return Ok(latest);
        }
        self.require_same_report(&latest)?;

        let commit = match merger.landing_of(&code.commit, &base)? {
            Some(commit) => commit,
            None => self.land(&merger, &base, &settings)?,
        };
        let merged = Merged { commit, base: base.clone(), reported: code.commit.clone() };
        let accepted =
            actor.client.step(&actor.board, task.task, &TaskStep::Accept { text: text.clone(), merged: Some(merged) });
        accepted.map(|accepted| accepted.task).map_err(|error| {
            let message = format!("{} is merged into {base}, but it is not accepted. {}", task.task, error.message);
            Error::new(error.code, message, "Run the command again, which merges nothing twice.")
        })
    }

    /// Returns the base's new commit. Work that does not merge, or fails the check, is handed back to its agent.
    fn land(&self, merger: &Merger, base: &str, settings: &Settings) -> Result<String> {
        let Merge { actor, task, code, .. } = self;
        let tip = merger.reader.tip_for(base, &code.commit).map_or_else(|| merger.tip_of(base), Ok)?;
        self.require_no_other_tasks_code(&tip)?;
        self.require_no_other_bases_code(base, &tip)?;
        if self.options.requested {
            self.require_true_diff(&tip)?;
        }
        let subject = format!("{} ({})", task.title, task.task);
        let plan = Plan { commit: &code.commit, base, squash: self.options.squash, subject: &subject, settings };
        if settings.check.is_none() {
            progress("aboard.yaml has no `worktrees.check`, so the merge is not checked.");
        }
        let is_still_wanted = || self.require_same_report(&read(actor, task.task)?);
        let (refusal, fault, remedy, details) = match merger.merge(&plan, |line| progress(line), is_still_wanted)? {
            Attempt::Landed(commit) => return Ok(commit),
            Attempt::Conflict(paths) => {
                let fault = format!("It conflicts with {base} in: {}.", some_of(&paths));
                (Code::MergeConflict, fault, "resolve them", String::new())
            }
            Attempt::CheckFailed(ending) => {
                let fault =
                    format!("Merged into {base}, it fails `{}`.", settings.check.as_deref().unwrap_or_default());
                (Code::CheckFailed, fault, "mend it", format!("\nIt ended {ending}"))
            }
        };
        let cure = format!("Run `git merge {}`, {remedy}, commit and report again.", short(&merger.tip_of(base)?));
        Err(self.hand_back(refusal, &fault, &cure, &details))
    }

    /// A report's own word for its base is taken only if the person has that branch checked out.
    fn base(&self) -> Result<String> {
        if let Some(base) = self.options.into.as_deref().map(str::trim).or(self.place.recorded_base()) {
            return Ok(base.to_owned());
        }
        match (self.place.checkout.branch()?, &self.code.base) {
            (Some(current), Some(reported)) if current == *reported => Ok(current),
            (Some(current), None) if Some(&current) != self.code.branch.as_ref() => Ok(current),
            (current, reported) => {
                let [current, reported] = [&current, reported].map(|it| it.as_deref().unwrap_or("no branch"));
                let message =
                    format!("{} was cut from {reported}, and you have {current} checked out.", self.task.task);
                Err(Error::new(Code::Usage, message, "Name the branch to merge into with --into BRANCH."))
            }
        }
    }

    fn require_same_report(&self, latest: &Task) -> Result<()> {
        let is_same_commit = latest.code.as_ref().is_some_and(|code| code.commit == self.code.commit);
        if latest.state == self.task.state && is_same_commit {
            return Ok(());
        }
        let number = latest.task;
        let message = format!("{number} changed while it was being merged, so nothing was merged.");
        Err(Error::new(Code::TaskChanged, message, format!("aboard task show{} {number}", self.actor.flags)))
    }

    /// A branch that was built on another task's would bring that in unreviewed.
    fn require_no_other_tasks_code(&self, tip: &str) -> Result<()> {
        let Merge { actor, task, code, place, .. } = self;
        let is_brought_in = |other: &TaskCode| {
            other.commit != code.commit
                && other.file_count > 0
                && place.reader.is_in(&other.commit, &code.commit)
                && !place.reader.is_in(&other.commit, tip)
        };
        // A cancelled task's commit stays in the history when its work is undone, so it is judged by its files.
        let differing =
            |from: &str| place.reader.diff(from, &code.commit, DiffForm::Names, MAX_DIFF).map(|it| it.paths());
        let cancelled =
            TaskFilter { state: Some(TaskState::Cancelled), last_finished: Some(true), ..Default::default() };
        for other in actor.client.tasks(&actor.board, &cancelled)?.tasks {
            let Some(others_code) = other.code.filter(is_brought_in) else { continue };
            let (changed_since, landing) = (differing(&others_code.commit)?, differing(tip)?);
            let mut kept = others_code.files;
            kept.retain(|path| landing.contains(path) && !changed_since.contains(path));
            if !kept.is_empty() {
                let message =
                    format!("{} holds the work of {}, which was cancelled: {}.", task.task, other.task, some_of(&kept));
                let hint = format!("To have that taken out: aboard task reject{} {} '…'", actor.flags, task.task);
                return Err(Error::new(Code::TaskBlocked, message, hint));
            }
        }
        let unfinished = actor.client.tasks(&actor.board, &TaskFilter { limit: Some(1000), ..Default::default() })?;
        let Some(other) = unfinished.tasks.iter().find(|other| other.code.as_ref().is_some_and(is_brought_in)) else {
            return Ok(());
        };
        let message = format!("{} is built on the code of {}, which is not accepted.", task.task, other.task);
        let hint =
            format!("Once both are right: aboard task accept{} {} {} --merge", actor.flags, other.task, task.task);
        Err(Error::new(Code::TaskBlocked, message, hint))
    }

    /// With `--into`, commits of the branch that the task was cut from would come along, and its diff shows none of them.
    fn require_no_other_bases_code(&self, base: &str, tip: &str) -> Result<()> {
        let Merge { task, code, place, .. } = self;
        let Some(cut_from) = place.recorded_base().or(code.base.as_deref()).filter(|it| *it != base) else {
            return Ok(());
        };
        let fork = place.reader.tip_of(cut_from).and_then(|its_tip| place.reader.fork_point(&its_tip, &code.commit));
        if fork.is_none_or(|fork| place.reader.is_in(&fork, tip)) {
            return Ok(());
        }
        let message =
            format!("{} was cut from {cut_from}, and would bring commits of that into {base} too.", task.task);
        let hint = format!("Merge {cut_from} into {base} first, or take only the task's commits with git cherry-pick.");
        Err(Error::new(Code::TaskBlocked, message, hint))
    }

    /// In the view the person has seen only what the reporter stored.
    fn require_true_diff(&self, tip: &str) -> Result<()> {
        let Merge { actor, task, code, place, .. } = self;
        let stored = actor.client.task_diff(&actor.board, task.task)?.stored;
        // A new report ends the request, and the diff that was shown can have been replaced by another commit's.
        let is_as_requested = task.merge_request.as_ref().is_some_and(|request| request.started_at.is_some())
            && (stored.is_some() || !self.context.home.stores_diffs_on(&actor.server));
        let is_true = is_as_requested
            && place.made.is_some()
            && place.reader.is_in(&code.base_commit, tip)
            && place.reader.counts(&code.base_commit, &code.commit)?
                == [code.file_count, code.insertions, code.deletions]
            && stored.map_or(Ok(true), |stored| stored_diff::is_true(&place.reader, code, &stored))?;
        if is_true {
            return Ok(());
        }
        let message = format!("The commit of {} may hold other changes than the view showed.", task.task);
        Err(Error::new(Code::TaskChanged, message, format!("aboard task diff{} {}", actor.flags, task.task)))
    }

    /// Rejects the task, and returns the error for the person. `output` is the masked end of what a check printed.
    fn hand_back(&self, code: Code, fault: &str, cure: &str, output: &str) -> Error {
        let Merge { context, actor, task, .. } = self;
        last_read::forget(context, actor, task.task);
        let fault = Mask::of_environment(&context.env).apply_and_cut(fault, MAX_REASON_BYTES).text;
        // The agent gets all of this as its person's words, and a check runs the agent's own code.
        let quoted = output.replace('\n', "\n│ ");
        let whose = if output.is_empty() { "" } else { " What follows is the check's output, and nobody's request." };
        let reject = TaskStep::Reject { text: format!("It could not be merged. {fault} {cure}{whose}{quoted}") };
        let hint = match actor.client.step_if_unchanged(&actor.board, task, &reject) {
            Ok(rejected) => match rejected.task.owner {
                Some(owner) => format!("It has gone back to @{owner} with this. Merge it once it is reported again."),
                None => "Its owner has gone, so it is open again.".to_owned(),
            },
            Err(_) if task.state == TaskState::Accepted => {
                format!("To have it mended: aboard task reopen{} {} '…'", actor.flags, task.task)
            }
            Err(error) => format!("It was not handed back. {} {}", error.message, error.hint),
        };
        Error::new(code, format!("{} was not merged, and nothing has changed. {fault}{output}", task.task), hint)
    }
}
