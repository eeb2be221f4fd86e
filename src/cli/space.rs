//! `aboard storage usage` and `aboard storage expire`.

use std::time::Duration;

use super::output::{BOLD, count, heading_row, table};
use super::{Context, Outcome, parse};
use crate::api::{Expiry, Result, Retention, RetentionChange, StorageUsage};
use crate::model::time::brief;

#[derive(clap::Subcommand)]
pub enum Action {
    /// See what takes the server's space. Only an admin may
    #[command(after_help = "Examples:\n  aboard storage usage")]
    Usage,
    /// Have the server delete old histories and diffs, now and from now on. Only an admin may
    ///
    /// Messages and tasks never expire. A flag that you leave out keeps its setting.
    #[command(after_help = "Examples:
  aboard storage expire --histories 90d --diffs 30d --dry-run
  aboard storage expire --histories 90d --diffs 30d
  aboard storage expire --histories never")]
    #[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
    Expire {
        /// How long a session's history is kept once it is captured, or never
        #[arg(long, value_name = "TIME", group = "what", value_parser = seconds_or_never)]
        histories: Option<u32>,
        /// How long a task's diff is kept once the task is accepted or cancelled, or never
        #[arg(long, value_name = "TIME", group = "what", value_parser = seconds_or_never)]
        diffs: Option<u32>,
        /// Only say what would go
        #[arg(long)]
        dry_run: bool,
    },
}

/// The API takes 0 for never. Other commands read a bare number as seconds, which here would delete nearly everything.
fn seconds_or_never(text: &str) -> Result<u32, String> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("never") {
        return Ok(0);
    }
    let has_unit = text.ends_with(char::is_alphabetic);
    let seconds = parse::duration(text).ok().map(parse::seconds).filter(|seconds| has_unit && *seconds > 0);
    seconds.ok_or_else(|| "expected a time with its unit, such as 90d, or never".to_owned())
}

impl Action {
    pub fn run(&self, context: &Context) -> Result<Outcome> {
        context.refuse_named_agent("look after a server's space")?;
        let admin = context.person()?;
        match *self {
            Action::Usage => {
                let usage = admin.storage_usage()?;
                context.print(&usage, || render_usage(&usage))
            }
            Action::Expire { histories, diffs, dry_run } => {
                let change = RetentionChange { histories_seconds: histories, diffs_seconds: diffs, dry_run };
                let expiry = admin.change_retention(&change)?;
                context.print(&expiry, || render_expiry(&expiry))
            }
        }
    }
}

fn size(bytes: i64) -> String {
    const KIB: f64 = 1024.0;
    match bytes as f64 {
        bytes if bytes < KIB * KIB => format!("{:.0} KiB", (bytes / KIB).ceil()),
        bytes if bytes < KIB * KIB * KIB => format!("{:.1} MiB", bytes / KIB / KIB),
        bytes => format!("{:.1} GiB", bytes / KIB / KIB / KIB),
    }
}

fn render_usage(usage: &StorageUsage) -> String {
    let free = usage.free_bytes.map(|free| format!(", of which {} is free for new rows", size(free)));
    let mut text =
        format!("The database takes {BOLD}{}{BOLD:#}{}.\n", size(usage.database_bytes), free.unwrap_or_default());
    if !usage.boards.is_empty() {
        let mut rows = vec![heading_row(&["BOARD", "EVENTS", "RECORD", "DIFFS"])];
        rows.extend(usage.boards.iter().map(|board| {
            let name = board.board.as_deref().unwrap_or("(all others)").to_owned();
            vec![name, board.events.to_string(), size(board.record_bytes), size(board.diff_bytes)]
        }));
        text += &format!("\n{}", table(&rows));
    }
    if !usage.histories.is_empty() {
        let mut rows = vec![heading_row(&["PERSON", "HISTORIES", "SIZE"])];
        rows.extend(usage.histories.iter().map(|of_person| {
            vec![format!("@{}", of_person.person), of_person.generations.to_string(), size(of_person.bytes)]
        }));
        text += &format!("\n{}", table(&rows));
    }
    text + &format!("\nIt keeps {}. To change that: aboard storage expire --help", kept(usage.retention))
}

fn kept(retention: Retention) -> String {
    let time = |seconds: Option<u32>| seconds.map_or("ever".to_owned(), |it| brief(Duration::from_secs(it.into())));
    format!(
        "histories for {}, and the diffs of finished tasks for {}",
        time(retention.histories_seconds),
        time(retention.diffs_seconds)
    )
}

fn render_expiry(expiry: &Expiry) -> String {
    let kept = kept(expiry.retention);
    let generations = count(expiry.generations, "generation") + " of history";
    let what = format!("{generations} and {}, {} in all", count(expiry.diffs, "diff"), size(expiry.bytes));
    match (expiry.applied, expiry.generations + expiry.diffs) {
        (true, 0) => format!("The server now keeps {kept}. Nothing is that old yet."),
        (true, _) => format!("The server now keeps {kept}.\nIt is deleting {what}."),
        (false, 0) => format!("The server would keep {kept}. Nothing is that old yet."),
        (false, _) => format!("The server would keep {kept}.\nThat would delete {what}."),
    }
}
