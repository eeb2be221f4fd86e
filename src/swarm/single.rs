//! `aboard start`: a swarm of one agent, which has no file.

use std::path::{Path, PathBuf};

use super::file::{AgentSpec, SwarmFile};
use super::launcher::TMUX;
use super::record::Record;
use super::start::Starter;
use super::{AgentState, Swarm};
use crate::api::{Ack, Agent, Code, Error, LogPage, Result, Task, TaskStep};
use crate::git::Checkout;
use crate::harness::Harness;
use crate::model::Name;
use crate::model::task::{TaskRef, TaskState, listed};
use crate::worktree::{self, Made};

/// What the person asks for. What is left out is as it was when this task or name was last started, or else the
/// default.
pub struct Single {
    pub task: Option<TaskRef>,
    pub harness: Option<&'static dyn Harness>,
    pub name: Option<Name>,
    pub launcher: Option<Name>,
    pub model: Option<String>,
    pub args: Vec<String>,
    /// The folder that the person is in.
    pub dir: PathBuf,
    pub prompt: Option<String>,
    /// By default, a task has one.
    pub worktree: Option<bool>,
    pub base: Option<String>,
}

impl Swarm<'_> {
    /// Returns the agent's name. Starting again what is running changes nothing.
    pub fn start_single(
        &self,
        mut single: Single,
        default_harness: &dyn Fn() -> Result<&'static dyn Harness>,
        starter: &Starter,
    ) -> Result<Name> {
        let _lock = self.lock()?;
        let agents = self.agents_on_board()?;
        if let Some(name) = single.name.as_ref().filter(|_| single.task.is_none()) {
            let earlier_task = self.record(name)?.and_then(|record| record.task);
            single.task = earlier_task.filter(|task| self.startable_task(*task).is_ok());
        }
        let task = single.task.map(|task| self.startable_task(task)).transpose()?;
        let file = SwarmFile::of_one(self.board.clone(), self.spec_of(single, &agents, default_harness)?)?;
        let spec = &file.agents[0];
        let name = &spec.name;
        if self.is_already_running(spec, &agents)? {
            let unsent = if spec.prompt.is_some() { ", so the prompt was not sent. Use: aboard say" } else { "." };
            (starter.tell)(format!("@{name} is already running{unsent}"));
            return Ok(name.clone());
        }
        if let Some(task) = &task {
            self.check_free(task, name, &agents)?;
        }

        let mut prepared = self.prepare(&file, spec, starter)?;
        self.check_board(&file)?;
        let earlier = self.halt(name)?;
        // First, so that a worktree that cannot be made leaves the board and the task as they were.
        self.make_worktree(&mut prepared, starter)?;
        let (board, seated) = self.set_up_board(&file)?;
        if let Some(task) = &task {
            self.assign(task, name)?;
            if !task.blocked_by.is_empty() {
                let blockers = listed(&task.blocked_by);
                (starter.tell)(format!("{} waits for {blockers}. @{name} is woken when it is ready.", task.task));
            }
        }
        self.launch(&prepared, &board, &seated[0], earlier, starter)?;
        Ok(name.clone())
    }

    fn startable_task(&self, number: TaskRef) -> Result<Task> {
        let task = self.server.person()?.task(&self.board, number, &LogPage::default())?.task;
        let hint = match task.state {
            TaskState::Open | TaskState::Active => return Ok(task),
            TaskState::Reported => format!("Accept it, or give it back first: aboard task reject {number} 'Why'"),
            _ => format!("aboard task reopen {number} 'Why'"),
        };
        Err(Error::new(Code::TaskWrongState, format!("{number} is {}, so it cannot be started.", task.state), hint))
    }

    fn spec_of(
        &self,
        single: Single,
        agents: &[Agent],
        default_harness: &dyn Fn() -> Result<&'static dyn Harness>,
    ) -> Result<AgentSpec> {
        let Single { task, harness, name, launcher, model, args, dir, prompt, worktree, base } = single;
        let known = name.clone().or_else(|| self.started_for(task?).pop());
        let earlier = known.as_ref().map(|name| self.record(name)).transpose()?.flatten();
        let earlier = earlier.filter(|record| harness.is_none_or(|harness| harness.name() == &*record.harness));
        let harness = match (harness, &earlier) {
            (Some(harness), _) => harness,
            (None, Some(record)) => crate::harness::find(&record.harness, self.home)?,
            (None, None) => default_harness()?,
        };
        let name = match name.or(known.filter(|_| earlier.is_some())) {
            Some(name) => name,
            None => self.default_name(harness, task, agents)?,
        };
        let same_job = earlier.as_ref().filter(|record| record.task == task);
        let had_worktree = same_job.map(|record| record.worktree.is_some());
        let worktree = worktree.or(had_worktree).unwrap_or(task.is_some());
        let dir = if worktree { folder_to_branch_from(&dir, same_job)? } else { dir };
        let earlier = earlier.as_ref();
        Ok(AgentSpec {
            name,
            line: None,
            harness,
            role: None,
            launcher: (launcher.or(earlier.map(|record| record.launcher.clone())))
                .unwrap_or_else(|| super::file::usual_launcher(harness, &Name::fixed(TMUX))),
            model: model.or_else(|| earlier?.model.clone()),
            args: earlier.filter(|_| args.is_empty()).map_or(args, |record| record.args.clone()),
            dir,
            prompt,
            worktree,
            task,
            base,
        })
    }

    /// `codex-t4` for a task, and otherwise the first of `codex`, `codex-2` and so on that is not on the board.
    ///
    /// One that has exited is taken again, so that repeating a start that failed leaves no dead agent behind.
    fn default_name(&self, harness: &dyn Harness, task: Option<TaskRef>, agents: &[Agent]) -> Result<Name> {
        let stem = match task {
            Some(TaskRef(number)) => Name::parse(&format!("{}-t{number}", harness.seat_name()))?,
            None => Name::fixed(harness.seat_name()),
        };
        for name in stem.numbered() {
            let Some(agent) = agents.iter().find(|agent| agent.name == name) else { return Ok(name) };
            let is_same_job = self.record(&name)?.is_some_and(|it| it.task == task && *it.harness == *harness.name());
            if is_same_job && self.agent_status(&name, Some(agent))?.state == AgentState::Exited {
                return Ok(name);
            }
        }
        Err(Error::internal("no free name"))
    }

    /// The agents that were started here for a task, with the one that was started last at the end.
    pub fn started_for(&self, task: TaskRef) -> Vec<Name> {
        let is_for_task = |name: &Name| self.record(name).is_ok_and(|it| it.is_some_and(|it| it.task == Some(task)));
        let mut names: Vec<Name> = self.recorded().into_iter().filter(is_for_task).collect();
        names.sort_by_key(|name| self.file(name, "json").metadata().and_then(|meta| meta.modified()).ok());
        names
    }

    fn is_already_running(&self, spec: &AgentSpec, agents: &[Agent]) -> Result<bool> {
        let name = &spec.name;
        let is_same_job = spec.task.is_none() || self.record(name)?.is_some_and(|record| record.task == spec.task);
        match self.agent_status(name, agents.iter().find(|agent| agent.name == *name))?.state {
            AgentState::Running if is_same_job => Ok(true),
            AgentState::Running => {
                let hint = format!("Choose another --name, or first run: aboard stop {name}");
                Err(Error::new(Code::AgentSeatHeld, format!("@{name} is running, on other work."), hint))
            }
            AgentState::Elsewhere => Err(Error::seat_held(name, &self.board)),
            AgentState::Stopped | AgentState::Exited => Ok(false),
        }
    }

    /// A task passes to a new agent only from one that was started here for it, and has stopped.
    fn check_free(&self, task: &Task, name: &Name, agents: &[Agent]) -> Result<()> {
        let number = task.task;
        let mut predecessors = self.started_for(number);
        let is_the_tasks = |made: &Made| made.task == Some(number) && made.seat == self.seat(&made.seat.agent);
        predecessors.extend(Made::all(self.home).into_iter().filter(is_the_tasks).map(|made| made.seat.agent));
        for other in predecessors.iter().filter(|other| *other != name) {
            let state = self.agent_status(other, agents.iter().find(|agent| agent.name == *other))?.state;
            if matches!(state, AgentState::Running | AgentState::Elsewhere) {
                let message = format!("@{other} is running in {number}'s worktree.");
                return Err(Error::new(Code::TaskTaken, message, format!("aboard stop {other}")));
            }
        }
        match task.owner.as_ref().filter(|owner| *owner != name && !predecessors.contains(owner)) {
            Some(owner) => {
                let hint = format!("To take it off them: aboard task drop {number}");
                Err(Error::new(Code::TaskTaken, format!("@{owner} has claimed {number}."), hint))
            }
            None => Ok(()),
        }
    }

    /// The first prompt tells the agent of its task, so the notice of the assignment is marked as read. It would
    /// otherwise cost a second turn.
    fn assign(&self, task: &Task, name: &Name) -> Result<()> {
        if task.assignees == [name.clone()] || task.owner.as_ref() == Some(name) {
            return Ok(());
        }
        let step = TaskStep::Assign { assignees: vec![name.clone()] };
        let assigned = self.server.person()?.step(&self.board, task.task, &step)?.task;
        self.server.ensure_token(&self.seat(name))?;
        self.server.agent(&self.seat(name))?.ack(&Ack { board: None, seqs: vec![assigned.seq] })?;
        Ok(())
    }
}

/// The person's own folder. An agent that is started again goes back to where it was, unless the person is now in
/// another repository.
fn folder_to_branch_from(dir: &Path, earlier: Option<&Record>) -> Result<PathBuf> {
    let own = worktree::own_folder(dir);
    let Some((record, worktree)) = earlier.and_then(|record| Some((record, record.worktree.as_ref()?))) else {
        return Ok(own);
    };
    let is_elsewhere = Checkout::containing(&own)?.is_some_and(|checkout| checkout.top != worktree.repository);
    Ok(if is_elsewhere { own } else { worktree::own_folder(&record.dir) })
}
