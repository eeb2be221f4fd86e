use super::{Access, Command, Context, Outcome};
use crate::api::Result;
use crate::home::VERSION;
use crate::release;

/// Print aboard's version
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard version")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let version = serde_json::json!({ "version": VERSION, "platform": release::platform() });
        context.print(&version, || format!("aboard {VERSION}"))
    }
}
