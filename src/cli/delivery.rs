use serde::Serialize;

use super::output::BOLD;
use super::{Access, Command, Context, Outcome};
use crate::api::{Agent, AgentChange, Code, Error, MeChange, Result};
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::policy::Others;
use crate::model::wake::{Midturn, Mode};

/// Show or change what wakes an agent's session
///
/// The server holds the mode, and a running session follows a change at once. Agents may look; only the agent's
/// person may change it, from outside any session.
#[derive(clap::Args)]
#[command(after_help = "Modes:
  focused  The default. A person's message, and any that names the agent or its role, mentions or answers it,
           asks for a reply or is urgent. The rest come with its next turn
  all      Every message in its inbox. Also called auto
  humans   Only a person's message, which brings everything unread with it
  off      Nothing. The agent runs `aboard inbox`

Examples:
  aboard delivery --as reviewer
  aboard delivery humans --as reviewer")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// focused, all, humans or off
    #[arg(value_parser = mode)]
    mode: Option<Mode>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show or change whose messages may arrive between the steps of a turn
    ///
    /// Under owner-only, only yours do. Under my-agents, the default, each of your other agents may also send one
    /// direct, urgent message in a turn. With --as this is about one agent; without, about your default.
    #[command(after_help = "Examples:
  aboard delivery midturn
  aboard delivery midturn owner-only
  aboard delivery midturn my-agents --as reviewer
  aboard delivery midturn --inherit --as reviewer")]
    Midturn {
        /// owner-only or my-agents
        policy: Option<Midturn>,
        /// Have the agent follow your default again
        #[arg(long, conflicts_with = "policy")]
        inherit: bool,
    },
    /// Show or change whether other people's agents wake yours
    ///
    /// Under hold, what they send waits for the next time that your agent is woken. Other people still wake it.
    #[command(after_help = "Examples:\n  aboard delivery others\n  aboard delivery others hold")]
    Others {
        /// wake, the default, or hold
        policy: Option<Others>,
    },
}

#[derive(Serialize)]
struct ModeReport {
    agent: Name,
    board: Name,
    mode: Mode,
}

#[derive(Serialize)]
struct PolicyReport {
    /// Null for the person's default.
    agent: Option<Name>,
    policy: Midturn,
    inherited: bool,
}

fn mode(text: &str) -> Result<Mode, String> {
    if text.trim().eq_ignore_ascii_case("auto") { Ok(Mode::All) } else { text.parse() }
}

impl Command for Args {
    fn access(&self) -> Access {
        match (self.mode, &self.action) {
            (None, None | Some(Action::Midturn { policy: None, inherit: false } | Action::Others { policy: None })) => {
                Access::Anyone
            }
            _ => Access::Person,
        }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match (self.mode, &self.action) {
            (None, Some(Action::Midturn { policy, inherit })) => midturn(context, *policy, *inherit),
            (None, Some(Action::Others { policy })) => others(context, *policy),
            (Some(_), Some(_)) => {
                Err(Error::new(Code::Usage, "Give a mode or a subcommand, not both.", "aboard delivery --help"))
            }
            (mode, None) => {
                let change = AgentChange { mode, ..AgentChange::default() };
                let Agent { name, board, mode, .. } =
                    change_or_fetch_agent(context, &context.required_seat()?, &change)?;
                let wakes = match mode {
                    Mode::Focused => {
                        "It is woken by a person and by what concerns it; the rest comes with its next turn."
                    }
                    Mode::All => "It is woken by every message in its inbox.",
                    Mode::Humans => "It is woken only by a person, whose message brings everything unread.",
                    Mode::Off => "Nothing is delivered; it runs `aboard inbox` itself.",
                };
                let text = format!("@{name} on {board}: {BOLD}{mode}{BOLD:#}. {wakes}");
                context.print(&ModeReport { agent: name, board, mode }, || text)
            }
        }
    }
}

/// The agent, after the change if there is one.
fn change_or_fetch_agent(context: &Context, seat: &SeatRef, change: &AgentChange) -> Result<Agent> {
    let person = context.server(&seat.server)?.person()?;
    if *change != AgentChange::default() {
        context.revive_daemon();
        return Ok(person.change_agent(&seat.board, &seat.agent, change)?.agent);
    }
    let agents = person.agents(&seat.board)?.agents;
    let found = agents.iter().find(|agent| agent.name == seat.agent).cloned();
    found.ok_or_else(|| Error::no_member(&seat.agent, &seat.board, agents.iter().map(|agent| &agent.name)))
}

fn midturn(context: &Context, policy: Option<Midturn>, inherit: bool) -> Result<Outcome> {
    let seat = if inherit { Some(context.required_seat()?) } else { context.selected_seat()? };
    let report = match seat {
        Some(seat) => {
            let agent = change_or_fetch_agent(
                context,
                &seat,
                &AgentChange { mode: None, midturn: policy, inherit_midturn: inherit },
            )?;
            PolicyReport { agent: Some(agent.name), policy: agent.midturn, inherited: agent.midturn_inherited }
        }
        None => {
            let person = context.person()?;
            let me = match policy {
                Some(_) => person.change_me(&MeChange { midturn: policy, others: None })?,
                None => person.me()?,
            };
            PolicyReport { agent: None, policy: me.midturn, inherited: false }
        }
    };
    context.print(&report, || {
        let whose = match &report.agent {
            Some(agent) if report.inherited => format!("@{agent}, by its owner's default"),
            Some(agent) => format!("@{agent}"),
            None => "Your default".to_owned(),
        };
        let what = match report.policy {
            Midturn::OwnerOnly => "only the owner's messages",
            Midturn::MyAgents => "the owner's messages, and one direct, urgent message from each of their other agents",
        };
        format!("{whose}: {BOLD}{}{BOLD:#}. A turn takes in {what}.", report.policy)
    })
}

fn others(context: &Context, policy: Option<Others>) -> Result<Outcome> {
    #[derive(Serialize)]
    struct Report {
        policy: Others,
    }
    let person = context.person()?;
    let change = MeChange { midturn: None, others: policy };
    let me = if policy.is_some() { person.change_me(&change)? } else { person.me()? };
    let policy = me.others;
    let what = match policy {
        Others::Wake => "wake yours, as your own agents do",
        Others::Hold => "do not wake yours; their messages come with the next wake",
    };
    context.print(&Report { policy }, || format!("{BOLD}{policy}{BOLD:#}: other people's agents {what}."))
}
