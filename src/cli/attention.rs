use serde::Serialize;

use super::output::{self, BOLD, DIM, ago, count, left};
use super::task::view;
use super::{Command, Context, Outcome, dispatch, grant, transcript};
use crate::api::{AttentionItem, AttentionReason, Brake, Result};
use crate::home;
use crate::home::credentials::local;
use crate::model::Name;

/// List all that needs you, on every board
///
/// That is: questions to you, tasks to accept, agents of yours at a permission prompt or held by the loop brake, stale
/// tasks, grants to confirm, and dispatches that wait or have gone wrong. What has waited longest comes first.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard attention\n  aboard attention --board docs")]
pub struct Args {}

#[derive(Serialize)]
struct Item {
    server: Name,
    #[serde(flatten)]
    item: AttentionItem,
}

#[derive(Serialize)]
struct Report {
    items: Vec<Item>,
    /// The servers that did not answer, whose items are missing.
    unreachable: Vec<Name>,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let first = context.server_name()?;
        let board = context.named_board()?;
        if let Some(board) = &board {
            context.person()?.board(board)?;
        }
        let is_narrow = board.is_some() || context.globals.server.is_some();
        let used_local = context.home.database().exists().then(local);
        let others = context.home.team_servers().into_iter().map(|(name, _)| name).chain(used_local);
        let mut report = Report { items: Vec::new(), unreachable: Vec::new() };
        let others: Vec<Name> = others.filter(|name| !is_narrow && *name != first).collect();
        for server in std::iter::once(&first).chain(&others) {
            match context.server(server).and_then(|it| it.person()?.attention()) {
                Ok(found) => {
                    report.items.extend(found.items.into_iter().map(|item| Item { server: server.clone(), item }))
                }
                Err(error) if others.is_empty() => return Err(error),
                Err(error) => {
                    output::warn(&format!("What waits on {server} is left out. {}", error.message));
                    report.unreachable.push(server.clone());
                }
            }
        }
        let now = home::now();
        report.items.retain(|it| board.as_ref().is_none_or(|board| *board == it.item.board));
        report.items.sort_by_key(|it| it.item.since.unwrap_or(now));
        let default = context.home.default_server()?;
        context.print(&report, || {
            let each =
                report.items.iter().map(|it| render(context, &it.item, Some(&it.server).filter(|it| **it != default)));
            match report.items.len() {
                0 => "Nothing needs you.".to_owned(),
                all => format!("{BOLD}{} for you{BOLD:#}\n{}", count(all, "thing"), each.collect::<String>()),
            }
        })
    }
}

fn render(context: &Context, AttentionItem { board, since, need }: &AttentionItem, server: Option<&Name>) -> String {
    let flags = format!(" --board {board}{}", server.map(|name| format!(" --server {name}")).unwrap_or_default());
    let (what, text, command) = match need {
        AttentionReason::Decision { message, asker_left: true, .. } => {
            let what = format!("@{}, who has since left, asked (#{})", message.post.from.name, message.seq);
            (what, message.post.text(), format!("dismiss{flags} {}", message.seq))
        }
        AttentionReason::Decision { message, .. } => {
            let seq = message.seq;
            let post = &message.post;
            let answer = if post.options.is_empty() { "'…'" } else { "--option NUMBER" };
            (
                format!("@{} asks (#{seq})", post.from.name),
                post.text(),
                format!("say --me{flags} --reply {seq} {answer}"),
            )
        }
        AttentionReason::Review { task } => {
            let text = format!("{}\n{}", task.title, task.report.as_deref().unwrap_or_default());
            (format!("{} is reported", task.task), text, format!("task accept{flags} {}", task.task))
        }
        AttentionReason::Stale { task } => {
            let who = task.owner.as_ref().map_or("Its assignees".to_owned(), |owner| format!("@{owner}"));
            let text = format!("{}\n{who}: {}", task.title, task.stale.map(view::staleness).unwrap_or_default());
            (format!("{} is stale", task.task), text, format!("task assign{flags} {} @NAME", task.task))
        }
        AttentionReason::Permission { agent } => {
            (format!("@{} waits for a permission", agent.name), "Answer it in that session.".into(), String::new())
        }
        AttentionReason::Brake { brake: Brake { from, to, until }, agents } => {
            let text =
                format!("It holds @{from}'s messages to @{to} for {} more. A word from you lifts it.", left(*until));
            let others = agents.iter().filter(|name| ![from, to].contains(name));
            let others: String = others.map(|name| format!(",@{name}")).collect();
            ("The loop brake is on".to_owned(), text, format!("say --me{flags} --to @{from},@{to}{others} '…'"))
        }
        AttentionReason::Grant { grant } => {
            (format!("Grant {} waits", grant.id), grant::describe(grant), format!("grant confirm{flags} {}", grant.id))
        }
        AttentionReason::Rule { device, refusal } => {
            let text = format!("{}\n{}", refusal.error.message, refusal.error.hint);
            (format!("The rule for {device} passes {} over", refusal.task), text, String::new())
        }
        AttentionReason::Dispatch { dispatch: it } => {
            let (state, text) = match &it.permission {
                Some(prompt) if prompt.remote => ("asks to run this".to_owned(), &prompt.action),
                Some(prompt) => {
                    (format!("asks to run this, and takes an answer only on {}", it.device), &prompt.action)
                }
                None => (format!("is {}", it.state), it.problem.as_ref().unwrap_or(&it.prompt)),
            };
            (format!("{} ({}) {state},", it.id, it.harness), text.clone(), dispatch::view::next_step(it, &flags))
        }
    };
    let since = since.map(|at| format!(" · {}", ago(at))).unwrap_or_default();
    let command = if command.is_empty() { command } else { format!("  {DIM}aboard {command}{DIM:#}\n") };
    format!("\n{BOLD}{what}{BOLD:#} on {board}{since}\n{}{command}", transcript::indented(context, &text))
}
