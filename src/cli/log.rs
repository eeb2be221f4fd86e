use std::time::Duration;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::actor::Actor;
use super::follow::{Follower, follow};
use super::output::{BOLD, DIM};
use super::{Access, Command, Context, Outcome, clock, parse, transcript};
use crate::api::{Code, DEFAULT_PAGE, Error, Log, LogEntry, LogFilter, LogPosition, Result, Update};
use crate::envelope::OUTPUT_BYTES;
use crate::home;
use crate::model::Time;
use crate::model::task::TaskRef;

/// How many entries one request fetches.
const PAGE: u32 = 200;
/// Kept free in an agent's output for the headings and the command for the rest.
const FRAME_BYTES: usize = 2_000;
/// As wide as the time before an entry, less the indent that all of somebody's text has.
const MARGIN: &str = "        ";

/// See what has happened on a board, as one timeline
///
/// It has messages, decisions, task steps and merges, permission prompts, and agents coming and going, oldest first.
/// Long texts are shortened, except with --markdown and --json.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard log --since 2h
  aboard log --task T-4 --markdown > T-4.md
  aboard log --agent codex --follow")]
pub struct Args {
    /// All of the last 2h or 7d, or since a time such as 09:30 or 2026-03-09. Without it, the newest 50
    #[arg(long, value_name = "TIME", value_parser = parse_since)]
    since: Option<Time>,
    /// Only this task's steps, the messages about it, and what befell its owner
    #[arg(long, value_name = "REF")]
    task: Option<TaskRef>,
    /// Only what this agent or person did, and the messages that name it
    #[arg(id = "member", long = "agent", value_name = "NAME")]
    member: Option<String>,
    /// Go on printing what happens, until you press Ctrl-C. With --json, one object on each line
    #[arg(long, short, conflicts_with = "before")]
    follow: bool,
    /// Print Markdown, with every text whole
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Only the newest this many
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Only what came before this message's number, or this position
    #[arg(long, value_name = "N")]
    before: Option<LogPosition>,
}

#[derive(Serialize)]
struct Report<'a> {
    events: &'a [LogEntry],
    /// The command that prints earlier entries, if some were left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

/// A span back from now, a time of day that has passed, or a date with or without a time.
fn parse_since(text: &str) -> Result<Time, String> {
    let text = text.trim();
    let now = clock::local(home::now());
    let at_time_of_day = || {
        let time = jiff::civil::Time::strptime("%H:%M", text).or_else(|_| text.parse()).ok()?;
        let day = if time <= now.time() { now.date() } else { now.date().yesterday().ok()? };
        Some(day.to_datetime(time))
    };
    // A span may be written `09:30:00` too, which here is a time of day.
    if let Some(span) = parse::duration(text).ok().filter(|_| !text.contains(':')) {
        return Ok(home::now() - span.min(Duration::from_millis(home::now().0 as u64)));
    }
    let on_this_machine = || {
        let written = text.parse::<DateTime>().ok().or_else(at_time_of_day)?;
        written.to_zoned_datetime(TimeZone::system()).ok().map(|at| at.timestamp())
    };
    let at = text.parse::<jiff::Timestamp>().ok().or_else(on_this_machine);
    at.map(|at| Time(at.as_millisecond().max(0)))
        .ok_or_else(|| "expected a time such as 2h, 09:30 or 2026-03-09".into())
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        if self.limit == Some(0) {
            return Err(Error::new(Code::InvalidRequest, "A limit is 1 or more.", "aboard log --limit 10"));
        }
        let member = parse::name(&self.member)?;
        let mut actor = context.actor()?;
        let filter = LogFilter { since: self.since, task: self.task, member, ..LogFilter::default() };
        let mut printer = Printer { context, is_markdown: self.markdown, day: None };
        // Following goes on from here. It is read first, so that nothing can fall between the two.
        let end = if self.follow { Some(end_of_log(&actor)?) } else { None };
        let (events, earlier) = self.newest(&actor, &filter, &printer)?;
        let next = earlier.map(|before| self.command_for_earlier(&actor, &filter, before));
        let report = Report { events: &events, next: next.as_ref().map(|command| format!("{command} --json")) };
        context.print(&report, || printer.page(&actor, &events, next.as_deref()))?;

        let Some(end) = end else { return Ok(Outcome::Done) };
        let after = events.last().map_or(end, |last| last.position.max(end));
        actor.client = actor.client.starting_nothing();
        Err(follow(&actor, &mut Tail { actor: &actor, filter, after, printer }))
    }
}

fn end_of_log(actor: &Actor) -> Result<LogPosition> {
    let Log { events, next } = actor.client.log(&actor.board, &LogFilter { limit: Some(1), ..LogFilter::default() })?;
    Ok(next.or(events.last().map(|last| last.position)).unwrap_or_default())
}

