//! One change to one task: who may make it, and all that follows from it.

use super::notices::Notices;
use super::{Viewer, needs};
use crate::api::{Code, Error, EventPayload, OneTask, Result, Scope, TaskAction, TaskEvent};
use crate::model::Name;
use crate::model::task::{TaskRef, TaskState};
use crate::service::access::{self, BoardAccess};
use crate::service::{Call, brake, grant, record};
use crate::store::board::Lock;
use crate::store::task::{self, Task};
use crate::store::{Change, PersonId, Tx, agent, device, dispatch};

/// A change to a task that is under way: begin it, change `task`, add to `notices`, and then `commit`.
pub struct Revision<'a> {
    pub call: &'a Call,
    pub access: BoardAccess,
    pub task: Task,
    /// None for a new task.
    before: Option<Task>,
    pub notices: Notices,
    /// False for what a daemon or a device reports by itself.
    is_deliberate: bool,
}

impl<'a> Revision<'a> {
    pub fn begin(tx: &mut Tx, call: &'a Call, board: &Name, number: TaskRef) -> Result<Revision<'a>> {
        let access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
        let task = super::find(tx, &access, number)?;
        Ok(Revision::of(call, access, task))
    }

    pub fn of(call: &'a Call, access: BoardAccess, task: Task) -> Revision<'a> {
        Revision { before: Some(task.clone()), ..Revision::of_new(call, access, task) }
    }

    pub fn of_new(call: &'a Call, access: BoardAccess, task: Task) -> Revision<'a> {
        Revision { call, access, task, before: None, notices: Notices::default(), is_deliberate: true }
    }

    /// For a change that is reported by a daemon or a device. It then does not count as activity of their person.
    pub fn automatic(self) -> Revision<'a> {
        Revision { is_deliberate: false, ..self }
    }

    /// The caller's person, if the caller may have their rules hand the task to a device.
    pub fn approver(&self, tx: &mut Tx) -> Result<Option<(PersonId, Name)>> {
        let me = &self.access.me;
        let may = self.has(tx, Scope::Dispatch)? && dispatch::find(tx, dispatch::Which::ThatMade(me.id))?.is_none();
        Ok(may.then(|| (me.person, me.owner.clone())))
    }

    pub fn refusal(&self, code: Code, message: String) -> Error {
        Error::new(code, message, format!("aboard task show {} --board {}", self.task.number, self.access.board.name))
    }

    pub fn require_state(&self, states: &[TaskState], verb: &str) -> Result<()> {
        let Task { number, state, .. } = self.task;
        if states.contains(&state) {
            return Ok(());
        }
        Err(self.refusal(Code::TaskWrongState, format!("{number} is {state}, so it cannot be {verb}.")))
    }

    /// Whether the caller is the task owner.
    pub fn is_callers(&self) -> bool {
        self.task.owner == Some(self.access.me.id)
    }

    pub fn task_owners_name(&self, tx: &mut Tx) -> Result<Option<Name>> {
        self.task.owner.map(|id| Ok(agent::by_id(tx, id)?.name)).transpose()
    }

    pub fn not_yours(&self, tx: &mut Tx) -> Result<Error> {
        let number = self.task.number;
        let was_mine = self.task.workers.contains(&self.access.me.id);
        let whose = match self.task_owners_name(tx)? {
            Some(owner) => format!("@{owner} has it"),
            None if self.task.assignees.contains(&self.access.me.id) => "claim it first".to_owned(),
            None if self.task.assignees.is_empty() => "nobody has claimed it".to_owned(),
            None => "it is assigned to others".to_owned(),
        };
        let message = format!("{number} is {} yours: {whose}.", if was_mine { "no longer" } else { "not" });
        Ok(self.refusal(Code::TaskNotYours, message + " Nothing was stored."))
    }

    pub fn has(&self, tx: &mut Tx, scope: Scope) -> Result<bool> {
        grant::covers(tx, self.call, &self.access, scope, Some(self.task.number))
    }

    pub fn require(&self, tx: &mut Tx, scope: Scope) -> Result<()> {
        grant::require(tx, self.call, &self.access, scope, Some(self.task.number))
    }

    /// Checks that the caller may add notes and links. A creator who has since owned and lost the task may not.
    pub fn require_part_in_it(&self, tx: &mut Tx) -> Result<()> {
        let task = &self.task;
        let me = self.access.me.id;
        let is_bystander = !task.workers.contains(&me) && (task.creator == me || task.owner_and_assignees().is_empty());
        if task.owner_and_assignees().contains(&me)
            || is_bystander
            || self.has(tx, Scope::Assign)?
            || self.has(tx, Scope::Accept)?
        {
            return Ok(());
        }
        Err(self.not_yours(tx)?)
    }

    /// Counts one passing of the task between agents. Such passes wake agents without any message, so the loop brake
    /// does not see them, and its limit is applied here.
    pub fn count_round(&mut self) -> Result<()> {
        let number = self.task.number;
        let rounds = self.task.rounds;
        if self.access.me.is_agent() && rounds >= self.access.board.brake.burst {
            let message =
                format!("Agents have passed {number} to and fro {rounds} times, so a person must look at it.");
            let hint =
                format!("aboard ask --task {number} 'How should {number} go on?'. A person's note on it lifts this.");
            return Err(Error::new(Code::TaskNeedsPerson, message, hint));
        }
        self.task.rounds += 1;
        Ok(())
    }

    pub fn give_to_caller(&mut self) {
        let task = &mut self.task;
        let me = self.access.me.id;
        task.state = TaskState::Active;
        task.owner = Some(me);
        task.offered = false;
        if !task.workers.contains(&me) {
            task.workers.push(me);
        }
    }

    /// Takes the task from its task owner, so that it is open again.
    pub fn free(&mut self) {
        self.task.state = TaskState::Open;
        self.task.owner = None;
        self.task.heard_at = self.call.now;
    }

    /// Wakes the agents that made the task or assigned it.
    pub fn wake_overseers(&mut self, text: &str) {
        for member in [Some(self.task.creator), self.task.assigner].into_iter().flatten() {
            self.notices.wake_agent(member, self.task.number, text.to_owned());
        }
    }

    /// Saves a change that is no event, such as a newer time on evidence.
    pub fn save_quietly(self, tx: &mut Tx) -> Result<OneTask> {
        task::save(tx, &self.task, self.before.as_ref())?;
        self.unchanged(tx)
    }

    /// The task as it stands, with nothing saved.
    pub fn unchanged(self, tx: &mut Tx) -> Result<OneTask> {
        Ok(OneTask { task: Viewer::new(&self.access, self.call.now).view(tx, self.task)? })
    }

    /// Appends the event, saves the task, and tells whom it concerns.
    pub fn commit(mut self, tx: &mut Tx, action: TaskAction) -> Result<OneTask> {
        let is_deliberate = self.is_deliberate;
        let now = self.call.now;
        // Finished tasks are listed by `heard_at`, so on them it stays the time at which they finished.
        let was_finished = self.before.as_ref().is_some_and(|before| before.state.is_finished());
        let is_word_from_owner = is_deliberate && self.is_callers();
        if !was_finished && (is_word_from_owner || self.task.state.is_finished()) {
            self.task.heard_at = now;
        }
        if is_deliberate && !self.access.me.is_agent() {
            self.task.rounds = 0;
        }
        let task = self.task.number;
        let state = self.task.state;
        let owner = self.task_owners_name(tx)?;
        let seq = record::append(
            tx,
            self.call,
            &mut self.access,
            &EventPayload::Task(TaskEvent { task, state, owner, action }),
        )?;
        self.task.seq = seq;
        self.task.updated_at = now;
        if let Some(before) = &self.before {
            needs::note_unblocked(&mut self.task, before, &mut self.notices, now);
        }
        task::save(tx, &self.task, self.before.as_ref())?;

        let board = &self.access.board;
        let mut members_on_task = self.task.owner_and_assignees();
        members_on_task.extend(self.before.iter().flat_map(Task::owner_and_assignees));
        if self.before.as_ref().is_some_and(|before| before.state != state) {
            needs::update_dependants(tx, board, &self.task, &mut self.notices, now)?;
            if self.task.rounds < board.brake.burst {
                brake::reset(tx, board, &members_on_task, now)?;
            }
        }
        // Their daemons keep a list of their tasks, for the reminder.
        for member in members_on_task {
            tx.announce(Change::Seat { board: board.id, member });
        }
        device::announce_work(tx, board.id)?;
        let actor = is_deliberate.then_some(&self.access.me);
        std::mem::take(&mut self.notices).send(tx, actor, seq)?;
        self.unchanged(tx)
    }
}
