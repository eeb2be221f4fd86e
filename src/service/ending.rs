//! How things end. Each function here is the one path for its kind of thing, and ends all that hangs on it.
//!
//! ```text
//! person ──> credentials ──> tokens: their agents' seats
//!    │            └────────> devices ──> rules, captures, dispatches
//!    └──> place on each board ──> rules there, agents ──> dispatches, and a dispatched agent's tasks
//! task ──> dispatches ──> the agent that a dispatch made
//! ```
//!
//! None of them checks who asks: the use case that calls it has. Each is harmless to repeat.

use super::access::BoardAccess;
use super::task::revision::Revision;
use super::{Call, Sweep, dispatch, handoff, history, lock_queue, membership, record, seat};
use crate::api::{EventPayload, MemberId, Result, TaskAction};
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::model::task::TaskState;
use crate::store::agent::Member;
use crate::store::board::Lock;
use crate::store::device::Device;
use crate::store::dispatch::{Dispatch, Which};
use crate::store::key::CredentialId;
use crate::store::task::{Range, Task};
use crate::store::{self, PersonId, Tx};

/// Revokes a credential, and the tokens, devices and browser sessions that were made with it.
pub(super) fn credential(tx: &mut Tx, call: &Call, id: CredentialId) -> Result<()> {
    for (revoked, agent) in store::key::revoke(tx, id)? {
        if let Some(agent) = agent {
            vacate_if_tokenless(tx, call, agent)?;
        } else if let Some(found) = store::device::by_credential(tx, revoked)? {
            device(tx, call, &found)?;
        }
    }
    Ok(())
}

fn vacate_if_tokenless(tx: &mut Tx, call: &Call, agent: MemberId) -> Result<()> {
    if store::key::has_token(tx, agent)? {
        return Ok(());
    }
    let found = store::agent::by_id(tx, agent)?;
    let mut member = seat::locked(tx, &found)?;
    seat::vacate(tx, &mut member, call.now)
}

/// For a device whose credential has ended, and which can therefore report no more.
pub(super) fn device(tx: &mut Tx, call: &Call, device: &Device) -> Result<()> {
    tx.announce(device.change());
    store::device::delete_rules(tx, device.id, None)?;
    store::session::mark_gone(tx, device.id, "revoked", call.now)?;
    history::give_up(tx, device)?;
    for open in store::dispatch::all(tx, Which::OpenOnDevice(device.id))? {
        dispatch::step::abandon(tx, call, open.id)?;
    }
    Ok(())
}

/// Takes a person off the server. What they posted stays.
pub(super) fn person(tx: &mut Tx, call: &Call, id: PersonId) -> Result<()> {
    // First, so that their dispatches are ended and not left for them to look into.
    store::person::remove(tx, id)?;
    store::person_invite::delete_made_by(tx, id)?;
    for (key, _) in store::key::keys(tx, id)? {
        credential(tx, call, key)?;
    }
    for found in store::device::of_person(tx, id)? {
        device(tx, call, &found)?;
    }
    for board in store::board::of_person(tx, id)? {
        let board = store::board::by_id(tx, board.id, Lock::Take)?;
        if let Some(member) = store::agent::person_on(tx, board.id, id)? {
            let mut access = BoardAccess { me: Member::visitor(board.id, &call.caller.person), board };
            person_on_board(tx, call, &mut access, member)?;
        }
    }
    Ok(())
}

/// Takes a person off a board. If they were its only owner, whoever has been there longest is next.
pub(super) fn person_on_board(tx: &mut Tx, call: &Call, access: &mut BoardAccess, member: Member) -> Result<()> {
    let person = member.person;
    for found in store::device::of_person(tx, person)? {
        store::device::delete_rules(tx, found.id, Some(access.board.id))?;
        tx.announce(found.change());
    }
    stop_dispatches(tx, call, access, "Its device's owner left the board.", |open| open.person == person)?;
    let (theirs, others): (Vec<_>, Vec<_>) =
        store::agent::on_board(tx, access.board.id)?.into_iter().partition(|other| other.person == person);
    for found in theirs.iter().filter(|found| found.is_agent()) {
        agent(tx, call, access, found.id)?;
    }
    let member = Member { removed: true, owns_board: false, ..member };
    store::agent::update_settings(tx, &member)?;
    record::append(tx, call, access, &EventPayload::PersonRemoved { handle: member.name })?;
    let is_orphan = !others.iter().any(|other| other.owns_board);
    match others.into_iter().find(|other| is_orphan && !other.is_agent()) {
        Some(heir) => membership::set_owner(tx, call, access, heir, true),
        None => Ok(()),
    }
}

