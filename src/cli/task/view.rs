//! Tasks as text.

use crate::api::{Evidence, Task, TaskCode, TaskEntry, TaskPage, Tasks};
use crate::cli::output::{BOLD, DIM, WARN, ago, count, heading_row, table};
use crate::cli::{Context, page, transcript};
use crate::code::short;
use crate::envelope::OUTPUT_BYTES;
use crate::model::Name;
use crate::model::message::Sender;
use crate::model::name::mentioned;
use crate::model::task::{Priority, Stale, StaleReason, TaskState, listed};

/// The most that a task's own text takes of an agent's output. The rest is for its history, or for what to do next.
pub const TASK_BYTES: usize = OUTPUT_BYTES - 4_000;
/// Kept free for the history's heading and the command for its earlier entries.
const HISTORY_FRAME_BYTES: usize = 400;
const REMARKS_BYTES: usize = 4_000;

fn state_in_words(task: &Task) -> String {
    match task.state {
        TaskState::Open if task.ready => "ready".to_owned(),
        TaskState::Open => format!("blocked by {}", listed(&task.blocked_by)),
        state => state.to_string(),
    }
}

pub fn has_code_to_merge(task: &Task) -> bool {
    task.merged.is_none() && task.code.as_ref().is_some_and(|code| code.file_count > 0)
}

/// None for the usual priority, and for a finished task.
fn priority_in_words(task: &Task) -> Option<String> {
    let is_worth_saying = task.priority != Priority::default() && !task.state.is_finished();
    task.priority.name().filter(|_| is_worth_saying).map(|name| format!("{name} priority"))
}

/// `1a2b3c on aboard-t-4, from main · 2 files, +10 -3`
pub fn code_in_words(context: &Context, code: &TaskCode) -> String {
    let branch = code.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let base = code.base.as_ref().filter(|_| code.base != code.branch).map(|base| format!(", from {base}"));
    let size = format!("{}, +{} -{}", count(code.file_count as usize, "file"), code.insertions, code.deletions);
    let uncommitted = match code.uncommitted as usize {
        0 => String::new(),
        paths => format!(" · {} not committed", count(paths, "path")),
    };
    let commit = short(&code.commit);
    context.sanitize_line(&format!("{commit}{branch}{} · {size}{uncommitted}", base.unwrap_or_default()))
}

fn code(context: &Context, task: &Task) -> String {
    let Some(code) = &task.code else { return String::new() };
    let merged = task.merged.as_ref().map(|it| format!(" · merged into {} as {}", it.base, short(&it.commit)));
    let merged = context.sanitize_line(&merged.unwrap_or_default());
    format!("{BOLD}Code{BOLD:#}\n    {}{merged}\n", code_in_words(context, code))
}

pub fn criteria(context: &Context, task: &Task) -> String {
    let listed: String = task.acceptance.iter().map(|criterion| format!("- {criterion}\n")).collect();
    section(context, "Accepted when", &listed)
}

fn owner_or_assignees(task: &Task) -> Option<String> {
    let assigned = (!task.assignees.is_empty()).then(|| format!("for {}", mentioned(&task.assignees)));
    task.owner.as_ref().map(|owner| format!("@{owner}")).or(assigned)
}

/// `@ann (owner_agent)`. An older server does not say who an author is to the reader.
pub fn byline(name: &Name, sender: Option<Sender>) -> String {
    format!("@{name}{}", sender.map(|sender| format!(" ({sender})")).unwrap_or_default())
}

pub fn staleness(Stale { reason, since }: Stale) -> String {
    format!("{} {}", if reason == StaleReason::Gone { "left" } else { "last heard from" }, ago(since))
}

pub fn heading(context: &Context, task: &Task) -> String {
    let stale = task.stale.map(|stale| format!("{WARN}stale: {}{WARN:#}", staleness(stale)));
    let labels: String = [Some(state_in_words(task)), priority_in_words(task), owner_or_assignees(task), stale]
        .into_iter()
        .flatten()
        .map(|it| format!(" · {it}"))
        .collect();
    format!("{BOLD}{}{BOLD:#}{labels}\n{}", task.task, transcript::indented(context, &task.title))
}

pub fn section(context: &Context, name: &str, text: &str) -> String {
    if text.trim().is_empty() {
        String::new()
    } else {
        format!("{BOLD}{name}{BOLD:#}\n{}", transcript::indented(context, text))
    }
}

