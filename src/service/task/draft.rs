//! Writing a task, and rewriting it.

use super::revision::{Revision, check_words, require_words};
use super::{needs, step};
use crate::api::{Code, Error, NewTask, OneTask, Result, Scope, TaskChange};
use crate::model::Name;
use crate::model::message::MAX_TITLE;
use crate::model::task::{MAX_CRITERION, MAX_LISTED, MAX_TEXT, TaskRef, TaskState};
use crate::service::board::apply;
use crate::service::{Call, access, grant};
use crate::store::Tx;
use crate::store::board::Lock;
use crate::store::task::{self, Task};

pub fn create(tx: &mut Tx, call: &Call, board: &Name, new: NewTask) -> Result<OneTask> {
    let access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    check_words("goal", &new.goal, MAX_TEXT)?;
    let new = NewTask {
        title: title(&new.title)?,
        goal: new.goal,
        acceptance: criteria(new.acceptance)?,
        needs: distinct("dependencies", new.needs)?,
        assignees: distinct("assignees", new.assignees)?,
    };
    if !new.assignees.is_empty() {
        grant::require(tx, call, &access, Scope::Assign, None)?;
    }
    let task = Task {
        board: access.board.id,
        number: task::next_number(tx, access.board.id)?,
        creator: access.me.id,
        created_at: call.now,
        state: TaskState::Open,
        owner: None,
        assigner: None,
        updated_at: call.now,
        heard_at: call.now,
        seq: 0,
        rounds: 0,
        handoff: None,
        offered: false,
        title: new.title.clone(),
        goal: new.goal.clone(),
        report: None,
        acceptance: new.acceptance.clone(),
        needs: new.needs.clone(),
        blocked_by: needs::blockers(tx, &access.board, &new.needs)?,
        assignees: Vec::new(),
        workers: Vec::new(),
        links: Vec::new(),
        sessions: Vec::new(),
        approvals: Vec::new(),
    };
    let mut revision = Revision::of_new(call, access, task);
    revision.task.approvals = revision.approver(tx)?.into_iter().collect();
    step::set_assignees(tx, &mut revision, &new.assignees)?;
    revision.commit(tx, new.into())
}

/// For whoever made it or may assign it. An owner cannot otherwise lower the bar that its work is held to.
pub fn edit(tx: &mut Tx, call: &Call, board: &Name, number: TaskRef, change: TaskChange) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    if revision.task.creator != revision.access.me.id {
        revision.require(tx, Scope::Assign)?;
    }
    revision.require_state(&[TaskState::Open, TaskState::Active], "edited")?;
    check_words("goal", change.goal.as_deref().unwrap_or_default(), MAX_TEXT)?;
    let approver = revision.approver(tx)?;
    let Revision { task, access, notices, .. } = &mut revision;
    let changed = TaskChange {
        title: apply(&mut task.title, change.title.as_deref().map(title).transpose()?),
        goal: apply(&mut task.goal, change.goal),
        acceptance: apply(&mut task.acceptance, change.acceptance.map(criteria).transpose()?),
        needs: apply(&mut task.needs, change.needs.map(|needs| distinct("dependencies", needs)).transpose()?),
    };
    if changed == TaskChange::default() {
        return revision.unchanged(tx);
    }
    task.approvals.retain(|(person, _)| approver.as_ref().is_some_and(|(editor, _)| editor == person));
    if changed.needs.is_some() {
        task.blocked_by = needs::blockers(tx, &access.board, &task.needs)?;
        needs::refuse_cycle(tx, &access.board, number, &task.needs)?;
    }
    if let Some(owner) = task.owner {
        notices.mention(owner, number, format!("@{} edited {number}.", access.me.name));
    }
    revision.commit(tx, changed.into())
}

fn title(text: &str) -> Result<String> {
    check_words("title", text, MAX_TITLE)?;
    require_words("title", text)?;
    Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn criteria(listed: Vec<String>) -> Result<Vec<String>> {
    let given = listed.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let criteria = distinct("criteria", given.collect())?;
    criteria.iter().try_for_each(|text| check_words("criterion", text, MAX_CRITERION))?;
    Ok(criteria)
}

pub(in crate::service) fn distinct<T: PartialEq>(what: &str, listed: Vec<T>) -> Result<Vec<T>> {
    if listed.len() > MAX_LISTED {
        return Err(Error::new(Code::InvalidRequest, format!("Name at most {MAX_LISTED} {what}."), "Split it in two."));
    }
    let mut kept = Vec::new();
    for item in listed {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(kept)
}
