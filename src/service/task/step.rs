//! The steps of a task's life, from claim to acceptance.

use super::draft::distinct;
use super::revision::{Revision, check_words, require_words};
use super::seen;
use crate::api::{Code, Error, OneTask, Result, Scope, StepCondition, TaskAction, TaskStep};
use crate::model::Name;
use crate::model::session::SessionRef;
use crate::model::task::TaskState::{Accepted, Active, Cancelled, Open, Reported};
use crate::model::task::{MAX_TEXT, TaskRef, listed};
use crate::service::{Call, access, evidence, session};
use crate::store::Tx;
use crate::store::board::Lock;
use crate::store::task::{self, Range, Which};

pub fn take(
    tx: &mut Tx,
    call: &Call,
    board: &Name,
    number: TaskRef,
    mut step: TaskStep,
    condition: StepCondition,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    if let Some(seq) = condition.seen {
        seen::require_unchanged(tx, &revision, seq)?;
    }
    match &step {
        TaskStep::Note { text } => require_words("note", text)?,
        TaskStep::Done { text } => require_words("report", text)?,
        TaskStep::Reject { text } => require_words("reason", text)?,
        TaskStep::Drop { text } | TaskStep::Cancel { text } | TaskStep::Accept { text } => {
            check_words("note", text.as_deref().unwrap_or_default(), MAX_TEXT)?;
        }
        _ => {}
    }
    let it = &mut revision;
    match &mut step {
        TaskStep::Claim {} if it.is_mine() && it.task.state == Active => return revision.unchanged(tx),
        TaskStep::Claim {} => claim(tx, it)?,
        TaskStep::Assign { assignees } => {
            *assignees = distinct("assignees", std::mem::take(assignees))?;
            assign(tx, it, assignees)?;
        }
        TaskStep::Note { .. } => note(tx, it)?,
        TaskStep::Drop { .. } => give_up(tx, it)?,
        TaskStep::Cancel { .. } => cancel(tx, it)?,
        TaskStep::Done { text } => report(tx, it, text)?,
        TaskStep::Accept { .. } => accept(tx, it)?,
        TaskStep::Reject { .. } => reject(tx, it)?,
        TaskStep::Link { url } => {
            if !evidence::link(tx, it, url)? {
                return revision.unchanged(tx);
            }
        }
        TaskStep::Unlink { url } => evidence::unlink(tx, it, url)?,
        TaskStep::Attach { session } if it.task.sessions.contains(session) => return revision.unchanged(tx),
        TaskStep::Attach { session } => attach(tx, it, *session)?,
        TaskStep::Detach { session } if !it.task.sessions.contains(session) => return revision.unchanged(tx),
        TaskStep::Detach { session } => {
            it.require(tx, Scope::Assign)?;
            it.task.sessions.retain(|other| other != session);
        }
        TaskStep::Approve {} => approve(tx, it)?,
    }
    revision.commit(tx, step.into())
}

/// Claims the first ready task that is assigned to the caller, or else the first that is assigned to nobody.
pub fn next(tx: &mut Tx, call: &Call, board: &Name) -> Result<OneTask> {
    let access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let own = Range { of: Some(access.me.id), ..Range::oldest(Which::Ready, 1) };
    for range in [own, Range::oldest(Which::ReadyForAnybody, 1)] {
        if let Some(task) = task::page(tx, access.board.id, &range)?.pop() {
            let mut revision = Revision::of(call, access, task);
            claim(tx, &mut revision)?;
            return revision.commit(tx, TaskAction::Claim {});
        }
    }
    let hint = "There is no need to ask again: you are woken when one is assigned to you.";
    Err(Error::new(Code::NoTaskReady, format!("No task on {board} is ready for you."), hint))
}

fn claim(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    let number = it.task.number;
    if let Some(owner) = it.owners_name(tx)?.filter(|_| !it.task.state.is_finished() && !it.is_mine()) {
        return Err(Error::new(Code::TaskTaken, format!("@{owner} has claimed {number}."), "aboard task next"));
    }
    it.require_state(&[Open], "claimed")?;
    if !it.task.assignees.is_empty() && !it.task.assignees.contains(&it.access.me.id) {
        return Err(it.not_yours(tx)?);
    }
    if !it.task.is_ready() {
        return Err(it.refusal(Code::TaskBlocked, format!("{number} waits for {}.", listed(&it.task.blocked_by))));
    }
    it.give_to_me();
    Ok(())
}

fn assign(tx: &mut Tx, it: &mut Revision, names: &[Name]) -> Result<()> {
    it.require(tx, Scope::Assign)?;
    it.require_state(&[Open, Active], "assigned")?;
    it.count_round()?;
    set_assignees(tx, it, names)
}

