//! The device's side: what it is given to do, and what it reports.

use super::amendment::Amendment;
use crate::api::{Code, DeviceWork, DispatchOrder, DispatchProgress, Error, ReceiptEvidence, Result};
use crate::model::chain::sha256;
use crate::model::dispatch::DispatchState::{Accepted, Expired, Replied, Waiting};
use crate::model::dispatch::{DispatchRef, MAX_ACTION, MAX_PROMPT};
use crate::model::message::check_text;
use crate::model::session::MAX_FACT;
use crate::service::gate::{Admitted, DeviceOnly};
use crate::service::stream::Listener;
use crate::service::{Call, device, discovery, history, rule, session};
use crate::store::board::{self, Lock};
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::session::Session;
use crate::store::{self, Tx};

pub fn listener(tx: &mut Tx, call: &Admitted<DeviceOnly>) -> Result<Listener> {
    Ok(Listener::Device(device::calling(tx, call, Lock::None)?.id))
}

/// Applies the device's rules, and returns all that it has to do. The version is a hash of the rest.
pub fn work(tx: &mut Tx, call: &Admitted<DeviceOnly>) -> Result<DeviceWork> {
    let device = device::calling(tx, call, Lock::None)?;
    rule::apply(tx, call, &device)?;
    let mut orders = Vec::new();
    for open in dispatch::all(tx, Which::OpenOnDevice(device.id))?.into_iter().rev() {
        if !super::has_lapsed(&open, call.now) {
            orders.push(order(tx, open)?);
        }
    }
    let work = DeviceWork { version: String::new(), orders, captures: history::awaited(tx, &device)? };
    Ok(DeviceWork { version: sha256(serde_json::to_vec(&work).map_err(Error::internal)?), ..work })
}

fn order(tx: &mut Tx, Dispatch { id, board, task, request, status, .. }: Dispatch) -> Result<DispatchOrder> {
    let task = match task {
        Some(number) => store::task::outline(tx, board, number)?,
        None => None,
    };
    let agent = request.agent.as_ref().map(|(id, _)| store::agent::by_id(tx, *id)).transpose()?;
    let progress = status.progress;
    Ok(DispatchOrder {
        id,
        unique_id: request.unique_id,
        board: board::by_id(tx, board, Lock::None)?.name,
        retire: task.is_some_and(|(state, _)| state.is_finished()) || agent.as_ref().is_some_and(|agent| agent.removed),
        agent: agent.map(|agent| agent.name),
        harness: request.harness,
        project: request.project,
        native_id: request.native_id,
        brief: (progress.state == Accepted).then_some(request.brief),
        state: progress.state,
        step: progress.step,
        open: progress.is_open(),
        reconcile: status.looks > progress.looks,
        claim: (progress.step > 0).then_some(progress.claim),
        cancel: status.cancel,
        looks: status.looks,
        answer: status.answer,
    })
}

/// A report that is late, repeated or under another claim changes nothing. The answer says how things stand.
pub fn report(
    tx: &mut Tx,
    call: &Admitted<DeviceOnly>,
    unique_id: &str,
    id: DispatchRef,
    progress: DispatchProgress,
) -> Result<DispatchOrder> {
    let device = device::calling(tx, call, Lock::None)?;
    check(&progress)?;
    let mut amendment = Amendment::begin(tx, call, id)?;
    if amendment.device.id != device.id || amendment.dispatch.request.unique_id != unique_id {
        return Err(Error::new(Code::DispatchNotFound, format!("{id} is not this device's."), "aboard dispatch list"));
    }
    let known = &amendment.dispatch.status.progress;
    let is_news = known.is_open() && progress.step > known.step && (known.step == 0 || progress.claim == known.claim);
    if !amendment.expire_if_lapsed() {
        if !is_news {
            return order(tx, amendment.dispatch);
        }
        apply_report(tx, call, &mut amendment, progress)?;
    }
    let dispatch = amendment.commit(tx)?;
    order(tx, dispatch)
}

fn check(report: &DispatchProgress) -> Result<()> {
    let is_sound = !matches!(report.state, Accepted | Expired)
        && (report.state == Waiting) == report.permission.is_some()
        && (report.state != Replied || report.replied.is_some())
        && (report.replied.is_none() || report.created.is_some())
        && (report.created.is_none() || report.native_id.is_some());
    if !is_sound {
        return Err(Error::invalid("That report's state and its evidence do not fit together."));
    }
    if let Some(native_id) = &report.native_id {
        session::check_native_id(native_id)?;
    }
    check_text("reply", report.reply.as_deref().unwrap_or_default(), MAX_PROMPT)?;
    check_text("permission prompt", report.permission.as_ref().map_or("", |prompt| &prompt.action), MAX_ACTION)?;
    let facts = [&report.project, &report.created, &report.replied, &report.problem]
        .into_iter()
        .flatten()
        .chain([&report.claim]);
    for fact in facts {
        check_text("fact of a report", fact, 4 * MAX_FACT)?;
    }
    Ok(())
}

fn apply_report(tx: &mut Tx, call: &Call, amendment: &mut Amendment, progress: DispatchProgress) -> Result<()> {
    let Dispatch { request, status, session, .. } = &mut amendment.dispatch;
    let receipts = &mut status.receipts;
    for (receipt, evidence) in [(&mut receipts.created, &progress.created), (&mut receipts.replied, &progress.replied)]
    {
        if let Some(evidence) = evidence {
            receipt.get_or_insert(ReceiptEvidence { at: call.now, evidence: evidence.clone() });
        }
    }
    if let Some(native_id) = progress.native_id.as_ref()
        && progress.created.is_some()
        && session.is_none()
    {
        let known = discovery::adopt(tx, &amendment.device, &request.harness, native_id, call.now)?;
        let made = Session { folder: progress.project.clone().unwrap_or(known.folder), gone: false, ..known };
        store::session::save(tx, &made)?;
        *session = Some(made.id);
    }
    status.progress = progress;
    Ok(())
}
