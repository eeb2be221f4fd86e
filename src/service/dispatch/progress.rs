//! The device's side: what it is given to do, and what it reports.

use super::amendment::Amendment;
use crate::api::{Code, DeviceWork, DispatchOrder, DispatchProgress, Error, ReceiptEvidence, Result};
use crate::model::chain::sha256;
use crate::model::dispatch::DispatchState::{Accepted, Expired, Replied, Waiting};
use crate::model::dispatch::{DispatchRef, MAX_ACTION, MAX_PROMPT};
use crate::model::message::check_text;
use crate::model::session::MAX_FACT;
use crate::service::stream::Listener;
use crate::service::{Call, device, discovery, history, rule, session};
use crate::store::board::{self, Lock};
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::session::Session;
use crate::store::{self, Tx};

pub fn listener(tx: &mut Tx, call: &Call) -> Result<Listener> {
    Ok(Listener::Device(device::calling(tx, call, Lock::None)?.id))
}

pub fn work(tx: &mut Tx, call: &Call) -> Result<DeviceWork> {
    let device = device::calling(tx, call, Lock::None)?;
    rule::apply(tx, call, &device)?;
    let open = dispatch::all(tx, Which::OpenOnDevice(device.id))?.into_iter().rev();
    let orders = open.filter(|it| !super::has_lapsed(it, call.now)).map(|it| order(tx, it)).collect::<Result<_>>()?;
    let work = DeviceWork { version: String::new(), orders, captures: history::awaited(tx, &device)? };
    Ok(DeviceWork { version: sha256(serde_json::to_vec(&work).map_err(Error::internal)?), ..work })
}

fn order(tx: &mut Tx, Dispatch { id, board, task, request, status, .. }: Dispatch) -> Result<DispatchOrder> {
    let task = task.map(|number| store::task::outline(tx, board, number)).transpose()?.flatten();
    let agent = request.agent.as_ref().map(|(id, _)| store::agent::by_id(tx, *id)).transpose()?;
    let progress = status.progress;
    Ok(DispatchOrder {
        id,
        unique_id: request.unique_id,
        board: board::by_id(tx, board, Lock::None)?.name,
        retire: task.is_some_and(|(state, _)| state.is_finished()) || agent.as_ref().is_some_and(|it| it.removed),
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
    call: &Call,
    mark: &str,
    id: DispatchRef,
    progress: DispatchProgress,
) -> Result<DispatchOrder> {
    let device = device::calling(tx, call, Lock::None)?;
    check(&progress)?;
    let mut it = Amendment::begin(tx, call, id)?;
    if it.device.id != device.id || it.dispatch.request.unique_id != mark {
        return Err(Error::new(Code::DispatchNotFound, format!("{id} is not this device's."), "aboard dispatch list"));
    }
    let known = &it.dispatch.status.progress;
    let is_news = known.is_open() && progress.step > known.step && (known.step == 0 || progress.claim == known.claim);
    if !it.expire_if_lapsed() {
        if !is_news {
            return order(tx, it.dispatch);
        }
        take(tx, call, &mut it, progress)?;
    }
    let dispatch = it.commit(tx)?;
    order(tx, dispatch)
}

fn check(it: &DispatchProgress) -> Result<()> {
    let is_sound = !matches!(it.state, Accepted | Expired)
        && (it.state == Waiting) == it.permission.is_some()
        && (it.state != Replied || it.replied.is_some())
        && (it.replied.is_none() || it.created.is_some())
        && (it.created.is_none() || it.native_id.is_some());
    if !is_sound {
        return Err(Error::invalid("That report's state and its evidence do not fit together."));
    }
    it.native_id.as_deref().map(session::check_native_id).transpose()?;
    check_text("reply", it.reply.as_deref().unwrap_or_default(), MAX_PROMPT)?;
    check_text("permission prompt", it.permission.as_ref().map_or("", |prompt| &prompt.action), MAX_ACTION)?;
    let mut facts = [&it.project, &it.created, &it.replied, &it.problem].into_iter().flatten().chain([&it.claim]);
    Ok(facts.try_for_each(|fact| check_text("fact of a report", fact, 4 * MAX_FACT))?)
}

fn take(tx: &mut Tx, call: &Call, it: &mut Amendment, progress: DispatchProgress) -> Result<()> {
    let Dispatch { request, status, session, .. } = &mut it.dispatch;
    let receipts = &mut status.receipts;
    for (receipt, evidence) in [(&mut receipts.created, &progress.created), (&mut receipts.replied, &progress.replied)]
    {
        if let Some(evidence) = evidence {
            receipt.get_or_insert(ReceiptEvidence { at: call.now, evidence: evidence.clone() });
        }
    }
    if let Some(native_id) = progress.native_id.as_ref().filter(|_| progress.created.is_some() && session.is_none()) {
        let known = discovery::adopt(tx, &it.device, &request.harness, native_id, call.now)?;
        let made = Session { folder: progress.project.clone().unwrap_or(known.folder), gone: false, ..known };
        store::session::save(tx, &made)?;
        *session = Some(made.id);
    }
    status.progress = progress;
    Ok(())
}
