//! Clearing away the worktrees of agents that have stopped.

use std::time::Duration;

use super::Swarm;
use crate::api::{Result, TaskFilter};
use crate::home::process::wait_until;
use crate::model::Name;
use crate::model::task::listed;
use crate::model::wake::Presence;
use crate::worktree::{Made, Outcome, Removal};

/// How long a dispatch's session is given to leave, which it does by itself once its task is finished.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(5);

impl Swarm<'_> {
    /// Removes each of an agent's worktrees that holds nothing of value, and says why any other is kept.
    pub(super) fn remove_worktrees(&self, agent: &Name, removal: Removal, tell: &dyn Fn(String)) -> Result<()> {
        let seat = self.seat(agent);
        let mut worktrees: Vec<Made> = Made::all(self.home).into_iter().filter(|made| made.seat == seat).collect();
        let recorded = self.record(agent)?.and_then(|record| record.worktree);
        if let Some(old) = recorded.filter(|old| old.path.exists() && Made::at(self.home, &old.path).is_none()) {
            worktrees.push(Made::unrecorded(old.repository, old.path, old.branch, seat));
        }
        for made in &worktrees {
            if self.is_in_session(agent)? {
                tell(format!("Kept @{agent}'s worktree, since a session has its seat: {}", made.path.display()));
            } else {
                self.remove_worktree(made, removal, tell);
            }
        }
        Ok(())
    }

    /// After a task's reported commit has been merged: ends the agent that was started for it, and its worktree.
    pub fn finish_task(&self, made: &Made, merged: &str, tell: &dyn Fn(String)) -> Result<()> {
        let _lock = self.lock()?;
        let agent = &made.seat.agent;
        let record = self.record(agent)?;
        let works_here = record.as_ref().map(|it| it.worktree.as_ref().is_some_and(|it| it.path == made.path));
        if works_here != Some(false) {
            let unfinished = self.server.agent(&made.seat).and_then(|client| {
                client.tasks(&self.board, &TaskFilter { mine: Some(true), ..TaskFilter::default() })
            });
            // An agent that has been removed from the board cannot ask, and has no task.
            let tasks = unfinished.map(|found| found.tasks).unwrap_or_default();
            let others: Vec<_> = tasks.iter().map(|task| task.task).filter(|task| Some(*task) != made.task).collect();
            if !others.is_empty() {
                tell(format!("@{agent} keeps its worktree, since it also has {}.", listed(&others)));
                return Ok(());
            }
            if record.is_some_and(|record| record.is_up) {
                self.halt(agent)?;
                tell(format!("Stopped @{agent}."));
            }
            if !wait_until(LEAVE_TIMEOUT, || !self.is_in_session(agent).unwrap_or(true)) {
                tell(format!("@{agent} still has a session. Once that ends, clear up with: aboard stop {agent}"));
                return Ok(());
            }
        }
        self.remove_worktree(made, Removal { merged: Some(merged), is_forced: false }, tell);
        Ok(())
    }

    fn is_in_session(&self, agent: &Name) -> Result<bool> {
        Ok(self.holder(agent)?.is_some_and(|holder| holder.presence != Presence::NoSession))
    }

    fn remove_worktree(&self, made: &Made, removal: Removal, tell: &dyn Fn(String)) {
        let Made { branch, seat, .. } = made;
        let agent = &seat.agent;
        let path = made.path.display();
        tell(match made.remove(self.home, removal, tell) {
            Ok(Outcome::Removed { kept_branch: false }) => format!("Removed @{agent}'s worktree and branch."),
            Ok(Outcome::Removed { kept_branch: true }) => {
                format!("Removed @{agent}'s worktree. Its commits stay on the branch {branch}.")
            }
            Ok(Outcome::Kept { reason, may_force: false }) => {
                format!("Kept @{agent}'s worktree, {path}\n  It {reason}")
            }
            Ok(Outcome::Kept { reason, may_force: true }) => format!(
                "Kept @{agent}'s worktree, {path}\n  It {reason}\n  \
                 To remove it and keep any commits: aboard stop {agent} --board {} --remove-worktree",
                seat.board
            ),
            Ok(Outcome::RepositoryGone) => format!("@{agent}'s worktree is no longer at {path}, and was left alone."),
            Err(error) => format!("Kept @{agent}'s worktree, {path}\n  {}", error.message),
        });
    }
}
