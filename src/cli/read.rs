use super::actor::Actor;
use super::output::{BOLD, DIM, count};
use super::{Access, Command, Context, Outcome, parse, receipts, transcript};
use crate::api::{Code, DEFAULT_PAGE, Error, History, Messages, Result};
use crate::envelope::{OUTPUT_BYTES, escape};
use crate::model::Seq;
use crate::model::task::TaskRef;

/// Read a board's history, or see where a message stands
///
/// Messages are shown oldest first. Reading marks nothing as received.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard read
  aboard read --thread 9
  aboard read --from @codex --limit 5

  # Who has seen #9, and why the others have not
  aboard read --receipts 9")]
#[command(group = clap::ArgGroup::new("page").multiple(true).conflicts_with_all(["receipts", "message"]))]
pub struct Args {
    /// The oldest messages after this number. 0 is the start
    #[arg(long, value_name = "N", value_parser = parse::seq, group = "page")]
    after: Option<Seq>,
    /// The newest messages before this number
    #[arg(long, value_name = "N", value_parser = parse::seq, group = "page")]
    before: Option<Seq>,
    /// This message and those on both sides of it
    #[arg(long, value_name = "N", value_parser = parse::seq, group = "page")]
    #[arg(conflicts_with_all = ["after", "before", "thread"])]
    around: Option<Seq>,
    /// How many, up to 1000 [default: 50]
    #[arg(long, value_name = "N", group = "page")]
    limit: Option<u32>,
    /// Only this member's messages
    #[arg(long, value_name = "NAME", group = "page")]
    from: Option<String>,
    /// Only what names you or your role, mentions you or answers you
    #[arg(long, group = "page")]
    to_me: bool,
    /// The whole thread that this message is in
    #[arg(long, value_name = "N", value_parser = parse::seq, group = "page")]
    thread: Option<Seq>,
    /// Only messages that start a thread
    #[arg(long, group = "page", conflicts_with = "thread")]
    threads: bool,
    /// Only messages about this task
    #[arg(long, value_name = "REF", group = "page")]
    task: Option<TaskRef>,
    /// Where this message stands for each recipient
    #[arg(long, value_name = "N", value_parser = parse::seq, conflicts_with = "message")]
    receipts: Option<Seq>,
    /// Only this message
    #[arg(long, value_name = "N", value_parser = parse::seq)]
    message: Option<Seq>,
    /// With --message, start where a delivery that was cut short left off
    #[arg(long, value_name = "BYTES", requires = "message")]
    offset: Option<usize>,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.reader()?;
        match (self.receipts, self.message) {
            (Some(seq), _) => {
                let found = actor.client.receipts(&actor.board, seq)?;
                context.print(&found, || {
                    let recipients = count(found.recipients.len(), "recipient");
                    format!("{BOLD}#{seq} on {}{BOLD:#} · {recipients}\n", actor.board)
                        + &receipts::render(&found.recipients)
                })
            }
            (None, Some(seq)) => self.one(context, &actor, seq),
            (None, None) => self.page(context, &actor),
        }
    }
}

impl Args {
    fn page(&self, context: &Context, actor: &Actor) -> Result<Outcome> {
        let history = History {
            after: self.after,
            before: self.before,
            around: self.around,
            limit: self.limit,
            from: parse::name(&self.from)?,
            to_me: self.to_me.then_some(true),
            thread: self.thread,
            threads: self.threads.then_some(true),
            task: self.task,
        };
        let found = actor.client.history(&actor.board, &history)?;
        context.print(&found, || {
            let messages = &found.messages;
            let heading = format!("{BOLD}{}{BOLD:#} · {}\n", actor.board, count(messages.len(), "message"));
            let more = match (messages.first(), messages.last()) {
                _ if messages.len() < self.limit.unwrap_or(DEFAULT_PAGE) as usize || self.around.is_some() => None,
                (_, Some(last)) if self.after.is_some() => Some(format!("later ones, use --after {}", last.seq)),
                (first, _) => first.map(|first| format!("earlier ones, use --before {}", first.seq)),
            };
            let more = more.map(|more| format!("{DIM}For any {more}{DIM:#}")).unwrap_or_default();
            heading + &transcript::render(context, messages) + &more
        })
    }

    /// A harness cuts long output, so an agent is given a long message in parts. The JSON is always whole.
    fn one(&self, context: &Context, actor: &Actor, seq: Seq) -> Result<Outcome> {
        let found = Messages { messages: vec![actor.client.message(&actor.board, seq)?.message] };
        if !context.is_agents() && self.offset.is_none() {
            return context.print(&found, || transcript::render(context, &found.messages));
        }
        let (message, flags) = (&found.messages[0], &actor.flags);
        let (body, offset) = (escape(&message.post.text()), self.offset.unwrap_or(0));
        if offset > body.len() {
            let complaint = format!("#{seq} has only {} bytes.", body.len());
            return Err(Error::new(Code::InvalidRequest, complaint, format!("aboard read{flags} --message {seq}")));
        }
        let (start, heading) = (body.floor_char_boundary(offset), transcript::heading(message));
        // Indenting adds four bytes to a line, and the hint takes some.
        let mut room = OUTPUT_BYTES.saturating_sub(heading.len() + 300);
        let overflow = body[start..].char_indices().find(|(_, c)| {
            room = room.saturating_sub(if *c == '\n' { 5 } else { c.len_utf8() });
            room == 0
        });
        let end = overflow.map(|(at, _)| start + at);
        context.print(&found, || {
            let rest = end.map(|end| format!("Read the rest with: aboard read{flags} --message {seq} --offset {end}"));
            heading + &transcript::indent(&body[start..end.unwrap_or(body.len())]) + &rest.unwrap_or_default()
        })
    }
}
