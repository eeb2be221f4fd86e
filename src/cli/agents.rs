use std::time::Duration;

use serde::Serialize;

use super::actor::Actor;
use super::output::{BOLD, WARN, count, heading_row, table};
use super::{Access, Command, Context, Outcome, parse};
use crate::api::{Agent, Brake, MAX_PAGE, MessageFilter, OneAgent, Result, Task, TaskFilter, TaskSummary};
use crate::home;
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::name::mentioned;
use crate::model::task::TaskState;
use crate::model::time::brief;
use crate::model::wake::{Mode, Presence};

const TITLE_CHARACTERS: usize = 48;

/// See each agent's task and what it is doing, or remove agents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard agents
  aboard agents --board docs
  aboard agents --all")]
pub struct Args {
    /// Also show the retired agents, which nothing has used for three days
    #[arg(long)]
    all: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove one of your agents for good. What it posted stays, and its name is free again
    #[command(after_help = "Examples:\n  aboard agents remove claude-2")]
    Remove {
        /// The agent's name
        name: String,
    },
    /// Remove those of your agents that have had no session, and posted nothing, for a while
    #[command(after_help = "Examples:\n  aboard agents prune --dry-run\n  aboard agents prune --older-than 7d")]
    Prune {
        /// How long an agent must have been gone
        #[arg(long, value_name = "TIME", default_value = "1h", value_parser = parse::duration)]
        older_than: Duration,
        /// Only say which would go
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Serialize)]
struct Pruned {
    applied: bool,
    agents: Vec<Agent>,
}

impl Command for Args {
    fn access(&self) -> Access {
        if self.action.is_some() { Access::Person } else { Access::Anyone }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None => list(context, self.all),
            Some(Action::Remove { name }) => {
                let name = Name::parse(name)?;
                let person = context.person_on_board()?;
                let removed = remove(context, &person, &name)?;
                context.print(&removed, || format!("Removed @{name} from {}.", person.board))
            }
            Some(Action::Prune { older_than, dry_run }) => prune(context, *older_than, *dry_run),
        }
    }
}

/// What an agent is doing and since when, in words that need no manual.
pub fn presence(agent: &Agent) -> String {
    let doing = match agent.presence {
        Presence::Working => "working",
        Presence::Idle => "idle",
        Presence::Waiting => "waiting at a prompt",
        Presence::Limited => "model failing",
        Presence::NoSession if agent.retired => return "retired".to_owned(),
        Presence::NoSession => "offline",
    };
    format!("{doing} for {}", brief(home::now().since(agent.presence_at)))
}

fn list(context: &Context, shows_retired: bool) -> Result<Outcome> {
    let actor = context.actor()?;
    let team = Team { shows_retired, ..Team::of(&actor)? };
    context.print_list(&team, || team.render(context, &actor))
}

/// A board's members, and what each agent is on.
#[derive(Serialize)]
pub struct Team {
    agents: Vec<AgentAtWork>,
    people: Vec<Name>,
    brakes: Vec<Brake>,
    /// In the text. The JSON always has them.
    #[serde(skip)]
    shows_retired: bool,
}

#[derive(Serialize)]
struct AgentAtWork {
    #[serde(flatten)]
    agent: Agent,
    /// Those that it has claimed, then those that it has reported, then the ready ones that it is assigned.
    tasks: Vec<TaskSummary>,
}

impl Team {
    pub fn of(actor: &Actor) -> Result<Team> {
        let found = actor.client.agents(&actor.board)?;
        let mut tasks: Vec<Task> = Vec::new();
        for state in [TaskState::Active, TaskState::Reported, TaskState::Open] {
            let ready = (state == TaskState::Open).then_some(true);
            let filter = TaskFilter { state: Some(state), ready, limit: Some(MAX_PAGE), ..TaskFilter::default() };
            tasks.extend(actor.client.tasks(&actor.board, &filter)?.tasks);
        }
        let agents = found.agents.into_iter().map(|agent| {
            let is_its = |task: &&Task| match &task.owner {
                Some(owner) => *owner == agent.name,
                None => task.assignees.contains(&agent.name),
            };
            AgentAtWork { tasks: tasks.iter().filter(is_its).map(TaskSummary::of).collect(), agent }
        });
        Ok(Team { agents: agents.collect(), people: found.people, brakes: found.brakes, shows_retired: false })
    }

    fn shown(&self) -> impl Iterator<Item = &AgentAtWork> {
        self.agents.iter().filter(|it| self.shows_retired || !it.agent.retired || !it.tasks.is_empty())
    }

