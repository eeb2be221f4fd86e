use super::actor::Actor;
use super::follow::{Follower, follow};
use super::output::{BOLD, DIM};
use super::{Access, Command, Context, Outcome, clock, parse, transcript};
use crate::api::{Event, EventPayload, MAX_PAGE, MessageFilter, Result, Update};
use crate::model::Seq;

const BACKLOG: u32 = 10;

/// Follow a board live, until you press Ctrl-C
///
/// It starts with the last ten messages. If the server stops, it waits, and then shows the messages that it missed.
/// With --json it prints one line for each event, starting from now: {"event": KIND, "data": …}.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard watch

  # Every message ever posted, and then each new one
  aboard watch --json --after 0")]
pub struct Args {
    /// Start with the messages after this number
    #[arg(long, value_name = "N", value_parser = parse::seq)]
    after: Option<Seq>,
}

struct Watch<'a> {
    context: &'a Context,
    actor: &'a Actor,
    /// The newest message that was shown.
    after: Seq,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let mut actor = context.actor()?;
        let head = actor.client.board(&actor.board)?.board.head;
        let after = match self.after {
            Some(seq) => seq.min(head),
            None if context.globals.json => head,
            None => {
                let newest = MessageFilter { limit: Some(BACKLOG), ..MessageFilter::default() };
                actor.client.history(&actor.board, &newest)?.messages.first().map_or(head, |first| first.seq - 1)
            }
        };
        actor.client = actor.client.starting_nothing();
        Err(follow(&actor, &mut Watch { context, actor: &actor, after }))
    }
}

impl Follower for Watch<'_> {
    fn catch_up(&mut self, was_restored: bool) -> Result<()> {
        if was_restored {
            self.after = self.actor.client.board(&self.actor.board)?.board.head;
        }
        loop {
            let page = MessageFilter { after: Some(self.after), limit: Some(MAX_PAGE), ..MessageFilter::default() };
            let missed = self.actor.client.history(&self.actor.board, &page)?.messages;
            let is_last = missed.len() < MAX_PAGE as usize;
            for message in missed {
                self.show(&Update::Message(message))?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn show(&mut self, update: &Update) -> Result<()> {
        let text = match update {
            Update::Message(message) if message.seq > self.after => {
                self.after = message.seq;
                transcript::render(self.context, std::slice::from_ref(message))
            }
            Update::Hello { .. } => format!("{BOLD}{}{BOLD:#} · watching", self.actor.board),
            Update::Event(event) => {
                let what = self.context.sanitize(&describe(event));
                format!("{DIM}· {what} · {}{DIM:#}", clock::time_of(event.entry.at))
            }
            // Presence changes with every turn, which would bury the conversation.
            Update::Presence(_) if self.context.globals.json => String::new(),
            _ => return Ok(()),
        };
        self.context.print(update, || text).map(drop)
    }
}

fn describe(event: &Event) -> String {
    let actor = &event.entry.actor;
    match event.known_payload() {
        Some(EventPayload::AgentJoined { name, role, .. }) => format!("@{name} joined as {role}"),
        Some(EventPayload::PersonJoined { handle, .. }) => format!("@{handle} joined"),
        Some(EventPayload::PersonChanged { handle, owner }) => {
            format!("@{handle} {} the board", if owner { "now owns" } else { "no longer owns" })
        }
        Some(EventPayload::AgentRemoved { name } | EventPayload::PersonRemoved { handle: name }) => {
            format!("@{actor} removed @{name}")
        }
        Some(EventPayload::AgentChanged { name, .. }) => format!("@{actor} changed how @{name} gets its messages"),
        Some(EventPayload::Reaction { message, emoji, removed }) => {
            format!("@{actor} {} {emoji} on #{message}", if removed { "took back" } else { "put" })
        }
        Some(EventPayload::Retraction { message }) => format!("@{actor} retracted #{message}"),
        Some(EventPayload::Brake(brake)) => format!("the loop brake holds @{}'s messages to @{}", brake.from, brake.to),
        Some(EventPayload::Task(change)) => {
            format!("@{actor}: {} {} ({})", change.action.name(), change.task, change.state)
        }
        Some(EventPayload::Granted(grant)) => format!("@{actor} granted {}", super::grant::describe(&grant)),
        Some(EventPayload::Dispatch(it)) => format!("{} to {} on {}: {}", it.dispatch, it.harness, it.device, it.what),
        Some(EventPayload::Permission { agent, allow, .. }) => {
            format!("@{actor} {} what @{agent} asked permission for", if allow { "approved" } else { "denied" })
        }
        Some(EventPayload::Stall { task, what }) => format!("@{actor} was told that {task} stands still: {what}"),
        Some(EventPayload::Locked(lock)) => format!("@{actor} locked {}", lock.name),
        Some(EventPayload::Unlocked(lock)) => format!("@{actor} unlocked {}", lock.name),
        Some(EventPayload::BoardChanged(change)) => {
            let verb = match (change.archived, change.paused) {
                (Some(true), _) => "archived",
                (Some(false), _) => "restored",
                (_, Some(true)) => "paused",
                (_, Some(false)) => "resumed",
                _ => "changed the settings of",
            };
            format!("@{actor} {verb} the board")
        }
        _ => format!("@{actor}: {}", event.entry.kind.replace('_', " ")),
    }
}
