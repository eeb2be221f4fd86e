use std::path::Path;
use std::time::{Duration, Instant};

use super::actor::Actor;
use super::output::{BOLD, count, heading_row, left, table};
use super::project::Project;
use super::{Access, Command, Context, Outcome, parse, waiting};
use crate::api::{self, Code, Error, NewLock, OneLock, PlaceInQueue, Result};
use crate::git::Checkout;
use crate::model::backoff::Backoff;

const LOCK_BACKOFF: Backoff = Backoff { first: Duration::from_millis(50), longest: Duration::from_millis(500) };
const NEEDLESS: &str = "You work in a worktree of your own, so its files need no lock: go on without one. Lock only what \
                        all worktrees share, such as a database.";

/// Tell the others that you are using a resource or a path, for a time
///
/// A lock is advice between agents: it stops no program from touching what it names. A folder's lock is in the way of
/// every lock inside it, and the other way round. Taking your own again renews it. An agent that is refused in its
/// session is woken when its turn has come.
///
/// A path needs a lock only where agents share one checkout. In a worktree of your own, lock only what all worktrees
/// share, such as a database or a port.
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
    path_in_checkout(context, typed).unwrap_or_else(|| typed.to_owned())
}

fn path_in_checkout(context: &Context, typed: &str) -> Option<String> {
    let cwd = &context.env.cwd;
    let path = Path::new(typed.trim());
    let is_path = typed.contains('.') || path.components().next().is_some_and(|first| cwd.join(first).exists());
    let whole = cwd.join(path);
    let top = Project::top(context, if path.is_absolute() { path } else { cwd }).unwrap_or(cwd);
    let inside = whole.strip_prefix(top).ok().filter(|_| is_path)?;
    Some(Path::new(".").join(inside).to_string_lossy().into_owned())
}

/// Whether the name is of files that nobody else edits, because this is a worktree and not the main checkout.
fn is_in_own_worktree(context: &Context, typed: &str) -> bool {
    let is_worktree = || Checkout::containing(&context.env.cwd).is_ok_and(|it| it.is_some_and(|it| it.top != it.main));
    path_in_checkout(context, typed).is_some() && is_worktree()
}

impl Command for Lock {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let actor = context.actor()?;
        let lock = NewLock { name: shared_name(context, &self.name), ttl_seconds: self.lasts.map(parse::seconds) };
        let is_needless = is_in_own_worktree(context, &self.name);
        let taken = match actor.client.lock(&actor.board, &lock) {
            Err(error) if error.code == Code::LockHeld && is_needless => Err(Error { hint: NEEDLESS.into(), ..error }),
            Err(error) if error.code == Code::LockHeld => self.wait_for(context, &actor, &lock, error),
            result => result,
        }?;
        let name = context.sanitize(&taken.lock.name);
        let time = left(taken.lock.expires_at);
        let advice = if is_needless { NEEDLESS } else { "Unlock it when you are done." };
        context.print(&taken, || format!("You hold {name} for {time}. {advice}"))
    }
}

impl Lock {
    /// Joins the queue if this session can be woken, and polls for as long as `--wait` says.
    fn wait_for(&self, context: &Context, actor: &Actor, lock: &NewLock, mut refusal: Error) -> Result<OneLock> {
        let Actor { client, board, seat, .. } = actor;
        let holds_seat = seat.as_ref().is_some_and(|seat| context.seated().is_ok_and(|it| it.seats.contains(seat)));
        // An older server has no queue, and the lock is then only polled for.
        let wanted = api::Unlock { name: lock.name.clone() };
        let place = holds_seat.then(|| client.wait_for_lock(board, &wanted).ok()).flatten();
        let began = Instant::now();
        let mut polls = 0;
        while began.elapsed() < self.wait.unwrap_or_default() {
            waiting::pause(LOCK_BACKOFF, polls);
            polls += 1;
            match client.lock(board, lock) {
                Err(error) if error.code == Code::LockHeld => refusal = error,
                result => return result,
            }
        }
        if let Some(PlaceInQueue { ahead }) = place {
            refusal.hint = format!(
                "You are in line for it, behind {}, and are woken when it is yours. Do other work, or end your turn.",
                count(ahead, "other agent")
            );
        }
        Err(refusal)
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
