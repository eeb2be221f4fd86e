//! Tasks. This file and `list` read them.
//!
//! `draft` writes and edits a task, and `step` moves it through its states. Both work through one `Revision`, whose
//! commit appends the event, has `needs` update the tasks that depend on it, and sends the `notices`. Nothing else
//! saves a change that the record should hold. `log` shows a task's events as lines of its history.

pub mod code;
pub mod draft;
mod list;
pub(super) mod log;
mod needs;
mod notices;
pub mod retraction;
pub(super) mod revision;
mod seen;
pub mod step;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

pub use self::list::{list, one};
pub(super) use self::needs::update_all_dependants;
use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use crate::api::{self, Code, Editor, Error, Evidence, HeldTask, LogPage, MemberId, Result, TaskPage, TaskSummary};
use crate::model::message::Sender;
use crate::model::task::{Stale, StaleReason, TaskRef, TaskState};
use crate::model::wake::Presence;
use crate::model::{Name, Seq, Time};
use crate::store::agent::{self, Member};
use crate::store::board::Lock;
use crate::store::task::{self, Range, Task, Which};
use crate::store::{Tx, person, record};

const LOG_PAGE: u32 = 50;
const DEPENDANTS_LISTED: usize = 200;
const HELD_LISTED: u32 = 8;

pub(super) fn missing(board: &Name, task: TaskRef) -> Error {
    let hint = format!("aboard task list --all --board {board}");
    Error::new(Code::TaskNotFound, format!("There is no task {task} on {board}."), hint)
}

pub(super) fn find(tx: &mut Tx, access: &BoardAccess, number: TaskRef) -> Result<Task> {
    task::find(tx, access.board.id, number)?.ok_or_else(|| missing(&access.board.name, number))
}

pub(super) fn summary(tx: &mut Tx, access: &BoardAccess, number: TaskRef) -> Result<TaskSummary> {
    let task = find(tx, access, number)?;
    let sender = Viewer::new(access, task.created_at).sender(tx, Some(task.creator))?;
    Ok(TaskSummary { task: number, ready: task.is_ready(), state: task.state, title: task.title, sender: Some(sender) })
}

/// Shows tasks to one reader, and looks each member up once.
pub(super) struct Viewer<'a> {
    access: &'a BoardAccess,
    now: Time,
    members: HashMap<MemberId, Member>,
}

impl<'a> Viewer<'a> {
    pub fn new(access: &'a BoardAccess, now: Time) -> Viewer<'a> {
        Viewer { access, now, members: HashMap::new() }
    }

    pub fn member(&mut self, tx: &mut Tx, id: MemberId) -> Result<&Member> {
        Ok(match self.members.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(agent::by_id(tx, id)?),
        })
    }

    fn name(&mut self, tx: &mut Tx, id: MemberId) -> Result<Name> {
        Ok(self.member(tx, id)?.name.clone())
    }

    /// Who the author of some text is to the reader.
    fn sender(&mut self, tx: &mut Tx, author: Option<MemberId>) -> Result<Sender> {
        let access = self.access;
        Ok(access.sender(author.map(|id| self.member(tx, id)).transpose()?))
    }

    pub fn view_by_number(&mut self, tx: &mut Tx, number: TaskRef) -> Result<api::Task> {
        let task = find(tx, self.access, number)?;
        self.view(tx, task)
    }

