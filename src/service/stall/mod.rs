//! Finding the work that nothing will move.
//!
//! The rule: if a task is unfinished and nothing will move it, its person hears within minutes, and hears nothing while
//! work is moving. Nothing here is stored. Each [`Stall`] is worked out from the board as it stands, so it goes as soon
//! as it is over.
//!
//! This file goes through a board's tasks. `agent` says whether one agent will move by itself, `coordinator` tells a
//! coordinator before the person, and `view` makes an item of `attention`. What already has an item of another kind,
//! such as a report or a question to a person, is no stall.

mod agent;
pub mod coordinator;
mod view;

use std::collections::BTreeSet;
use std::time::Duration;

use self::agent::Agent;
pub(super) use self::view::reason;
use crate::api::{MemberId, Result, StallCause};
use crate::model::Time;
use crate::model::task::{TaskRef, TaskState};
use crate::model::wake::Presence;
use crate::store::board::Board;
use crate::store::task::{self, Range, Task, Which};
use crate::store::{self, Tx, dispatch};

/// How many tasks of each kind on a board are looked through.
const LOOKED_AT: u32 = 2000;
/// A session that has ended may be about to be resumed, or replaced after `/clear`.
const EXIT_GRACE: Duration = Duration::from_secs(10);

pub(super) struct Stall {
    pub kind: Kind,
    pub since: Time,
    pub task: Option<Task>,
    /// The agent that stands still. For an unclaimed task, one that is free to take it.
    pub agent: Option<Agent>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Stalled(StallCause),
    /// The task needs these, which were cancelled.
    Blocked(Vec<TaskRef>),
    Limited,
    Exited,
    /// So many other tasks are unclaimed too, and have no stall of their own.
    Unclaimed {
        more: usize,
    },
}

/// One board's agents, and the tasks that are ready or in somebody's hands, at one moment.
struct Survey<'a> {
    board: &'a Board,
    now: Time,
    agents: Vec<Agent>,
    people: Vec<MemberId>,
    tasks: Vec<Task>,
}

/// The stalls that have lasted long enough to be told of. An agent has one at most.
pub(super) fn find(tx: &mut Tx, board: &Board, now: Time) -> Result<Vec<Stall>> {
    let mut tasks = task::page_without_texts(tx, board.id, &Range::most_urgent(Which::ReadyForAnybody, LOOKED_AT))?;
    for which in [Which::In(TaskState::Active), Which::In(TaskState::Reported), Which::ReadyAndAssigned] {
        tasks.extend(task::page_without_texts(tx, board.id, &Range::oldest(which, LOOKED_AT))?);
    }
    // Of the retired agents, only those on a task matter.
    let mut members = store::retirement::unretired(tx, board.id)?;
    let mut on_tasks: BTreeSet<_> = tasks.iter().flat_map(Task::owner_and_assignees).collect();
    for member in &members {
        on_tasks.remove(&member.id);
    }
    for id in on_tasks {
        members.extend(store::agent::find(tx, id)?.filter(|member| !member.removed));
    }
    let people = members.iter().filter(|member| !member.is_agent()).map(|person| person.id).collect();
    let agents = members.into_iter().filter(|member| member.is_agent());
    let agents = agents.map(|member| Agent::read(tx, member)).collect::<Result<_>>()?;
    let survey = Survey { board, now, agents, people, tasks };

    let mut stalls = Vec::new();
    for agent in &survey.agents {
        stalls.extend(survey.of_agent(tx, agent)?);
    }
    let cancelled = store::stall::cancelled_and_needed(tx, board.id)?;
    let mut stranded = BTreeSet::new();
    for needed in &cancelled {
        stranded.extend(task::dependants(tx, board.id, *needed)?);
    }
    for number in stranded.into_iter().take(LOOKED_AT as usize) {
        if let Some(task) = task::find(tx, board.id, number)?.filter(|task| task.state != TaskState::Reported) {
            stalls.extend(blocked_for_good(tx, &task)?);
        }
    }
    stalls.extend(survey.unclaimed());
    stalls.retain(|stall| now >= stall.due_at(board));
    keep_one_for_each_task(&mut stalls);
    Ok(stalls)
}

/// One command settles a task, however many are assigned to it.
fn keep_one_for_each_task(stalls: &mut Vec<Stall>) {
    let mut tasks = Vec::new();
    stalls.retain(|stall| {
        let Some(task) = stall.task.as_ref().filter(|_| stall.kind != Kind::Limited) else { return true };
        let is_new = !tasks.contains(&task.number);
        tasks.push(task.number);
        is_new
    });
}

fn idle_after(board: &Board) -> Duration {
    Duration::from_secs(board.idle_seconds.into())
}

