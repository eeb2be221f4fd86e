//! A task's code: what its report names, the stored diff, and a person's request that their machine merge it.

use std::time::Duration;

use super::revision::Revision;
use crate::api::*;
use crate::model::Name;
use crate::model::message::check_text;
use crate::model::task::{MAX_TEXT, TaskRef, TaskState, is_commit_id};
use crate::service::access;
use crate::service::gate::{Admitted, AnyMember, AnyPerson, KeyOnly};
use crate::store::board::{self, Lock};
use crate::store::task::{self, StoredMergeRequest};
use crate::store::{Change, Tx, agent, task_diff};

/// So that a machine which comes back the next day does not merge what its person has forgotten asking for.
const STARTED_WITHIN: Duration = Duration::from_mins(10);

/// A commit's id is quoted in commands that agents are told to run.
fn check_commits<'a>(commits: impl IntoIterator<Item = &'a String>) -> Result<()> {
    if commits.into_iter().all(|commit| is_commit_id(commit)) {
        return Ok(());
    }
    Err(Error::invalid("A commit is named by its whole id, in hexadecimal digits."))
}

pub(super) fn check(code: &TaskCode) -> Result<()> {
    check_commits([&code.commit, &code.base_commit])?;
    if code.files.len().max(code.conflicts.as_ref().map_or(0, Vec::len)) > MAX_PATHS {
        return Err(Error::invalid(format!("A report lists at most {MAX_PATHS} paths.")));
    }
    for name in code.names() {
        check_text("path or branch", name, MAX_PATH)?;
    }
    Ok(())
}

/// Checks that what was merged is what is being accepted.
pub(super) fn check_merged(revision: &Revision, merged: &Merged) -> Result<()> {
    revision.call.require::<AnyPerson>("merge a task")?;
    check_commits([&merged.commit])?;
    check_text("branch", &merged.base, MAX_PATH)?;
    require_reported_commit(revision, &merged.reported)
}

fn require_reported_commit(revision: &Revision, commit: &str) -> Result<()> {
    if revision.task.code.as_ref().is_some_and(|code| code.commit == commit) {
        return Ok(());
    }
    let message = format!("{} has had a report of another commit since you read it.", revision.task.number);
    Err(revision.refusal(Code::TaskChanged, message))
}

/// For the task owner, just before its report. Harmless to repeat.
pub fn store_diff(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    board: &Name,
    number: TaskRef,
    diff: TaskDiff,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    if !revision.is_callers() {
        return Err(revision.not_yours(tx)?);
    }
    revision.require_state(&[TaskState::Active, TaskState::Reported], "given a diff")?;
    check_commits([&diff.commit])?;
    check_text("diff", &diff.diff, MAX_DIFF)?;
    // A reviewer may be reading that diff, and would not be told of a change to it.
    let is_under_review = revision.task.state == TaskState::Reported
        && revision.task.code.as_ref().is_some_and(|code| code.commit == diff.commit);
    if is_under_review {
        return revision.unchanged(tx);
    }
    task_diff::save(tx, &revision.task, &diff)?;
    revision.void_others_approvals(tx)?;
    revision.save_quietly(tx)
}

pub fn show_diff(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, number: TaskRef) -> Result<OneDiff> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let task = super::find(tx, &access, number)?;
    let stored = task.code.as_ref().map(|code| task_diff::find(tx, &task, &code.commit)).transpose()?;
    Ok(OneDiff { stored: stored.flatten() })
}

pub fn ask_to_merge(
    tx: &mut Tx,
    call: &Admitted<AnyPerson>,
    board: &Name,
    number: TaskRef,
    asked: NewMergeRequest,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    revision.require_state(&[TaskState::Reported], "merged")?;
    require_reported_commit(&revision, &asked.commit)?;
    let me = revision.access.me.clone();
    let reporter = revision.task.owner.map(|id| agent::by_id(tx, id)).transpose()?;
    if !reporter.is_some_and(|reporter| reporter.is_agent() && reporter.person == me.person) {
        let message =
            format!("{number} was not reported by an agent of yours, so its worktree is not on your machine.");
        let hint = format!("Fetch its commit, and run: aboard task accept {number} --merge --board {board}");
        return Err(Error::new(Code::Forbidden, message, hint));
    }
    let request = MergeRequest {
        by: me.name,
        squash: asked.squash,
        asked_at: call.now,
        expires_at: call.now + STARTED_WITHIN,
        started_at: None,
        problem: None,
    };
    revision.task.merge_request = Some(StoredMergeRequest { person: me.person, request });
    // Their daemon waits for this.
    tx.announce(Change::Seat { board: me.board, member: me.id });
    revision.commit(tx, TaskAction::Merge { stage: MergeStage::Asked })
}

/// The calling person's requests that a machine of theirs should start, or has started and not finished.
pub fn due_merges(tx: &mut Tx, call: &Admitted<KeyOnly>) -> Result<DueMerges> {
    let mut merges = Vec::new();
    for task in task::with_merge_asked_by(tx, call.caller.person.id)? {
        let (Some(StoredMergeRequest { request, .. }), Some(owner)) = (&task.merge_request, task.owner) else {
            continue;
        };
        let owner = agent::by_id(tx, owner)?;
        let is_on_board = agent::person_on(tx, task.board, call.caller.person.id)?.is_some();
        if is_on_board && (request.started_at.is_some() || request.expires_at > call.now) {
            let board = board::by_id(tx, task.board, Lock::None)?.name;
            merges.push(DueMerge { board, task: task.number, agent: owner.name, squash: request.squash });
        }
    }
    Ok(DueMerges { merges })
}

/// Harmless to repeat.
pub fn note_merge_progress(
    tx: &mut Tx,
    call: &Admitted<KeyOnly>,
    board: &Name,
    number: TaskRef,
    progress: MergeProgress,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?.automatic();
    let stored = revision.task.merge_request.as_mut().filter(|stored| stored.person == call.caller.person.id);
    let Some(request) = stored.map(|stored| &mut stored.request).filter(|request| request.problem.is_none()) else {
        return Err(revision.refusal(Code::TaskChanged, format!("You have no open request to merge {number}.")));
    };
    let stage = match progress.problem {
        Some(problem) => {
            check_text("problem", &format!("{}{}", problem.message, problem.hint), MAX_TEXT)?;
            request.problem = Some(problem);
            MergeStage::Stopped
        }
        None if request.started_at.is_some() => return revision.unchanged(tx),
        None => {
            request.started_at = Some(call.now);
            MergeStage::Started
        }
    };
    revision.commit(tx, TaskAction::Merge { stage })
}

/// A request as one reader is shown it. A problem names paths on the asker's machine.
pub(super) fn request_for(reader: &agent::Member, stored: StoredMergeRequest) -> MergeRequest {
    let is_asker = !reader.is_agent() && reader.person == stored.person;
    let hide = |problem: Error| Error::new(problem.code, "The merge was given up.", "");
    let problem = stored.request.problem.map(|problem| if is_asker { problem } else { hide(problem) });
    MergeRequest { problem, ..stored.request }
}
