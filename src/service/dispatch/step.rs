//! What people, askers and time do to a dispatch once it is made.

use super::amendment::Amendment;
use crate::api::{Code, DispatchStep, Error, PermissionAnswer, ReceiptEvidence, Result};
use crate::model::dispatch::DispatchRef;
use crate::model::dispatch::DispatchState::{Accepted, Cancelled, Uncertain};
use crate::model::session::SessionRef;
use crate::model::task::{RETRACTED, TaskRef};
use crate::service::access::BoardAccess;
use crate::service::gate::{Admitted, AnyMember, AnyPerson};
use crate::service::{Call, Sweep};
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::{Tx, person};

const EXPIRED_AT_ONCE: u32 = 100;

pub fn take(tx: &mut Tx, call: &Admitted<AnyMember>, id: DispatchRef, step: DispatchStep) -> Result<DispatchRef> {
    let mut amendment = Amendment::begin(tx, call, id)?;
    amendment.expire_if_lapsed();
    match step {
        DispatchStep::Cancel {} => cancel(call, &mut amendment),
        DispatchStep::Reconcile {} if amendment.dispatch.state() == Uncertain => amendment.dispatch.status.looks += 1,
        DispatchStep::Reconcile {} => {}
        DispatchStep::Answer { number, allow } => answer(call, &mut amendment, PermissionAnswer { number, allow })?,
        DispatchStep::Opened {} => {
            call.require::<AnyPerson>("confirm that a session is open")?;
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
    let state = dispatch.state().phrase();
    Error::new(Code::DispatchWrongState, format!("{id} {state}, and {so}."), format!("aboard dispatch show {id}"))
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
    amendment.dispatch.status.cancel |= call.agent().is_none() || amendment.dispatch.status.progress.is_open();
}

fn answer(call: &Call, amendment: &mut Amendment, answer: PermissionAnswer) -> Result<()> {
    call.require::<AnyPerson>("answer a permission prompt")?;
    let id = amendment.dispatch.id;
    let device = &amendment.device.name;
    let status = &amendment.dispatch.status;
    match status.progress.permission.as_ref().filter(|prompt| prompt.number == answer.number && !status.cancel) {
        None => Err(wrong_state(&amendment.dispatch, &format!("is not waiting at prompt {}", answer.number))),
        Some(prompt) if !prompt.remote => {
            let verb = if answer.allow { "approve" } else { "deny" };
            let hint = format!(
                "On {device}, run: aboard {verb} {id}.{}. To answer later prompts from anywhere, allow the project \
                 there with --remote-approvals.",
                answer.number
            );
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

/// Ends one that is unclaimed, and has the device stop any other.
pub(in crate::service) fn stop(tx: &mut Tx, call: &Call, id: DispatchRef, why: &str) -> Result<()> {
    let mut amendment = Amendment::begin_as_consequence(tx, call, id)?;
    let status = &mut amendment.dispatch.status;
    if status.cancel || !status.progress.is_open() {
        return Ok(());
    }
    if status.progress.state == Accepted {
        amendment.end(Cancelled, &format!("{why} Nothing was started."));
    } else {
        status.cancel = true;
        status.cancel_reason = Some(why.to_owned());
    }
    amendment.commit(tx).map(drop)
}

/// For one whose device can report no more.
pub(in crate::service) fn abandon(tx: &mut Tx, call: &Call, id: DispatchRef) -> Result<()> {
    let mut amendment = Amendment::begin_as_consequence(tx, call, id)?;
    let is_owner_removed = person::is_removed(tx, amendment.dispatch.person)?;
    match amendment.dispatch.state() {
        _ if !amendment.dispatch.status.progress.is_open() => return Ok(()),
        Accepted => amendment.end(Cancelled, "Its device was revoked. Nothing was started."),
        state if state.is_settled() => amendment.end(state, "Its device was revoked, so it takes no more messages."),
        _ if is_owner_removed => amendment.end(Cancelled, "Its device's owner was removed while it ran."),
        _ => amendment.end(Uncertain, "Its device was revoked while it ran. Check there that it has stopped."),
    }
    amendment.commit(tx).map(drop)
}

/// Erases a retracted handoff from the dispatch that had it as its prompt. That is not started if it has not been yet.
pub(in crate::service) fn retract_prompt(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    task: TaskRef,
    text: &str,
) -> Result<()> {
    for mut found in dispatch::all(tx, Which::OfTask(access.board.id, task))? {
        if found.request.brief.prompt != text {
            continue;
        }
        found.request.brief.prompt = RETRACTED.to_owned();
        // The text could be guessed from its hash.
        found.request.fingerprint.clear();
        dispatch::replace_request(tx, found.id, &found.request)?;
        if found.state() == Accepted {
            stop(tx, call, found.id, "Its prompt was retracted.")?;
        }
    }
    access.read_board_again(tx)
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

pub(in crate::service) fn expire_unclaimed(tx: &mut Tx, sweep: &Sweep) -> Result<()> {
    let all_lapsed = dispatch::page(tx, Which::ExpiredBy(sweep.now), None, EXPIRED_AT_ONCE)?;
    crate::service::seat::lock_boards(tx, all_lapsed.iter().map(|lapsed| lapsed.board))?;
    for lapsed in all_lapsed {
        let call = sweep.on_behalf_of(tx, lapsed.person)?;
        let mut amendment = Amendment::begin(tx, &call, lapsed.id)?;
        amendment.expire_if_lapsed();
        amendment.commit(tx)?;
    }
    Ok(())
}
