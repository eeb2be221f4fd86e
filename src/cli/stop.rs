use serde::Serialize;

use super::started::progress;
use super::{Command, Context, Outcome, parse};
use crate::api::{Code, Error, Result};
use crate::swarm::{AgentState, AgentStatus};
use crate::worktree::Removal;

/// End an agent that `start` or `swarm up` started, from any folder
///
/// Its seat, messages, tasks and conversation are kept. Its worktree is removed if nothing in it would be lost.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard stop codex-t1\n  aboard stop T-1 T-2 --remove-worktree")]
pub struct Args {
    /// Its name, or the task that it was started for
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Remove its worktree even if that holds ignored files or unmerged commits, which stay on their branch. Changes
    /// that are not committed are never removed
    #[arg(long)]
    remove_worktree: bool,
}

#[derive(Serialize)]
struct Report {
    agents: Vec<AgentStatus>,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        // All are found first, so that a misspelt name stops none.
        let mut seats: Vec<_> = parse::words(&self.names).map(|it| context.started_agent(it)).collect::<Result<_>>()?;
        seats.dedup();
        if seats.is_empty() {
            return Err(Error::new(Code::Usage, "No agent is named.", "aboard swarm ps"));
        }
        let removal = Removal { is_forced: self.remove_worktree, ..Removal::default() };
        let mut agents = Vec::new();
        for seat in seats {
            let swarm = context.swarm(&seat.server, &seat.board)?;
            let names = [seat.agent];
            swarm.stop(&names, removal, &progress)?;
            agents.extend(swarm.survey(&names)?);
        }
        let report = Report { agents };
        context.print(&report, || report.agents.iter().map(ending).collect())
    }
}

fn ending(agent: &AgentStatus) -> String {
    let name = &agent.name;
    match (agent.state, agent.task) {
        (AgentState::Elsewhere, _) => {
            format!("@{name} is held by a session that neither `start` nor `swarm up` began, which is left alone.\n")
        }
        (_, Some(task)) => format!("@{name} is stopped. If {task} is unfinished, carry on with: aboard start {task}\n"),
        (_, None) => format!("@{name} is stopped.\n"),
    }
}
