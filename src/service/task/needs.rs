//! Dependencies: what blocks a task, and who is told when nothing does any more.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use super::notices::Notices;
use crate::api::{Code, Error, Result};
use crate::model::task::{TaskRef, TaskState};
use crate::model::{Seq, Time};
use crate::service::Call;
use crate::service::access::BoardAccess;
use crate::store::board::Board;
use crate::store::task::{self, Range, Task, Which};
use crate::store::{Tx, inbox};

pub(super) fn blockers(tx: &mut Tx, board: &Board, needs: &[TaskRef]) -> Result<Vec<TaskRef>> {
    let mut blockers = Vec::new();
    for &needed in needs {
        let (state, _) = task::outline(tx, board.id, needed)?.ok_or_else(|| super::missing(&board.name, needed))?;
        if !board.proceed_at.is_met_by(state) {
            blockers.push(needed);
        }
    }
    Ok(blockers)
}

/// Refuses needs that would close a cycle, and names the shortest.
pub(super) fn refuse_cycle(tx: &mut Tx, board: &Board, number: TaskRef, needs: &[TaskRef]) -> Result<()> {
    // A breadth-first search from the task, which notes how it reached each other.
    let mut needed_by: HashMap<TaskRef, TaskRef> = needs.iter().map(|needed| (*needed, number)).collect();
    let mut queue: VecDeque<TaskRef> = needs.iter().copied().collect();
    while !needed_by.contains_key(&number)
        && let Some(at) = queue.pop_front()
    {
        for needed in task::outline(tx, board.id, at)?.map(|(_, needs)| needs).unwrap_or_default() {
            if let Entry::Vacant(new) = needed_by.entry(needed) {
                new.insert(at);
                queue.push_back(needed);
            }
        }
    }
    let Some(&last) = needed_by.get(&number) else { return Ok(()) };
    let back = std::iter::successors(Some(last), |at| (*at != number).then(|| needed_by[at]));
    let mut cycle: Vec<String> = std::iter::once(number).chain(back).map(String::from).collect();
    cycle.reverse();
    let message = format!("That would make a cycle: {}.", cycle.join(" needs "));
    Err(Error::new(Code::DependencyCycle, message, format!("Leave one of these out: aboard task show {last}")))
}

/// Brings the tasks that need this one up to date with its state.
pub(super) fn update_dependants(
    tx: &mut Tx,
    board: &Board,
    needed: &Task,
    notices: &mut Notices,
    now: Time,
) -> Result<()> {
    let is_met = board.proceed_at.is_met_by(needed.state);
    for number in task::dependants(tx, board.id, needed.number)? {
        let Some(before) = task::find(tx, board.id, number)? else { continue };
        if before.blocked_by.contains(&needed.number) != is_met {
            continue;
        }
        let mut task = before.clone();
        task.blocked_by = blockers(tx, board, &task.needs)?;
        if task.is_ready() != before.is_ready() {
            inbox::withdraw_lapsed(tx, board.id, number)?;
        }
        note_unblocked(&mut task, &before, notices, now);
        task::save(tx, &task, Some(&before))?;
    }
    Ok(())
}

/// If the task was blocked and no longer is, wakes whoever should start on it.
pub(super) fn note_unblocked(task: &mut Task, before: &Task, notices: &mut Notices, now: Time) {
    if before.blocked_by.is_empty() || !task.blocked_by.is_empty() || task.state == TaskState::Reported {
        return;
    }
    task.heard_at = now;
    let number = task.number;
    let members_on_task = task.owner.map_or_else(|| task.assignees.clone(), |owner| vec![owner]);
    for member in &members_on_task {
        notices.summon(*member, number, format!("{number} is no longer blocked."));
    }
    if members_on_task.is_empty() {
        notices.summon_agent(task.creator, number, format!("{number} is no longer blocked, and nobody is assigned."));
    }
}

/// After a board has changed how far a task must be for those that need it.
pub(in crate::service) fn update_all_dependants(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    seq: Seq,
) -> Result<()> {
    let mut notices = Notices::default();
    for reported in task::numbers(tx, access.board.id, &Range::oldest(Which::In(TaskState::Reported), u32::MAX))? {
        let Some(reported) = task::find(tx, access.board.id, reported)? else { continue };
        update_dependants(tx, &access.board, &reported, &mut notices, call.now)?;
    }
    notices.send(tx, call, access, true, seq)
}
