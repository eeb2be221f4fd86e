//! Tasks as text.

use crate::api::{Evidence, Task, TaskEntry, TaskPage, Tasks};
use crate::cli::output::{BOLD, DIM, WARN, ago, count, table};
use crate::cli::{Context, transcript};
use crate::envelope::OUTPUT_BYTES;
use crate::model::Name;
use crate::model::name::mentioned;
use crate::model::task::{Stale, StaleReason, TaskState, listed};

fn standing(task: &Task) -> String {
    match task.state {
        TaskState::Open if task.ready => "ready".to_owned(),
        TaskState::Open => format!("blocked by {}", listed(&task.blocked_by)),
        state => state.to_string(),
    }
}

fn hands(task: &Task) -> Option<String> {
    let assigned = (!task.assignees.is_empty()).then(|| format!("for {}", mentioned(&task.assignees)));
    task.owner.as_ref().map(|owner| format!("@{owner}")).or(assigned)
}

pub fn staleness(Stale { reason, since }: Stale) -> String {
    format!("{} {}", if reason == StaleReason::Gone { "left" } else { "last heard from" }, ago(since))
}

pub fn heading(context: &Context, task: &Task) -> String {
    let stale = task.stale.map(|stale| format!("{WARN}stale: {}{WARN:#}", staleness(stale)));
    let marks: String =
        [Some(standing(task)), hands(task), stale].into_iter().flatten().map(|it| format!(" · {it}")).collect();
    format!("{BOLD}{}{BOLD:#}{marks}\n{}", task.task, transcript::indented(context, &task.title))
}

pub fn section(context: &Context, name: &str, text: &str) -> String {
    if text.trim().is_empty() {
        String::new()
    } else {
        format!("{BOLD}{name}{BOLD:#}\n{}", transcript::indented(context, text))
    }
}

pub fn whole(context: &Context, task: &Task) -> String {
    let criteria: String = task.acceptance.iter().map(|criterion| format!("- {criterion}\n")).collect();
    let facts = [
        Some(format!("by @{} ({}) {}", task.creator, task.sender, ago(task.created_at))),
        (!task.assignees.is_empty()).then(|| format!("assigned to {}", mentioned(&task.assignees))),
        (!task.needs.is_empty()).then(|| format!("needs {}", listed(&task.needs))),
        (!task.sessions.is_empty()).then(|| format!("sessions {}", listed(&task.sessions))),
        task.handoff.map(|version| format!("handoff {version}")),
    ];
    [
        heading(context, task),
        format!("{DIM}{}{DIM:#}\n", facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
        section(context, "Goal", &task.goal),
        section(context, "Accepted when", &criteria),
        section(context, "Report", task.report.as_deref().unwrap_or_default()),
        evidence(context, &task.evidence),
    ]
    .concat()
}

pub fn evidence(context: &Context, links: &[Evidence]) -> String {
    let one = |(number, link): (usize, &Evidence)| {
        let reported = link.reported_at.zip(link.reported_by.as_ref()).map(|(at, by)| format!("{}, by @{by}", ago(at)));
        let state = match &link.observed {
            Some(observed) => format!("{} · {}", observed.summary(), reported.unwrap_or_default()),
            None => "not fetched".to_owned(),
        };
        let title = link.observed.as_ref().and_then(|observed| observed.title.clone());
        let lines = [title, Some(state), link.problem.clone()].into_iter().flatten();
        format!("{number}. {}\n{}", link.url, lines.map(|line| format!("   {line}\n")).collect::<String>())
    };
    section(context, "Evidence", &(1..).zip(links).map(one).collect::<String>())
}

pub fn page(context: &Context, TaskPage { task, log, .. }: &TaskPage, flags: &str) -> String {
    let text = whole(context, task);
    let entry = |TaskEntry { seq, at, by, action, text }: &TaskEntry| {
        let said = if text.is_empty() { String::new() } else { transcript::indented(context, text) };
        format!("  #{seq} @{by} {action} {DIM}{}{DIM:#}\n{said}", ago(*at))
    };
    // A harness cuts long output, and the newest entries matter most.
    let mut room = if context.is_run_by_agent() { OUTPUT_BYTES.saturating_sub(text.len() + 200) } else { usize::MAX };
    let fits =
        |line: &String| std::mem::replace(&mut room, 0).checked_sub(line.len()).map(|left| room = left).is_some();
    let mut lines: Vec<String> = log.iter().rev().map(entry).take_while(fits).collect();
    if lines.is_empty() {
        lines.extend(log.last().map(entry));
    }
    if let Some(oldest) = log.get(log.len() - lines.len()).filter(|entry| entry.action != "new") {
        lines.push(format!(
            "  {DIM}For earlier ones: aboard task show{flags} {} --before {}{DIM:#}\n",
            task.task, oldest.seq
        ));
    }
    format!("{text}{BOLD}History{BOLD:#}\n{}", lines.into_iter().rev().collect::<String>())
}

pub fn list(context: &Context, board: &Name, Tasks { tasks, more }: &Tasks) -> String {
    let heading = format!("{BOLD}{board}{BOLD:#} · {}\n", count(tasks.len(), "task"));
    let Some(last) = tasks.last() else { return heading };
    let mut rows = vec![["TASK", "STATE", "WHO", "TITLE"].map(String::from).into()];
    rows.extend(tasks.iter().map(|task| {
        let state = standing(task) + if task.stale.is_some() { ", stale" } else { "" };
        vec![task.task.to_string(), state, hands(task).unwrap_or("-".into()), context.shown(&task.title)]
    }));
    let more = if *more { format!("{DIM}For more, add --after {}{DIM:#}", last.task) } else { String::new() };
    heading + &table(&rows) + &more
}
