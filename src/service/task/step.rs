//! The steps of a task's life, from claim to acceptance.

use super::revision::Revision;
use super::{code, needs, seen};
use crate::api::{Code, Error, Merged, OneTask, Result, Scope, StepCondition, TaskAction, TaskCode, TaskStep};
use crate::model::Name;
use crate::model::session::SessionRef;
use crate::model::task::TaskState::{Accepted, Active, Cancelled, Open, Reported};
use crate::model::task::{MAX_TEXT, TaskRef, listed};
use crate::model::wake::Presence;
use crate::service::gate::{Admitted, AnyMember, AnyPerson};
use crate::service::input::{check_words, distinct, require_words};
use crate::service::{access, evidence, grant, session};
use crate::store::board::Lock;
use crate::store::task::{self, Range, Which};
use crate::store::{Tx, agent};

pub fn take(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    board: &Name,
    number: TaskRef,
    mut step: TaskStep,
    condition: StepCondition,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    if let Some(seq) = condition.seen {
        seen::require_unchanged(tx, &revision, seq, step == TaskStep::Approve {})?;
    }
    match &step {
        TaskStep::Note { text } => require_words("note", text)?,
        TaskStep::Done { text, .. } => require_words("report", text)?,
        TaskStep::Reject { text } | TaskStep::Reopen { text } => require_words("reason", text)?,
        TaskStep::Drop { text } | TaskStep::Cancel { text } | TaskStep::Accept { text, .. } => {
            check_words("note", text.as_deref().unwrap_or_default(), MAX_TEXT)?;
        }
        _ => {}
    }
    match &mut step {
        TaskStep::Claim {} if revision.is_callers() && revision.task.state == Active => return revision.unchanged(tx),
        TaskStep::Claim {} => claim(tx, &mut revision)?,
        TaskStep::Assign { assignees } => {
            *assignees = distinct("assignees", std::mem::take(assignees))?;
            assign(tx, &mut revision, assignees)?;
        }
        TaskStep::Note { .. } => note(tx, &mut revision)?,
        TaskStep::Drop { .. } => give_up(tx, &mut revision)?,
        TaskStep::Cancel { .. } => cancel(tx, &mut revision)?,
        TaskStep::Done { text, code } => report(tx, &mut revision, text, code)?,
        TaskStep::Accept { merged, .. } => accept(tx, &mut revision, merged)?,
        TaskStep::Reject { text } => reject(tx, &mut revision, text)?,
        TaskStep::Reopen { text } => reopen(tx, &mut revision, text)?,
        TaskStep::Link { url } => {
            if !evidence::link(tx, &mut revision, url)? {
                return revision.unchanged(tx);
            }
        }
        TaskStep::Unlink { url } => evidence::unlink(tx, &mut revision, url)?,
        TaskStep::Attach { session } if revision.task.sessions.contains(session) => return revision.unchanged(tx),
        TaskStep::Attach { session } => attach(tx, &mut revision, *session)?,
        TaskStep::Detach { session } if !revision.task.sessions.contains(session) => return revision.unchanged(tx),
        TaskStep::Detach { session } => {
            revision.require(tx, Scope::Assign)?;
            revision.task.sessions.retain(|other| other != session);
        }
        TaskStep::Approve {} => approve(tx, &mut revision)?,
    }
    revision.commit(tx, step.into())
}

/// Claims the most urgent ready task that is assigned to the caller, or else the most urgent that is assigned to nobody.
pub fn next(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name) -> Result<OneTask> {
    let access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let own = Range { of: Some(access.me.id), ..Range::most_urgent(Which::Ready, 1) };
    for range in [own, Range::most_urgent(Which::ReadyForAnybody, 1)] {
        if let Some(task) = task::page(tx, access.board.id, &range)?.pop() {
            let mut revision = Revision::of(call, access, task);
            claim(tx, &mut revision)?;
            return revision.commit(tx, TaskAction::Claim {});
        }
    }
    let hint = "There is no need to ask again: you are woken when one is assigned to you.";
    Err(Error::new(Code::NoTaskReady, format!("No task on {board} is ready for you."), hint))
}

fn claim(tx: &mut Tx, revision: &mut Revision) -> Result<()> {
    let number = revision.task.number;
    if let Some(owner) = revision.task_owners_name(tx)?
        && !revision.task.state.is_finished()
        && !revision.is_callers()
    {
        return Err(Error::new(Code::TaskTaken, format!("@{owner} has claimed {number}."), "aboard task next"));
    }
    revision.require_state(&[Open], "claimed")?;
    if !revision.task.assignees.is_empty() && !revision.task.assignees.contains(&revision.access.me.id) {
        return Err(revision.not_yours(tx)?);
    }
    if !revision.task.is_ready() {
        return Err(
            revision.refusal(Code::TaskBlocked, format!("{number} waits for {}.", listed(&revision.task.blocked_by)))
        );
    }
    revision.give_to_caller();
    Ok(())
}

