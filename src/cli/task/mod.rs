//! `aboard task`: its arguments, and the request that each makes. `view` has the text, and `evidence` fetches links.
//!
//! It decides nothing about a task: the server says who may take which step.

mod approval;
mod evidence;
pub mod view;

use std::path::PathBuf;

use super::actor::Actor;
use super::{Access, Command, Context, Outcome, parse, text_file};
use crate::api::{Code, Error, LogPage, NewTask, OneTask, Result, TaskChange, TaskFilter, TaskStep};
use crate::model::session::SessionRef;
use crate::model::task::{TaskRef, TaskState};
use crate::model::{Name, Seq};

/// Keep track of what is to be done, by whom, and whether it was accepted
///
/// A task is open until somebody claims it, active until its owner reports it done, and reported until a person accepts
/// or rejects it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard task new 'Retry failed payments' --goal 'No payment is lost' --accept 'make test passes'
  aboard task next
  aboard task done T-1 'Retries are in worker.rs.'
  aboard task accept T-1")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Args)]
struct TaskArgument {
    /// The task, such as T-4
    #[arg(value_name = "REF")]
    task: TaskRef,
}

#[derive(clap::Args)]
struct TaskAndText {
    #[command(flatten)]
    which: TaskArgument,
    /// What you have to say
    text: Option<String>,
    /// Read it from a file, or with - from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    body_file: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Content {
    /// What it is to achieve
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Read the goal from a file, or with - from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "goal")]
    goal_file: Option<PathBuf>,
    /// What must hold for it to be accepted. May be repeated
    #[arg(long, value_name = "TEXT")]
    accept: Vec<String>,
    /// A task that must come first. Repeat it, or separate them with commas
    #[arg(long, value_name = "REF")]
    needs: Vec<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a task
    #[command(after_help = "Examples:
  aboard task new 'Write the schema' --goal 'Payments can be stored' --accept 'It migrates' --accept 'Tests pass'
  aboard task new 'Write the queries' --needs T-1 --assign @codex")]
    New {
        /// One line
        title: String,
        #[command(flatten)]
        content: Content,
        /// Who may claim it, and is woken. An agent needs the grant assign for this
        #[arg(long, value_name = "NAME")]
        assign: Vec<String>,
    },
    /// Change an open or active task. A list replaces the one before, and '' empties it
    #[command(after_help = "Examples:\n  aboard task edit T-2 --title 'Write both queries' --needs ''")]
    Edit {
        #[command(flatten)]
        which: TaskArgument,
        /// One line
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        content: Content,
    },
    /// Show a task, with its evidence and history
    #[command(after_help = "Examples:\n  aboard task show T-4")]
    Show {
        #[command(flatten)]
        which: TaskArgument,
        /// The history before this number
        #[arg(long, value_name = "N", value_parser = parse::seq)]
        before: Option<Seq>,
    },
    /// List the tasks that are not finished
    #[command(after_help = "Examples:\n  aboard task list\n  aboard task list --ready --mine")]
    List {
        /// Only those that are open and not blocked
        #[arg(long)]
        ready: bool,
        /// Only those that you own or are assigned
        #[arg(long)]
        mine: bool,
        /// Accepted and cancelled ones too
        #[arg(long)]
        all: bool,
        /// Only open, active, reported, accepted or cancelled ones
        #[arg(long)]
        state: Option<TaskState>,
        /// Start after this task
        #[arg(long, value_name = "REF")]
        after: Option<TaskRef>,
        /// How many, up to 1000 [default: 50]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Become a ready task's owner. Of all who try, one wins
    #[command(after_help = "Examples:\n  aboard task claim T-4")]
    Claim(TaskArgument),
    /// Claim the first ready task that is assigned to you, or else to nobody
    #[command(after_help = "Examples:\n  aboard task next")]
    Next,
    /// Say who may claim a task, and wake them. An owner who is left out loses it
    ///
    /// A session that is assigned to it can be seen by everybody on the board. An agent needs the grant assign for this.
    #[command(after_help = "Examples:
  aboard task assign T-4 @codex @claude
  aboard task assign T-4 --nobody
  aboard task assign T-4 --session S-3")]
    Assign {
        #[command(flatten)]
        which: TaskArgument,
        /// They replace those before
        #[arg(value_name = "NAME", required_unless_present_any = ["nobody", "sessions", "without_sessions"])]
        names: Vec<String>,
        /// Leave it to whoever claims it
        #[arg(long, conflicts_with = "names")]
        nobody: bool,
        /// Add a session of yours to it. May be repeated
        #[arg(long = "session", value_name = "ID", value_delimiter = ',')]
        sessions: Vec<SessionRef>,
        /// Take a session off it. May be repeated
        #[arg(long = "without-session", value_name = "ID", value_delimiter = ',')]
        without_sessions: Vec<SessionRef>,
    },
    /// Let your `aboard auto` rules hand an open task to a device, once
    ///
    /// An agent needs the grant dispatch for this.
    #[command(after_help = "Examples:\n  aboard task approve T-4")]
    Approve(TaskArgument),
    /// Add a note to a task. It wakes nobody
    #[command(after_help = "Examples:\n  aboard task note T-4 'The schema is in; the index is next.'")]
    Note(TaskAndText),
    /// Give a task up, so that it is open again
    #[command(after_help = "Examples:\n  aboard task drop T-4 'It needs access that I lack.'")]
    Drop(TaskAndText),
    /// End a task for good. Those that need it stay blocked until they are edited
    #[command(after_help = "Examples:\n  aboard task cancel T-4")]
    Cancel(TaskAndText),
    /// Report your task done. That does not accept it
    #[command(after_help = "Examples:\n  aboard task done T-4 'It is in schema.sql, and make test passes.'")]
    Done(TaskAndText),
    /// Accept a reported task
    ///
    /// An agent needs the grant accept for this, and must not have worked on the task.
    #[command(after_help = "Examples:\n  aboard task accept T-4")]
    Accept(TaskAndText),
    /// Give a reported task back to its owner, with a reason
    #[command(after_help = "Examples:\n  aboard task reject T-4 'It fails on an empty table.'")]
    Reject(TaskAndText),
    /// Add a link as evidence. If its forge has been added here, its state is fetched and kept fresh
    #[command(after_help = "Examples:\n  aboard task link T-4 https://gitlab.example.com/shop/pay/-/merge_requests/12")]
    Link {
        #[command(flatten)]
        which: TaskArgument,
        /// A project, merge request, pull request, commit, pipeline or run, or any other page
        url: String,
    },
    /// Take a link off a task
    #[command(after_help = "Examples:\n  aboard task unlink T-4 https://example.com/old-report")]
    Unlink {
        #[command(flatten)]
        which: TaskArgument,
        url: String,
    },
    /// Fetch the state of a task's links now
    #[command(after_help = "Examples:\n  aboard task refresh T-4")]
    Refresh(TaskArgument),
}

