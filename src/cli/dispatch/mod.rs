//! `aboard dispatch`: asking a device to start or message a session, and following that.
//!
//! All of it goes through the server. Only on the device itself do `open`, `approve` and `deny` also use its journal.

pub mod answer;
mod open;
pub mod view;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use super::{Access, Command, Context, Outcome, parse, text_file, waiting};
use crate::api::{DispatchFilter, DispatchStep, NewDispatch, OneDispatch, Result};
use crate::client::Client;
use crate::device::journal::{Entry, EntryFiles, Journal};
use crate::model::Name;
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::model::session::SessionRef;
use crate::model::task::TaskRef;

/// How long `cancel` and `reconcile` wait for the device.
const DEVICE_TIMEOUT: Duration = Duration::from_secs(15);

/// How long the text of a new dispatch waits for the device to take it or refuse it.
const FIRST_NEWS_TIMEOUT: Duration = Duration::from_secs(2);

/// Start or message a session on one of your devices, and get a receipt for each step
///
/// The device must have had `aboard device allow`. An agent needs the grant dispatch, and stays within its allowance.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard dispatch new --device laptop --harness codex --project pay --task T-4 'Start with the schema.'
  aboard dispatch show D-1")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

/// Where a session is to be started.
#[derive(clap::Args)]
pub struct Destination {
    /// One of your devices
    #[arg(long, value_name = "NAME")]
    pub device: String,
    #[arg(help = crate::harness::dispatchable_names())]
    #[arg(long, value_name = "NAME")]
    pub harness: String,
    /// A folder that the device allows, or the last part of its path
    #[arg(long, value_name = "DIR")]
    pub project: String,
    /// Work in a git worktree of the project, on a branch of its own. The device must allow worktrees
    #[arg(long)]
    pub worktree: bool,
}

#[derive(clap::Args)]
struct Prompt {
    /// What the session is told
    #[arg(allow_hyphen_values = true, required_unless_present = "body_file")]
    prompt: Option<String>,
    /// Read the prompt from a file, or with - from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "prompt")]
    body_file: Option<PathBuf>,
    /// Given again, it gives the same dispatch and starts nothing more
    #[arg(long)]
    key: Option<String>,
    /// How long an offline device has to claim it, up to a week [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    ttl: Option<Duration>,
    #[command(flatten)]
    wait: Wait,
}

#[derive(clap::Args)]
struct Wait {
    /// Wait this long for a reply or a permission prompt. It exits 3 if the dispatch ends any other way
    #[arg(long, value_name = "SECS", value_parser = parse::duration)]
    wait: Option<Duration>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start a new session, seated on this board
    #[command(after_help = "Examples:
  aboard dispatch new --device laptop --harness claude-code --project pay --wait 60 'Which tests fail?'
  aboard dispatch new --device laptop --harness codex --project pay --task T-4 --worktree --key t4 'Start with the schema.'")]
    New {
        #[command(flatten)]
        destination: Destination,
        /// The task that it is to claim, or whose open handoff it is to take
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        #[command(flatten)]
        prompt: Prompt,
    },
    /// Give a session a prompt: over its live channel if it is open, or else by resuming it
    #[command(after_help = "Examples:\n  aboard dispatch message S-3 --wait 60 'And the index?'")]
    Message {
        session: SessionRef,
        #[command(flatten)]
        prompt: Prompt,
    },
    /// Show one, with its receipts and reply
    #[command(after_help = "Examples:\n  aboard dispatch show D-1 --wait 60")]
    Show {
        id: DispatchRef,
        #[command(flatten)]
        wait: Wait,
    },
    /// List them, newest first
    #[command(after_help = "Examples:\n  aboard dispatch list\n  aboard dispatch list --task T-4")]
    List {
        /// Only this task's
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        /// Start after this one
        #[arg(long, value_name = "ID")]
        after: Option<DispatchRef>,
        /// How many, up to 1000 [default: 50]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Stop one, or take one that has ended badly off your attention list
    #[command(after_help = "Examples:\n  aboard dispatch cancel D-1")]
    Cancel {
        id: DispatchRef,
    },
    /// Have the device look an uncertain one up in the harness's files again. It starts nothing
    #[command(after_help = "Examples:\n  aboard dispatch reconcile D-1")]
    Reconcile {
        id: DispatchRef,
    },
    Open(open::Open),
    /// Allow, this once, what its permission prompt asks for
    #[command(after_help = "Examples:\n  aboard dispatch approve D-1 --prompt 2")]
    Approve(answer::Answer),
    /// Refuse what its permission prompt asks for. Its turn goes on
    #[command(after_help = "Examples:\n  aboard dispatch deny D-1")]
    Deny(answer::Answer),
}

impl Command for Args {
    fn access(&self) -> Access {
        match self.action {
            Action::Show { .. } | Action::List { .. } => Access::Anyone,
            Action::Open(_) | Action::Approve(_) | Action::Deny(_) => Access::Person,
            _ => Access::Agents,
        }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let client = &context.device_client()?;
        match &self.action {
            Action::New { destination, task, prompt } => {
                let new = NewDispatch { task: *task, ..destination.request(context)? };
                prompt.send(context, &context.actor()?.board, new)
            }
            Action::Message { session, prompt } => {
                // Unless a board is chosen, the dispatch goes on the one where the session is seated, so it keeps that
                // seat.
                let is_board_unchosen =
                    !context.is_run_by_agent() && context.globals.board.is_none() && context.selected_seat()?.is_none();
                let seated_on = if is_board_unchosen { client.session(*session)?.session.board } else { None };
                let board = match seated_on {
                    Some(board) => board,
                    None => context.actor()?.board,
                };
                prompt.send(context, &board, NewDispatch { session: Some(*session), ..NewDispatch::default() })
            }
            Action::Show { id, wait } => wait.show(context, client, client.dispatch(*id)?),
            Action::List { task, after, limit } => {
                let board = if task.is_some() { Some(context.actor()?.board) } else { context.named_board()? };
                let found = client.dispatches(&DispatchFilter { board, task: *task, after: *after, limit: *limit })?;
                context.print_list(&found, || view::list(context, &found))
            }
            Action::Cancel { id } => {
                let before = client.dispatch(*id)?.dispatch;
                let after = ask_device(client, *id, &DispatchStep::Cancel {})?;
                context.print(&after, || {
                    let whole = view::whole(context, &after.dispatch);
                    let had_ended = before.state.is_settled() && !before.seated;
                    if had_ended { format!("{id} had ended, so nothing was stopped.\n\n{whole}") } else { whole }
                })
            }
            Action::Reconcile { id } => print(context, &ask_device(client, *id, &DispatchStep::Reconcile {})?),
            Action::Open(args) => args.run(context),
            // A script has no way to confirm, since this command has no --yes.
            Action::Approve(args) => args.run(context, true, !std::io::stdin().is_terminal()),
            Action::Deny(args) => args.run(context, false, true),
        }
    }
}

fn ask_device(client: &Client, id: DispatchRef, step: &DispatchStep) -> Result<OneDispatch> {
    let is_awaited = |it: &OneDispatch| it.dispatch.pending && it.dispatch.fresh;
    waiting::poll(client.step_dispatch(id, step)?, DEVICE_TIMEOUT, is_awaited, |_| client.dispatch(id))
}

pub fn print(context: &Context, one: &OneDispatch) -> Result<Outcome> {
    context.print(one, || view::whole(context, &one.dispatch))
}

impl Destination {
    /// The device, the harness and the project.
    pub fn read(&self, context: &Context) -> Result<(Name, Name, String)> {
        Ok((Name::parse(&self.device)?, self.harness(context)?, parse::project(context, &self.project)))
    }

