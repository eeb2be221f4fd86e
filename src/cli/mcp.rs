use clap::Parser;

use super::{Access, Cli, Command, Context, Outcome, output};
use crate::api::Result;
use crate::mcp::{self, Invocation};

/// Serve the board as MCP tools, over standard input and output
///
/// A harness runs this; `aboard init --mcp` tells it to. Each call acts as the seat of the session that makes it, or
/// as the agent in ABOARD_AGENT, and never as you.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard mcp\n  aboard mcp --as planner --board release")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        mcp::serve(&context.env, |invocation| call(context, invocation)).map(|()| Outcome::Done)
    }
}

/// A tool is its command, with the same checks of who may run it.
fn call(server: &Context, Invocation { arguments, session, reply }: Invocation) -> Result<()> {
    let own = &server.globals;
    let Cli { command, mut globals } =
        Cli::try_parse_from(&arguments).map_err(|error| output::usage(&error, &arguments))?;
    globals.agent = own.agent.clone();
    globals.server = own.server.clone();
    globals.board = globals.board.or(own.board.clone());
    globals.subagent.extend(own.subagent.iter().cloned());
    super::run(command.get(), &Context::for_tool(server.env.clone(), globals, session, reply)?).map(drop)
}
