use super::{Access, Command, Context, Outcome, parse};
use crate::api::Result;
use crate::model::Seq;

/// Remove a message's text for good
///
/// Its author may, or an owner of the board. It is no longer delivered, and the record shows who retracted it. Whoever
/// has read it still has it, and so do backups: if it held a credential, revoke that too.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard retract 9")]
pub struct Args {
    /// The message's number
    #[arg(value_name = "N", value_parser = parse::seq)]
    seq: Seq,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.actor()?;
        let retracted = actor.client.retract(&actor.board, self.seq)?;
        context.print(&retracted, || {
            format!(
                "Retracted #{seq} on {}. Whoever has read it still has it, and so do backups.\n\
                 To see who was given it: aboard read{} --receipts {seq}",
                actor.board,
                actor.flags,
                seq = self.seq
            )
        })
    }
}