impl Args {
    /// The entries to show, oldest first, and the position before which there are more.
    fn newest(
        &self,
        actor: &Actor,
        filter: &LogFilter,
        printer: &Printer,
    ) -> Result<(Vec<LogEntry>, Option<LogPosition>)> {
        let wanted = self.limit.unwrap_or(if self.since.is_some() { u32::MAX } else { DEFAULT_PAGE });
        let mut room = if printer.context.is_run_by_agent() { OUTPUT_BYTES - FRAME_BYTES } else { usize::MAX };
        let mut events: Vec<LogEntry> = Vec::new();
        let mut before = self.before;
        'pages: while events.len() < wanted as usize {
            let limit = Some(PAGE.min(wanted - events.len() as u32));
            let page = actor.client.log(&actor.board, &LogFilter { before, limit, ..filter.clone() })?;
            for entry in page.events.into_iter().rev() {
                let bytes = printer.bytes(&entry);
                if let Some(oldest) = events.last().filter(|_| bytes > room) {
                    before = Some(oldest.position);
                    break 'pages;
                }
                room = room.saturating_sub(bytes);
                events.push(entry);
            }
            before = page.next;
            if before.is_none() {
                break;
            }
        }
        events.reverse();
        Ok((events, before))
    }

    fn command_for_earlier(&self, actor: &Actor, filter: &LogFilter, before: LogPosition) -> String {
        let flags = [
            filter.since.map(|since| format!(" --since {}", String::from(since))),
            filter.task.map(|task| format!(" --task {task}")),
            filter.member.as_ref().map(|name| format!(" --agent {name}")),
            self.limit.map(|limit| format!(" --limit {limit}")),
            self.markdown.then(|| " --markdown".to_owned()),
        ];
        format!("aboard log{}{} --before {before}", actor.flags, flags.into_iter().flatten().collect::<String>())
    }
}

/// Prints each new entry. The stream only says when to ask for them.
struct Tail<'a> {
    actor: &'a Actor,
    filter: LogFilter,
    after: LogPosition,
    printer: Printer<'a>,
}

impl Follower for Tail<'_> {
    fn show(&mut self, update: &Update) -> Result<()> {
        match update {
            Update::Message(_) | Update::Event(_) | Update::Presence(_) => self.catch_up(false),
            _ => Ok(()),
        }
    }

    fn catch_up(&mut self, was_restored: bool) -> Result<()> {
        if was_restored {
            self.after = end_of_log(self.actor)?;
        }
        loop {
            let page = LogFilter { after: Some(self.after), limit: Some(PAGE), ..self.filter.clone() };
            let Log { events, next } = self.actor.client.log(&self.actor.board, &page)?;
            self.after = next.or(events.last().map(|last| last.position)).unwrap_or(self.after);
            if !events.is_empty() {
                let context = self.printer.context;
                context.print(&Report { events: &events, next: None }, || self.printer.entries(&events))?;
            }
            if next.is_none() {
                return Ok(());
            }
        }
    }
}

struct Printer<'a> {
    context: &'a Context,
    is_markdown: bool,
    /// The day whose heading was printed last.
    day: Option<Date>,
}

impl Printer<'_> {
    fn page(&mut self, actor: &Actor, events: &[LogEntry], command_for_earlier: Option<&str>) -> String {
        let board = &actor.board;
        let mut text =
            if self.is_markdown { format!("# {board}\n") } else { format!("{BOLD}{board}{BOLD:#} · log\n") };
        match command_for_earlier {
            Some(command) if self.is_markdown => text += &format!("\nFor earlier entries: `{command}`\n"),
            Some(command) => text += &format!("{DIM}For earlier entries: {command}{DIM:#}\n"),
            None if events.is_empty() => text += "Nothing has happened that matches.\n",
            None => {}
        }
        text + &self.entries(events)
    }

    fn entries(&mut self, events: &[LogEntry]) -> String {
        let mut text = String::new();
        for entry in events {
            let at = clock::local(entry.at);
            if self.day.replace(at.date()) != Some(at.date()) {
                let day = at.strftime("%A %Y-%m-%d");
                text += &if self.is_markdown { format!("\n## {day}\n\n") } else { format!("\n{BOLD}{day}{BOLD:#}\n") };
            }
            text += &self.entry(entry);
        }
        text
    }

    /// The most that an entry adds to the output, with the heading of a day.
    fn bytes(&self, entry: &LogEntry) -> usize {
        let is_json = self.context.globals.json && !self.context.is_tool();
        if is_json { self.context.json(entry).len() + 1 } else { self.entry(entry).len() + 30 }
    }

    fn entry(&self, entry: &LogEntry) -> String {
        let time = clock::local(entry.at).strftime("%H:%M:%S").to_string();
        let (sentence, words) = entry.text.split_once('\n').unwrap_or((&entry.text, ""));
        let mut sentence = self.context.sanitize(sentence);
        // An agent weighs words by whose they are.
        if let Some(sender) = entry.sender.filter(|_| self.context.is_run_by_agent() && !words.is_empty()) {
            sentence += &format!(" · {sender}");
        }
        if self.is_markdown {
            return format!("- **{time}** {}\n{}", sentence.replace('_', "\\_"), fenced(&self.context.sanitize(words)));
        }
        let words = transcript::excerpt(self.context, words);
        let words: String = words.lines().map(|line| format!("{MARGIN}{line}\n")).collect();
        format!("{DIM}{time}{DIM:#}  {sentence}\n{words}")
    }
}

/// Somebody's text as a code block inside a list's item, so that none of it is read as Markdown or HTML.
fn fenced(words: &str) -> String {
    if words.trim().is_empty() {
        return String::new();
    }
    let longest_run = words.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let lines: String = words.trim_end().lines().map(|line| format!("  {line}\n")).collect();
    format!("  {fence}text\n{lines}  {fence}\n")
}
