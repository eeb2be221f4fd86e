//! `aboard auto`: handing ready, approved tasks to a device by a fixed rule.

use super::access::{self, person_only};
use super::dispatch::{admission, step};
use super::{Call, device, record};
use crate::api::{Code, Error, EventPayload, NewDispatch, NewRule, OneDevice, Result, Rule};
use crate::model::Name;
use crate::model::dispatch::DispatchState;
use crate::store::board::{self, Lock};
use crate::store::device::Device;
use crate::store::dispatch::{self, Which};
use crate::store::task::{self, Range};
use crate::store::{self, Tx, agent};

/// How many of the oldest free tasks are looked through for an approved one.
const LOOKED_AT: u32 = 1000;

pub fn set(tx: &mut Tx, call: &Call, board: &Name, name: &Name, new: NewRule) -> Result<OneDevice> {
    person_only(call, "set a rule")?;
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let mut device = device::named(tx, call, name, Lock::Take)?;
    device::set_allowance(tx, &mut device, new.allowance)?;
    store::device::set_rule(tx, access.board.id, device.id, &new.harness, admission::project(&new.project)?)?;
    record::append(tx, call, &mut access, &EventPayload::RuleSet { device: name.clone(), harness: new.harness })?;
    Ok(OneDevice { device: device::view(tx, call, device)? })
}

/// What it has asked for and the device has not claimed is cancelled. What runs, runs on.
pub fn end(tx: &mut Tx, call: &Call, board: &Name, name: &Name) -> Result<OneDevice> {
    person_only(call, "end a rule")?;
    let mut access = access::enter(tx, call, board, Lock::Take)?;
    let device = device::named(tx, call, name, Lock::Take)?;
    if store::device::rules(tx, device.id)?.iter().any(|rule| rule.board == *board) {
        store::device::delete_rules(tx, device.id, Some(access.board.id))?;
        record::append(tx, call, &mut access, &EventPayload::RuleEnded { device: name.clone() })?;
        tx.announce(device.change());
    }
    for open in dispatch::all(tx, Which::OpenOnDevice(device.id))? {
        if open.request.by_rule && open.board == access.board.id && open.state() == DispatchState::Accepted {
            step::withdraw(tx, call, open.id, "Its rule was turned off.")?;
        }
    }
    Ok(OneDevice { device: device::view(tx, call, device)? })
}

/// Done when the device asks for work, so that a rule sends nothing to one that is away.
pub(super) fn apply(tx: &mut Tx, call: &Call, device: &Device) -> Result<()> {
    for rule in store::device::rules(tx, device.id)? {
        // Admission refuses before it writes, so a refusal leaves nothing to undo.
        match apply_one(tx, call, device, &rule) {
            Err(error) if !error.code.may_retry() => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

fn apply_one(tx: &mut Tx, call: &Call, device: &Device, rule: &Rule) -> Result<()> {
    let gone = || Error::new(Code::BoardNotFound, "The rule's board has gone.", "aboard auto off");
    let board = board::by_name(tx, &rule.board, Lock::Take)?.ok_or_else(gone)?;
    agent::person_on(tx, board.id, device.person)?.ok_or_else(gone)?;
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
        return Ok(());
    }
    let free = task::page(tx, board.id, &Range::oldest(task::Which::ReadyForAnybody, LOOKED_AT))?;
    for task in free.iter().filter(|task| task.approvals.iter().any(|(person, _)| *person == device.person)) {
        let new = NewDispatch {
            device: Some(device.name.clone()),
            harness: Some(rule.harness.clone()),
            project: Some(rule.project.clone()),
            task: Some(task.number),
            prompt: format!("Work on {}.", task.number),
            ..NewDispatch::default()
        };
        match admission::admit(tx, call, &rule.board, new, true) {
            Err(error) if error.code == Code::TaskNotYours => {}
            Err(error) => return Err(error),
            Ok(_) => {}
        }
    }
    Ok(())
}
