use std::path::Path;
use std::time::{Duration, Instant};

use super::actor::Actor;
use super::output::{BOLD, count, heading_row, left, table};
use super::project::Project;
use super::{Access, Command, Context, Outcome, parse, waiting};
use crate::api::{self, Code, NewLock, Result};
use crate::model::backoff::Backoff;

const LOCK_BACKOFF: Backoff = Backoff { first: Duration::from_millis(50), longest: Duration::from_millis(500) };

/// Tell the others that you are using a resource or a path, for a time
///
/// A lock is advice between agents: it stops no program from touching what it names. A folder's lock is in the way of
/// every lock inside it, and the other way round. Taking your own again renews it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard lock src/api\n  aboard lock staging-database --for 10m --wait 120")]
pub struct Lock {
    /// A resource's name, or a path
    name: String,
    /// How long, up to 7 days [default: 30m]
    #[arg(long = "for", value_name = "TIME", value_parser = parse::duration)]
    lasts: Option<Duration>,
    /// If it is held, wait this long for it
    #[arg(long, value_name = "SECS", value_parser = parse::duration)]
    wait: Option<Duration>,
}

/// Free a lock of yours. A person may free anybody's
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard unlock src/api")]
pub struct Unlock {
    name: String,
}

/// List the locks that hold now
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard locks")]
pub struct Locks {}

/// A path is named from the top of its checkout, so that it means the same in every folder and every worktree.
///
/// A bare word is a path only if something here has it. Otherwise `database` would be another lock in each folder.
fn shared_name(context: &Context, typed: &str) -> String {
    let cwd = &context.env.cwd;
    let path = Path::new(typed.trim());
    let is_path = typed.contains('.') || path.components().next().is_some_and(|first| cwd.join(first).exists());
    let whole = cwd.join(path);
    let top = Project::top(context, if path.is_absolute() { path } else { cwd }).unwrap_or(cwd);
    match whole.strip_prefix(top).ok().filter(|_| is_path) {
        Some(inside) => Path::new(".").join(inside).to_string_lossy().into_owned(),
        None => typed.to_owned(),
    }
}

impl Command for Lock {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Actor { client, board, .. } = &context.actor()?;
        let lock = NewLock { name: shared_name(context, &self.name), ttl_seconds: self.lasts.map(parse::seconds) };
        let began = Instant::now();
        let timeout = self.wait.unwrap_or_default();
        let mut polls = 0;
        let taken = loop {
            match client.lock(board, &lock) {
                Err(error) if error.code == Code::LockHeld && began.elapsed() < timeout => {
                    waiting::pause(LOCK_BACKOFF, polls);
                    polls += 1;
                }
                result => break result?,
            }
        };
        let name = context.sanitize(&taken.lock.name);
        let time = left(taken.lock.expires_at);
        context.print(&taken, || format!("You hold {name} for {time}. Unlock it when you are done."))
    }
}

impl Command for Unlock {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Actor { client, board, .. } = &context.actor()?;
        let freed = client.unlock(board, &api::Unlock { name: shared_name(context, &self.name) })?;
        context.print(&freed, || {
            format!("Freed {}, which @{} held.", context.sanitize(&freed.lock.name), freed.lock.holder)
        })
    }
}

impl Command for Locks {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Actor { client, board, .. } = &context.actor()?;
        let found = client.locks(board)?;
        let mut rows = vec![heading_row(&["HOLDER", "ENDS IN", "LOCK"])];
        rows.extend(
            found
                .locks
                .iter()
                .map(|it| vec![format!("@{}", it.holder), left(it.expires_at), context.sanitize(&it.name)]),
        );
        let heading = format!("{BOLD}{board}{BOLD:#} · {}\n", count(found.locks.len(), "lock"));
        context.print_list(&found, || if found.locks.is_empty() { heading } else { heading + &table(&rows) })
    }
}
