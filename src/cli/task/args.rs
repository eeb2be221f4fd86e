//! The arguments of `aboard task`.

use std::path::PathBuf;

use super::merge;
use super::several::{References, TasksAndText};
use crate::api::{Code, Error, Result, TaskChange};
use crate::cli::{Context, parse, text_file};
use crate::model::Seq;
use crate::model::session::SessionRef;
use crate::model::task::{Priority, TaskRef, TaskState};

#[derive(clap::Args)]
pub struct TaskArgument {
    /// The task, such as T-4
    #[arg(value_name = "REF")]
    pub task: TaskRef,
}

#[derive(clap::Args)]
pub struct TaskAndText {
    #[command(flatten)]
    pub which: TaskArgument,
    /// What you have to say
    pub text: Option<String>,
    /// Read it from a file, or with - from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    pub body_file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Content {
    /// What it is to achieve
    #[arg(long, alias = "description", value_name = "TEXT")]
    goal: Option<String>,
    /// Read the goal from a file, or with - from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "goal")]
    goal_file: Option<PathBuf>,
    /// What must hold for it to be accepted. May be repeated
    #[arg(long, value_name = "TEXT")]
    pub accept: Vec<String>,
    /// A task that must come first. Repeat it, or separate them with commas
    #[arg(long, value_name = "REF")]
    needs: Vec<String>,
    /// urgent, high, normal or low. `aboard task next` takes the most urgent first
    #[arg(long, value_name = "LEVEL")]
    priority: Option<Priority>,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Make a task
    #[command(after_help = "Examples:
  aboard task new 'Write the schema' --goal 'Payments can be stored' --accept 'It migrates' --accept 'Tests pass'
  aboard task new 'Write the queries' --needs T-1 --assign @codex")]
    #[command(aliases = ["add", "create"])]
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
        /// Add a criterion to those that it has, which --accept would replace. May be repeated
        #[arg(long, value_name = "TEXT", conflicts_with = "accept")]
        also_accept: Vec<String>,
        #[command(flatten)]
        content: Content,
    },
    /// Show tasks, with their code, evidence and history
    #[command(after_help = "Examples:\n  aboard task show T-4\n  aboard task show T-4 T-5")]
    Show {
        /// The tasks, such as T-4
        #[arg(value_name = "REF", required = true)]
        tasks: Vec<References>,
        /// The history before this number
        #[arg(long, value_name = "N", value_parser = parse::seq)]
        before: Option<Seq>,
    },
    /// Show the code of a task's report, or an active task's work so far
    #[command(after_help = "Examples:\n  aboard task diff T-4\n  aboard task diff T-4 --stat")]
    Diff {
        #[command(flatten)]
        which: TaskArgument,
        /// Only which files change, and by how much
        #[arg(long)]
        stat: bool,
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
    /// Claim the most urgent ready task that is assigned to you, or else to nobody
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
    /// End tasks. Those that need them stay blocked until they are edited
    #[command(
        after_help = "Examples:\n  aboard task cancel T-4\n  aboard task cancel T-4 T-5 'The feature is dropped.'"
    )]
    Cancel(TasksAndText),
    /// Report your task done. That does not accept it
    ///
    /// In a git checkout the report names your latest commit, so commit first. Reporting again replaces the report.
    #[command(after_help = "Examples:\n  aboard task done T-4 'It is in schema.sql, and make test passes.'")]
    Done(TaskAndText),
    /// Accept reported tasks, and with --merge also merge their code
    ///
    /// An agent needs the grant accept for this, and must not have worked on the task. A merge that conflicts or fails
    /// its check changes nothing, and hands the task back to the task owner. Nothing is ever pushed.
    #[command(after_help = "Examples:\n  aboard task accept T-4\n  aboard task accept T-4 T-5 --merge")]
    Accept {
        #[command(flatten)]
        said: TasksAndText,
        #[command(flatten)]
        options: merge::Options,
    },
    /// Make an accepted or cancelled task open again. Only a person may
    ///
    /// Tasks that need it and have not begun are blocked again. Code that was merged stays merged.
    #[command(after_help = "Examples:\n  aboard task reopen T-4 'It fails in production.'")]
    Reopen(TaskAndText),
    /// Give a reported task back to the task owner, with a reason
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

impl Content {
    pub fn read(&self, context: &Context) -> Result<TaskChange> {
        let bad = |why| Error::new(Code::Usage, format!("--needs: {why}."), "aboard task list");
        let needs = parse::words(&self.needs).map(str::parse).collect::<Result<_, _>>().map_err(bad)?;
        Ok(TaskChange {
            title: None,
            goal: text_file::given(context, &self.goal, &self.goal_file)?,
            acceptance: (!self.accept.is_empty()).then(|| self.accept.clone()),
            needs: (!self.needs.is_empty()).then_some(needs),
            priority: self.priority,
        })
    }
}
