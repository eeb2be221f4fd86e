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
use crate::store::key::{Credential, CredentialId};
use crate::store::{Tx, person};

const EXPIRED_AT_ONCE: u32 = 100;

pub fn take(tx: &mut Tx, call: &Call, id: DispatchRef, step: DispatchStep) -> Result<DispatchRef> {
    let mut it = Amendment::begin(tx, call, id)?;
    it.expire_if_lapsed();
    match step {
        DispatchStep::Cancel {} => cancel(call, &mut it),
        DispatchStep::Reconcile {} if it.dispatch.state() == Uncertain => it.dispatch.status.looks += 1,
        DispatchStep::Reconcile {} => {}
        DispatchStep::Answer { number, allow } => answer(call, &mut it, PermissionAnswer { number, allow })?,
        DispatchStep::Opened {} => {
            person_only(call, "confirm that a session is open")?;
            if it.dispatch.status.receipts.created.is_none() {
                return Err(wrong_state(&it.dispatch, "has no session to open"));
            }
            let evidence = format!("@{} confirmed it", call.caller.person.handle);
            it.dispatch.status.receipts.opened.get_or_insert(ReceiptEvidence { at: call.now, evidence });
        }
    }
    it.commit(tx).map(|it| it.id)
}

fn wrong_state(dispatch: &Dispatch, so: &str) -> Error {
    let (id, state) = (dispatch.id, dispatch.state());
    Error::new(Code::DispatchWrongState, format!("{id} is {state}, and {so}."), format!("aboard dispatch show {id}"))
}

/// Once it is claimed, only its device can say that it has stopped. One that cannot is given up on.
fn cancel(call: &Call, it: &mut Amendment) {
    let (state, was_asked) = (it.dispatch.state(), it.dispatch.status.cancel);
    let is_beyond_reach = it.device.revoked || (was_asked && !it.device.is_fresh(call.now));
    if state == Accepted {
        it.end(Cancelled, "It was cancelled before its device claimed it. Nothing was started.");
    } else if state == Uncertain || (is_beyond_reach && !state.is_settled()) {
        it.end(Cancelled, "It was given up on, with no word from its device that it has stopped.");
    } else if is_beyond_reach {
        it.dispatch.status.progress.seated = false;
    }
    // A failure stays before its owner until they have seen it, whatever an agent does.
    it.dispatch.status.cancel |= call.caller.agent.is_none() || it.dispatch.status.progress.is_open();
}

fn answer(call: &Call, it: &mut Amendment, answer: PermissionAnswer) -> Result<()> {
    person_only(call, "answer a permission prompt")?;
    let (id, device, status) = (it.dispatch.id, &it.device.name, &it.dispatch.status);
    match status.progress.permission.as_ref().filter(|prompt| prompt.number == answer.number) {
        None => Err(wrong_state(&it.dispatch, &format!("is not waiting at prompt {}", answer.number))),
        Some(prompt) if !prompt.remote => {
            let hint =
                format!("On {device}, run: aboard dispatch {} {id}", if answer.allow { "approve" } else { "deny" });
            Err(Error::new(Code::NotOnDevice, format!("{device} takes no answer to this from another machine."), hint))
        }
        Some(_) if status.answer.is_some_and(|given| given != answer) => {
            Err(wrong_state(&it.dispatch, "that prompt has been answered the other way"))
        }
        Some(_) => {
            it.dispatch.status.answer = Some(answer);
            Ok(())
        }
    }
}

/// Cancels one that is unclaimed.
pub(in crate::service) fn withdraw(tx: &mut Tx, call: &Call, id: DispatchRef, why: &str) -> Result<()> {
    let mut it = Amendment::begin(tx, call, id)?;
    it.end(Cancelled, why);
    it.commit(tx).map(drop)
}

/// For a device that can report no more.
pub(in crate::service) fn abandon(tx: &mut Tx, call: &Call, device: &Device) -> Result<()> {
    for open in dispatch::all(tx, Which::OpenOnDevice(device.id))? {
        let mut it = Amendment::begin(tx, call, open.id)?;
        match it.dispatch.state() {
            Accepted => it.end(Cancelled, "Its device was revoked. Nothing was started."),
            state if state.is_settled() => it.dispatch.status.progress.seated = false,
            _ => it.end(Uncertain, "Its device was revoked while it ran. Check there that it has stopped."),
        }
        it.commit(tx)?;
    }
    Ok(())
}

pub(in crate::service) fn note_opened(tx: &mut Tx, call: &Call, session: SessionRef, evidence: &str) -> Result<()> {
    let is_due = |it: &Dispatch| it.status.receipts.created.is_some() && it.status.receipts.opened.is_none();
    for due in dispatch::all(tx, Which::OfSession(session))?.into_iter().filter(is_due) {
        let mut it = Amendment::begin(tx, call, due.id)?;
        it.dispatch
            .status
            .receipts
            .opened
            .get_or_insert(ReceiptEvidence { at: call.now, evidence: evidence.to_owned() });
        it.commit(tx)?;
    }
    Ok(())
}

/// Each expiry is recorded in the name of its device's owner.
pub fn sweep(tx: &mut Tx, settings: &Arc<Settings>, entropy: &str, now: Time) -> Result<()> {
    for lapsed in dispatch::page(tx, Which::ExpiredBy(now), None, EXPIRED_AT_ONCE)? {
        let caller = Credential {
            id: CredentialId::NONE,
            person: person::by_id(tx, lapsed.person)?,
            agent: None,
            name: None,
            expires_at: None,
        };
        let call = Call { caller, now, settings: settings.clone(), entropy: entropy.to_owned(), is_borrowed: false };
        let mut it = Amendment::begin(tx, &call, lapsed.id)?;
        it.expire_if_lapsed();
        it.commit(tx)?;
    }
    Ok(())
}