    pub fn view(&mut self, tx: &mut Tx, task: Task) -> Result<api::Task> {
        let access = self.access;
        let stale = self.stale(tx, &task)?;
        let ready = task.is_ready();
        // An approval holds the handle of its time, and the person may have been renamed since.
        let approvers = task.approvals.iter().map(|(id, _)| Ok(person::by_id(tx, *id)?.handle));
        let approved_for = approvers.collect::<Result<_>>()?;
        let mut editors = Vec::new();
        for id in task.editors {
            editors.push(Editor { name: self.name(tx, id)?, sender: self.sender(tx, Some(id))? });
        }
        let mut evidence = Vec::new();
        for link in task.links {
            evidence.push(Evidence { sender: Some(self.sender(tx, link.linker)?), ..link.evidence });
        }
        Ok(api::Task {
            sender: self.sender(tx, Some(task.creator))?,
            creator: self.name(tx, task.creator)?,
            editors,
            report_sender: task.report.as_ref().map(|_| self.sender(tx, task.owner)).transpose()?,
            owner: task.owner.map(|id| self.name(tx, id)).transpose()?,
            assignees: task.assignees.iter().map(|id| self.name(tx, *id)).collect::<Result<_>>()?,
            ready,
            stale,
            task: task.number,
            board: access.board.name.clone(),
            title: task.title,
            goal: task.goal,
            acceptance: task.acceptance,
            state: task.state,
            sessions: task.sessions,
            approved_for,
            needs: task.needs,
            blocked_by: task.blocked_by,
            evidence,
            report: task.report,
            code: task.code,
            merged: task.merged,
            merge_request: task.merge_request.map(|stored| code::request_for(&access.me, stored)),
            priority: task.priority,
            handoff: task.handoff,
            created_at: task.created_at,
            updated_at: task.updated_at,
            seq: task.seq,
        })
    }

    pub fn stale(&mut self, tx: &mut Tx, task: &Task) -> Result<Option<Stale>> {
        let now = self.now;
        let is_owned = task.state == TaskState::Active;
        let members_on_task = match task.owner {
            Some(owner) if is_owned => vec![owner],
            _ if task.is_ready() && !task.assignees.is_empty() => task.assignees.clone(),
            _ => return Ok(None),
        };
        let mut away_since = Some(Time(0));
        let mut all_removed = true;
        for id in members_on_task {
            let member = self.member(tx, id)?;
            // A script never has a session, so only its silence tells.
            let has_sessions = member.is_agent() && (member.generation > 0 || !is_owned);
            let is_away = member.removed || (has_sessions && member.presence(now) == Presence::NoSession);
            let left = member.presence_at.max(member.alive_until);
            away_since = away_since.filter(|_| is_away).map(|since| since.max(left));
            all_removed &= member.removed;
        }
        if all_removed {
            return Ok(away_since.map(|since| Stale { reason: StaleReason::Gone, since: since.max(task.heard_at) }));
        }
        let limit = Duration::from_secs(self.access.board.stale_seconds.into());
        Ok(Stale::of(task.heard_at, away_since, is_owned, limit, now))
    }
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, number: TaskRef, page: LogPage) -> Result<TaskPage> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let task = find(tx, &access, number)?;
    let mut viewer = Viewer::new(&access, call.now);
    let mut log = Vec::new();
    for row in record::of_task(tx, &access.board, number, page.before.unwrap_or(Seq::MAX), LOG_PAGE)?.into_iter().rev()
    {
        log.extend(log::entry(row.event, viewer.sender(tx, row.actor)?));
    }
    let dependencies = task.needs.iter().map(|needed| summary(tx, &access, *needed)).collect::<Result<_>>()?;
    let waiting = task::dependants(tx, access.board.id, number)?.into_iter().take(DEPENDANTS_LISTED);
    let dependants = waiting.map(|dependant| summary(tx, &access, dependant)).collect::<Result<_>>()?;
    Ok(TaskPage { task: viewer.view(tx, task)?, log, dependencies, dependants })
}

/// What a member owns, or has been assigned and nobody has claimed.
pub(super) fn held(tx: &mut Tx, member: &Member) -> Result<Vec<HeldTask>> {
    let mut held = Vec::new();
    for which in [Which::In(TaskState::Active), Which::In(TaskState::Open), Which::In(TaskState::Reported)] {
        let tasks = task::page(tx, member.board, &Range { of: Some(member.id), ..Range::oldest(which, HELD_LISTED) })?;
        let own = tasks.into_iter().filter(|task| task.owner.is_none_or(|owner| owner == member.id));
        held.extend(own.map(|task| HeldTask { task: task.number, state: task.state, handoff: task.handoff }));
    }
    held.truncate(HELD_LISTED as usize);
    Ok(held)
}
