//! `aboard auto`: handing ready, approved tasks to a device by a fixed rule.

use super::access;
use super::dispatch::admission;
use super::gate::{Admitted, AnyPerson, DeviceOnly};
use super::{device, ending, record};
use crate::api::{Code, EventPayload, NewDispatch, NewRule, OneDevice, Result, Rule, RuleRefusal};
use crate::model::Name;
use crate::model::dispatch::DispatchState;
use crate::store::board::{self, Board, Lock};
use crate::store::device::Device;
use crate::store::dispatch::{self, Which};
use crate::store::task::{self, Range};
use crate::store::{self, Tx, agent};

/// How many of the most urgent free tasks are looked through for an approved one.
const LOOKED_AT: u32 = 1000;

pub fn set(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, name: &Name, new: NewRule) -> Result<OneDevice> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let mut device = device::named(tx, call, name, Lock::Take)?;
    device::set_allowance(tx, &mut device, new.allowance)?;
    let project = admission::project(&new.project)?;
    store::device::set_rule(tx, access.board.id, device.id, &new.harness, project, new.worktree)?;
    record::append(tx, call, &mut access, &EventPayload::RuleSet { device: name.clone(), harness: new.harness })?;
    Ok(OneDevice { device: device::view(tx, call, device)? })
}

/// What it has asked for and the device has not claimed is cancelled. What runs, runs on.
pub fn end(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, name: &Name) -> Result<OneDevice> {
    let mut access = access::enter(tx, call, board, Lock::Take)?;
    let device = device::named(tx, call, name, Lock::Take)?;
    if store::device::rules(tx, device.id)?.iter().any(|rule| rule.board == *board) {
        store::device::delete_rules(tx, device.id, Some(access.board.id))?;
        record::append(tx, call, &mut access, &EventPayload::RuleEnded { device: name.clone() })?;
        tx.announce(device.change());
    }
    let is_unclaimed = |open: &dispatch::Dispatch| {
        open.request.by_rule && open.device == device.id && open.state() == DispatchState::Accepted
    };
    ending::stop_dispatches(tx, call, &mut access, "Its rule was turned off.", is_unclaimed)?;
    Ok(OneDevice { device: device::view(tx, call, device)? })
}

/// Done when the device asks for work, so that a rule sends nothing to one that is away.
pub(super) fn apply(tx: &mut Tx, call: &Admitted<DeviceOnly>, device: &Device) -> Result<()> {
    for rule in store::device::rules(tx, device.id)? {
        let Some(board) = board::by_name(tx, &rule.board, Lock::Take)? else { continue };
        // The first release kept the rule of a person who had left the board.
        if agent::person_on(tx, board.id, device.person)?.is_none() {
            store::device::delete_rules(tx, device.id, Some(board.id))?;
            continue;
        }
        let refusal = dispatch_free_tasks(tx, call, device, &rule, &board)?;
        let reason = |refusal: &RuleRefusal| (refusal.task, refusal.error.clone());
        if refusal.as_ref().map(reason) != rule.refusal.as_ref().map(reason) {
            store::device::set_rule_refusal(tx, board.id, device.id, refusal.as_ref())?;
            tx.announce(device.change());
        }
    }
    Ok(())
}

/// A rule that waits for its own children or for a pause to end is working as it should.
pub(super) fn needs_its_person(refusal: &RuleRefusal) -> bool {
    !matches!(refusal.error.code, Code::ChildLimit | Code::PolicyDenied | Code::BoardArchived)
}

/// Gives the refusal that stopped the rule, or else the last for which it passed a task over.
fn dispatch_free_tasks(
    tx: &mut Tx,
    call: &Admitted<DeviceOnly>,
    device: &Device,
    rule: &Rule,
    board: &Board,
) -> Result<Option<RuleRefusal>> {
    // A dispatch that went wrong holds the rule until its owner has looked, or every task would go the same way.
    let is_trouble = |flagged: &dispatch::Dispatch| {
        flagged.request.by_rule
            && flagged.board == board.id
            && flagged.device == device.id
            && flagged.state() != DispatchState::Waiting
    };
    // The rule may have been turned off before the lock was had.
    let is_on = store::device::rules(tx, device.id)?.iter().any(|current| current.board == rule.board);
    if !is_on || dispatch::all(tx, Which::Flagged(device.person))?.iter().any(is_trouble) {
        return Ok(None);
    }
    let mut refusal = None;
    let free = task::page_without_texts(tx, board.id, &Range::most_urgent(task::Which::ReadyForAnybody, LOOKED_AT))?;
    for task in free.iter().filter(|task| task.approvals.iter().any(|(person, _)| *person == device.person)) {
        if needs_others_unaccepted_code(tx, task, device.person)? {
            continue;
        }
        let new = NewDispatch {
            device: Some(device.name.clone()),
            harness: Some(rule.harness.clone()),
            project: Some(rule.project.clone()),
            task: Some(task.number),
            worktree: rule.worktree,
            prompt: format!("Work on {}.", task.number),
            ..NewDispatch::default()
        };
        // Admission refuses before it writes, so a refusal leaves nothing to undo.
        let error = match admission::admit_for_rule(tx, call, &rule.board, new) {
            Ok(_) => continue,
            Err(error) if error.code.may_retry() => return Err(error),
            Err(error) => error,
        };
        let is_only_this_task = error.code == Code::TaskNotYours;
        refusal = Some(RuleRefusal { task: task.number, since: call.now, error });
        if !is_only_this_task {
            break;
        }
    }
    Ok(refusal)
}

/// Where a report is enough to go on, the agent would be told to merge code that nobody has reviewed.
fn needs_others_unaccepted_code(tx: &mut Tx, task: &task::Task, person: store::PersonId) -> Result<bool> {
    for number in &task.needs {
        let needed = task::find(tx, task.board, *number)?;
        let unaccepted = needed.filter(|needed| needed.code.is_some() && !needed.state.is_finished());
        if let Some(reporter) = unaccepted.and_then(|needed| needed.owner)
            && store::agent::by_id(tx, reporter)?.person != person
        {
            return Ok(true);
        }
    }
    Ok(false)
}
