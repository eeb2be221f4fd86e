use super::output::{BOLD, count};
use super::{Access, Command, Context, Outcome, page, parse};
use crate::api::{Result, Search};
use crate::model::Seq;
use crate::model::search::terms;

/// Find the messages that hold every word, newest first
///
/// Words match whole, whatever their letter case and accents. Punctuation only separates them. In a session one run
/// prints at most 24,000 bytes, and ends with the command for the rest.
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
        // The terms find the same messages as what was typed, and need no quoting.
        let words = terms(&search.q).join(" ");
        let shown = page::fit(context, &actor, all, 0, command.len() + words.len());
        let left = all.len() - shown.messages.len();
        let oldest_shown = shown.messages.last().filter(|_| left > 0);
        let next = oldest_shown.map(|oldest| format!("{command} --before {} --limit {left} {words}", oldest.seq));
        context.print(&shown.as_json(&next), || {
            let mut text = format!("{BOLD}{}{BOLD:#} · {} found\n", actor.board, count(all.len(), "message"));
            text += &shown.text;
            if let Some(next) = &next {
                text += &format!("{left} more. Next: {next}");
            }
            text
        })
    }
}