    /// One that this machine does not know may be configured on a device.
    fn harness(&self, context: &Context) -> Result<Name> {
        let unknown = match crate::harness::find(&self.harness, &context.home) {
            Ok(harness) => return Ok(Name::fixed(harness.name())),
            Err(unknown) => unknown,
        };
        let devices = context.device_client().and_then(|client| client.devices()).map_or(Vec::new(), |it| it.devices);
        let mut offered = devices.into_iter().flat_map(|device| device.offer.projects).map(|it| it.harness);
        offered.find(|name| name.eq_ignore_ascii_case(self.harness.trim())).ok_or(unknown)
    }

    pub fn request(&self, context: &Context) -> Result<NewDispatch> {
        let (device, harness, project) = self.read(context)?;
        Ok(NewDispatch {
            device: Some(device),
            harness: Some(harness),
            project: Some(project),
            worktree: self.worktree,
            ..NewDispatch::default()
        })
    }
}

impl Prompt {
    fn send(&self, context: &Context, board: &Name, new: NewDispatch) -> Result<Outcome> {
        let client = context.device_client()?;
        let prompt = text_file::given(context, &self.prompt, &self.body_file)?;
        let prompt = prompt.unwrap_or_default();
        let key = self.key.clone();
        let ttl_seconds = self.ttl.map(parse::seconds);
        let mut made = client.create_dispatch(board, &NewDispatch { prompt, key, ttl_seconds, ..new })?;
        // Only the device knows what it allows. A reader who is shown "accepted" would not look again.
        if !context.globals.json && !context.is_run_by_agent() {
            let is_unanswered = |it: &OneDispatch| it.dispatch.state == DispatchState::Accepted && it.dispatch.fresh;
            let id = made.dispatch.id;
            // It is made, so a failure to look again must not read as a failure to make it.
            made =
                waiting::poll(made.clone(), FIRST_NEWS_TIMEOUT, is_unanswered, |_| client.dispatch(id)).unwrap_or(made);
        }
        self.wait.show(context, &client, made)
    }
}

impl Wait {
    fn show(&self, context: &Context, client: &Client, first: OneDispatch) -> Result<Outcome> {
        let is_under_way = |it: &OneDispatch| it.dispatch.state.is_under_way() || it.dispatch.answer.is_some();
        let mut latest =
            waiting::poll(first, self.wait.unwrap_or_default(), is_under_way, |it| client.dispatch(it.dispatch.id))?;
        let state = latest.dispatch.state;
        if let Some(prompt) =
            latest.dispatch.permission.as_mut().filter(|prompt| !prompt.remote && !context.is_run_by_agent())
        {
            let here = local_journal_entry(context, latest.dispatch.id)?.map(|(_, entry)| entry);
            let is_same = |it: &Entry| it.progress.permission.as_ref() == Some(prompt);
            prompt.action = here.filter(is_same).and_then(|entry| entry.action).unwrap_or(prompt.action.clone());
        }
        print(context, &latest)?;
        let is_bad = !state.is_under_way() && !matches!(state, DispatchState::Replied | DispatchState::Waiting);
        Ok(if is_bad && self.wait.is_some() { Outcome::CheckFailed } else { Outcome::Done })
    }
}

/// This machine's own record of a dispatch, if it is the device that has it.
fn local_journal_entry(context: &Context, id: DispatchRef) -> Result<Option<(EntryFiles, Entry)>> {
    let journal = Journal::of(&context.home, &context.server_name()?);
    Ok(journal.entries().into_iter().find(|entry| entry.id == id).map(|entry| (journal.files(&entry.unique_id), entry)))
}