impl Command for Args {
    fn access(&self) -> Access {
        if matches!(self.action, Action::Show { .. } | Action::List { .. }) { Access::Anyone } else { Access::Agents }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.actor()?;
        let Actor { client, board, flags, .. } = &actor;
        match &self.action {
            Action::Show { which, before } => {
                let page = client.task(board, which.task, &LogPage { before: *before })?;
                context.print(&page, || view::page(context, &page, flags))
            }
            Action::List { ready, mine, all, state, after, limit } => {
                let [ready, mine, all] = [ready, mine, all].map(|is_on| is_on.then_some(true));
                let filter = TaskFilter {
                    ready,
                    mine,
                    all,
                    state: *state,
                    after: *after,
                    limit: *limit,
                    ..TaskFilter::default()
                };
                let found = client.tasks(board, &filter)?;
                context.print_list(&found, || view::list(context, board, &found))
            }
            Action::Approve(which) => {
                context.revive_daemon();
                approval::approve(context, &actor, which.task)
            }
            _ => {
                context.revive_daemon();
                let changed = self.change(context, &actor)?;
                context.print(&changed, || self.render(context, &changed, flags))
            }
        }
    }
}

impl Args {
    fn change(&self, context: &Context, actor: &Actor) -> Result<OneTask> {
        let Actor { client, board, .. } = actor;
        let step = |which: &TaskArgument, step| client.step(board, which.task, &step);
        let text = |said: &TaskAndText| text_file::given(context, &said.text, &said.body_file);
        match &self.action {
            Action::New { title, content, assign } => {
                let TaskChange { goal, acceptance, needs, .. } = content.read(context)?;
                let new = NewTask {
                    title: title.clone(),
                    goal: goal.unwrap_or_default(),
                    acceptance: acceptance.unwrap_or_default(),
                    needs: needs.unwrap_or_default(),
                    assignees: names(assign)?,
                };
                client.create_task(board, &new)
            }
            Action::Edit { which, title, content } => {
                client.change_task(board, which.task, &TaskChange { title: title.clone(), ..content.read(context)? })
            }
            Action::Claim(which) => step(which, TaskStep::Claim {}),
            Action::Next => client.next_task(board),
            Action::Assign { which, names: given, nobody, sessions, without_sessions } => {
                let assign = (*nobody || !given.is_empty()).then_some(TaskStep::Assign { assignees: names(given)? });
                let attach = sessions.iter().map(|&session| TaskStep::Attach { session });
                let detach = without_sessions.iter().map(|&session| TaskStep::Detach { session });
                let mut last = None;
                for next in attach.chain(detach).chain(assign) {
                    last = Some(step(which, next)?);
                }
                last.ok_or_else(|| Error::internal("that changes nothing"))
            }
            Action::Note(said) => step(&said.which, TaskStep::Note { text: text(said)?.unwrap_or_default() }),
            Action::Drop(said) => step(&said.which, TaskStep::Drop { text: text(said)? }),
            Action::Cancel(said) => step(&said.which, TaskStep::Cancel { text: text(said)? }),
            Action::Done(said) => step(&said.which, TaskStep::Done { text: text(said)?.unwrap_or_default() }),
            Action::Accept(said) => step(&said.which, TaskStep::Accept { text: text(said)? }),
            Action::Reject(said) => step(&said.which, TaskStep::Reject { text: text(said)?.unwrap_or_default() }),
            Action::Link { which, url } => {
                evidence::refresh(context, actor, step(which, TaskStep::Link { url: url.clone() })?, Some(url))
            }
            Action::Unlink { which, url } => step(which, TaskStep::Unlink { url: url.clone() }),
            Action::Refresh(which) => {
                let task = client.task(board, which.task, &LogPage { before: Some(0) })?.task;
                evidence::refresh(context, actor, OneTask { task }, None)
            }
            Action::Show { .. } | Action::List { .. } | Action::Approve(_) => {
                Err(Error::internal("that changes nothing"))
            }
        }
    }

