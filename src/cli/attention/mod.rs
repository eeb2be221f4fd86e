mod advice;

use serde::Serialize;

use self::advice::Advice;
use super::output::{self, BOLD, DIM, ago, count};
use super::task::last_read;
use super::{Command, Context, Outcome, transcript};
use crate::api::{AttentionItem, AttentionReason, Result};
use crate::control::SeatedPrompt;
use crate::home;
use crate::home::credentials::SeatRef;
use crate::model::Name;

/// List all that needs you, on every board
///
/// That is: questions to you, tasks to accept, permission prompts, and every task that nothing will move, because its
/// agent is idle, has exited or cannot reach its model, or because nobody has claimed it. Also agents held by the loop
/// brake, stale tasks, grants to confirm, and dispatches that have gone wrong. Each comes with the command that settles
/// it. What has waited longest comes first.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard attention\n  aboard attention --board docs")]
pub struct Args {}

#[derive(Serialize)]
struct Item {
    server: Name,
    #[serde(flatten)]
    item: AttentionItem,
    #[serde(flatten)]
    advice: Advice,
}

#[derive(Serialize)]
struct Report {
    items: Vec<Item>,
    /// The servers that did not answer, whose items are missing.
    unreachable: Vec<Name>,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let board = context.named_board()?;
        if let Some(board) = &board {
            context.person()?.board(board)?;
        }
        let servers = context.servers_to_search()?;
        let prompts = context.offered_prompts();
        let default = context.home.default_server()?;
        let mut report = Report { items: Vec::new(), unreachable: Vec::new() };
        for server in &servers {
            match context.server(server).and_then(|it| it.person()?.attention()) {
                Ok(found) => {
                    if found.more {
                        super::output::warn(&format!(
                            "More waits on the {server} server, and is listed as you settle these."
                        ));
                    }
                    for mut item in found.items {
                        add_local_request(&mut item, server, &prompts);
                        let advice = Advice::on(context, &item, server, *server == default);
                        report.items.push(Item { server: server.clone(), item, advice });
                    }
                }
                Err(error) if report.unreachable.len() + 1 == servers.len() => return Err(error),
                Err(error) => {
                    output::warn(&format!("What waits on {server} is left out. {}", error.message));
                    report.unreachable.push(server.clone());
                }
            }
        }
        let now = home::now();
        report.items.retain(|it| board.as_ref().is_none_or(|board| *board == it.item.board));
        report.items.sort_by_key(|it| it.item.since.unwrap_or(now));
        context.print(&report, || {
            let shown: Vec<&Item> = report.items.iter().filter(|it| !it.item.is_redundant()).collect();
            for Item { server, item, .. } in &shown {
                if let AttentionReason::Review { task } = &item.need {
                    last_read::note_glance(context, server, task);
                }
            }
            let each = shown.iter().map(|item| render(context, item));
            match shown.len() {
                0 if !report.unreachable.is_empty() => {
                    let missing: Vec<&str> = report.unreachable.iter().map(|server| &**server).collect();
                    format!("Nothing is known to need you, but {} could not be asked.", missing.join(" and "))
                }
                0 => "Nothing needs you.".to_owned(),
                all => format!("{BOLD}{} for you{BOLD:#}\n{}", count(all, "thing"), each.collect::<String>()),
            }
        })
    }
}

/// A server that is not given this machine's requests knows only that the agent waits.
fn add_local_request(item: &mut AttentionItem, server: &Name, prompts: &[SeatedPrompt]) {
    if let AttentionReason::Permission { agent, request: request @ None, .. } = &mut item.need {
        let seat = SeatRef { server: server.clone(), board: agent.board.clone(), agent: agent.name.clone() };
        *request = prompts.iter().find(|open| open.seats.contains(&seat)).map(|open| open.prompt.request.clone());
    }
}

fn render(context: &Context, Item { item, advice, .. }: &Item) -> String {
    let since = item.since.map(|at| format!(" · {}", ago(at))).unwrap_or_default();
    let title = context.sanitize_line(&item.title);
    let mut text =
        format!("\n{BOLD}{title}{BOLD:#} · {}{since}\n{}", item.board, transcript::indented(context, &advice.reason));
    for command in &advice.commands {
        text += &format!("  {DIM}{}{DIM:#}\n", context.sanitize_line(command));
    }
    text
}