/// All but its history. An agent is shown at most `room` bytes.
pub fn whole(context: &Context, task: &Task, room: usize, flags: &str) -> String {
    let editors: Vec<String> = task.editors.iter().map(|editor| byline(&editor.name, Some(editor.sender))).collect();
    let reporter = task.owner.as_ref().map(|owner| byline(owner, task.report_sender)).unwrap_or_default();
    let facts = [
        Some(format!("by {} {}", byline(&task.creator, Some(task.sender)), ago(task.created_at))),
        (!editors.is_empty()).then(|| format!("edited by {}", editors.join(", "))),
        (!task.assignees.is_empty()).then(|| format!("assigned to {}", mentioned(&task.assignees))),
        (!task.needs.is_empty()).then(|| format!("needs {}", listed(&task.needs))),
        (!task.sessions.is_empty()).then(|| format!("sessions {}", listed(&task.sessions))),
        task.handoff.map(|version| format!("handoff {version}")),
    ];
    let sections = [
        heading(context, task),
        format!("{DIM}{}{DIM:#}\n", facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
        section(context, "Goal", &task.goal),
        criteria(context, task),
        section(context, &format!("Report by {reporter}"), task.report.as_deref().unwrap_or_default()),
        code(context, task),
        evidence(context, &task.evidence),
    ];
    page::cut_text(context, sections.concat(), room, &format!("aboard task show{flags} {}", task.task))
}

pub fn evidence(context: &Context, links: &[Evidence]) -> String {
    let one = |(number, link): (usize, &Evidence)| {
        let reported = link.reported_at.zip(link.reported_by.as_ref()).map(|(at, by)| format!("{}, by @{by}", ago(at)));
        let state = match &link.observed {
            Some(observed) => format!("{} · {}", observed.summary(), reported.unwrap_or_default()),
            None => "not fetched".to_owned(),
        };
        let title = link.observed.as_ref().and_then(|observed| observed.title.clone());
        // Any member can report these, and quoting keeps a line break in one from starting another link.
        let title = title.map(|title| format!("title on the forge: {title:?}"));
        let problem =
            link.problem.as_ref().map(|problem| format!("some member says that it could not be fetched: {problem:?}"));
        let lines: String =
            [title, Some(state), problem].into_iter().flatten().map(|it| format!("   {it}\n")).collect();
        format!("{number}. {} by {}\n{lines}", link.url, byline(&link.linked_by, link.sender))
    };
    section(context, "Evidence", &(1..).zip(links).map(one).collect::<String>())
}

/// `remarks` are lines that go before the history.
pub fn page(context: &Context, TaskPage { task, log, .. }: &TaskPage, remarks: &str, flags: &str) -> String {
    let remarks =
        page::cut_text(context, remarks.to_owned(), REMARKS_BYTES, &format!("aboard task show{flags} {}", task.task));
    let text = whole(context, task, TASK_BYTES - remarks.len().min(REMARKS_BYTES), flags) + &remarks;
    let mut room = if context.is_run_by_agent() { OUTPUT_BYTES - text.len() - HISTORY_FRAME_BYTES } else { usize::MAX };
    // Newest first, since those matter most when a harness would cut the output.
    let mut lines = Vec::new();
    for entry in log.iter().rev() {
        let line = history_entry(context, entry);
        if line.len() > room {
            if lines.is_empty() {
                let command = format!("aboard task show{flags} {} --before {}", task.task, entry.seq + 1);
                lines.push(page::cut_text(context, line, room, &command));
            }
            break;
        }
        room -= line.len();
        lines.push(line);
    }
    if let Some(oldest) = log.get(log.len() - lines.len()).filter(|entry| entry.action != "new") {
        let command = format!("aboard task show{flags} {} --before {}", task.task, oldest.seq);
        lines.push(format!("  {DIM}For earlier ones: {command}{DIM:#}\n"));
    }
    lines.reverse();
    format!("{text}{BOLD}History{BOLD:#}\n{}", lines.concat())
}

fn history_entry(context: &Context, TaskEntry { seq, at, by, sender, action, text }: &TaskEntry) -> String {
    let said = if text.is_empty() { String::new() } else { transcript::indented(context, text) };
    format!("  #{seq} {} {action} {DIM}{}{DIM:#}\n{said}", byline(by, *sender), ago(*at))
}

pub fn list(context: &Context, board: &Name, Tasks { tasks, more }: &Tasks) -> String {
    let heading = format!("{BOLD}{board}{BOLD:#} · {}\n", count(tasks.len(), "task"));
    let Some(last) = tasks.last() else { return heading };
    let mut rows = vec![heading_row(&["TASK", "STATE", "WHO", "TITLE"])];
    rows.extend(tasks.iter().map(|task| {
        let unmerged =
            (task.state == TaskState::Accepted && has_code_to_merge(task)).then(|| "no merge recorded".into());
        let stale = task.stale.map(|_| "stale".to_owned());
        let labels = [Some(state_in_words(task)), priority_in_words(task), stale, unmerged];
        let state = labels.into_iter().flatten().collect::<Vec<_>>().join(", ");
        vec![
            task.task.to_string(),
            state,
            owner_or_assignees(task).unwrap_or("-".into()),
            context.sanitize(&task.title),
        ]
    }));
    let more = if *more { format!("{DIM}For more, add --after {}{DIM:#}", last.task) } else { String::new() };
    heading + &table(&rows) + &more
}
