//! One change to one task: who may make it, and all that follows from it.

use std::collections::BTreeMap;

use super::{Viewer, needs};
use crate::api::{Code, Error, EventPayload, MemberId, OneTask, Result, Scope, TaskAction, TaskEvent};
use crate::model::message::check_text;
use crate::model::task::{MAX_TEXT, TaskRef, TaskState};
use crate::model::wake::Weight;
use crate::model::{Name, Seq};
use crate::service::access::{self, BoardAccess};
use crate::service::inbox::{self, NewNotice};
use crate::service::{Call, brake, grant, record, secret};
use crate::store::board::Lock;
use crate::store::task::{self, Task};
use crate::store::{Change, PersonId, Tx, agent, device, dispatch};

/// How many things one notice names before it only counts.
const NAMED: usize = 6;

struct Line {
    task: TaskRef,
    text: String,
    wakes: bool,
    /// A person learns of it from `attention`.
    for_agents_only: bool,
}

/// What members are told of one event. Each gets one notice, which holds names and numbers and nobody's words.
#[derive(Default)]
pub struct Notices(BTreeMap<MemberId, Vec<Line>>);

impl Notices {
    pub fn wake(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: false });
    }

    pub fn wake_agent(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: true });
    }

    /// It rides with the agent's next turn.
    pub fn mention(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: false, for_agents_only: true });
    }

    fn add(&mut self, member: MemberId, line: Line) {
        let lines = self.0.entry(member).or_default();
        if lines.iter().all(|known| known.text != line.text) {
            lines.push(line);
        }
    }

    /// With no `actor` it is aboard's own word, whoever's request brought it about.
    pub fn send(self, tx: &mut Tx, actor: Option<&agent::Member>, seq: Seq) -> Result<()> {
        for (id, mut lines) in self.0.into_iter().filter(|(id, _)| actor.is_none_or(|actor| actor.id != *id)) {
            let member = agent::by_id(tx, id)?;
            lines.retain(|line| !member.removed && (member.is_agent() || !line.for_agents_only));
            let Some(first) = lines.iter().find(|line| line.wakes).or(lines.first()) else { continue };
            let weight = match actor {
                _ if !first.wakes => Weight::Ambient,
                Some(actor) if !actor.is_agent() => Weight::Person,
                _ => Weight::Concerns,
            };
            let mut text = lines.iter().take(NAMED).map(|line| &*line.text).collect::<Vec<_>>().join(" ");
            if lines.len() > NAMED {
                text += &format!(" And {} more tasks like these.", lines.len() - NAMED);
            }
            let is_quiet = actor.is_some_and(|actor| member.holds_back(actor.kind, actor.person));
            inbox::tell(tx, &member, seq, weight, NewNotice { text: &text, task: Some(first.task), is_quiet })?;
        }
        Ok(())
    }
}

pub struct Revision<'a> {
    pub call: &'a Call,
    pub access: BoardAccess,
    pub task: Task,
    /// None for a new task.
    before: Option<Task>,
    pub notices: Notices,
    is_deliberate: bool,
}

pub fn check_words(what: &'static str, text: &str, limit: usize) -> Result<()> {
    check_text(what, text, limit)?;
    secret::check_setting(what, text)
}