    pub fn render(&self, context: &Context, actor: &Actor) -> String {
        let people = mentioned(&self.people);
        let shown = self.shown().count();
        let mut text = format!("{BOLD}{}{BOLD:#} · {} · {people}\n", actor.board, count(shown, "agent"));
        text += &if shown == 0 { "To bring one in: aboard invite\n".to_owned() } else { self.table(context, actor) };
        if shown < self.agents.len() {
            let retired = count(self.agents.len() - shown, "retired agent");
            text += &format!("To see {retired} too: aboard agents{} --all\n", actor.flags);
        }
        for Brake { from, to, until } in &self.brakes {
            let left = brief(until.since(home::now()));
            text += &format!("{WARN}The loop brake holds @{from}'s messages to @{to} for {left} more.{WARN:#}\n");
        }
        text
    }

    /// Owners and delivery modes get a column only where they tell agents apart.
    fn table(&self, context: &Context, actor: &Actor) -> String {
        let has_owners = self.people.len() > 1;
        let has_modes = self.shown().any(|it| it.agent.mode != Mode::Focused);
        let is_shown = [true, true, true, has_owners, has_modes, true, true];
        let mut rows = vec![heading_row(&["AGENT", "ROLE", "HARNESS", "OWNER", "DELIVERY", "DOING", "TASK"])];
        rows.extend(self.shown().map(|AgentAtWork { agent, tasks }| {
            let is_reader = actor.seat.as_ref().is_some_and(|seat| seat.agent == agent.name);
            vec![
                format!("@{}{}", agent.name, if is_reader { " (you)" } else { "" }),
                agent.role.to_string(),
                agent.harness.as_deref().unwrap_or("-").to_owned(),
                format!("@{}", agent.owner),
                agent.mode.to_string(),
                presence(agent),
                describe_tasks(context, tasks),
            ]
        }));
        let shown_cells =
            |row: Vec<String>| row.into_iter().zip(is_shown).filter_map(|(cell, is)| is.then_some(cell)).collect();
        table(&rows.into_iter().map(shown_cells).collect::<Vec<_>>())
    }
}

fn describe_tasks(context: &Context, tasks: &[TaskSummary]) -> String {
    let Some((first, others)) = tasks.split_first() else { return "-".to_owned() };
    let state = match first.state {
        TaskState::Active => "",
        TaskState::Reported => " (reported)",
        _ => " (not begun)",
    };
    let mut title: String = first.title.chars().take(TITLE_CHARACTERS).collect();
    if title.len() < first.title.len() {
        title.push('…');
    }
    let more = if others.is_empty() { String::new() } else { format!(" (+{} more)", others.len()) };
    format!("{}{state} {}{more}", first.task, context.sanitize_line(&title))
}

fn remove(context: &Context, person: &Actor, name: &Name) -> Result<OneAgent> {
    let removed = person.client.remove_agent(&person.board, name)?;
    let seat = SeatRef { server: person.server.clone(), board: person.board.clone(), agent: name.clone() };
    context.home.forget_token(&seat)?;
    // A daemon that misses this finds out at its next heartbeat.
    let _ = context.unbind(&seat);
    Ok(removed)
}

fn prune(context: &Context, older_than: Duration, dry_run: bool) -> Result<Outcome> {
    let person = context.person_on_board()?;
    let handle = person.client.me()?.handle;
    let since = home::now() - older_than;
    let mut agents = Vec::new();
    for agent in person.client.agents(&person.board)?.agents {
        if agent.owner != handle || agent.presence != Presence::NoSession || agent.presence_at > since {
            continue;
        }
        // A script never has a session, so only its posts show that it is in use.
        let newest = MessageFilter { from: Some(agent.name.clone()), limit: Some(1), ..MessageFilter::default() };
        if person.client.history(&person.board, &newest)?.messages.iter().all(|message| message.at <= since) {
            agents.push(if dry_run { agent } else { remove(context, &person, &agent.name)?.agent });
        }
    }
    let names = agents.iter().map(|agent| format!("@{}", agent.name)).collect::<Vec<_>>().join(", ");
    context.print(&Pruned { applied: !dry_run, agents }, || match (names.is_empty(), dry_run) {
        (true, _) => format!(
            "No agent of yours on {} has been gone for {}. --older-than sets that time.",
            person.board,
            brief(older_than)
        ),
        (false, true) => format!("This would remove {names} from {}.", person.board),
        (false, false) => format!("Removed {names} from {}.", person.board),
    })
}
