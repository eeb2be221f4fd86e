//! Writing a task, and rewriting it.

use super::revision::Revision;
use super::{needs, step};
use crate::api::{Error, NewTask, OneTask, Result, Scope, TaskChange};
use crate::model::Name;
use crate::model::message::MAX_TITLE;
use crate::model::task::{MAX_CRITERION, MAX_TEXT, Priority, TaskRef, TaskState};
use crate::service::gate::{Admitted, AnyMember};
use crate::service::input::{check_words, distinct, require_words, set_if_changed, single_line};
use crate::service::{access, grant};
use crate::store::Tx;
use crate::store::board::Lock;
use crate::store::task::{self, Task};

pub fn create(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, new: NewTask) -> Result<OneTask> {
    let access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    check_words("goal", &new.goal, MAX_TEXT)?;
    let new = NewTask {
        title: title(&new.title)?,
        goal: new.goal,
        acceptance: criteria(new.acceptance)?,
        needs: distinct("dependencies", new.needs)?,
        assignees: distinct("assignees", new.assignees)?,
        priority: new.priority.map(priority).transpose()?,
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
        code: None,
        merged: None,
        merge_request: None,
        priority: new.priority.unwrap_or_default(),
        acceptance: new.acceptance.clone(),
        needs: new.needs.clone(),
        blocked_by: needs::blockers(tx, &access.board, &new.needs)?,
        assignees: Vec::new(),
        workers: Vec::new(),
        worker_sessions: Vec::new(),
        editors: Vec::new(),
        reports: 0,
        links: Vec::new(),
        sessions: Vec::new(),
        approvals: Vec::new(),
    };
    let mut revision = Revision::of_new(call, access, task);
    revision.task.approvals = revision.approver(tx)?.into_iter().collect();
    step::set_assignees(tx, &mut revision, &new.assignees)?;
    revision.commit(tx, new.into())
}

/// Only for whoever made the task or may assign it, so that a task owner cannot lower the bar that its work is held to.
pub fn edit(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    board: &Name,
    number: TaskRef,
    change: TaskChange,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    if revision.task.creator != revision.access.me.id {
        revision.require(tx, Scope::Assign)?;
    }
    revision.require_state(&[TaskState::Open, TaskState::Active], "edited")?;
    check_words("goal", change.goal.as_deref().unwrap_or_default(), MAX_TEXT)?;
    let Revision { task, access, notices, .. } = &mut revision;
    let changed = TaskChange {
        title: set_if_changed(&mut task.title, change.title.as_deref().map(title).transpose()?),
        goal: set_if_changed(&mut task.goal, change.goal),
        acceptance: set_if_changed(&mut task.acceptance, change.acceptance.map(criteria).transpose()?),
        needs: set_if_changed(&mut task.needs, change.needs.map(|needs| distinct("dependencies", needs)).transpose()?),
        priority: set_if_changed(&mut task.priority, change.priority.map(priority).transpose()?),
    };
    if changed == TaskChange::default() {
        return revision.unchanged(tx);
    }
    let is_rewording = changed.title.is_some() || changed.goal.is_some() || changed.acceptance.is_some();
    if is_rewording && task.creator != access.me.id && !task.editors.contains(&access.me.id) {
        task.editors.push(access.me.id);
    }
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
    Ok(single_line(text))
}

fn priority(given: Priority) -> Result<Priority> {
    given.name().map(|_| given).ok_or_else(|| Error::invalid("A priority is from 0, which is urgent, to 3."))
}

fn criteria(listed: Vec<String>) -> Result<Vec<String>> {
    let given = listed.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let criteria = distinct("criteria", given.collect())?;
    for criterion in &criteria {
        check_words("criterion", criterion, MAX_CRITERION)?;
    }
    Ok(criteria)
}