pub(super) fn set_assignees(tx: &mut Tx, it: &mut Revision, names: &[Name]) -> Result<()> {
    let assignees = names.iter().map(|name| Ok(it.access.member(tx, name)?.id)).collect::<Result<Vec<_>>>()?;
    let (number, by) = (it.task.number, it.access.me.name.clone());
    let earlier = it.task.owner_and_assignees();
    if let Some(owner) = it.task.owner.filter(|owner| !assignees.contains(owner)) {
        it.notices.wake(owner, number, format!("@{by} took {number} off you. Stop working on it."));
        it.free();
    }
    for &member in assignees.iter().filter(|member| it.task.owner != Some(**member)) {
        let assigned = format!("@{by} assigned {number} to you.");
        match &it.task.blocked_by[..] {
            _ if it.task.owner.is_some() && earlier.contains(&member) => {}
            _ if it.task.owner.is_some() => it.notices.wake(member, number, assigned + " Its owner keeps it."),
            [] => it.notices.wake(member, number, assigned + " Claim it before you start."),
            blockers => {
                let text = format!("{assigned} It waits for {}, and you are woken when it is ready.", listed(blockers));
                it.notices.wake(member, number, text);
            }
        }
    }
    if it.task.owner.is_none() {
        it.task.heard_at = it.call.now;
    }
    it.task.assigner = (!assignees.is_empty()).then_some(it.access.me.id);
    (it.task.assignees, it.task.offered) = (assignees, false);
    Ok(())
}

fn attach(tx: &mut Tx, it: &mut Revision, id: SessionRef) -> Result<()> {
    it.require(tx, Scope::Assign)?;
    session::usable(tx, it.call, Scope::Sessions, id)?;
    it.task.sessions = distinct("sessions", [&it.task.sessions[..], &[id]].concat())?;
    Ok(())
}

fn approve(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    it.require(tx, Scope::Dispatch)?;
    it.require_state(&[Open], "approved")?;
    let refusal = || it.refusal(Code::ChildLimit, "A dispatched agent approves no task for another.".to_owned());
    let approver = it.approver(tx)?.ok_or_else(refusal)?;
    it.task.approvals.retain(|(person, _)| *person != approver.0);
    it.task.approvals.push(approver);
    Ok(())
}

fn note(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    it.require_part_in_it(tx)?;
    let number = it.task.number;
    if let Some(owner) = it.task.owner.filter(|_| !it.task.state.is_finished()) {
        it.notices.mention(owner, number, format!("@{} added a note to {number}.", it.access.me.name));
    }
    Ok(())
}

/// An owner or an assignee steps back. Whoever may assign it can also free it from its owner.
fn give_up(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    let (number, me, by) = (it.task.number, it.access.me.id, it.access.me.name.clone());
    let leaver = match it.task.owner {
        _ if it.task.owner_and_assignees().contains(&me) => me,
        Some(owner) if it.has(tx, Scope::Assign)? => owner,
        _ => return Err(it.not_yours(tx)?),
    };
    it.require_state(&[Open, Active], "dropped")?;
    it.task.rounds += 1;
    it.task.assignees.retain(|member| *member != leaver);
    if it.task.owner == Some(leaver) {
        it.free();
        for &member in &it.task.assignees {
            it.notices.wake(member, number, format!("{number} is open again, and assigned to you."));
        }
    }
    it.notices.wake(leaver, number, format!("@{by} took {number} off you. Stop working on it."));
    if leaver == me && it.task.rounds <= it.access.board.brake.burst {
        it.wake_overseers(&format!("@{by} dropped {number}."));
    }
    Ok(())
}

/// Its maker may, until another has claimed it.
fn cancel(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    if it.task.creator != it.access.me.id || (it.task.owner.is_some() && !it.is_mine()) {
        it.require(tx, Scope::Assign)?;
    }
    it.require_state(&[Open, Active, Reported], "cancelled")?;
    let number = it.task.number;
    let text = format!("@{} cancelled {number}.", it.access.me.name);
    for member in it.task.owner_and_assignees() {
        match it.task.owner == Some(member) && it.task.state == Active {
            true => it.notices.wake(member, number, format!("{text} Stop working on it.")),
            false => it.notices.mention(member, number, text.clone()),
        }
    }
    (it.task.state, it.task.offered) = (Cancelled, false);
    Ok(())
}

fn report(tx: &mut Tx, it: &mut Revision, text: &str) -> Result<()> {
    if !it.is_mine() {
        return Err(it.not_yours(tx)?);
    }
    it.require_state(&[Active], "reported")?;
    (it.task.state, it.task.report, it.task.offered) = (Reported, Some(text.to_owned()), false);
    it.wake_overseers(&format!("@{} reports {} done. Nobody has accepted it yet.", it.access.me.name, it.task.number));
    Ok(())
}

fn judge(tx: &mut Tx, it: &Revision, verb: &str) -> Result<()> {
    let (number, me) = (it.task.number, &it.access.me);
    if me.is_agent() && it.task.workers.contains(&me.id) {
        let message = format!("You worked on {number}, so it cannot be {verb} by you, whatever you are granted.");
        return Err(Error::new(Code::ScopeDenied, message, "A person sees it in: aboard attention"));
    }
    it.require(tx, Scope::Accept)?;
    it.require_state(&[Reported], verb)
}

fn accept(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    judge(tx, it, "accepted")?;
    it.task.state = Accepted;
    let number = it.task.number;
    for member in [it.task.owner, it.task.assigner, Some(it.task.creator)].into_iter().flatten() {
        it.notices.mention(member, number, format!("@{} accepted {number}.", it.access.me.name));
    }
    Ok(())
}

fn reject(tx: &mut Tx, it: &mut Revision) -> Result<()> {
    judge(tx, it, "rejected")?;
    it.count_round()?;
    (it.task.state, it.task.report, it.task.heard_at) = (Active, None, it.call.now);
    let number = it.task.number;
    if let Some(owner) = it.task.owner {
        it.notices.wake(
            owner,
            number,
            format!("@{} rejected your report on {number}. It is yours again.", it.access.me.name),
        );
    }
    Ok(())
}
