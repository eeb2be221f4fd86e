use super::{Access, Command, Context, Outcome, parse, transcript};
use crate::api::{NewReaction, Result};
use crate::model::Seq;

/// React to a message. It wakes nobody, so use it instead of saying thanks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard react 9 +1
  aboard react 9 eyes --remove")]
pub struct Args {
    /// The message's number
    #[arg(value_name = "N", value_parser = parse::seq)]
    seq: Seq,
    /// An emoji, or its short name, such as +1, eyes or tada
    #[arg(allow_negative_numbers = true)]
    emoji: String,
    /// Take your reaction back
    #[arg(long)]
    remove: bool,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.explicit_actor()?;
        let reaction = NewReaction { emoji: self.emoji.clone(), remove: self.remove };
        let reacted = actor.client.react(&actor.board, self.seq, &reaction)?;
        context.print(&reacted, || match transcript::reactions(&reacted.message) {
            none if none.is_empty() => format!("#{} has no reactions.", self.seq),
            some => format!("#{} has {some}", self.seq),
        })
    }
}
