//! One change to one task: who may make it, and all that follows from it.

use super::notices::Notices;
use super::{Viewer, needs};
use crate::api::{Code, Error, EventPayload, MemberId, OneTask, Result, Scope, TaskAction, TaskEvent};
use crate::model::Name;
use crate::model::task::{TaskRef, TaskState};
use crate::service::access::{self, BoardAccess};
use crate::service::{Call, brake, ending, grant, rate, record};
use crate::store::board::Lock;
use crate::store::task::{self, Task};
use crate::store::{Change, PersonId, Tx, agent, device, dispatch, inbox};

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
    /// The change adds to what a reader of the task is shown.
    is_added_to: bool,
    /// Its task owner wrote the handoff that is being taken, and so ends its turn by itself.
    pub is_handed_over: bool,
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
        Revision {
            call,
            access,
            task,
            before: None,
            notices: Notices::default(),
            is_deliberate: true,
            is_added_to: false,
            is_handed_over: false,
        }
    }

    /// For a change that is reported by a daemon or a device. It then does not count as activity of their person.
    pub fn automatic(self) -> Revision<'a> {
        Revision { is_deliberate: false, ..self }
    }

    /// The same revision, from the task as it is stored now. Changes that were not saved are dropped.
    pub fn read_again(&self, tx: &mut Tx) -> Result<Revision<'a>> {
        let task = super::find(tx, &self.access, self.task.number)?;
        Ok(Revision { is_deliberate: self.is_deliberate, ..Revision::of(self.call, self.access.clone(), task) })
    }

    /// The caller's person, if the caller may have their rules hand the task to a device.
    pub fn approver(&self, tx: &mut Tx) -> Result<Option<(PersonId, Name)>> {
        let me = &self.access.me;
        let may = self.has(tx, Scope::Dispatch)? && dispatch::find(tx, dispatch::Which::ThatMade(me.id))?.is_none();
        Ok(may.then(|| (me.person, me.owner.clone())))
    }

    /// Other people approved the task as it was, so after the caller has added to it only its own approval stays.
    pub fn void_others_approvals(&mut self, tx: &mut Tx) -> Result<()> {
        if !self.task.approvals.is_empty() {
            let own = self.approver(tx)?.map(|(person, _)| person);
            self.task.approvals.retain(|(person, _)| Some(*person) == own);
        }
        self.is_added_to = true;
        Ok(())
    }

    /// An approval is spent when a rule dispatches the task, but its agent reads the task only later.
    fn stop_unread_rule_dispatches(&mut self, tx: &mut Tx) -> Result<()> {
        let own = self.approver(tx)?.map(|(person, _)| person);
        let actor = self.access.me.id;
        let task = &self.task;
        let is_unread = |open: &dispatch::Dispatch| {
            let has_yet_to_claim = open.agent().is_some_and(|agent| agent != actor && !task.workers.contains(&agent));
            open.request.by_rule && open.task == Some(task.number) && Some(open.person) != own && has_yet_to_claim
        };
        let why = format!("@{} added to {} after it was approved.", self.access.me.name, task.number);
        ending::stop_dispatches(tx, self.call, &mut self.access, &why, is_unread)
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

    /// Counts one passing of the task between agents. The loop brake would only slow such passes, and a task that keeps
    /// coming back needs a person.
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

    /// Whoever made the task, and whoever assigned it.
    pub fn overseers(&self) -> impl Iterator<Item = MemberId> + use<> {
        [Some(self.task.creator), self.task.assigner].into_iter().flatten()
    }

    /// Saves a change that is no event, such as a newer time on evidence.
    pub fn save_quietly(mut self, tx: &mut Tx) -> Result<OneTask> {
        task::save(tx, &self.task, self.before.as_ref())?;
        self.stop_dispatches(tx, false)?;
        self.view(tx)
    }

    /// The task as it stands, with nothing saved.
    pub fn unchanged(mut self, tx: &mut Tx) -> Result<OneTask> {
        // The answer is stored for a retry, so it takes space although nothing has changed.
        if self.access.me.is_agent() {
            rate::count_change(tx, self.call, &mut self.access.me)?;
        }
        self.view(tx)
    }

    pub fn view(self, tx: &mut Tx) -> Result<OneTask> {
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
        self.note_working_session();
        self.withdraw_what_is_outdated(tx, &action)?;
        if self.before.is_some()
            && (matches!(action, TaskAction::Edit(_) | TaskAction::Retract(_)) || !action.words().is_empty())
        {
            self.void_others_approvals(tx)?;
        }
        let may_take_it_away = is_deliberate && !self.is_handed_over;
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
            self.ease_brake(tx, &members_on_task)?;
        }
        // Their daemons keep a list of their tasks, for the reminder.
        for member in members_on_task {
            tx.announce(Change::Seat { board: board.id, member });
        }
        device::announce_work(tx, board.id)?;
        std::mem::take(&mut self.notices).send(tx, self.call, &mut self.access, is_deliberate, seq)?;
        self.stop_dispatches(tx, may_take_it_away)?;
        self.view(tx)
    }

    /// A notice that was true of the task as it stood would wake its agent for nothing, and a request to merge was for
    /// the report as it stood.
    fn withdraw_what_is_outdated(&mut self, tx: &mut Tx, action: &TaskAction) -> Result<()> {
        let Some(before) = &self.before else { return Ok(()) };
        let task = &mut self.task;
        let is_in_new_state = before.state != task.state || matches!(action, TaskAction::Done { .. });
        if is_in_new_state {
            task.merge_request = None;
        }
        // An assignment summons its assignees afresh.
        let is_reassigned = task.owner.is_none() && matches!(action, TaskAction::Assign { .. });
        if !is_in_new_state && !is_reassigned && before.owner == task.owner && before.is_ready() == task.is_ready() {
            return Ok(());
        }
        let never_told = inbox::withdraw_lapsed(tx, task.board, task.number)?;
        if let Some(owner) = before.owner.filter(|owner| never_told.contains(owner) && before.reports > 0) {
            self.notices.quieten(owner, task.number);
        }
        Ok(())
    }

    /// So that the session cannot accept the task later, under another seat.
    fn note_working_session(&mut self) {
        let me = Some(self.access.me.id);
        let is_working = self.task.owner == me || self.before.as_ref().is_some_and(|before| before.owner == me);
        if let Some(session) = self.access.acting_session(self.call)
            && is_working
            && !self.task.worker_sessions.contains(&session)
        {
            self.task.worker_sessions.push(session);
        }
    }

    /// After a change of state. What agents do by themselves eases the brake only a bounded number of times: twice for
    /// each task that a person made, and a little for each that an agent did.
    fn ease_brake(&self, tx: &mut Tx, members_on_task: &[MemberId]) -> Result<()> {
        let Some(before) = self.before.as_ref().filter(|_| self.is_deliberate) else { return Ok(()) };
        let board = &self.access.board;
        let is_first_claim = before.workers.is_empty() && !self.task.workers.is_empty();
        let is_first_report = before.reports == 0 && self.task.reports > 0;
        let is_persons_task = !agent::by_id(tx, self.task.creator)?.is_agent();
        if !self.access.me.is_agent() || (is_persons_task && (is_first_claim || is_first_report)) {
            brake::reset(tx, board, members_on_task, self.call.now)
        } else if is_first_report {
            brake::forgive(tx, board, self.access.me.id)
        } else {
            Ok(())
        }
    }

    /// Once the task is saved. A dispatch that ends gives its task back, so the task is read again.
    fn stop_dispatches(&mut self, tx: &mut Tx, may_take_it_away: bool) -> Result<()> {
        let head = self.access.board.head;
        if self.is_added_to && !self.task.assignees.is_empty() {
            self.stop_unread_rule_dispatches(tx)?;
        }
        if let Some(before) = self.before.as_ref().filter(|_| may_take_it_away) {
            ending::work_on_task(tx, self.call, &mut self.access, before, &self.task)?;
        }
        if self.access.board.head != head {
            self.task = super::find(tx, &self.access, self.task.number)?;
        }
        Ok(())
    }
}