pub fn require_words(what: &'static str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::new(Code::InvalidText, format!("The {what} is empty."), "Write a few words."));
    }
    check_words(what, text, MAX_TEXT)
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

    /// For what a daemon or a device reports in its person's name, which is no sign of that person.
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
        let refusal = || self.refusal(Code::TaskWrongState, format!("{number} is {state}, so it cannot be {verb}."));
        states.contains(&state).then_some(()).ok_or_else(refusal)
    }

    pub fn is_mine(&self) -> bool {
        self.task.owner == Some(self.access.me.id)
    }

    pub fn owners_name(&self, tx: &mut Tx) -> Result<Option<Name>> {
        self.task.owner.map(|id| Ok(agent::by_id(tx, id)?.name)).transpose()
    }

    pub fn not_yours(&self, tx: &mut Tx) -> Result<Error> {
        let (number, was_mine) = (self.task.number, self.task.workers.contains(&self.access.me.id));
        let whose = match self.owners_name(tx)? {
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

    /// For notes and links. Having made a task gives no way back in to one who has since owned and lost it.
    pub fn require_part_in_it(&self, tx: &mut Tx) -> Result<()> {
        let (task, me) = (&self.task, self.access.me.id);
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

    /// Agents that pass a task to and fro wake each other past the loop brake, so they have the same limit here.
    pub fn count_round(&mut self) -> Result<()> {
        let (number, rounds) = (self.task.number, self.task.rounds);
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

    pub fn give_to_me(&mut self) {
        let (task, me) = (&mut self.task, self.access.me.id);
        (task.state, task.owner, task.offered) = (TaskState::Active, Some(me), false);
        if !task.workers.contains(&me) {
            task.workers.push(me);
        }
    }

    pub fn free(&mut self) {
        (self.task.state, self.task.owner, self.task.heard_at) = (TaskState::Open, None, self.call.now);
    }

    /// Tells the agents that made it or handed it out.
    pub fn wake_overseers(&mut self, text: &str) {
        for member in [Some(self.task.creator), self.task.assigner].into_iter().flatten() {
            self.notices.wake_agent(member, self.task.number, text.to_owned());
        }
    }

    /// For what is no event, such as the age of evidence.
    pub fn save_quietly(self, tx: &mut Tx) -> Result<OneTask> {
        task::save(tx, &self.task, self.before.as_ref())?;
        self.unchanged(tx)
    }

    pub fn unchanged(self, tx: &mut Tx) -> Result<OneTask> {
        Ok(OneTask { task: Viewer::new(&self.access, self.call.now).view(tx, self.task)? })
    }

    pub fn commit(mut self, tx: &mut Tx, action: TaskAction) -> Result<OneTask> {
        let (is_deliberate, now) = (self.is_deliberate, self.call.now);
        // Finished tasks are listed by `heard_at`, so on them it stays the time at which they finished.
        let was_finished = self.before.as_ref().is_some_and(|before| before.state.is_finished());
        let is_word_from_owner = is_deliberate && self.is_mine();
        if !was_finished && (is_word_from_owner || self.task.state.is_finished()) {
            self.task.heard_at = now;
        }
        if is_deliberate && !self.access.me.is_agent() {
            self.task.rounds = 0;
        }
        let (task, state, owner) = (self.task.number, self.task.state, self.owners_name(tx)?);
        let seq = record::append(
            tx,
            self.call,
            &mut self.access,
            &EventPayload::Task(TaskEvent { task, state, owner, action }),
        )?;
        (self.task.seq, self.task.updated_at) = (seq, now);
        if let Some(before) = &self.before {
            needs::note_unblocked(&mut self.task, before, &mut self.notices, now);
        }
        task::save(tx, &self.task, self.before.as_ref())?;

        let (board, mut hands) = (&self.access.board, self.task.owner_and_assignees());
        hands.extend(self.before.iter().flat_map(Task::owner_and_assignees));
        if self.before.as_ref().is_some_and(|before| before.state != state) {
            needs::follow(tx, board, &self.task, &mut self.notices, now)?;
            if self.task.rounds < board.brake.burst {
                brake::reset(tx, board, &hands, now)?;
            }
        }
        // Their daemons keep a list of their tasks, for the reminder.
        for member in hands {
            tx.announce(Change::Seat { board: board.id, member });
        }
        device::announce_work(tx, board.id)?;
        let actor = is_deliberate.then_some(&self.access.me);
        std::mem::take(&mut self.notices).send(tx, actor, seq)?;
        self.unchanged(tx)
    }
}
