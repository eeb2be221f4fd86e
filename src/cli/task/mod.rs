//! `aboard task`: the request that each of its commands makes. `args` has their arguments, and `view` their text.
//!
//! It decides nothing about a task: the server says who may take which step.

mod approval;
mod args;
mod earlier_work;
mod evidence;
pub mod last_read;
mod merge;
mod needed_code;
mod place;
mod report;
mod review;
mod several;
pub mod view;

use args::{Action, TaskAndText, TaskArgument};
use review::Review;
use serde::Serialize;

use super::actor::Actor;
use super::project::Project;
use super::started::progress;
use super::{Access, Command, Context, Outcome, parse, text_file};
use crate::api::{
    Code, Error, LogPage, NewBoard, NewTask, OneTask, Result, TaskChange, TaskFilter, TaskPage, TaskStep,
};
use crate::model::Name;
use crate::model::task::TaskRef;

/// Keep track of what is to be done, by whom, and whether it was accepted
///
/// A task is open until somebody claims it, active until its owner reports it done, and reported until a person accepts
/// or rejects it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard task new 'Retry failed payments' --goal 'No payment is lost' --accept 'make test passes'
  aboard task next
  aboard task done T-1 'Retries are in worker.rs.'
  aboard task diff T-1
  aboard task accept T-1 --merge")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    page: TaskPage,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Review>,
}

