use super::{Command, Context, Outcome, parse};
use crate::api::Result;
use crate::model::Seq;

/// Take a question off your `attention` list without answering it
///
/// Whoever asked is told that no answer will come.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard dismiss 9")]
pub struct Args {
    /// The question's number
    #[arg(value_name = "N", value_parser = parse::seq)]
    seq: Seq,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.person_on_board()?;
        let dismissed = actor.client.dismiss_question(&actor.board, self.seq)?;
        context.print(&dismissed, || format!("#{} on {} does not wait for you any more.", self.seq, actor.board))
    }
}
