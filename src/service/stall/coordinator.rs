//! Telling a coordinator of a stall, which gives it the chance to settle that before a person is troubled.

use std::time::Duration;

use super::agent::Agent;
use super::{Kind, Stall, idle_after};
use crate::api::{EventPayload, Result, Scope, StallCause};
use crate::model::task::listed;
use crate::model::time::brief;
use crate::model::wake::{Presence, Weight};
use crate::model::{Name, Time};
use crate::service::access::BoardAccess;
use crate::service::inbox::{self, NewNotice};
use crate::service::{Sweep, record};
use crate::store::agent::Member;
use crate::store::board::{self, Board, Lock};
use crate::store::stall::{self, Told};
use crate::store::task::Task;
use crate::store::{self, BoardId, Tx, grant};

/// After this many stalls of one task, the person is told at once. So nudging and stalling cannot go on for ever.
const MOST_TELLINGS: u32 = 3;
/// The person is not kept waiting for longer than a few sweeps take.
const TOLD_WITHIN: Duration = Duration::from_secs(45);

/// Whose turn it is to deal with a stall.
pub(in crate::service) enum Turn {
    Coordinators,
    /// With the coordinator that has had its chance, if one has.
    Persons(Option<Name>),
}

pub(in crate::service) fn whose_turn(tx: &mut Tx, board: &Board, stall: &Stall, now: Time) -> Result<Turn> {
    let Some(task) = &stall.task else { return Ok(Turn::Persons(None)) };
    Ok(match stall::told(tx, task)?.filter(|told| told.at >= stall.since) {
        Some(told) if now < told.at + idle_after(board) => Turn::Coordinators,
        Some(told) => Turn::Persons(Some(told.coordinator)),
        None if now < stall.due_at(board) + TOLD_WITHIN && yet_to_tell(tx, board, stall, now)?.is_some() => {
            Turn::Coordinators
        }
        None => Turn::Persons(None),
    })
}

/// The boards on which a coordinator is to be told something. Nearly always there are none, so this only reads.
pub fn boards_to_tell(tx: &mut Tx, now: Time) -> Result<Vec<Board>> {
    let mut boards = Vec::new();
    for id in stall::boards_with_granted_agents(tx)? {
        let board = board::by_id(tx, id, Lock::None)?;
        if !untold(tx, &board, now)?.is_empty() {
            boards.push(board);
        }
    }
    Ok(boards)
}

pub fn tell_on(tx: &mut Tx, sweep: &Sweep, id: BoardId) -> Result<()> {
    let mut board = board::by_id(tx, id, Lock::Take)?;
    for (stall, coordinator) in untold(tx, &board, sweep.now)? {
        let mut access = BoardAccess { board, me: coordinator };
        tell(tx, sweep, &mut access, &stall)?;
        board = access.board;
    }
    Ok(())
}

fn untold(tx: &mut Tx, board: &Board, now: Time) -> Result<Vec<(Stall, Member)>> {
    let mut untold = Vec::new();
    if board.archived || board.paused {
        return Ok(untold);
    }
    for stall in super::find(tx, board, now)? {
        // By then it is on the person's list, and must not leave that while it lasts.
        let is_too_late = now >= stall.due_at(board) + TOLD_WITHIN;
        if !is_too_late && let Some(coordinator) = yet_to_tell(tx, board, &stall, now)? {
            untold.push((stall, coordinator));
        }
    }
    Ok(untold)
}

/// None if the stall is for the person alone, or if a coordinator was told and the task has not moved since.
fn yet_to_tell(tx: &mut Tx, board: &Board, stall: &Stall, now: Time) -> Result<Option<Member>> {
    let is_at_terminal = matches!(stall.kind, Kind::Stalled(StallCause::Question | StallCause::Menu));
    let Some(task) = stall.task.as_ref().filter(|_| !board.paused && !is_at_terminal) else { return Ok(None) };
    let has_had_its_chance =
        |told: Told| told.at >= stall.since || told.task_seq == task.seq || told.count >= MOST_TELLINGS;
    if stall::told(tx, task)?.is_some_and(has_had_its_chance) {
        return Ok(None);
    }
    let stalled = stall.agent.as_ref().map(|agent| agent.member.id);
    let mut able = coordinators(tx, board, task, now)?;
    able.retain(|member| Some(member.id) != stalled);
    Ok(able.into_iter().max_by_key(|member| task.assigner == Some(member.id)))
}

/// The agents that have a grant to assign the task, and that a notice would wake.
fn coordinators(tx: &mut Tx, board: &Board, task: &Task, now: Time) -> Result<Vec<Member>> {
    let mut found = Vec::new();
    for (id, grant) in grant::on_board(tx, board, now)? {
        let is_for_task = grant.tasks.contains(&task.number) || (grant.tasks.is_empty() && grant.sessions.is_empty());
        if !grant.confirmed || !is_for_task || !grant.scopes.contains(&Scope::Assign) {
            continue;
        }
        let member = store::agent::by_id(tx, id)?;
        let agent = Agent::read(tx, member)?;
        let is_there = agent.is_resting(now) || agent.member.presence(now) == Presence::Working;
        if is_there && agent.failing_since(now).is_none() && agent.member.mode.wakes_for(Weight::Concerns) {
            found.push(agent.member);
        }
    }
    Ok(found)
}

/// `access.me` is the coordinator. The notice holds names and numbers, and none of the stalled agent's words.
fn tell(tx: &mut Tx, sweep: &Sweep, access: &mut BoardAccess, stall: &Stall) -> Result<()> {
    let Some(task) = &stall.task else { return Ok(()) };
    let call = sweep.on_behalf_of(tx, access.me.person)?;
    let what = describe(stall);
    let seq = record::append(tx, &call, access, &EventPayload::Stall { task: task.number, what: what.clone() })?;
    let wait = brief(idle_after(&access.board));
    let text =
        format!("{} stands still: {what}. If you do not get it moving within {wait}, a person is told.", task.number);
    let notice = NewNotice { text: &text, task: Some(task.number), is_quiet: false, lapses: true, quote: None };
    inbox::tell(tx, &access.me, seq, Weight::Concerns, Time(0), notice)?;
    let count = stall::told(tx, task)?.map_or(0, |told| told.count) + 1;
    stall::note_told(tx, task, &Told { coordinator: access.me.name.clone(), at: sweep.now, task_seq: task.seq, count })
}

fn describe(stall: &Stall) -> String {
    let agent = stall.agent.as_ref().map(|agent| format!("@{}", agent.member.name));
    match (&stall.kind, agent) {
        (Kind::Blocked(cancelled), _) => format!("it needs what was cancelled: {}", listed(cancelled)),
        (_, None) => "nobody has claimed it, and no worker has a session".to_owned(),
        (Kind::Unclaimed { .. }, Some(agent)) => format!("nobody has claimed it, and {agent} is idle"),
        (Kind::Stalled(cause), Some(agent)) => format!("{agent} {}", cause.phrase()),
        (Kind::Limited, Some(agent)) => format!("the model calls of {agent} are failing"),
        (Kind::Exited, Some(agent)) => format!("the session of {agent} has ended"),
    }
}
