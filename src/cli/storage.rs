use std::path::PathBuf;

use serde::Serialize;

use super::output::{BAD, count};
use super::{Command, Context, Outcome};
use crate::api::{Code, Error, Result};
use crate::home::running::BackgroundProcess;
use crate::server::storage::{self, ChainReport, Location};

/// Back up, restore or move a server's database
///
/// These commands open the database itself, so they run where the server does. It may go on serving.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard storage backup monday.db")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// A team server's data folder. Without it or --database: this machine's own server
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
    /// A PostgreSQL database, as for `serve`
    #[arg(long, value_name = "URL", global = true)]
    database: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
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
    /// Make the database hold what a backup does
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
    ok: bool,
    from: String,
    to: String,
    #[serde(flatten)]
    verdict: ChainReport,
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Context { env, home, globals, .. } = context;
        if globals.server.is_some() || globals.board.is_some() {
            let message = "This works on a whole database, not on a board or through a server.";
            return Err(Error::new(Code::Usage, message, "Run it where the server runs, with --data or --database."));
        }
        let data = self.data.as_ref().map_or_else(|| home.data.clone(), |data| env.cwd.join(data));
        let database = storage::locate(&data, self.database.as_deref(), env)?;
        let (done, from, to, verdict) = match &self.action {
            Action::Backup { file } => {
                let verdict = storage::backup(&database, &env.cwd.join(file))?;
                ("Backed up", database.to_string(), file.display().to_string(), verdict)
            }
            Action::Restore { file, replace } => {
                let verdict = storage::restore(&env.cwd.join(file), &database, *replace)?;
                // As it starts again it gives its person a key, which the backup may lack.
                if data == home.data && self.database.is_none() {
                    BackgroundProcess::Server.stop(home)?;
                }
                ("Restored", file.display().to_string(), database.to_string(), verdict)
            }
            Action::Copy { .. } if matches!(database, Location::Sqlite(_)) => {
                let hint = "aboard storage copy --data DIR --database postgres://HOST/DATABASE";
                return Err(Error::new(Code::Usage, "A copy needs the PostgreSQL database to copy into.", hint));
            }
            Action::Copy { replace } => {
                let file = storage::sqlite_file(&data);
                (
                    "Copied",
                    file.display().to_string(),
                    database.to_string(),
                    storage::restore(&file, &database, *replace)?,
                )
            }
        };
        let report = Report { ok: verdict.broken.is_empty(), from, to, verdict };
        context.print(&report, || {
            let Report { from, to, verdict: ChainReport { boards, events, broken }, .. } = &report;
            let mut text =
                format!("{done} {from} to {to}: {}, {} verified.", count(*boards, "board"), count(*events, "event"));
            for fault in broken {
                text += &format!("\n{BAD}The record of {} is broken at #{}.{BAD:#}", fault.board, fault.seq);
            }
            text
        })?;
        Ok(if report.ok { Outcome::Done } else { Outcome::CheckFailed })
    }
}
