use serde::Serialize;

use super::actor::Actor;
use super::output::{BOLD, DIM, count};
use super::page::JsonPage;
use super::{Access, Command, Context, Outcome, page, parse, transcript};
use crate::api::{Code, Result, Search, TaskFilter, TaskSummary};
use crate::model::Seq;
use crate::model::search::Query;

const TASKS_SHOWN: u32 = 10;

/// Find the tasks and messages that hold every word, newest first
///
/// A word finds its English forms (refund, refunds) and the identifiers that it is a part of (PaymentGateway), whatever
/// their letter case and accents. Punctuation only separates words. Chinese, Japanese, Korean and Thai match wherever
/// those characters stand in a row. A task also matches by any part of its number, title, goal or criteria. In a session
/// one run prints at most 24,000 bytes, and ends with the command for the rest.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard search idempotency key
  aboard search retry/worker.go --from @codex")]
pub struct Args {
    /// What to look for
    #[arg(required = true)]
    words: Vec<String>,
    /// Only this member's messages
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
    /// Only messages before this number
    #[arg(long, value_name = "N", value_parser = parse::seq)]
    before: Option<Seq>,
    /// How many, up to 1000 [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    page: JsonPage<'a>,
    #[serde(flatten)]
    tasks: &'a FoundTasks,
}

#[derive(Default, Serialize)]
struct FoundTasks {
    tasks: Vec<TaskSummary>,
    /// Older tasks match too.
    more_tasks: bool,
}

impl FoundTasks {
    /// `--from` and `--before` are about messages, so with either no task is found.
    fn of(actor: &Actor, search: &Search) -> Result<FoundTasks> {
        if search.from.is_some() || search.before.is_some() {
            return Ok(FoundTasks::default());
        }
        let filter = TaskFilter {
            q: Some(search.q.clone()),
            all: Some(true),
            newest: Some(true),
            limit: Some(search.limit.map_or(TASKS_SHOWN, |limit| limit.min(TASKS_SHOWN))),
            ..TaskFilter::default()
        };
        match actor.client.tasks(&actor.board, &filter) {
            Ok(found) => {
                Ok(FoundTasks { tasks: found.tasks.iter().map(TaskSummary::of).collect(), more_tasks: found.more })
            }
            Err(error) if error.code == Code::ServerOutdated => Ok(FoundTasks::default()),
            Err(error) => Err(error),
        }
    }

    fn render(&self, context: &Context) -> String {
        let each = self.tasks.iter().map(|TaskSummary { task, title, state, .. }| {
            format!("{BOLD}{task}{BOLD:#} · {state}\n{}", transcript::indented(context, title))
        });
        let more =
            if self.more_tasks { format!("{DIM}Older tasks match too. Add a word.{DIM:#}\n") } else { String::new() };
        each.collect::<String>() + &more
    }
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let search =
            Search { q: self.words.join(" "), from: parse::name(&self.from)?, before: self.before, limit: self.limit };
        let actor = context.actor()?;
        let found = actor.client.search(&actor.board, &search)?;
        let all = &found.messages;
        let from = search.from.as_ref().map(|name| format!(" --from {name}")).unwrap_or_default();
        let command = format!("aboard search{}{from}", actor.flags);
        let words = Query::parse(&search.q).plain();
        let tasks = FoundTasks::of(&actor, &search)?;
        let tasks_text = tasks.render(context);
        let tasks_bytes = tasks_text.len().max(context.json(&tasks).len());
        let shown = page::fit(context, &actor, all, 0, command.len() + words.len() + tasks_bytes);
        let left = all.len() - shown.messages.len();
        let oldest_shown = shown.messages.last().filter(|_| left > 0);
        let next = oldest_shown.map(|oldest| format!("{command} --before {} --limit {left} {words}", oldest.seq));
        context.print(&Report { page: shown.as_json(&next), tasks: &tasks }, || {
            let and_tasks = match tasks.tasks.len() {
                0 => String::new(),
                found => format!("{} and ", count(found, "task")),
            };
            let mut text =
                format!("{BOLD}{}{BOLD:#} · {and_tasks}{} found\n", actor.board, count(all.len(), "message"));
            text += &tasks_text;
            text += &shown.text;
            if let Some(next) = &next {
                text += &format!("{left} more. Next: {next}");
            }
            text
        })
    }
}
