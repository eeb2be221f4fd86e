use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::output::{BOLD, WARN};
use super::project::Project;
use super::started::progress;
use super::{Command, Context, Outcome, changes, parse, worktree_commands};
use crate::api::{Code, Error, Result};
use crate::harness::executable::on_path;
use crate::harness::{self, Harness};
use crate::model::Name;
use crate::model::task::TaskRef;
use crate::swarm::{AgentState, AgentStatus, Single, Starter};
use crate::worktree::Made;

/// Start one agent, with no file to write
///
/// With a task, it gets a git worktree on a branch of the task's own, and the task is assigned to it. With none, it
/// works in this folder. Run again for the same task or name, it carries on in the same conversation and worktree. The
/// exit code is 3 if the agent has exited, or is not seated in time.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard start T-1 --harness codex
  aboard start T-2 --harness claude-code --launcher headless -- --permission-mode acceptEdits
  aboard start --name scout --prompt 'Make a task of each TODO in src.'")]
pub struct Args {
    /// The task that it is to do
    #[arg(value_name = "REF")]
    task: Option<TaskRef>,
    /// Needed if several are installed
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// By default the harness's, with the task's number: codex-t1
    #[arg(long)]
    name: Option<String>,
    /// The model, as the harness names it
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// tmux (the default), headless, or the NAME of an aboard-launcher-NAME
    #[arg(long, value_name = "NAME")]
    launcher: Option<String>,
    /// The branch to start from and merge into. By default the one that is checked out
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// What it is told first
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Give it a worktree even with no task
    #[arg(long)]
    worktree: bool,
    /// Have it do its task in this folder, with no worktree
    #[arg(long, conflicts_with_all = ["worktree", "base"])]
    here: bool,
    /// Give it a new conversation, if it has had one
    #[arg(long)]
    fresh: bool,
    /// Confirm the `setup` command of aboard.yaml without being asked
    #[arg(long, short)]
    yes: bool,
    /// How long to wait for its seat. 0 does not wait
    #[arg(long, value_name = "TIME", value_parser = parse::duration, default_value = "3m")]
    wait: Duration,
    /// More arguments for the harness. With none, it gets those that it was last started with
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    board: &'a Name,
    agent: &'a AgentStatus,
    task: Option<TaskRef>,
    worktree: Option<PathBuf>,
    branch: Option<String>,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let single = self.single(context)?;
        let (server, board, is_new_board) = self.board(context)?;
        let swarm = context.swarm(&server, &board)?;
        let starter = Starter {
            is_fresh: self.fresh,
            tell: &progress,
            confirm: &|settings, checkout| worktree_commands::confirm(context, settings, checkout, self.yes),
        };
        let name = swarm.start_single(single, &|| only_harness(context), &starter)?;
        if is_new_board {
            Project::of(context)?.remember(&board)?;
            progress(format!("Made the board {board}."));
        }
        let agent = swarm.wait(&[name], self.wait, &progress)?.remove(0);
        let is_late = !self.wait.is_zero() && (!agent.seated || agent.state == AgentState::Exited);
        let report = Report {
            board: &board,
            task: agent.task,
            worktree: agent.worktree.clone(),
            branch: agent.branch.clone(),
            agent: &agent,
        };
        context.print(&report, || report.render(context, is_late))?;
        Ok(if is_late { Outcome::CheckFailed } else { Outcome::Done })
    }
}

impl Args {
    fn single(&self, context: &Context) -> Result<Single> {
        let given =
            |text: &Option<String>| text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned);
        let is_place_chosen = self.here || self.worktree || self.base.is_some();
        Ok(Single {
            task: self.task,
            harness: self.harness.as_deref().map(|name| harness::find(name, &context.home)).transpose()?,
            name: parse::name(&self.name)?,
            launcher: parse::name(&self.launcher)?,
            model: given(&self.model),
            args: self.args.clone(),
            dir: context.env.cwd.clone(),
            prompt: given(&self.prompt).map(|prompt| prompt.replace("\r\n", "\n")),
            worktree: is_place_chosen.then_some(!self.here),
            base: self.base.clone(),
        })
    }

    /// The server, the board, and whether that has yet to be made.
    fn board(&self, context: &Context) -> Result<(Name, Name, bool)> {
        let chosen = match context.person_on_board() {
            Ok(actor) => Some((actor.server, actor.board)),
            Err(error) if error.code == Code::BoardNotFound => None,
            Err(error) => return Err(error),
        };
        let (server, board) = match chosen {
            Some(chosen) => chosen,
            None => (context.server_name()?, context.named_board()?.unwrap_or(Name::fixed("general"))),
        };
        let is_new = context.server(&server)?.person()?.boards()?.boards.iter().all(|known| known.name != board);
        match self.task.filter(|_| is_new) {
            Some(task) => {
                let message = format!("There is no board {board} yet, and so no {task}.");
                Err(Error::new(Code::BoardNotFound, message, "`aboard start` with no task makes the board."))
            }
            None => Ok((server, board, is_new)),
        }
    }
}

impl Report<'_> {
    fn render(&self, context: &Context, is_late: bool) -> String {
        let name = &self.agent.name;
        let mut text = match (self.agent.state, self.task) {
            (AgentState::Exited, _) => {
                return format!("{WARN}@{name} has exited.{WARN:#} Mend that, and run this again.");
            }
            _ if is_late => format!("{WARN}@{name} is not seated yet, and keeps running.{WARN:#}\n"),
            (_, Some(task)) => format!("{BOLD}@{name}{BOLD:#} has {task} on {}.\n", self.board),
            (_, None) => format!("{BOLD}@{name}{BOLD:#} is on {}.\n", self.board),
        };
        if let Some((path, branch)) = self.worktree.as_ref().zip(self.branch.as_ref()) {
            text += &format!("  Worktree  {}\n", changes::shorten(&path.to_string_lossy(), &context.env));
            text += &format!("  Branch    {branch}\n");
        }
        text + &format!("  To look   aboard attach {name}\n  To stop   aboard stop {name}\n")
    }
}

pub fn installed_harnesses(context: &Context) -> Result<Vec<&'static dyn Harness>> {
    let all = harness::ALL.iter().copied();
    let installed: Vec<_> = all.filter(|harness| on_path(&context.env, harness.program()).next().is_some()).collect();
    if installed.is_empty() {
        let titles = harness::ALL.iter().map(|harness| harness.title()).collect::<Vec<_>>().join(", ");
        return Err(Error::new(Code::HarnessNotFound, "No harness is on PATH.", format!("Install one of: {titles}.")));
    }
    Ok(installed)
}

fn only_harness(context: &Context) -> Result<&'static dyn Harness> {
    match &installed_harnesses(context)?[..] {
        [only] => Ok(*only),
        several => {
            let names = several.iter().map(|harness| harness.name()).collect::<Vec<_>>().join(", ");
            Err(Error::new(
                Code::Usage,
                "Several harnesses are installed.",
                format!("Add --harness, with one of: {names}."),
            ))
        }
    }
}

/// Stops the agent that was started for a task whose reported commit is now merged, and removes its worktree and
/// branch if they hold no more than that. A swarm's long-lived worktree is left alone. Returns lines for the person.
pub fn clean_up_after_merge(context: &Context, made: &Made, merged_commit: &str) -> Result<Vec<String>> {
    let lines = RefCell::new(Vec::new());
    if made.task.is_some() {
        let swarm = context.swarm(&made.seat.server, &made.seat.board)?;
        swarm.finish_task(made, merged_commit, &|line| lines.borrow_mut().push(line))?;
    }
    Ok(lines.into_inner())
}
