use std::time::Duration;

use super::output::{BOLD, DIM, WARN, ago, count};
use super::{Access, Command, Context, Outcome, parse, transcript, waiting};
use crate::api::{
    CaptureState, Generation, HistoryEntry, HistoryPage, HistoryRange, OneGeneration, Result, WhichGeneration,
};
use crate::envelope::OUTPUT_BYTES;
use crate::model::session::SessionRef;

/// Copy a session's transcript to the server, read it, or delete it
///
/// Its device must have had `aboard device history on`. Only you read it, and your agents with the grant history.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard history capture S-3\n  aboard history show S-3")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a new generation, with credentials masked. It exits 3 if the device refuses
    #[command(after_help = "Examples:\n  aboard history capture S-3")]
    Capture {
        /// The session
        id: SessionRef,
        /// How long to wait for the upload, which goes on regardless
        #[arg(long, value_name = "SECS", value_parser = parse::duration, default_value = "30")]
        wait: Duration,
    },
    /// Read a generation, with its source and what it lacks
    #[command(after_help = "Examples:\n  aboard history show S-3\n  aboard history show S-3 --generation 1 --after 50")]
    Show {
        /// The session
        id: SessionRef,
        /// An earlier one
        #[arg(long, value_name = "N")]
        generation: Option<u32>,
        /// Skip this many entries
        #[arg(long, value_name = "N")]
        after: Option<u32>,
        /// How many entries, up to 1000 [default: 50]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Delete it from the server for good. The harness's own transcript stays
    #[command(after_help = "Examples:\n  aboard history delete S-3")]
    Delete {
        /// The session
        id: SessionRef,
        /// Only this one
        #[arg(long, value_name = "N")]
        generation: Option<u32>,
    },
}

impl Command for Args {
    fn access(&self) -> Access {
        match self.action {
            Action::Capture { .. } => Access::Agents,
            Action::Show { .. } => Access::Anyone,
            Action::Delete { .. } => Access::Person,
        }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let client = context.device_client()?;
        match self.action {
            Action::Capture { id, wait } => {
                let asked = client.capture_history(id)?.generation;
                let range = HistoryRange { generation: Some(asked.number), after: None, limit: Some(1) };
                let again = |last: Generation| Ok(client.session_history(id, &range)?.generation.unwrap_or(last));
                let generation = waiting::poll(asked, wait, |it| it.state == CaptureState::Pending, again)?;
                let text = heading(context, &generation);
                let is_refused = generation.state == CaptureState::Refused;
                context.print(&OneGeneration { generation }, || text)?;
                Ok(if is_refused { Outcome::CheckFailed } else { Outcome::Done })
            }
            Action::Show { id, generation, after, limit } => {
                let page = client.session_history(id, &HistoryRange { generation, after, limit })?;
                context.print(&page, || render(context, id, &page))
            }
            Action::Delete { id, generation } => {
                let deleted = client.delete_history(id, &WhichGeneration { generation })?;
                context
                    .print(&deleted, || format!("Deleted {} of {id}.", count(deleted.generations.len(), "generation")))
            }
        }
    }
}

fn heading(context: &Context, generation: &Generation) -> String {
    let Generation { session, number, state, entries, coverage, problem, .. } = generation;
    let title = format!("{BOLD}{session}, generation {number}{BOLD:#}");
    let Some((coverage, provenance)) = coverage.zip(generation.provenance.as_ref()) else {
        let so_far = format!("Its device has sent {entries} entries so far. See: aboard history show {session}");
        return format!("{title} · {state}\n{}", transcript::indented(context, problem.as_ref().unwrap_or(&so_far)));
    };
    let gaps =
        provenance.gaps.iter().map(|gap| format!("{WARN}{}:{WARN:#} {}\n", gap.kind, context.sanitize_line(&gap.why)));
    format!(
        "{title} · {coverage} · {entries} entries · {} masked · captured {} for @{}\n\
         {DIM}From the first {} bytes of {}, sha256 {}{DIM:#}\n{}",
        provenance.masked,
        ago(generation.stored_at.unwrap_or(generation.asked_at)),
        generation.by,
        provenance.source_bytes,
        context.sanitize_line(&provenance.source),
        context.sanitize_line(&provenance.source_digest),
        gaps.collect::<String>()
    )
}

fn render(context: &Context, id: SessionRef, page: &HistoryPage) -> String {
    let Some(generation) = page.generation.as_ref().or(page.generations.last()) else {
        return format!("{id} has no history here. To capture it: aboard history capture {id}");
    };
    let mut text = heading(context, generation);
    let mut shown = page.after;
    for HistoryEntry { at, role, subagent, text: words } in &page.entries {
        let subagent =
            subagent.as_ref().map(|id| format!(" · subagent {}", context.sanitize_line(id))).unwrap_or_default();
        let at = at.map(|at| format!(" {DIM}{}{DIM:#}", ago(at))).unwrap_or_default();
        let entry =
            format!("\n{BOLD}{} {role}{BOLD:#}{subagent}{at}\n{}", shown + 1, transcript::indented(context, words));
        // A harness cuts long output.
        if context.is_run_by_agent() && shown > page.after && text.len() + entry.len() > OUTPUT_BYTES {
            break;
        }
        text += &entry;
        shown += 1;
    }
    if shown > page.after && shown < generation.entries {
        text += &format!("{DIM}For more, add --generation {} --after {shown}{DIM:#}", generation.number);
    }
    text
}
