use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::output::{self, WARN, heading_row};
use super::{Access, Command, Context, Outcome, parse, text_file};
use crate::api::{Code, Error, Result};
use crate::envelope::printable;
use crate::model::Name;
use crate::swarm::file::SwarmFile;
use crate::swarm::{AgentState, AgentStatus, Swarm};

/// Start a board and its agents from one file
///
/// The file has the keys board, title, template, charter, policy, launcher and agents. Each agent has name, harness,
/// role, launcher, model, args, dir, prompt and worktree. Only board, agents, name and harness are needed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard swarm up\n  aboard swarm ps\n  aboard swarm down")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The swarm's file. By default aboard.yaml, or aboard.yml
    #[arg(long, short, value_name = "PATH", global = true)]
    file: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start the agents that are not running, and wait until each is seated
    ///
    /// An agent whose session ran a turn carries on in the same conversation. The exit code is 3 if one has exited, or
    /// is not seated in time.
    #[command(after_help = "Examples:\n  aboard swarm up\n  aboard swarm up --file review.yaml --launcher headless")]
    Up {
        /// For every agent, whatever the file says: tmux, headless, or the NAME of an aboard-launcher-NAME
        #[arg(long, value_name = "NAME")]
        launcher: Option<String>,
        /// Give each agent that is started a new conversation
        #[arg(long)]
        fresh: bool,
        /// How long to wait for the seats. 0 does not wait
        #[arg(long, value_name = "TIME", value_parser = parse::duration, default_value = "3m")]
        wait: Duration,
    },
    /// Show how each agent stands, and how to look at it
    #[command(after_help = "Examples:\n  aboard swarm ps")]
    Ps,
    /// Stop agents. Their seats, messages and conversations are kept
    #[command(after_help = "Examples:\n  aboard swarm down\n  aboard swarm down reviewer")]
    Down {
        /// By default all
        #[arg(value_name = "AGENT")]
        names: Vec<String>,
    },
}

#[derive(Serialize)]
struct Report<'a> {
    board: &'a Name,
    agents: &'a [AgentStatus],
}

impl Command for Args {
    fn access(&self) -> Access {
        if matches!(self.action, Action::Ps) { Access::Anyone } else { Access::Person }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let plan = self.plan(context)?;
        let swarm = Swarm {
            env: &context.env,
            home: &context.home,
            server: context.server(&context.server_name()?)?,
            board: parse::name(&context.globals.board)?.unwrap_or_else(|| plan.board.clone()),
            may_start_daemon: context.may_start,
        };
        let listed: Vec<Name> = plan.agents.iter().map(|member| member.name.clone()).collect();
        let mut all = listed.clone();
        all.extend(swarm.recorded().into_iter().filter(|name| !listed.contains(name)));
        let mut agents = match &self.action {
            Action::Up { fresh, wait, .. } => {
                swarm.start(&plan, *fresh, &progress)?;
                swarm.wait(&listed, *wait, &progress)?
            }
            Action::Ps => swarm.survey(&all)?,
            Action::Down { names } => {
                swarm.stop(&chosen(names, &all, &swarm.board)?, &progress)?;
                swarm.survey(&all)?
            }
        };
        agents.retain(|it| listed.contains(&it.name) || matches!(it.state, AgentState::Running | AgentState::Exited));
        let has_waited = matches!(self.action, Action::Up { wait, .. } if !wait.is_zero());
        let is_late = |it: &AgentStatus| has_waited && (!it.seated || it.state == AgentState::Exited);
        context.print(&Report { board: &swarm.board, agents: &agents }, || {
            let advice: String = agents.iter().filter(|agent| is_late(agent)).map(advice).collect();
            table(context, &agents) + &advice
        })?;
        Ok(if agents.iter().any(is_late) { Outcome::CheckFailed } else { Outcome::Done })
    }
}

impl Args {
    fn plan(&self, context: &Context) -> Result<SwarmFile> {
        let usual = ["aboard.yaml", "aboard.yml"].map(Path::new);
        let path = self.file.as_deref().or(usual.into_iter().find(|path| path.exists())).unwrap_or(usual[0]);
        if !path.exists() {
            let hint = "Write one with `board` and `agents`, or name one with --file. See: aboard swarm --help";
            return Err(Error::new(Code::SwarmFileMissing, format!("There is no {}.", path.display()), hint));
        }
        let text = text_file::read(context, path).map_err(|error| match error.code {
            Code::MessageTooLong => {
                let message = format!("{} is longer than 128 KiB.", path.display());
                Error::new(Code::SwarmFileInvalid, message, "Put long instructions in files that the prompts name.")
            }
            Code::InvalidText => Error { hint: "Save it as UTF-8.".into(), ..error },
            _ => error,
        })?;
        let launcher = if let Action::Up { launcher, .. } = &self.action { parse::name(launcher)? } else { None };
        SwarmFile::read(path, &text, launcher.as_ref(), &context.env)
    }
}

fn chosen(names: &[String], all: &[Name], board: &Name) -> Result<Vec<Name>> {
    let names: Vec<Name> = parse::words(names).map(Name::parse).collect::<Result<_, _>>()?;
    match names.iter().find(|name| !all.contains(name)) {
        Some(name) => {
            let message = format!("The swarm on {board} has no agent called @{name}.");
            Err(Error::new(Code::MemberNotFound, message, "aboard swarm ps"))
        }
        None => Ok(if names.is_empty() { all.to_vec() } else { names }),
    }
}

/// On standard error, to keep it out of the JSON.
fn progress(line: String) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line.trim_end()));
}

fn table(context: &Context, agents: &[AgentStatus]) -> String {
    let mut rows = vec![heading_row(&["AGENT", "STATE", "SEATED", "PRESENCE", "TO LOOK"])];
    rows.extend(agents.iter().map(|agent| {
        let presence = agent.presence.map_or("-".to_owned(), |presence| presence.as_str().replace('_', " "));
        vec![
            format!("@{}", agent.name),
            agent.state.to_string(),
            if agent.seated { "yes" } else { "no" }.to_owned(),
            agent.dialog.map_or(presence, |about| format!("asking {about}")),
            context.sanitize(agent.attach.as_deref().unwrap_or("-")),
        ]
    }));
    output::table(&rows)
}

fn advice(agent: &AgentStatus) -> String {
    let what = match agent.state {
        AgentState::Running => "is not seated yet, and keeps running. Look at it, or run: aboard doctor",
        _ => "has exited. Mend its entry and run `aboard swarm up` again; --fresh drops its conversation.",
    };
    format!("{WARN}@{} {what}{WARN:#}\n", agent.name)
}