fn assign(tx: &mut Tx, revision: &mut Revision, names: &[Name]) -> Result<()> {
    revision.require(tx, Scope::Assign)?;
    revision.require_state(&[Open, Active], "assigned")?;
    revision.count_round()?;
    set_assignees(tx, revision, names)
}

pub(super) fn set_assignees(tx: &mut Tx, revision: &mut Revision, names: &[Name]) -> Result<()> {
    let assignees = names.iter().map(|name| Ok(revision.access.member(tx, name)?.id)).collect::<Result<Vec<_>>>()?;
    let number = revision.task.number;
    let by = revision.access.me.name.clone();
    let earlier = revision.task.owner_and_assignees();
    if let Some(owner) = revision.task.owner.filter(|owner| !assignees.contains(owner)) {
        revision.notices.wake(owner, number, format!("@{by} took {number} off you. Stop working on it."));
        revision.free();
    }
    for &member in assignees.iter().filter(|member| revision.task.owner != Some(**member)) {
        let assigned = format!("@{by} assigned {number} to you.");
        match &revision.task.blocked_by[..] {
            _ if revision.task.owner.is_some() && earlier.contains(&member) => {}
            _ if revision.task.owner.is_some() => {
                revision.notices.mention(member, number, assigned + " Its owner keeps it.")
            }
            [] => revision.notices.summon(member, number, assigned + " Claim it before you start."),
            blockers => {
                let text = format!("{assigned} It waits for {}, and you are woken when it is ready.", listed(blockers));
                revision.notices.mention(member, number, text);
            }
        }
    }
    if revision.task.owner.is_none() {
        revision.task.heard_at = revision.call.now;
    }
    revision.task.assigner = (!assignees.is_empty()).then_some(revision.access.me.id);
    revision.task.assignees = assignees;
    revision.task.offered = false;
    Ok(())
}

fn attach(tx: &mut Tx, revision: &mut Revision, id: SessionRef) -> Result<()> {
    revision.require(tx, Scope::Assign)?;
    session::usable(tx, revision.call, Scope::Sessions, id)?;
    revision.task.sessions = distinct("sessions", [&revision.task.sessions[..], &[id]].concat())?;
    Ok(())
}

fn approve(tx: &mut Tx, revision: &mut Revision) -> Result<()> {
    revision.require(tx, Scope::Dispatch)?;
    revision.require_state(&[Open], "approved")?;
    let refusal = || revision.refusal(Code::ChildLimit, "A dispatched agent approves no task for another.".to_owned());
    let approver = revision.approver(tx)?.ok_or_else(refusal)?;
    revision.task.approvals.retain(|(person, _)| *person != approver.0);
    revision.task.approvals.push(approver);
    Ok(())
}

fn note(tx: &mut Tx, revision: &mut Revision) -> Result<()> {
    revision.require_part_in_it(tx)?;
    let number = revision.task.number;
    if let Some(owner) = revision.task.owner
        && !revision.task.state.is_finished()
    {
        revision.notices.mention(owner, number, format!("@{} added a note to {number}.", revision.access.me.name));
    }
    Ok(())
}

/// The task owner or an assignee steps back. Whoever may assign the task can also take it from its task owner.
fn give_up(tx: &mut Tx, revision: &mut Revision) -> Result<()> {
    let number = revision.task.number;
    let me = revision.access.me.id;
    let by = revision.access.me.name.clone();
    let leaver = match revision.task.owner {
        _ if revision.task.owner_and_assignees().contains(&me) => me,
        Some(owner) if revision.has(tx, Scope::Assign)? => owner,
        _ => return Err(revision.not_yours(tx)?),
    };
    revision.require_state(&[Open, Active], "dropped")?;
    revision.task.rounds += 1;
    revision.task.assignees.retain(|member| *member != leaver);
    if revision.task.owner == Some(leaver) {
        revision.free();
        for &member in &revision.task.assignees {
            revision.notices.summon(member, number, format!("{number} is open again, and assigned to you."));
        }
    }
    revision.notices.wake(leaver, number, format!("@{by} took {number} off you. Stop working on it."));
    if leaver == me && revision.task.rounds <= revision.access.board.brake.burst {
        for member in revision.overseers() {
            revision.notices.summon_agent(member, number, format!("@{by} dropped {number}."));
        }
    }
    Ok(())
}

/// A task's creator may cancel it until another has claimed it. Anybody else needs the scope `assign`.
fn cancel(tx: &mut Tx, revision: &mut Revision) -> Result<()> {
    if revision.task.creator != revision.access.me.id || (revision.task.owner.is_some() && !revision.is_callers()) {
        revision.require(tx, Scope::Assign)?;
    }
    revision.require_state(&[Open, Active, Reported], "cancelled")?;
    let number = revision.task.number;
    let text = format!("@{} cancelled {number}.", revision.access.me.name);
    for member in revision.task.owner_and_assignees() {
        if revision.task.owner == Some(member) && revision.task.state == Active {
            revision.notices.wake(member, number, format!("{text} Stop working on it."));
        } else {
            revision.notices.mention(member, number, text.clone());
        }
    }
    revision.task.state = Cancelled;
    revision.task.offered = false;
    Ok(())
}

