use std::time::Duration;

use super::actor::Actor;
use super::output::{self, BOLD, DIM};
use super::{Access, Command, Context, Outcome, parse, transcript};
use crate::api::{Code, Event, EventPayload, MAX_PAGE, MessageFilter, Result, StreamFilter, Update};
use crate::model::Seq;

const BACKLOG: u32 = 10;
const RECONNECT_EVERY: Duration = Duration::from_millis(250);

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
    actor: Actor,
    /// The newest message that was shown.
    after: Seq,
    epoch: Option<String>,
    is_cut_off: bool,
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
        // Otherwise an open watch would undo `aboard down`.
        actor.client = actor.client.starting_nothing();
        let mut watch = Watch { context, actor, after, epoch: None, is_cut_off: false };
        loop {
            match watch.follow() {
                Err(error) if error.code != Code::ServerUnreachable => return Err(error),
                Err(_) if !watch.is_cut_off => {
                    watch.is_cut_off = true;
                    output::warn("The server has stopped. Waiting for it to come back.");
                }
                _ => std::thread::sleep(RECONNECT_EVERY),
            }
        }
    }
}

impl Watch<'_> {
    fn follow(&mut self) -> Result<()> {
        for update in
            self.actor.client.follow(&StreamFilter { board: Some(self.actor.board.clone()), mail_only: None })?
        {
            self.show(&update)?;
            if let Update::Hello { epoch } = update {
                self.is_cut_off = false;
                // A new epoch means that a backup was restored, so the numbers seen so far no longer hold.
                let was_restored = self.epoch.as_ref().is_some_and(|earlier| *earlier != epoch);
                self.epoch = Some(epoch);
                if was_restored {
                    self.after = self.actor.client.board(&self.actor.board)?.board.head;
                }
                self.catch_up()?;
            }
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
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
        let aside = |text: String| format!("{DIM}· {}{DIM:#}", self.context.sanitize(&text));
        let text = match update {
            Update::Message(message) if message.seq > self.after => {
                self.after = message.seq;
                transcript::render(self.context, std::slice::from_ref(message))
            }
            Update::Hello { .. } => format!("{BOLD}{}{BOLD:#} · watching", self.actor.board),
            Update::Event(event) => aside(describe(event)),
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
