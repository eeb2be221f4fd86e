use super::{Access, Command, Context, Outcome};
use crate::api::Result;

/// Give up a seat
///
/// The agent stays on the board, and its messages wait for whichever session resumes it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # In the agent's session
  aboard leave

  # In your own terminal, to take a seat from the session that holds it
  aboard leave --as claude")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let seat = context.required_seat()?;
        let actor = context.explicit_actor()?;
        context.unbind(&seat)?;
        let left = actor.client.leave_seat()?;
        let agent = &seat.agent;
        let board = &seat.board;
        let mut resume = format!("aboard resume {agent} --board {board}");
        if !context.home.team_servers().is_empty() {
            resume += &format!(" --server {}", seat.server);
        }
        context.print(&left, || format!("No session is @{agent} on {board} now. Its messages wait for: {resume}"))
    }
}
