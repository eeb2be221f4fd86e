use super::{Access, Command, Context, Outcome, seat};
use crate::api::{Code, Error, Result};
use crate::model::Name;

/// Carry on as an agent whose session has ended
///
/// This session takes the agent's seat, and with it the messages that were waiting. A seat that another open session
/// holds is refused. Outside a session, it only makes sure that this machine has a working token for the agent.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard resume claude
  aboard resume reviewer --board docs")]
pub struct Args {
    /// The agent's name
    #[arg(value_name = "AGENT")]
    name: String,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let seat = context.find_seat(&Name::parse(&self.name)?)?;
        let held = &context.seated()?.seats;
        let mut on_board = held.iter().filter(|other| other.server == seat.server && other.board == seat.board);
        if let Some(other) = on_board.find(|other| other.agent != seat.agent) {
            let message = format!("This session is already @{} on {}.", other.agent, other.board);
            return Err(Error::new(Code::InvalidRequest, message, format!("aboard leave --board {}", other.board)));
        }
        match context.server(&seat.server)?.agent(&seat).and_then(|agent| agent.me()) {
            Err(error) if error.code == Code::Unauthorized => context.server(&seat.server)?.renew_token(&seat)?,
            Err(error) => return Err(error),
            Ok(_) => {}
        }
        let hooked = seat::bind(context, &seat)?;
        let taken = seat::describe(context, &seat, held.contains(&seat), hooked)?;
        context.print(&taken, || taken.render(context))
    }
}
