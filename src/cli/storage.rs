//! `aboard storage`. Apart from `serve`, it is the only command that opens a database itself.

use std::path::PathBuf;

use serde::Serialize;

use super::output::{BAD, count};
use super::{Command, Context, Outcome, space};
use crate::api::{Code, Error, Result};
use crate::home::running::BackgroundProcess;
use crate::server::storage::{self, ChainReport, Location};

/// Back up, restore or move a server's database, or see what takes its space
///
/// `backup`, `restore` and `copy` open the database itself, so they run where the server does. It may go on serving.
/// `usage` and `expire` ask the server, from any machine of an admin's.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard storage backup monday.db\n  aboard storage usage")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// For backup, restore and copy: a team server's data folder. Without it or --database: this machine's own server
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
    /// For backup, restore and copy: a PostgreSQL database, as for `serve`
    #[arg(long, value_name = "URL", global = true)]
    database: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    #[command(flatten)]
    Whole(WholeDatabase),
    #[command(flatten)]
    Space(space::Action),
}

#[derive(clap::Subcommand)]
enum WholeDatabase {
    /// Write all that the database holds at this moment into a new file
    ///
    /// Every board's chain is checked in the file. If one is broken, the file is kept and the exit code is 3.
    #[command(after_help = "Examples:
  aboard storage backup monday.db
  aboard storage backup /backups/monday.db --data /var/lib/aboard")]
    Backup {
        /// The file to make
        file: PathBuf,
    },
    /// Restore the database from a backup
    ///
    /// All that came after the backup is undone, revocations and retractions included. Running sessions carry on.
    #[command(after_help = "Examples:\n  aboard storage restore monday.db --replace")]
    Restore {
        /// A file that `backup` made, of either kind of database
        file: PathBuf,
        /// Discard what the database holds now
        #[arg(long)]
        replace: bool,
    },
    /// Copy a data folder's SQLite database into PostgreSQL, checking every chain on both sides
    ///
    /// Stop the server first: what it takes after the copy has begun stays behind.
    #[command(after_help = "Examples:\n  aboard storage copy --data /var/lib/aboard --database postgres://db/aboard")]
    Copy {
        /// Discard what the PostgreSQL database holds now
        #[arg(long)]
        replace: bool,
    },
}

#[derive(Serialize)]
struct Report {
    /// How the text begins, such as "Restored".
    #[serde(skip)]
    verb: &'static str,
    /// No chain is broken.
    ok: bool,
    from: String,
    to: String,
    #[serde(flatten)]
    chains: ChainReport,
}

impl Report {
    fn new(verb: &'static str, from: impl ToString, to: impl ToString, chains: ChainReport) -> Report {
        Report { verb, ok: chains.broken.is_empty(), from: from.to_string(), to: to.to_string(), chains }
    }

    fn text(&self) -> String {
        let Report { verb, from, to, chains, .. } = self;
        let boards = count(chains.boards, "board");
        let events = count(chains.events, "event");
        let mut text = format!("{verb} {from} to {to}: {boards}, {events} verified.");
        for broken in &chains.broken {
            text += &format!("\n{BAD}The record of {} is broken at #{}.{BAD:#}", broken.board, broken.seq);
        }
        text
    }
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        matches!(self.action, Action::Whole(_))
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            Action::Whole(action) => self.transfer(context, action),
            Action::Space(_) if self.data.is_some() || self.database.is_some() => {
                let message = "This asks a running server, and opens no database.";
                Err(Error::new(Code::Usage, message, "Leave out --data and --database. --server names the server."))
            }
            Action::Space(action) => action.run(context),
        }
    }
}

impl Args {
    fn transfer(&self, context: &Context, action: &WholeDatabase) -> Result<Outcome> {
        let Context { env, home, globals, .. } = context;
        if globals.server.is_some() || globals.board.is_some() {
            let message = "This works on a whole database, not on a board or through a server.";
            return Err(Error::new(Code::Usage, message, "Run it where the server runs, with --data or --database."));
        }
        let data = self.data.as_ref().map_or_else(|| home.data.clone(), |data| env.cwd.join(data));
        let database = storage::locate(&data, self.database.as_deref(), env)?;
        let report = match action {
            WholeDatabase::Backup { file } => {
                let chains = storage::backup(&database, &env.cwd.join(file))?;
                Report::new("Backed up", &database, file.display(), chains)
            }
            WholeDatabase::Restore { file, replace } => {
                let chains = storage::restore(&env.cwd.join(file), &database, *replace)?;
                // The backup may lack this machine's key. The local server makes one as it starts, so it is restarted.
                if data == home.data && self.database.is_none() {
                    BackgroundProcess::Server.stop(home)?;
                }
                Report::new("Restored", file.display(), &database, chains)
            }
            WholeDatabase::Copy { .. } if matches!(database, Location::Sqlite(_)) => {
                let hint = "aboard storage copy --data DIR --database postgres://HOST/DATABASE";
                return Err(Error::new(Code::Usage, "A copy needs the PostgreSQL database to copy into.", hint));
            }
            WholeDatabase::Copy { replace } => {
                let file = storage::sqlite_file(&data);
                let chains = storage::restore(&file, &database, *replace)?;
                Report::new("Copied", file.display(), &database, chains)
            }
        };
        context.print(&report, || report.text())?;
        Ok(if report.ok { Outcome::Done } else { Outcome::CheckFailed })
    }
}
