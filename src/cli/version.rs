use super::{Access, Command, Context, Outcome};
use crate::api::Result;
use crate::home::VERSION;

/// Print aboard's version
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard version")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        context.print(&serde_json::json!({ "version": VERSION }), || format!("aboard {VERSION}"))
    }
}