/// Takes an agent off its board.
///
/// If a dispatch made it, its tasks are open again. Any other agent keeps its tasks, which are then flagged as stale,
/// since a person should see how far it had got.
pub(super) fn agent(tx: &mut Tx, call: &Call, access: &mut BoardAccess, id: MemberId) -> Result<Member> {
    let mut member = store::agent::by_id(tx, id)?;
    if !member.removed {
        seat::vacate(tx, &mut member, call.now)?;
        member.removed = true;
        store::agent::update_settings(tx, &member)?;
        store::key::revoke_tokens(tx, member.person, id)?;
        store::device::announce_work(tx, member.board)?;
        record::append(tx, call, access, &EventPayload::AgentRemoved { name: member.name.clone() })?;
    }
    stop_dispatches(tx, call, access, "Its agent was removed.", |open| open.agent() == Some(id))?;
    let is_unclaimed_request = |open: &Dispatch| open.asker == id && open.state() == DispatchState::Accepted;
    stop_dispatches(tx, call, access, "The agent that asked for it was removed.", is_unclaimed_request)?;
    if let Some(made_by) = store::dispatch::find(tx, Which::ThatMade(id))? {
        free_tasks(tx, call, access, &member, made_by.id)?;
    }
    Ok(member)
}

fn free_tasks(tx: &mut Tx, call: &Call, access: &mut BoardAccess, agent: &Member, dispatch: DispatchRef) -> Result<()> {
    let range = Range { of: Some(agent.id), ..Range::oldest(store::task::Which::Live, u32::MAX) };
    let held = store::task::page(tx, agent.board, &range)?;
    // A report stands, whatever has become of its author.
    for task in held.into_iter().filter(|task| task.state != TaskState::Reported) {
        let was_offered_to_it = handoff::named_successor(tx, access, &task)?.as_ref() == Some(&agent.name);
        let mut revision = Revision::of(call, access.clone(), task).automatic();
        revision.task.assignees.retain(|assignee| *assignee != agent.id);
        revision.task.offered &= !was_offered_to_it;
        if revision.task.owner == Some(agent.id) {
            revision.free();
        }
        revision.commit(tx, TaskAction::Recall { dispatch })?;
        access.read_board_again(tx)?;
    }
    Ok(())
}

/// Stops the dispatches that a change to a task has left with nothing to do. A dispatched session takes no notice in
/// the middle of a turn, so telling its agent would not stop it.
pub(super) fn work_on_task(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    before: &Task,
    after: &Task,
) -> Result<()> {
    let number = after.number;
    let actor = access.me.id;
    let still_on_it = after.owner_and_assignees();
    let mut taken_off = before.owner_and_assignees();
    taken_off.retain(|member| *member != actor && !still_on_it.contains(member));
    // An agent that was dispatched for no task may have claimed this one by itself.
    let loser = before.owner.filter(|owner| before.state == TaskState::Active && *owner != actor);
    let has_claimed_it = |open: &Dispatch| loser.is_some() && open.agent() == loser;
    let is_for_task = |open: &Dispatch| open.task.map_or_else(|| has_claimed_it(open), |task| task == number);
    if after.state == TaskState::Cancelled && before.state != TaskState::Cancelled {
        stop_dispatches(tx, call, access, &format!("{number} was cancelled."), is_for_task)?;
    } else if !taken_off.is_empty() {
        let has_lost_it = |open: &Dispatch| is_for_task(open) && open.agent().is_some_and(|id| taken_off.contains(&id));
        stop_dispatches(tx, call, access, &format!("{number} was taken off its agent."), has_lost_it)?;
    }
    Ok(())
}

/// Stops some of a board's open dispatches. `why` is a whole sentence.
pub(super) fn stop_dispatches(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    why: &str,
    is_meant: impl Fn(&Dispatch) -> bool,
) -> Result<()> {
    for open in store::dispatch::all(tx, Which::OpenOnBoard(access.board.id))?.into_iter().filter(is_meant) {
        dispatch::step::stop(tx, call, open.id, why)?;
        access.read_board_again(tx)?;
    }
    Ok(())
}

/// Ends what has expired. Each event is recorded in the name of the person whose thing it was.
pub fn sweep(tx: &mut Tx, sweep: &Sweep) -> Result<()> {
    for (id, owner) in store::key::expired(tx, sweep.now)? {
        let call = sweep.on_behalf_of(tx, owner)?;
        credential(tx, &call, id)?;
    }
    // The first release left a device's dispatches open when its key or its person ended.
    for open in store::dispatch::all(tx, Which::OnRevokedDevice)? {
        let awaits_owner = open.state() == DispatchState::Uncertain && !store::person::is_removed(tx, open.person)?;
        if !awaits_owner {
            let call = sweep.on_behalf_of(tx, open.person)?;
            let found = store::device::by_id(tx, open.device, Lock::None)?;
            device(tx, &call, &found)?;
        }
    }
    lock_queue::sweep(tx, sweep)?;
    dispatch::step::expire_unclaimed(tx, sweep)
}
