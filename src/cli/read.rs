use serde::Serialize;

use super::actor::Actor;
use super::output::{BOLD, DIM, count};
use super::page::JsonPage;
use super::{Access, Command, Context, Outcome, clock, page, parse, receipts, transcript};
use crate::api::{Code, DEFAULT_PAGE, Error, LogPage, Message, MessageFilter, Messages, Result, TaskEntry};
use crate::envelope::{OUTPUT_BYTES, escape};
use crate::model::Seq;
use crate::model::task::TaskRef;

/// The most of an agent's output that a task's steps take.
const STEPS_BYTES: usize = 8_000;
/// Enough for the two commands that give what was left out on either side of a page.
const REST_COMMANDS_BYTES: usize = 700;

/// Read a board's history, or see where a message stands
///
/// Messages are shown oldest first. Reading marks nothing as received. In a session one run prints at most 24,000
/// bytes, and ends with the command for the rest.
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
    /// Only messages about this task, with its steps among them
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

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    page: JsonPage<'a>,
    /// With --task, its steps, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<&'a [TaskEntry]>,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.actor()?;
        match (self.receipts, self.message) {
            (Some(seq), _) => {
                let found = actor.client.receipts(&actor.board, seq)?;
                context.print_list(&found, || {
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
        let history = MessageFilter {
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
        let all = &found.messages;
        let steps = self.steps(context, actor, &history, all)?;
        let steps_bytes = steps.as_ref().map_or(0, |_| STEPS_BYTES);
        let shown = page::fit(context, actor, all, self.anchor(all), REST_COMMANDS_BYTES + steps_bytes);
        let left_out = left_out(actor, &history, all, shown.messages);
        let page = shown.as_json(left_out.iter().map(|rest| &rest.command));
        context.print(&Report { page, steps: steps.as_ref().map(|steps| &steps.entries[..]) }, || {
            let mut text = format!("{BOLD}{}{BOLD:#} · {}", actor.board, count(shown.messages.len(), "message"));
            match &steps {
                Some(steps) => text += &steps.render_among(context, actor, &shown),
                None => text += &format!("\n{}", shown.text),
            }
            for LeftOut { count, side, command } in &left_out {
                text += &format!("{count} {side}. Next: {command}\n");
            }
            if left_out.is_empty() {
                text += &self.next_page_hint(all);
            }
            text
        })
    }

    /// The task's steps from the stretch of the board that this page of messages covers. None without `--task`.
    fn steps(
        &self,
        context: &Context,
        actor: &Actor,
        history: &MessageFilter,
        all: &[Message],
    ) -> Result<Option<Steps>> {
        let is_about_threads = self.to_me || self.threads || self.thread.is_some();
        let Some(task) = self.task.filter(|_| !is_about_threads) else { return Ok(None) };
        let is_full_page = all.len() >= self.limit.unwrap_or(DEFAULT_PAGE) as usize;
        let may_have_earlier = is_full_page && self.after.is_none();
        let may_have_later = is_full_page && (self.after.is_some() || self.around.is_some());
        let after = all.first().filter(|_| may_have_earlier).map(|first| first.seq).or(self.after).unwrap_or(0);
        let before = all.last().filter(|_| may_have_later).map(|last| last.seq).or(self.before);

        let mut entries = actor.client.task(&actor.board, task, &LogPage { before })?.log;
        let mut is_whole = entries.first().is_none_or(|oldest| oldest.action == "new" || oldest.seq <= after);
        entries.retain(|entry| entry.seq > after && history.from.as_ref().is_none_or(|from| *from == entry.by));
        let bytes = |entry: &TaskEntry| match context.globals.json {
            true => context.json(entry).len(),
            false => render_step(context, task, entry).len(),
        };
        while context.is_run_by_agent() && entries.iter().map(bytes).sum::<usize>() > STEPS_BYTES {
            entries.remove(0);
            is_whole = false;
        }
        Ok(Some(Steps { task, entries, is_whole }))
    }

    /// The index of the message that was asked for most directly, which is shown whatever else is left out.
    fn anchor(&self, all: &[Message]) -> usize {
        let newest = all.len().saturating_sub(1);
        match self.around {
            Some(seq) => all.partition_point(|message| message.seq < seq).min(newest),
            None if self.after.is_some() => 0,
            None => newest,
        }
    }

    /// Empty unless the page is full, so that the board may have more.
    fn next_page_hint(&self, all: &[Message]) -> String {
        let (Some(first), Some(last)) = (all.first(), all.last()) else { return String::new() };
        let is_full_page = all.len() >= self.limit.unwrap_or(DEFAULT_PAGE) as usize;
        if !is_full_page || self.around.is_some() {
            return String::new();
        }
        match self.after {
            Some(_) => format!("{DIM}For any later ones, use --after {}{DIM:#}", last.seq),
            None => format!("{DIM}For any earlier ones, use --before {}{DIM:#}", first.seq),
        }
    }

    /// A harness cuts long output, so an agent is given a long message in parts. The JSON is always whole.
    fn one(&self, context: &Context, actor: &Actor, seq: Seq) -> Result<Outcome> {
        let found = Messages { messages: vec![actor.client.message(&actor.board, seq)?.message] };
        if !context.is_run_by_agent() && self.offset.is_none() {
            return context.print(&found, || transcript::render(context, &found.messages));
        }
        let message = &found.messages[0];
        let offset = self.offset.unwrap_or(0);
        let length = escape(&message.post.text()).len();
        if offset > length {
            let hint = format!("aboard read{} --message {seq}", actor.flags);
            return Err(Error::new(Code::InvalidRequest, format!("#{seq} has only {length} bytes."), hint));
        }
        // The command for the rest takes some of the room.
        context.print(&found, || page::part(message, offset, OUTPUT_BYTES - 300, &actor.flags))
    }
}

struct Steps {
    task: TaskRef,
    entries: Vec<TaskEntry>,
    /// False if earlier steps that belong on the page were left out.
    is_whole: bool,
}

impl Steps {
    /// The end of the page's heading, and then its messages and these steps in the order in which they came.
    fn render_among(&self, context: &Context, actor: &Actor, page: &page::Page) -> String {
        let Steps { task, entries, is_whole } = self;
        let mut pieces: Vec<(Seq, String)> = match page.messages {
            // One message alone may have been cut to fit.
            [only] => vec![(only.seq, page.text.clone())],
            several => {
                several.iter().map(|it| (it.seq, transcript::render(context, std::slice::from_ref(it)))).collect()
            }
        };
        pieces.extend(entries.iter().map(|entry| (entry.seq, render_step(context, *task, entry))));
        pieces.sort_by_key(|(seq, _)| *seq);
        let mut text = format!(" and {} of {task}\n", count(entries.len(), "step"));
        if !is_whole {
            text += &format!("{DIM}For its earlier steps: aboard log{} --task {task}{DIM:#}\n", actor.flags);
        }
        text.extend(pieces.into_iter().map(|(_, piece)| piece));
        text
    }
}

fn render_step(context: &Context, task: TaskRef, entry: &TaskEntry) -> String {
    let sender = entry.sender.map(|sender| format!(" · {sender}")).unwrap_or_default();
    let time = clock::time_of(entry.at);
    let sentence = context.sanitize_line(&entry.sentence(task));
    format!("#{}  {sentence} {DIM}· {time}{sender}{DIM:#}\n{}", entry.seq, transcript::excerpt(context, entry.words()))
}

/// Messages on one side of those shown, which were fetched and did not fit.
struct LeftOut {
    count: usize,
    side: &'static str,
    command: String,
}

fn left_out(actor: &Actor, history: &MessageFilter, all: &[Message], shown: &[Message]) -> Vec<LeftOut> {
    let (Some(first), Some(last)) = (shown.first(), shown.last()) else { return Vec::new() };
    let read = format!("aboard read{}{}", actor.flags, filter_flags(history));
    let earlier = all.partition_point(|message| message.seq < first.seq);
    let later = all.len() - earlier - shown.len();
    let sides = [
        LeftOut {
            count: earlier,
            side: "earlier",
            command: format!("{read} --before {} --limit {earlier}", first.seq),
        },
        LeftOut { count: later, side: "later", command: format!("{read} --after {} --limit {later}", last.seq) },
    ];
    sides.into_iter().filter(|side| side.count > 0).collect()
}

/// The flags that choose the same messages again.
fn filter_flags(history: &MessageFilter) -> String {
    let flags = [
        history.from.as_ref().map(|name| format!(" --from {name}")),
        history.to_me.map(|_| " --to-me".to_owned()),
        history.thread.map(|seq| format!(" --thread {seq}")),
        history.threads.map(|_| " --threads".to_owned()),
        history.task.map(|task| format!(" --task {task}")),
    ];
    flags.into_iter().flatten().collect()
}
