//! `aboard audit verify`: reads a board's whole record, and checks it against itself and against what is served.
//!
//! It trusts nothing that the server says of the record, and works out every hash again. `tasks` replays the events of
//! each task, and compares the outcome with the task that is served.

mod tasks;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::actor::Actor;
use super::output::{self, BAD, GOOD, count};
use super::{Access, Command, Context, Outcome};
use crate::api::{Event, EventPage, EventPayload, MAX_PAGE, Message, MessageFilter, Result};
use crate::home::files;
use crate::model::Seq;
use crate::model::chain::{self, GENESIS};

/// A page of the longest messages still fits in memory.
const EVENTS_PER_PAGE: u32 = 500;
const PROBLEMS_SHOWN: usize = 20;

/// Check that a board's record has not been changed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard audit verify")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check the hash chain, the messages and tasks served against it, and the head seen last time
    ///
    /// Each check that passes is remembered on this machine, so that a record which is later cut short or rewritten
    /// whole is noticed too. The exit code is 3 when something is wrong.
    #[command(after_help = "Examples:
  aboard audit verify --board docs

  # After you have restored a backup
  aboard audit verify --forget")]
    Verify {
        /// Start afresh, without the head seen last time
        #[arg(long)]
        forget: bool,
    },
}

#[derive(Clone, Serialize, Deserialize)]
struct Head {
    seq: Seq,
    hash: String,
}

#[derive(Serialize)]
struct Problem {
    seq: Seq,
    message: &'static str,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    events: usize,
    /// The hash of the newest event.
    head: String,
    problems: Vec<Problem>,
}

struct Audit {
    head: Head,
    /// The head that the last check saw, until it is met again in the record.
    remembered: Option<Head>,
    /// Events may be withheld from an agent, and never from a person.
    is_agent: bool,
    /// Events whose text is gone, and whose retraction has yet to be seen.
    missing_bodies: BTreeSet<Seq>,
    events: usize,
    problems: Vec<Problem>,
}

impl Command for Args {
    fn access(&self) -> Access {
        let Action::Verify { forget } = self.action;
        if forget { Access::Person } else { Access::Anyone }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Action::Verify { forget } = &self.action;
        let actor = context.actor()?;
        let head_file = context.home.server_folder(&actor.server).join("heads").join(&*actor.board);
        let remembered = if *forget { None } else { files::read_json(&head_file)? };
        let mut audit = Audit {
            head: Head { seq: 0, hash: GENESIS.into() },
            remembered,
            is_agent: actor.seat.is_some(),
            missing_bodies: BTreeSet::new(),
            events: 0,
            problems: vec![],
        };
        audit.run(&actor)?;
        let Audit { head, events, problems, .. } = audit;
        if problems.is_empty()
            && let Err(error) = files::write_json(&head_file, &head)
        {
            output::warn(&format!("This head will not be remembered. {}", error.message));
        }
        let report = Report { ok: problems.is_empty(), events, head: head.hash, problems };
        context.print(&report, || {
            let board = &actor.board;
            let events = count(events, "event");
            if report.ok {
                return format!("{GOOD}The record of {board} is intact{GOOD:#}: {events}, head {:.12}.", report.head);
            }
            let each = report.problems.iter().map(|Problem { seq, message }| format!("  #{seq}: {message}\n"));
            format!("{BAD}The record of {board} was changed.{BAD:#}\n{}", each.collect::<String>())
        })?;
        Ok(if report.ok { Outcome::Done } else { Outcome::CheckFailed })
    }
}

impl Audit {
    fn require(&mut self, holds: bool, seq: Seq, message: &'static str) {
        if !holds && self.problems.len() < PROBLEMS_SHOWN {
            self.problems.push(Problem { seq, message });
        }
    }

