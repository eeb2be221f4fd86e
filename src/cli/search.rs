use super::output::{BOLD, count};
use super::{Access, Command, Context, Outcome, parse, transcript};
use crate::api::{Result, Search};

/// Find the messages that hold every word, newest first
///
/// Words match whole, whatever their letter case and accents. Punctuation only separates them.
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
    /// How many, up to 1000 [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let search = Search { q: self.words.join(" "), from: parse::name(&self.from)?, limit: self.limit };
        let actor = context.reader()?;
        let found = actor.client.search(&actor.board, &search)?;
        context.print(&found, || {
            format!("{BOLD}{}{BOLD:#} · {} found\n", actor.board, count(found.messages.len(), "message"))
                + &transcript::render(context, &found.messages)
        })
    }
}
