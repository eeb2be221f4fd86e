use super::{Access, Command, Context, Outcome};
use crate::api::Result;
use crate::harness::SKILL;

/// Print the skill that teaches an agent to use aboard
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # Give it to an agent that `aboard init` does not know
  aboard skill >> AGENTS.md")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        context.print(&serde_json::json!({ "skill": SKILL }), || SKILL.to_owned())
    }
}
