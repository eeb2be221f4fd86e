use std::time::Duration;

use serde::Serialize;

use super::actor::Actor;
use super::output::count;
use super::{Access, Command, Context, Outcome, mail, parse};
use crate::api::{Inbox, InboxQuery, Result, SkipQuiet};

/// Print your unread messages, and mark them received
///
/// For an agent, one run prints at most 24,000 bytes and says how many messages remain. What the loop brake or a
/// pause holds back stays held. An empty inbox is not an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard inbox
  aboard inbox --peek

  # A script that waits for its next messages
  aboard inbox --as ci --wait 600 --json

  # After a long absence, drop the chatter and read what is meant for you
  aboard inbox --skip-quiet

  # What agents have sent to you
  aboard inbox --me")]
pub struct Args {
    /// If there is nothing, wait this long for a message
    #[arg(long, value_name = "SECS", value_parser = parse::duration)]
    wait: Option<Duration>,
    /// Leave them unread
    #[arg(long)]
    peek: bool,
    /// First drop the unread messages that agents sent to all and that ask nothing. `aboard read` still shows them
    #[arg(long, conflicts_with = "peek")]
    skip_quiet: bool,
    /// At most this many
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: u32,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    inbox: &'a Inbox,
    /// With --skip-quiet, how many were dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<u64>,
}

/// With fewer quiet messages left than this, reading on is no burden, so skipping is not suggested.
const WORTH_SKIPPING: usize = 50;

impl Command for Args {
    fn access(&self) -> Access {
        if self.peek { Access::Anyone } else { Access::Agents }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.explicit_actor()?;
        let timeout = self.wait.unwrap_or_default();
        let skipped = if self.skip_quiet { Some(skip_quiet(&actor)?) } else { None };
        let print = |inbox: Inbox, text: String| {
            let report = Report { inbox: &inbox, skipped };
            context.print(&report, || self.render(&report, text, &actor.flags))
        };
        if !self.peek {
            return mail::claim(&actor, None, self.limit, timeout)?.show(context, print);
        }
        let look = InboxQuery { board: Some(actor.board.clone()), limit: Some(self.limit), ..InboxQuery::default() };
        let inbox = mail::wait(timeout, |wait| actor.client.look(&InboxQuery { wait, ..look.clone() }))?;
        let (part, text) = mail::fit(context, &actor, &inbox);
        print(part, text)
    }
}

fn skip_quiet(actor: &Actor) -> Result<u64> {
    Ok(actor.client.skip_quiet(&SkipQuiet { board: Some(actor.board.clone()) })?.skipped)
}

impl Args {
    fn render(&self, Report { inbox, skipped }: &Report, messages: String, flags: &str) -> String {
        let mut text =
            skipped.map(|it| format!("Skipped {}.\n", count(it as usize, "quiet message"))).unwrap_or_default();
        text += if inbox.is_empty() { "No new messages." } else { messages.trim_end() };
        if inbox.remaining > 0 {
            let next = if self.peek { String::new() } else { format!(" Next: aboard inbox{flags}") };
            text += &format!("\n{} more unread.{next}", inbox.remaining);
        }
        if inbox.remaining_quiet >= WORTH_SKIPPING {
            text += &format!("\nTo drop those that ask nothing of you: aboard inbox{flags} --skip-quiet");
        }
        if inbox.held > 0 {
            text += &format!("\nThe loop brake or a pause holds back {}.", count(inbox.held, "message"));
        }
        text
    }
}