    fn run(&mut self, Actor { client, board, .. }: &Actor) -> Result<()> {
        // Both are read before the events, so that posts made meanwhile cannot look like faults.
        let newest =
            client.history(board, &MessageFilter { limit: Some(1), ..MessageFilter::default() })?.messages.pop();
        let claimed = client.board(board)?.board.head;
        let mut tasks = tasks::Replay::of(client, board, claimed)?;
        loop {
            let after = self.head.seq;
            let events = client.events(board, &EventPage { after: Some(after), limit: Some(EVENTS_PER_PAGE) })?.events;
            let Some(last) = events.last().map(|event| event.entry.seq).filter(|last| *last > after) else { break };
            let before = Some(last.saturating_add(1));
            let page = MessageFilter { after: Some(after), before, limit: Some(MAX_PAGE), ..MessageFilter::default() };
            let mut served = client.history(board, &page)?.messages;
            for event in &events {
                self.check_chain_entry(event);
                self.require(event.entry.board == *board, event.entry.seq, "The event belongs to another board.");
                if event.entry.kind == "message" && !event.withheld {
                    let message = served.iter().position(|it| it.seq == event.entry.seq).map(|at| served.remove(at));
                    self.check_message(event, message);
                    continue;
                }
                if event.payload.is_none() && !event.withheld {
                    self.missing_bodies.insert(event.entry.seq);
                }
                let Some(payload) = event.known_payload() else { continue };
                for retracted in payload.retracts() {
                    self.missing_bodies.remove(&retracted);
                }
                if let EventPayload::Task(change) = payload {
                    tasks.apply(event.entry.seq, change);
                }
            }
            for message in served {
                self.require(false, message.seq, "A message is served that the record does not hold.");
            }
            // A message may have been retracted between the two reads, and then its retraction is on the next page.
            if events.len() < EVENTS_PER_PAGE as usize && self.missing_bodies.last().is_none_or(|seq| *seq <= after) {
                break;
            }
        }
        for seq in std::mem::take(&mut self.missing_bodies) {
            self.require(false, seq, "Its text is missing, and nobody retracted it.");
        }
        for seq in tasks.differences() {
            self.require(false, seq, "A task is missing, or is not as the record leaves it.");
        }
        let expected = claimed.max(newest.map_or(0, |message| message.seq));
        self.require(self.head.seq >= expected, expected, "The record ends before this number.");
        if let Some(Head { seq, .. }) = self.remembered {
            let message = "The head seen last time is no longer in the record. If you restored it, add --forget.";
            self.require(false, seq, message);
        }
        Ok(())
    }

    fn check_message(&mut self, event: &Event, served: Option<Message>) {
        let link = &event.entry;
        if event.payload.is_none() || served.as_ref().is_some_and(|message| message.retracted) {
            self.missing_bodies.insert(link.seq);
        }
        let is_same = served.filter(|message| message.at == link.at).is_some_and(
            |Message { post, retracted, .. }| match retracted {
                true => post.body.is_empty() && post.from.name == link.actor,
                false => event.known_payload() == Some(EventPayload::Message(post)),
            },
        );
        self.require(is_same, link.seq, "The message is missing, or is not the one in the record.");
    }

    fn check_chain_entry(&mut self, event: &Event) {
        let Event { entry: link, hash, salt, payload, withheld } = event;
        let follows = link.seq == self.head.seq + 1 && link.prev == self.head.hash;
        self.require(follows, link.seq, "The event does not follow the one before it.");
        self.require(link.hash() == *hash, link.seq, "The event does not match its hash.");
        let digest = salt.as_ref().zip(payload.as_ref()).map(|(salt, payload)| chain::digest(salt, payload));
        let may_be_absent = if *withheld { self.is_agent } else { event.can_be_retracted() && payload.is_none() };
        let is_sound = digest.map_or(may_be_absent, |digest| digest == link.digest);
        self.require(is_sound, link.seq, "What the event says is missing or was changed.");
        if self.remembered.as_ref().is_some_and(|seen| seen.seq == link.seq && seen.hash == *hash) {
            self.remembered = None;
        }
        self.head = Head { seq: link.seq, hash: hash.clone() };
        self.events += 1;
    }
}
