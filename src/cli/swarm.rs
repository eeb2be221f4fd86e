use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::output::{self, WARN, heading_row};
use super::project::Project;
use super::started::progress;
use super::{Access, Command, Context, Outcome, parse, start, text_file, worktree_commands};
use crate::api::{Code, Error, Result};
use crate::harness::executable::on_path;
use crate::home::yaml;
use crate::model::Name;
use crate::swarm::file::SwarmFile;
use crate::swarm::{AgentState, AgentStatus, HEADLESS, Starter, Swarm, TMUX, starter_file};
use crate::worktree::{self, Made, Removal};

/// Start a board and its agents from one file
///
/// The file has the keys board, title, template, charter, policy, launcher, agents and worktrees. Each agent has name,
/// harness, role, launcher, model, args, dir, prompt and worktree. The section worktrees has copy, setup and check.
/// Only board, agents, name and harness are needed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard swarm init\n  aboard swarm up\n  aboard swarm ps\n  aboard swarm down")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The swarm's file. By default aboard.yaml or aboard.yml, here or above in your own checkout
    #[arg(long, short, value_name = "PATH", global = true)]
    file: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a commented aboard.yaml, with an agent for each harness that is installed
    #[command(after_help = "Examples:\n  aboard swarm init")]
    Init,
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
        /// Confirm the file's `setup` command without being asked
        #[arg(long, short)]
        yes: bool,
        /// How long to wait for the seats. 0 does not wait
        #[arg(long, value_name = "TIME", value_parser = parse::duration, default_value = "3m")]
        wait: Duration,
    },
    /// Show how each agent stands, and how to look at it
    ///
    /// It also shows the agents of `aboard start`, and works with no file.
    #[command(after_help = "Examples:\n  aboard swarm ps")]
    Ps,
    /// Stop agents. Their seats, messages and conversations are kept
    #[command(after_help = "Examples:\n  aboard swarm down\n  aboard swarm down reviewer")]
    Down {
        /// By default all
        #[arg(value_name = "AGENT")]
        names: Vec<String>,
        /// Remove worktrees even if they hold ignored files or unmerged commits, which stay on their branches. Changes
        /// that are not committed are never removed
        #[arg(long, alias = "remove-worktree")]
        remove_worktrees: bool,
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
        if let Action::Init = self.action {
            return self.init(context);
        }
        let (swarm, plan) = self.swarm(context)?;
        let listed: Vec<Name> = plan.iter().flat_map(|plan| &plan.agents).map(|agent| agent.name.clone()).collect();
        let mut all = listed.clone();
        all.extend(swarm.recorded().into_iter().filter(|name| !listed.contains(name)));
        let mut agents = match (&self.action, &plan) {
            (Action::Up { fresh, yes, wait, .. }, Some(plan)) => {
                let starter = Starter {
                    is_fresh: *fresh,
                    tell: &progress,
                    confirm: &|settings, checkout| worktree_commands::confirm(context, settings, checkout, *yes),
                };
                swarm.start(plan, &starter)?;
                Project::of(context)?.remember(&swarm.board)?;
                swarm.wait(&listed, *wait, &progress)?
            }
            (Action::Down { names, remove_worktrees }, _) => {
                let removal = Removal { is_forced: *remove_worktrees, ..Removal::default() };
                swarm.stop(&chosen(names, &all, &swarm.board)?, removal, &progress)?;
                swarm.survey(&all)?
            }
            _ => swarm.survey(&all)?,
        };
        agents.retain(|it| {
            let has_left_something =
                matches!(it.state, AgentState::Running | AgentState::Exited) || it.worktree.is_some();
            listed.contains(&it.name) || has_left_something
        });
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
    /// The swarm that is meant, and its file. Only `up` needs one.
    fn swarm<'c>(&self, context: &'c Context) -> Result<(Swarm<'c>, Option<SwarmFile>)> {
        let is_up = matches!(self.action, Action::Up { .. });
        let named_board = parse::name(&context.globals.board)?;
        let is_unnamed = self.file.is_none() && named_board.is_none() && context.globals.server.is_none();
        let plan = self.plan(context);
        if let Some(made) = Made::containing(&context.home, &context.env.cwd).filter(|_| is_unnamed && !is_up) {
            let plan = plan.ok().flatten().filter(|plan| plan.board == made.seat.board);
            return Ok((context.swarm(&made.seat.server, &made.seat.board)?, plan));
        }
        if let Some(plan) = plan? {
            let board = named_board.unwrap_or_else(|| plan.board.clone());
            return Ok((context.swarm(&context.server_name()?, &board)?, Some(plan)));
        }

        let started = if is_up { Vec::new() } else { context.started_agents()? };
        let places: BTreeSet<_> = started.into_iter().map(|known| (known.seat.server, known.seat.board)).collect();
        let (server, board) = match places.first() {
            None => return Err(missing(Path::new(yaml::FILE_NAMES[0]))),
            Some(only) if places.len() == 1 => only.clone(),
            Some(_) => context.actor().map(|actor| (actor.server, actor.board))?,
        };
        Ok((context.swarm(&server, &board)?, None))
    }

    /// The nearest file up to the top of the person's own checkout. A worktree's copy is its agent's to change.
    fn find_file(context: &Context) -> Option<PathBuf> {
        let start = worktree::own_folder(&context.env.cwd);
        let top = Project::top(context, &start).unwrap_or(&start);
        let found = start.ancestors().take_while(|folder| folder.starts_with(top)).find_map(yaml::find_in)?;
        Some(found.strip_prefix(&context.env.cwd).unwrap_or(&found).to_owned())
    }

    fn plan(&self, context: &Context) -> Result<Option<SwarmFile>> {
        let Some(path) = self.file.clone().or_else(|| Args::find_file(context)) else { return Ok(None) };
        if !path.exists() {
            return Err(missing(&path));
        }
        let text = text_file::read(context, &path).map_err(|error| match error.code {
            Code::MessageTooLong => {
                let message = format!("{} is longer than 128 KiB.", path.display());
                Error::new(Code::SwarmFileInvalid, message, "Put long instructions in files that the prompts name.")
            }
            Code::InvalidText => Error { hint: "Save it as UTF-8.".into(), ..error },
            _ => error,
        })?;
        let launcher = match &self.action {
            Action::Up { launcher, .. } => parse::name(launcher)?,
            _ if SwarmFile::describes_no_swarm(&text) => return Ok(None),
            _ => None,
        };
        SwarmFile::read(&path, &text, launcher.as_ref(), &context.env).map(Some)
    }

    fn init(&self, context: &Context) -> Result<Outcome> {
        let here = worktree::own_folder(&context.env.cwd);
        let top = Project::top(context, &here);
        let folder = top.unwrap_or(&here);
        let path = match &self.file {
            Some(path) => context.env.cwd.join(path),
            None => yaml::find_in(folder).unwrap_or_else(|| folder.join(yaml::FILE_NAMES[0])),
        };
        let is_there = || {
            let hint = "Edit it, or write another with --file PATH.";
            Error::new(Code::FileExists, format!("{} is there already.", path.display()), hint)
        };
        // A file that was written for `aboard start` is added to.
        let earlier = std::fs::read_to_string(&path).ok().filter(|text| SwarmFile::describes_no_swarm(text));
        if earlier.is_none() && path.symlink_metadata().is_ok() {
            return Err(is_there());
        }
        let mut harnesses = start::installed_harnesses(context)?;
        let can_go_headless = harnesses.iter().any(|harness| harness.headless().is_some());
        let launcher = if on_path(&context.env, TMUX).next().is_none() && can_go_headless { HEADLESS } else { TMUX };
        harnesses.retain(|harness| launcher == TMUX || harness.headless().is_some());
        let board = match parse::name(&context.globals.board)? {
            Some(board) => board,
            None => {
                let project = Project::of(context)?;
                let boards = context.person()?.boards()?.boards;
                project.board(&boards).map_or_else(|| project.name(), |board| board.name.clone())
            }
        };
        let swarm = starter_file::swarm(&board, &harnesses, launcher, top.is_some());
        let text = match &earlier {
            None => swarm + &starter_file::worktrees(folder, top.is_some()),
            Some(earlier) => {
                let added = format!("\n{swarm}").replace('\n', if earlier.contains("\r\n") { "\r\n" } else { "\n" });
                SwarmFile::read(&path, &format!("{earlier}{added}"), None, &context.env).map_err(|_| is_there())?;
                added
            }
        };
        let file = std::fs::File::options().append(true).create_new(earlier.is_none()).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(Error::file(&path))?;

        let agents: Vec<&str> = harnesses.iter().map(|harness| harness.seat_name()).collect();
        context.print(&serde_json::json!({"file": path.to_string_lossy(), "board": board, "agents": agents}), || {
            let shown = context.sanitize(&path.to_string_lossy());
            format!(
                "Wrote {shown}, with {} on the board {board}.\nRead it, then run: aboard swarm up",
                agents.join(", ")
            )
        })
    }
}

fn missing(path: &Path) -> Error {
    let hint = "Write one with `aboard swarm init`, or name one with --file. One agent needs none: aboard start";
    Error::new(Code::SwarmFileMissing, format!("There is no {}.", path.display()), hint)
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

fn table(context: &Context, agents: &[AgentStatus]) -> String {
    let mut rows = vec![heading_row(&["AGENT", "STATE", "SEATED", "PRESENCE", "BRANCH", "TO LOOK"])];
    rows.extend(agents.iter().map(|agent| {
        let presence = agent.presence.map_or("-".to_owned(), |presence| presence.as_str().replace('_', " "));
        vec![
            format!("@{}", agent.name),
            agent.state.to_string(),
            if agent.seated { "yes" } else { "no" }.to_owned(),
            agent.dialog.map_or(presence, |about| format!("asking {about}")),
            context.sanitize(agent.branch.as_deref().unwrap_or("-")),
            agent.attach.as_ref().map_or("-".to_owned(), |_| format!("aboard attach {}", agent.name)),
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
