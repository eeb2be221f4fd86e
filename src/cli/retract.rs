use super::actor::Actor;
use super::{Access, Command, Context, Outcome, parse};
use crate::api::{Code, EventPage, Result};
use crate::model::Seq;

const STILL_THERE: &str = "Whoever has read it still has it, and so do backups.";

/// Remove the text of a message, or of an entry in a task's history, for good
///
/// Its author may, or an owner of the board. It is no longer delivered, and the record shows who retracted it. Whoever
/// has read it still has it, and so do backups: if it held a credential, revoke that too.
///
/// `aboard task show` numbers a task's notes, handoffs, reports and links. Its title, goal and criteria go with the
/// entry, new or edit, that wrote them.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard retract 9")]
pub struct Args {
    /// The number of the message or the entry
    #[arg(value_name = "N", value_parser = parse::seq)]
    seq: Seq,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.actor()?;
        let retracted = match actor.client.retract(&actor.board, self.seq) {
            Err(error) if error.code == Code::MessageNotFound && self.is_task_entry(&actor)? => {
                return self.retract_task_entry(context, &actor);
            }
            result => result?,
        };
        context.print(&retracted, || {
            format!(
                "Retracted #{seq} on {}. {STILL_THERE}\n\
                 To see who was given it: aboard read{} --receipts {seq}",
                actor.board,
                actor.flags,
                seq = self.seq
            )
        })
    }
}

impl Args {
    fn is_task_entry(&self, actor: &Actor) -> Result<bool> {
        let page = EventPage { after: Some(self.seq - 1), limit: Some(1) };
        let events = actor.client.events(&actor.board, &page)?.events;
        Ok(events.iter().any(|event| event.entry.seq == self.seq && event.entry.kind == "task"))
    }

    fn retract_task_entry(&self, context: &Context, actor: &Actor) -> Result<Outcome> {
        let retracted = actor.client.retract_task_entry(&actor.board, self.seq)?;
        context.print(&retracted, || {
            let copy = |seq| format!("#{seq} holds some of the same text: aboard retract{} {seq}\n", actor.flags);
            let copies: String = retracted.copies.iter().map(copy).collect();
            format!("Retracted #{} of {}. {STILL_THERE}\n{copies}", self.seq, retracted.task.task)
        })
    }
}
