//! What a started session is told first.

use serde::{Deserialize, Serialize};

use super::Swarm;
use super::start::Prepared;
use crate::api::{Agent, Board, Result, TaskFilter};
use crate::envelope::launch::{self, Agenda, Worktree};
use crate::model::task::TaskState;
use crate::model::wake::Standing;

#[derive(Serialize, Deserialize)]
pub struct Opening {
    /// For a new conversation: who it is.
    pub introduction: String,
    /// The person's prompt, which follows the introduction.
    pub prompt: Option<String>,
    /// For a resumed conversation, in place of both.
    pub note: String,
    /// Whether it has work that no mail will wake it for. A headless agent then takes a turn at once.
    #[serde(default)]
    pub has_work: bool,
}

impl Opening {
    pub fn first(&self) -> String {
        match &self.prompt {
            Some(prompt) => format!("{}\n\n{prompt}", self.introduction),
            None => self.introduction.clone(),
        }
    }
}

impl Swarm<'_> {
    pub(super) fn opening(
        &self,
        prepared: &Prepared,
        board: &Board,
        agent: &Agent,
        ticket: Option<&str>,
    ) -> Result<Opening> {
        let spec = prepared.spec;
        let worktree = match &prepared.worktree {
            Some((made, _)) => {
                Some(Worktree { branch: &made.branch, base: made.base_branch(), is_behind: made.commits_behind()? > 0 })
            }
            None => None,
        };
        let agenda = self.agenda(prepared, board, agent)?;
        // A file's prompt is for a new conversation. One that was typed with `start` is meant for now.
        let new_prompt = spec.prompt.as_ref().filter(|_| spec.line.is_none());
        let mut note =
            launch::restarted(ticket, &board.name, &agent.name, worktree.as_ref(), &agenda, new_prompt.is_some());
        if let Some(prompt) = new_prompt {
            note += &format!("\n\n{prompt}");
        }
        let pending = self.server.agent(&self.seat(&agent.name))?.seat()?.pending;
        let will_be_woken = pending.iter().any(|mail| mail.standing == Standing::Wakes);
        Ok(Opening {
            introduction: launch::introduction(ticket, board, agent, worktree.as_ref(), &agenda, spec.prompt.is_some()),
            prompt: spec.prompt.clone(),
            note,
            has_work: new_prompt.is_some() || (agenda.has_own_work() && !will_be_woken && !board.paused),
        })
    }

    fn agenda(&self, prepared: &Prepared, board: &Board, agent: &Agent) -> Result<Agenda> {
        let client = self.server.agent(&self.seat(&agent.name))?;
        let mut own = client.tasks(&board.name, &TaskFilter { mine: Some(true), ..TaskFilter::default() })?.tasks;
        own.sort_by_key(|task| Some(task.task) != prepared.spec.task);
        let mut agenda = Agenda::default();
        for task in own {
            match task.state {
                TaskState::Active if task.owner.as_ref() == Some(&agent.name) => agenda.in_hand.push(task.task),
                TaskState::Open if task.ready => agenda.ready.push(task.task),
                TaskState::Open => agenda.blocked.push(task.task),
                _ => {}
            }
        }
        // A worktree that is one task's must hold no other's work, and a coordinator hands tasks out.
        let hands_out = board.roles.iter().any(|role| role.name == agent.role && role.reserved);
        if prepared.spec.task.is_none() && !hands_out {
            let ready = TaskFilter { ready: Some(true), limit: Some(1000), ..TaskFilter::default() };
            agenda.has_unassigned = client.tasks(&board.name, &ready)?.tasks.iter().any(|it| it.assignees.is_empty());
        }
        Ok(agenda)
    }
}