impl Stall {
    pub fn is_from_pause(&self) -> bool {
        self.kind == Kind::Stalled(StallCause::Paused)
    }

    fn due_at(&self, board: &Board) -> Time {
        self.since + if self.kind == Kind::Exited { idle_after(board).min(EXIT_GRACE) } else { idle_after(board) }
    }
}

fn blocked_for_good(tx: &mut Tx, task: &Task) -> Result<Option<Stall>> {
    let mut cancelled = Vec::new();
    let mut since = task.created_at;
    for &number in &task.blocked_by {
        if let Some(needed) = task::find(tx, task.board, number)?.filter(|it| it.state == TaskState::Cancelled) {
            cancelled.push(number);
            since = since.max(needed.heard_at);
        }
    }
    Ok((!cancelled.is_empty()).then(|| Stall {
        kind: Kind::Blocked(cancelled),
        since,
        task: Some(task.clone()),
        agent: None,
    }))
}

impl Survey<'_> {
    fn agent(&self, id: MemberId) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.member.id == id)
    }

    /// What the agent could be working on now: the tasks in its hands, or else those that wait for its claim.
    fn work_of(&self, agent: &Agent) -> Vec<&Task> {
        let id = agent.member.id;
        let is_in_hand =
            |task: &&Task| task.state == TaskState::Active && task.owner == Some(id) && task.blocked_by.is_empty();
        let in_hand: Vec<&Task> = self.tasks.iter().filter(is_in_hand).collect();
        if !in_hand.is_empty() {
            return in_hand;
        }
        self.tasks.iter().filter(|task| task.is_ready() && task.assignees.contains(&id)).collect()
    }

    fn of_agent(&self, tx: &mut Tx, agent: &Agent) -> Result<Option<Stall>> {
        let work = self.work_of(agent);
        let task = work.iter().copied().find(|task| !self.may_be_claimed_by_another(task, agent));
        let Some((kind, since)) = self.standstill(tx, agent, task, &work)? else { return Ok(None) };
        let has_no_session = matches!(kind, Kind::Exited | Kind::Stalled(StallCause::NoSession));
        if has_no_session && self.is_being_dispatched(tx, task)? {
            return Ok(None);
        }
        Ok(Some(Stall { kind, since, task: task.cloned(), agent: Some(agent.clone()) }))
    }

    /// Whether another of its assignees is a person, or an agent at work.
    fn may_be_claimed_by_another(&self, task: &Task, agent: &Agent) -> bool {
        let mut others = task.assignees.iter().filter(|id| **id != agent.member.id);
        let is_at_work = |id: MemberId| self.agent(id).is_some_and(|other| other.is_in_turn(self.now));
        task.is_ready() && others.any(|id| self.people.contains(id) || is_at_work(*id))
    }

    /// A dispatch that goes wrong has an item of its own.
    fn is_being_dispatched(&self, tx: &mut Tx, task: Option<&Task>) -> Result<bool> {
        let open = dispatch::all(tx, dispatch::Which::OpenOnBoard(self.board.id))?;
        Ok(task.is_some_and(|task| open.iter().any(|dispatch| dispatch.task == Some(task.number))))
    }

    /// Pairs the tasks that anybody may take with the agents that are free, so that a backlog is not an item for each.
    fn unclaimed(&self) -> Vec<Stall> {
        let ready: Vec<&Task> = self.tasks.iter().filter(|task| task.is_ready() && task.assignees.is_empty()).collect();
        let workers = || self.agents.iter().filter(|agent| agent.member.role.as_deref() != Some("coordinator"));
        let is_free = |agent: &&Agent| agent.is_resting(self.now) && self.work_of(agent).is_empty();
        let mut takers: Vec<Option<&Agent>> = workers().filter(is_free).map(Some).collect();

        // An agent that has work comes free when that is done, or else has a stall of its own.
        let is_there =
            |agent: &Agent| agent.member.presence(self.now) != Presence::NoSession && !agent.is_in_menu(self.now);
        let may_come_free = |agent: &Agent| is_there(agent) || !self.work_of(agent).is_empty();
        if !workers().any(may_come_free) && !self.agents.iter().any(|agent| agent.is_in_turn(self.now)) {
            takers.push(None);
        }
        let last_change = self.agents.iter().map(|agent| agent.rest_since(self.now)).max().unwrap_or_default();
        let more = ready.len().saturating_sub(takers.len());
        let pair = |(task, taker): (&&Task, Option<&Agent>)| Stall {
            kind: Kind::Unclaimed { more },
            since: task.heard_at.max(taker.map_or(last_change, |agent| agent.rest_since(self.now))),
            task: Some((*task).clone()),
            agent: taker.cloned(),
        };
        ready.iter().zip(takers).map(pair).collect()
    }
}