impl Command for Args {
    fn access(&self) -> Access {
        match &self.action {
            Action::Show { .. } | Action::List { .. } | Action::Diff { .. } => Access::Anyone,
            Action::Reopen(_) => Access::Person,
            Action::Accept { options, .. } if options.merge => Access::Person,
            _ => Access::Agents,
        }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = match context.actor() {
            Err(error) if error.code == Code::BoardNotFound && matches!(self.action, Action::New { .. }) => {
                on_a_first_board(context)?.ok_or(error)?
            }
            actor => actor?,
        };
        let Actor { client, board, flags, .. } = &actor;
        if self.access() != Access::Anyone {
            context.revive_daemon();
        }
        let step = |task, step: TaskStep| {
            let changed = client.step(board, task, &step)?;
            earlier_work::forget_claim(context, &actor, task);
            let heading = view::heading(context, &changed.task);
            Ok((changed, heading))
        };
        match &self.action {
            Action::Show { tasks, before } => {
                let tasks: Vec<TaskRef> = tasks.iter().flat_map(|references| references.0.clone()).collect();
                several::for_each(context, &tasks, None, |task| {
                    let page = client.task(board, task, &LogPage { before: *before })?;
                    let review = Review::of(context, &actor, &page.task);
                    if actor.seat.is_none() && !context.globals.json {
                        last_read::note_glance(context, &actor.server, &page.task);
                    }
                    let remarks = review.as_ref().map(|review| review.in_words(context)).unwrap_or_default();
                    let text = view::page(context, &page, &remarks, flags);
                    Ok((Shown { page, review }, text))
                })
            }
            Action::Diff { which, stat } => review::diff(context, &actor, which.task, *stat),
            Action::Done(said) => {
                let text = text_file::given(context, &said.text, &said.body_file)?;
                report::done(context, &actor, said.which.task, text.unwrap_or_default())
            }
            Action::Cancel(said) => {
                let (tasks, text) = said.read(context)?;
                let cancel = |task| step(task, TaskStep::Cancel { text: text.clone() });
                several::for_each(context, &tasks, Some("cancelled"), cancel)
            }
            Action::Accept { said, options } if options.merge => {
                let (tasks, text) = said.read(context)?;
                let merge = |task| merge::accept(context, &actor, task, &text, options);
                several::for_each(context, &tasks, Some("merged and accepted"), merge)
            }
            Action::Accept { said, .. } => {
                let (tasks, text) = said.read(context)?;
                several::for_each(context, &tasks, Some("accepted"), |task| {
                    let (accepted, heading) = step(task, TaskStep::Accept { text: text.clone(), merged: None })?;
                    let has_code =
                        view::has_code_to_merge(&accepted.task) && !merge::is_in_base(context, &actor, &accepted.task);
                    let how_to_merge =
                        format!("Its code is not merged. A person can: aboard task accept{flags} {task} --merge");
                    Ok((accepted, heading + if has_code { &how_to_merge } else { "" }))
                })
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
            Action::Approve(which) => approval::approve(context, &actor, which.task),
            _ => {
                let changed = self.change(context, &actor)?;
                if matches!(self.action, Action::Claim(_) | Action::Next) {
                    earlier_work::note_claim(context, &actor, changed.task.task);
                }
                context.print(&changed, || self.render(context, &actor, &changed))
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
                let TaskChange { goal, acceptance, needs, priority, .. } = content.read(context)?;
                let new = NewTask {
                    title: title.clone(),
                    goal: goal.unwrap_or_default(),
                    acceptance: acceptance.unwrap_or_default(),
                    needs: needs.unwrap_or_default(),
                    assignees: names(assign)?,
                    priority,
                };
                client.create_task(board, &new)
            }
            Action::Edit { which, title, also_accept, content } => {
                let mut change = TaskChange { title: title.clone(), ..content.read(context)? };
                if !also_accept.is_empty() {
                    let earlier = client.task_without_log(board, which.task)?.acceptance;
                    change.acceptance = Some([&earlier[..], also_accept].concat());
                }
                client.change_task(board, which.task, &change)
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
            Action::Reopen(said) => step(&said.which, TaskStep::Reopen { text: text(said)?.unwrap_or_default() }),
            Action::Reject(said) => step(&said.which, TaskStep::Reject { text: text(said)?.unwrap_or_default() })
                .inspect(|rejected| last_read::forget(context, actor, rejected.task.task)),
            Action::Link { which, url } => {
                evidence::refresh(context, actor, step(which, TaskStep::Link { url: url.clone() })?, Some(url))
            }
            Action::Unlink { which, url } => step(which, TaskStep::Unlink { url: url.clone() }),
            Action::Refresh(which) => {
                let task = client.task_without_log(board, which.task)?;
                evidence::refresh(context, actor, OneTask { task }, None)
            }
            _ => Err(Error::internal("that changes nothing")),
        }
    }

    fn render(&self, context: &Context, actor: &Actor, OneTask { task }: &OneTask) -> String {
        let flags = &actor.flags;
        let number = task.task;
        let heading = view::heading(context, task);
        match &self.action {
            Action::Claim(_) | Action::Next => {
                let handoff = task.handoff.map(|_| format!("It has a handoff: aboard handoff show{flags} {number}\n"));
                let whole = view::whole(context, task, view::TASK_BYTES, flags);
                let handoff = handoff.unwrap_or_default();
                let code = needed_code::advice(context, actor, task);
                format!("{whole}{handoff}{code}It is yours. When it is done: aboard task done{flags} {number} '…'")
            }
            Action::Edit { content, also_accept, .. } if !content.accept.is_empty() || !also_accept.is_empty() => {
                let replaced = "Its criteria were replaced. To add to them instead, use --also-accept.";
                heading + &view::criteria(context, task) + if also_accept.is_empty() { replaced } else { "" }
            }
            Action::Note(_) => heading + "The note is added.",
            Action::Reject(_) => heading + "It is sent back, with your reason.",
            Action::Link { .. } | Action::Unlink { .. } | Action::Refresh(_) => {
                heading + &view::evidence(context, &task.evidence)
            }
            _ => heading,
        }
    }
}

/// A task is the first thing that a new user makes. None if a board was named, or if there is one already.
fn on_a_first_board(context: &Context) -> Result<Option<Actor>> {
    let is_named = context.named_board()?.or(context.board_of_variable()?).is_some() || context.globals.agent.is_some();
    if is_named || context.is_run_by_agent() || !context.person()?.boards()?.boards.is_empty() {
        return Ok(None);
    }
    let board = Name::fixed("general");
    context.person()?.create_board(&NewBoard::called(board.clone()))?;
    Project::of(context)?.remember(&board)?;
    progress(format!("Made the board {board}."));
    context.person_on(context.server_name()?, board).map(Some)
}

/// An unset shell variable must not take a task from its owner, so an empty name is refused.
fn names(lists: &[String]) -> Result<Vec<Name>> {
    let empty = lists.iter().map(String::as_str).filter(|list| list.trim().is_empty());
    Ok(empty.chain(parse::words(lists)).map(Name::parse).collect::<Result<_, _>>()?)
}