fn report(tx: &mut Tx, revision: &mut Revision, text: &str, code: &Option<TaskCode>) -> Result<()> {
    if !revision.is_callers() {
        return Err(revision.not_yours(tx)?);
    }
    revision.require_state(&[Active, Reported], "reported")?;
    code.iter().try_for_each(code::check)?;
    revision.task.code = code.clone();
    revision.task.state = Reported;
    revision.task.reports += 1;
    revision.task.report = Some(text.to_owned());
    revision.task.offered = false;
    let number = revision.task.number;
    let text = format!("@{} reports {number} done. Nobody has accepted it yet.", revision.access.me.name);
    for member in revision.overseers() {
        // One who may not accept it could do nothing with the turn.
        if grant::is_held_by(tx, revision.call, &revision.access.board, member, Scope::Accept, number)? {
            revision.notices.summon_agent(member, number, text.clone());
        } else {
            revision.notices.mention(member, number, text.clone());
        }
    }
    Ok(())
}

fn require_reviewer(tx: &mut Tx, revision: &Revision, verb: &str) -> Result<()> {
    let number = revision.task.number;
    let me = &revision.access.me;
    let session = revision.access.acting_session(revision.call);
    let is_workers_session = session.is_some_and(|session| revision.task.worker_sessions.contains(&session));
    if me.is_agent() && (revision.task.workers.contains(&me.id) || is_workers_session) {
        let message = format!("You worked on {number}, so it cannot be {verb} by you, whatever you are granted.");
        return Err(Error::new(Code::ScopeDenied, message, "A person sees it in: aboard attention"));
    }
    revision.require(tx, Scope::Accept)?;
    revision.require_state(&[Reported], verb)
}

fn accept(tx: &mut Tx, revision: &mut Revision, merged: &Option<Merged>) -> Result<()> {
    // A person may merge a task after accepting it.
    let is_merged_later = merged.is_some() && revision.task.state == Accepted && revision.task.merged.is_none();
    if !is_merged_later {
        require_reviewer(tx, revision, "accepted")?;
    }
    if let Some(merged) = merged {
        code::check_merged(revision, merged)?;
    }
    revision.task.merged = merged.clone();
    revision.task.state = Accepted;
    let number = revision.task.number;
    for member in [revision.task.owner, revision.task.assigner, Some(revision.task.creator)].into_iter().flatten() {
        revision.notices.mention(member, number, format!("@{} accepted {number}.", revision.access.me.name));
    }
    Ok(())
}

fn reject(tx: &mut Tx, revision: &mut Revision, reason: &str) -> Result<()> {
    require_reviewer(tx, revision, "rejected")?;
    revision.count_round()?;
    revision.task.state = Active;
    revision.task.report = None;
    revision.task.heard_at = revision.call.now;
    let number = revision.task.number;
    let Some(owner) = revision.task.owner else { return Ok(()) };
    if agent::by_id(tx, owner)?.removed {
        revision.task.assignees.retain(|member| *member != owner);
        revision.free();
    } else {
        revision.notices.give_reason(number, reason);
        revision.notices.summon(
            owner,
            number,
            format!("@{} rejected your report on {number}. It is yours again.", revision.access.me.name),
        );
    }
    Ok(())
}

/// The task goes back to those who had it, if a session is still there to be woken. Otherwise anybody may claim it.
fn reopen(tx: &mut Tx, revision: &mut Revision, reason: &str) -> Result<()> {
    revision.call.require::<AnyPerson>("reopen a task")?;
    revision.require_state(&[Accepted, Cancelled], "reopened")?;
    let number = revision.task.number;
    let mut assignees = Vec::new();
    for id in revision.task.owner_and_assignees() {
        if agent::by_id(tx, id)?.presence(revision.call.now) != Presence::NoSession {
            assignees.push(id);
        }
    }
    revision.free();
    let task = &mut revision.task;
    task.assignees = assignees;
    task.report = None;
    task.code = None;
    task.merged = None;
    task.blocked_by = needs::blockers(tx, &revision.access.board, &task.needs)?;
    let text = format!("@{} reopened {number}, and it is assigned to you.", revision.access.me.name);
    revision.notices.give_reason(number, reason);
    for &member in &task.assignees {
        if task.is_ready() {
            revision.notices.summon(member, number, format!("{text} Claim it before you start."));
        } else {
            revision.notices.mention(member, number, format!("{text} You are woken when it is ready."));
        }
    }
    Ok(())
}