    fn render(&self, context: &Context, OneTask { task }: &OneTask, flags: &str) -> String {
        let number = task.task;
        let heading = view::heading(context, task);
        match &self.action {
            Action::Claim(_) | Action::Next => {
                let handoff = task.handoff.map(|_| format!("It has a handoff: aboard handoff show{flags} {number}\n"));
                let whole = view::whole(context, task, view::TASK_BYTES, flags);
                let handoff = handoff.unwrap_or_default();
                format!("{whole}{handoff}It is yours. When it is done: aboard task done{flags} {number} '…'")
            }
            Action::Done(_) => {
                heading + "It is reported, and waits to be accepted. Its owner is woken if it is rejected."
            }
            Action::Note(_) => heading + "The note is added.",
            Action::Link { .. } | Action::Unlink { .. } | Action::Refresh(_) => {
                heading + &view::evidence(context, &task.evidence)
            }
            _ => heading,
        }
    }
}

impl Content {
    fn read(&self, context: &Context) -> Result<TaskChange> {
        let bad = |why| Error::new(Code::Usage, format!("--needs: {why}."), "aboard task list");
        let needs = parse::words(&self.needs).map(str::parse).collect::<Result<_, _>>().map_err(bad)?;
        Ok(TaskChange {
            title: None,
            goal: text_file::given(context, &self.goal, &self.goal_file)?,
            acceptance: (!self.accept.is_empty()).then(|| self.accept.clone()),
            needs: (!self.needs.is_empty()).then_some(needs),
        })
    }
}

/// An unset shell variable must not take a task from its owner, so an empty name is refused.
fn names(lists: &[String]) -> Result<Vec<Name>> {
    let empty = lists.iter().map(String::as_str).filter(|list| list.trim().is_empty());
    Ok(empty.chain(parse::words(lists)).map(Name::parse).collect::<Result<_, _>>()?)
}
