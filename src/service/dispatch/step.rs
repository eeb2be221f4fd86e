//! What people, askers and time do to a dispatch once it is made.

use std::sync::Arc;

use super::amendment::Amendment;
use crate::api::{Code, DispatchStep, Error, PermissionAnswer, ReceiptEvidence, Result};
use crate::model::Time;
use crate::model::dispatch::DispatchRef;
use crate::model::dispatch::DispatchState::{Accepted, Cancelled, Uncertain};
use crate::model::session::SessionRef;
use crate::service::access::person_only;
use crate::service::{Call, Settings};
use crate::store::device::Device;
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::key::Credential;
use crate::store::{Tx, person};

const EXPIRED_AT_ONCE: u32 = 100;

pub fn take(tx: &mut Tx, call: &Call, id: DispatchRef, step: DispatchStep) -> Result<DispatchRef> {
    let mut amendment = Amendment::begin(tx, call, id)?;
    amendment.expire_if_lapsed();
    match step {
        DispatchStep::Cancel {} => cancel(call, &mut amendment),
        DispatchStep::Reconcile {} if amendment.dispatch.state() == Uncertain => amendment.dispatch.status.looks += 1,
        DispatchStep::Reconcile {} => {}
        DispatchStep::Answer { number, allow } => answer(call, &mut amendment, PermissionAnswer { number, allow })?,
        DispatchStep::Opened {} => {
            person_only(call, "confirm that a session is open")?;
            if amendment.dispatch.status.receipts.created.is_none() {
                return Err(wrong_state(&amendment.dispatch, "has no session to open"));
            }
            let evidence = format!("@{} confirmed it", call.caller.person.handle);
            amendment.dispatch.status.receipts.opened.get_or_insert(ReceiptEvidence { at: call.now, evidence });
        }
    }
    amendment.commit(tx).map(|dispatch| dispatch.id)
}

fn wrong_state(dispatch: &Dispatch, so: &str) -> Error {
    let id = dispatch.id;
    let state = dispatch.state();
    Error::new(Code::DispatchWrongState, format!("{id} is {state}, and {so}."), format!("aboard dispatch show {id}"))
}

/// Once a dispatch is claimed, only its device can say that it has stopped. If the device is out of reach, the
/// dispatch is given up on.
fn cancel(call: &Call, amendment: &mut Amendment) {
    let state = amendment.dispatch.state();
    let was_asked = amendment.dispatch.status.cancel;
    let is_beyond_reach = amendment.device.revoked || (was_asked && !amendment.device.is_fresh(call.now));
    if state == Accepted {
        amendment.end(Cancelled, "It was cancelled before its device claimed it. Nothing was started.");
    } else if state == Uncertain || (is_beyond_reach && !state.is_settled()) {
        amendment.end(Cancelled, "It was given up on, with no word from its device that it has stopped.");
    } else if is_beyond_reach {
        amendment.dispatch.status.progress.seated = false;
    }
    // A failure stays before its owner until they have seen it, whatever an agent does.
    amendment.dispatch.status.cancel |= call.caller.agent.is_none() || amendment.dispatch.status.progress.is_open();
}

fn answer(call: &Call, amendment: &mut Amendment, answer: PermissionAnswer) -> Result<()> {
    person_only(call, "answer a permission prompt")?;
    let id = amendment.dispatch.id;
    let device = &amendment.device.name;
    let status = &amendment.dispatch.status;
    match status.progress.permission.as_ref().filter(|prompt| prompt.number == answer.number) {
        None => Err(wrong_state(&amendment.dispatch, &format!("is not waiting at prompt {}", answer.number))),
        Some(prompt) if !prompt.remote => {
            let hint =
                format!("On {device}, run: aboard dispatch {} {id}", if answer.allow { "approve" } else { "deny" });
            Err(Error::new(Code::NotOnDevice, format!("{device} takes no answer to this from another machine."), hint))
        }
        Some(_) if status.answer.is_some_and(|given| given != answer) => {
            Err(wrong_state(&amendment.dispatch, "that prompt has been answered the other way"))
        }
        Some(_) => {
            amendment.dispatch.status.answer = Some(answer);
            Ok(())
        }
    }
}

/// Cancels one that is unclaimed.
pub(in crate::service) fn withdraw(tx: &mut Tx, call: &Call, id: DispatchRef, why: &str) -> Result<()> {
    let mut amendment = Amendment::begin(tx, call, id)?;
    amendment.end(Cancelled, why);
    amendment.commit(tx)?;
    Ok(())
}

/// For a device that can report no more.
pub(in crate::service) fn abandon(tx: &mut Tx, call: &Call, device: &Device) -> Result<()> {
    for open in dispatch::all(tx, Which::OpenOnDevice(device.id))? {
        let mut amendment = Amendment::begin(tx, call, open.id)?;
        match amendment.dispatch.state() {
            Accepted => amendment.end(Cancelled, "Its device was revoked. Nothing was started."),
            state if state.is_settled() => amendment.dispatch.status.progress.seated = false,
            _ => amendment.end(Uncertain, "Its device was revoked while it ran. Check there that it has stopped."),
        }
        amendment.commit(tx)?;
    }
    Ok(())
}

pub(in crate::service) fn note_opened(tx: &mut Tx, call: &Call, session: SessionRef, evidence: &str) -> Result<()> {
    let is_due =
        |dispatch: &Dispatch| dispatch.status.receipts.created.is_some() && dispatch.status.receipts.opened.is_none();
    for due in dispatch::all(tx, Which::OfSession(session))?.into_iter().filter(is_due) {
        let mut amendment = Amendment::begin(tx, call, due.id)?;
        amendment
            .dispatch
            .status
            .receipts
            .opened
            .get_or_insert(ReceiptEvidence { at: call.now, evidence: evidence.to_owned() });
        amendment.commit(tx)?;
    }
    Ok(())
}

/// Each expiry is recorded in the name of its device's owner.
pub fn sweep(tx: &mut Tx, settings: &Arc<Settings>, entropy: &str, now: Time) -> Result<()> {
    for lapsed in dispatch::page(tx, Which::ExpiredBy(now), None, EXPIRED_AT_ONCE)? {
        let caller = Credential::on_behalf_of_device(person::by_id(tx, lapsed.person)?);
        let call = Call { caller, now, settings: settings.clone(), entropy: entropy.to_owned(), is_borrowed: false };
        let mut amendment = Amendment::begin(tx, &call, lapsed.id)?;
        amendment.expire_if_lapsed();
        amendment.commit(tx)?;
    }
    Ok(())
}
