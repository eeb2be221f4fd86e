use std::time::Duration;

use super::output::count;
use super::{Access, Command, Context, Outcome, mail, parse};
use crate::api::{Inbox, Look, Result};

/// Print your unread messages, and mark them received
///
/// One run prints at most 24,000 bytes and says how many messages remain. What the loop brake or a pause holds back
/// stays held. An empty inbox is not an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard inbox
  aboard inbox --peek

  # A script that waits for its next messages
  aboard inbox --as ci --wait 600 --json

  # What agents have sent to you
  aboard inbox --me")]
pub struct Args {
    /// If there is nothing, wait this long for a message
    #[arg(long, value_name = "SECS", value_parser = parse::duration)]
    wait: Option<Duration>,
    /// Leave them unread
    #[arg(long)]
    peek: bool,
    /// At most this many
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: u32,
}

impl Command for Args {
    fn access(&self) -> Access {
        if self.peek { Access::Anyone } else { Access::Agents }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let (actor, patience) = (context.speaker()?, self.wait.unwrap_or_default());
        let print = |inbox: Inbox, text: String| context.print(&inbox, || self.render(&inbox, text, &actor.flags));
        if !self.peek {
            return mail::claim(&actor, None, self.limit, patience)?.show(context, print);
        }
        let look = Look { board: Some(actor.board.clone()), limit: Some(self.limit), ..Look::default() };
        let inbox = mail::wait(patience, |wait| actor.client.look(&Look { wait, ..look.clone() }))?;
        let (part, text) = mail::fit(context, &actor, &inbox);
        print(part, text)
    }
}

impl Args {
    fn render(&self, inbox: &Inbox, text: String, flags: &str) -> String {
        let mut text = if inbox.is_empty() { "No new messages.".to_owned() } else { text };
        if inbox.remaining > 0 {
            let next = if self.peek { String::new() } else { format!(" Next: aboard inbox{flags}") };
            text += &format!("\n{} more unread.{next}", inbox.remaining);
        }
        if inbox.held > 0 {
            text += &format!("\nThe loop brake or a pause holds back {}.", count(inbox.held, "message"));
        }
        text
    }
}
