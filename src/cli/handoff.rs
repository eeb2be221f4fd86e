use std::path::PathBuf;

use super::actor::Actor;
use super::dispatch::{self, Destination};
use super::output::{BOLD, DIM, ago};
use super::task::view;
use super::{Access, Command, Context, Outcome, page, parse, text_file, transcript};
use crate::api::{Handoff, NewDispatch, NewHandoff, OneHandoff, Result, WhichHandoff};
use crate::envelope::OUTPUT_BYTES;
use crate::model::task::TaskRef;

/// Kept free for the line that follows a handoff which was taken.
const CLOSING_LINE_BYTES: usize = 100;

/// Write down where a task stands for whoever comes next, or take it over
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard handoff write T-4 'The schema is in. Next: the index in store.rs.' --to @codex
  aboard handoff take T-4")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a new version. The task's state, evidence and open questions are added for you
    ///
    /// The task stays yours until somebody takes the handoff. With --device, a successor is dispatched to take it.
    #[command(after_help = "Examples:
  aboard handoff write T-4 --body-file handoff.md
  aboard handoff write T-4 'Next: the index.' --device desktop --harness codex --project pay")]
    Write {
        #[arg(value_name = "REF")]
        task: TaskRef,
        /// What is done, what is next, and what to watch out for
        text: Option<String>,
        /// Read it from a file, or with - from standard input
        #[arg(long, value_name = "PATH", conflicts_with = "text")]
        body_file: Option<PathBuf>,
        /// The only one who may take it, and who is woken
        #[arg(long, value_name = "NAME")]
        to: Option<String>,
        /// Start the successor on this device of yours. An agent needs the grant dispatch for this
        #[arg(long, value_name = "NAME", conflicts_with = "to", requires_all = ["harness", "project"])]
        device: Option<String>,
        /// In this harness
        #[arg(long, value_name = "NAME", requires = "device")]
        harness: Option<String>,
        /// In this folder
        #[arg(long, value_name = "DIR", requires = "device")]
        project: Option<String>,
        /// Give the successor a git worktree there. The device must allow worktrees
        #[arg(long, requires = "device")]
        worktree: bool,
    },
    /// Show a handoff, and who took over from whom
    #[command(after_help = "Examples:\n  aboard handoff show T-4\n  aboard handoff show T-4 --version 1")]
    Show {
        #[arg(value_name = "REF")]
        task: TaskRef,
        /// An earlier version
        #[arg(long, value_name = "N")]
        version: Option<u32>,
    },
    /// Become the task's owner, as the successor of whoever wrote its latest handoff
    #[command(after_help = "Examples:\n  aboard handoff take T-4")]
    Take {
        #[arg(value_name = "REF")]
        task: TaskRef,
    },
}

impl Command for Args {
    fn access(&self) -> Access {
        if matches!(self.action, Action::Show { .. }) { Access::Anyone } else { Access::Agents }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Actor { client, board, flags, .. } = &context.actor()?;
        match &self.action {
            Action::Write { task, text, body_file, to, device, harness, project, worktree } => {
                let text = text_file::given(context, text, body_file)?.unwrap_or_default();
                context.revive_daemon();
                if let (Some(device), Some(harness), Some(project)) = (device.clone(), harness.clone(), project.clone())
                {
                    let new = Destination { device, harness, project, worktree: *worktree }.request(context)?;
                    let new = NewDispatch { task: Some(*task), handoff: true, prompt: text, ..new };
                    return dispatch::print(context, &client.create_dispatch(board, &new)?);
                }
                let written = client.write_handoff(board, *task, &NewHandoff { text, to: parse::name(to)? })?;
                let note = &written.handoff.note;
                let taker = note.to.as_ref().map_or("Anybody".to_owned(), |to| format!("@{to}"));
                context.print(&written, || {
                    format!(
                        "Wrote handoff {} of {task}. {taker} can take over with: aboard handoff take {task}",
                        note.version
                    )
                })
            }
            Action::Show { task, version } => {
                let found = client.handoff(board, *task, &WhichHandoff { version: *version })?;
                context.print(&found, || render(context, &found, flags))
            }
            Action::Take { task } => {
                let taken = client.take_handoff(board, *task)?;
                context.print(&taken, || format!("{}{task} is yours now.", render(context, &taken, flags)))
            }
        }
    }
}

/// The handoff is what was asked for, so when both do not fit, the task above it is cut first.
fn render(context: &Context, found: &OneHandoff, flags: &str) -> String {
    let command = format!("aboard handoff show{flags} {} --version {}", found.task.task, found.handoff.note.version);
    let handoff = page::cut_text(context, note_and_chain(context, found, flags), view::TASK_BYTES, &command);
    let room_for_task = OUTPUT_BYTES.saturating_sub(handoff.len() + CLOSING_LINE_BYTES);
    view::whole(context, &found.task, room_for_task, flags) + &handoff
}

pub fn note_and_chain(context: &Context, OneHandoff { handoff, chain, .. }: &OneHandoff, flags: &str) -> String {
    let Handoff { at, by, sender, note, .. } = handoff;
    let by = view::byline(by, *sender);
    let to = note.to.as_ref().map(|to| format!(" for @{to}")).unwrap_or_default();
    let mut text =
        format!("{BOLD}Handoff {}{BOLD:#} by {by}{to} {DIM}{}, while {}{DIM:#}\n", note.version, ago(*at), note.state);
    text += &transcript::indented(context, &note.text);
    let evidence = note.evidence.iter().map(|link| {
        format!("{}: {}\n", link.url, link.observed.as_ref().map_or("not fetched".into(), |it| it.summary()))
    });
    text += &view::section(context, "Evidence then", &evidence.collect::<String>());
    let questions = note.questions.iter().map(|seq| format!("aboard read{flags} --thread {seq}\n"));
    text += &view::section(context, "Open questions then", &questions.collect::<String>());
    let entries = chain.iter().map(|entry| {
        let taker = entry.taken_by.as_ref().map(|taker| format!(" → @{taker}")).unwrap_or_default();
        format!("{}. @{}{taker}, {}\n", entry.version, entry.by, ago(entry.at))
    });
    text + &view::section(context, "Chain", &entries.collect::<String>())
}
