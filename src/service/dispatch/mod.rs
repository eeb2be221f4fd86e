//! Dispatches: requests that a device start or message a session. This file reads them.
//!
//! `admission` checks and makes one. `step` changes it for people and agents, and `progress` for its device. All three
//! work through one `Amendment`, whose commit appends the events and updates the task. The server only keeps the state:
//! it knows nothing of how a device starts a session.

pub mod admission;
mod amendment;
pub mod progress;
pub mod step;

use super::Call;
use super::access;
use super::gate::{Admitted, AnyMember};
use crate::api::{self, Code, DEFAULT_PAGE, DispatchFilter, Dispatches, Error, OneDispatch, Result};
use crate::model::Time;
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::service::input::page_size;
use crate::service::page::Page;
use crate::store::board::{self, Lock};
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::{Slot, Tx, device};

/// For the device's owner, and for the agent that asked for it.
fn is_callers(call: &Call, dispatch: &Dispatch) -> bool {
    dispatch.person == call.caller.person.id && call.agent().is_none_or(|agent| agent == dispatch.asker)
}

fn find(tx: &mut Tx, call: &Call, id: DispatchRef) -> Result<Dispatch> {
    let missing = || Error::new(Code::DispatchNotFound, format!("You have no dispatch {id}."), "aboard dispatch list");
    dispatch::find(tx, Which::One(id))?.filter(|found| is_callers(call, found)).ok_or_else(missing)
}

/// Whether the time to claim the dispatch has run out. The sweep records it as expired a little later.
fn has_lapsed(dispatch: &Dispatch, now: Time) -> bool {
    dispatch.state() == DispatchState::Accepted && dispatch.expires_at <= now
}

pub(super) fn view(tx: &mut Tx, now: Time, stored: Dispatch) -> Result<api::Dispatch> {
    let device = device::by_id(tx, stored.device, Lock::None)?;
    let has_lapsed = has_lapsed(&stored, now);
    let request = stored.request;
    let status = &stored.status;
    let progress = stored.status.progress.clone();
    Ok(api::Dispatch {
        id: stored.id,
        board: board::by_id(tx, stored.board, Lock::None)?.name,
        fresh: device.is_fresh(now),
        device: device.name,
        harness: request.harness,
        pending: progress.is_open() && (status.cancel || status.looks > progress.looks),
        project: progress.project.unwrap_or(request.project),
        by: request.by,
        by_rule: request.by_rule,
        agent: request.agent.map(|(_, name)| name),
        task: stored.task,
        prompt: request.brief.prompt,
        state: if has_lapsed { DispatchState::Expired } else { progress.state },
        state_at: if has_lapsed { stored.expires_at } else { status.state_at },
        expires_at: stored.expires_at,
        session: stored.session,
        native_id: progress.native_id.or(request.native_id),
        route: progress.route,
        reply: progress.reply,
        problem: match progress.state {
            DispatchState::Uncertain | DispatchState::Failed => progress.problem,
            _ => status.cancel_reason.clone().or(progress.problem),
        },
        // A prompt is withdrawn as soon as its dispatch is told to stop.
        permission: progress.permission.filter(|_| !status.cancel),
        answer: status.answer.map(|answer| answer.allow),
        seated: progress.seated,
        cost_micros: progress.cost_micros,
        receipts: stored.status.receipts,
    })
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyMember>, id: DispatchRef) -> Result<OneDispatch> {
    let found = find(tx, call, id)?;
    Ok(OneDispatch { dispatch: view(tx, call.now, found)? })
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, filter: DispatchFilter) -> Result<Page<Dispatches>> {
    let limit = page_size(filter.limit, DEFAULT_PAGE)?;
    let person = call.caller.person.id;
    let needs_board = filter.board.is_some() || filter.task.is_some();
    let access = needs_board.then(|| access::enter_own(tx, call, filter.board.as_ref(), Lock::None)).transpose()?;
    let which = match (access.map(|access| access.board.id), filter.task, call.agent()) {
        (Some(board), Some(task), _) => Which::OfTask(board, task),
        (_, _, Some(agent)) => Which::OfAsker(agent),
        (Some(board), ..) => Which::OfPersonOn(person, board),
        _ => Which::OfPerson(person),
    };
    // A task's dispatches may be several people's, and those of others are filtered out only after the query.
    let reach = if filter.task.is_some() { u32::MAX } else { limit + 1 };
    let mut found = dispatch::listed(tx, which, filter.after, reach, |stored| is_callers(call, stored))?;
    let more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let slots = Slot::map_all(found, |stored| view(tx, call.now, stored))?;
    Ok(Page { frame: Dispatches { dispatches: Vec::new(), more }, slots })
}
