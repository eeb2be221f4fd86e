//! Starting and stopping the background processes.

use std::time::Duration;

use super::status::Processes;
use super::{Access, Command, Context, Outcome};
use crate::api::{Code, Error, Result};
use crate::client::Server;
use crate::home::credentials::local;
use crate::home::process::wait_until;
use crate::home::running::BackgroundProcess;
use crate::install::start_and_confirm;

/// How long a server is given to write its deleted database out again, before stopping it is refused.
const RESCUE_TIMEOUT: Duration = Duration::from_secs(10);

/// Start the local server and the delivery daemon
///
/// It returns when both have answered, and replaces one that is stuck. Each also starts by itself when a command or a
/// hook needs it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard up")]
pub struct Up {}

/// Stop the delivery daemon and the local server
///
/// It returns when both have ended. Boards and unread messages are kept.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard down")]
pub struct Down {}

/// Manage the daemon that hands messages to this machine's sessions
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard daemon start")]
pub struct Daemon {
    #[command(subcommand)]
    action: DaemonAction,
}

#[derive(clap::Subcommand)]
enum DaemonAction {
    /// Start it, if it is not running
    #[command(after_help = "Examples:\n  aboard daemon start")]
    Start,
}

fn start(context: &Context, wanted: &[BackgroundProcess]) -> Result<Outcome> {
    for &process in wanted {
        if context.may_start {
            start_and_confirm(process, &context.home, &context.env)?;
        } else {
            // In a sandbox, this only checks that it runs.
            context.start(process)?;
        }
    }
    let processes = Processes::find(context)?;
    context.print(&processes, || processes.render())
}

impl Command for Up {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        start(context, &[BackgroundProcess::Server, BackgroundProcess::Daemon])
    }
}

impl Command for Daemon {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match self.action {
            DaemonAction::Start => start(context, &[BackgroundProcess::Daemon]),
        }
    }
}

impl Command for Down {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        check_database_is_on_disk(context)?;
        // The daemon goes first, or it would start the server again.
        let stopped_daemon = BackgroundProcess::Daemon.stop(&context.home)?;
        let stopped_server = BackgroundProcess::Server.stop(&context.home)?;
        let text = match (stopped_daemon, stopped_server) {
            (true, true) => "Stopped the daemon and the server.",
            (true, false) => "Stopped the daemon. The server was not running.",
            (false, true) => "Stopped the server. The daemon was not running.",
            (false, false) => "Nothing was running.",
        };
        let mut text = text.to_owned();
        for process in [BackgroundProcess::Daemon, BackgroundProcess::Server]
            .into_iter()
            .filter(|process| process.running(&context.home).is_some())
        {
            text += &format!("\nAnother command or a hook has since started the {} again.", process.name());
        }
        context.print(&Processes::find(context)?, || text)
    }
}

/// Refuses while the local server holds the only copy of its deleted database, which would end with the process.
pub fn check_database_is_on_disk(context: &Context) -> Result<()> {
    let Context { home, env, .. } = context;
    let is_on_postgres = home.data.join("database-url").exists();
    let Some(running) = BackgroundProcess::Server.running(home).filter(|_| !is_on_postgres) else { return Ok(()) };
    let server = Server::at(&local(), None, home, env);
    let is_missing = || server.check_health().is_err_and(|error| error.code == Code::DatabaseUnreachable);
    if wait_until(RESCUE_TIMEOUT, || !is_missing()) {
        return Ok(());
    }
    let message = "Nothing was stopped. A file of the database was deleted, and the server holds the only copy.";
    let hint = format!(
        "Free some space, or see why else it cannot be saved in {}. To give the boards up: kill {}",
        home.server_log().display(),
        running.process.pid
    );
    Err(Error::new(Code::DatabaseUnreachable, message, hint))
}
