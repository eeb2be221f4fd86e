//! Dispatches as text.

use crate::api::{Dispatch, DispatchReceipts, Dispatches, ReceiptEvidence};
use crate::cli::Context;
use crate::cli::output::{BOLD, DIM, WARN, ago, dollars, heading_row, left, table};
use crate::cli::task::view::section;
use crate::model::dispatch::DispatchState;

fn state_in_words(dispatch: &Dispatch) -> String {
    let is_stale = !dispatch.fresh && (dispatch.seated || !dispatch.state.is_settled());
    format!("{}{}", dispatch.state, if is_stale { ", stale" } else { "" })
}

/// What a person can do about it, as the end of a command.
pub fn next_step(dispatch: &Dispatch, flags: &str) -> String {
    let id = dispatch.id;
    match (&dispatch.permission, dispatch.state) {
        (Some(prompt), _) => format!("dispatch approve{flags} {id} --prompt {}", prompt.number),
        (_, DispatchState::Uncertain) => format!("dispatch reconcile{flags} {id}"),
        _ => format!("dispatch cancel{flags} {id}"),
    }
}

fn advice(context: &Context, dispatch: &Dispatch) -> String {
    let Dispatch { id, device, .. } = dispatch;
    match (&dispatch.permission, dispatch.state) {
        _ if dispatch.pending => format!("{device} has yet to act on what was asked of it."),
        (Some(_), _) if dispatch.answer.is_some() => format!("The answer is on its way to {device}."),
        (Some(_), _) if context.is_run_by_agent() => "Only your user can answer that. They have been asked.".to_owned(),
        (Some(prompt), _) => {
            let place = if prompt.remote { "Run".to_owned() } else { format!("On {device}, run") };
            format!("{place} `aboard approve {id}.{0}` or `aboard deny {id}.{0}`.", prompt.number)
        }
        (_, DispatchState::Uncertain) => format!("Then: aboard {}, or cancel it.", next_step(dispatch, "")),
        (_, DispatchState::Accepted) if !dispatch.fresh => {
            format!("{device} is not reporting. It has {} to claim this.", left(dispatch.expires_at))
        }
        (_, state) if state.is_under_way() && context.is_run_by_agent() => {
            "You are woken when it ends. Do not poll.".into()
        }
        (_, state) if state.is_under_way() => format!("To wait for it: aboard dispatch show {id} --wait 5m"),
        (_, DispatchState::Replied) if let Some(session) = dispatch.session => {
            format!("To go on: aboard dispatch message {session} '…'")
        }
        _ => String::new(),
    }
}

pub fn whole(context: &Context, dispatch: &Dispatch) -> String {
    let Dispatch { id, harness, device, by, .. } = dispatch;
    let facts = [
        Some(format!("{harness} in {} on {device}", context.sanitize_line(&dispatch.project))),
        Some(format!("for {}@{by}", if dispatch.by_rule { "a rule of " } else { "" })),
        dispatch.agent.as_ref().map(|agent| format!("as @{agent}{}", if dispatch.seated { ", seated" } else { "" })),
        dispatch.task.map(String::from),
        dispatch.session.map(String::from),
        dispatch.cost_micros.map(|micros| dollars(micros.into())),
    ];
    let DispatchReceipts { accepted, created, replied, opened } = &dispatch.receipts;
    let receipt = |(name, proof): (&str, &Option<ReceiptEvidence>)| match proof {
        Some(ReceiptEvidence { at, evidence }) => {
            let evidence = evidence.strip_prefix(&format!("{name}: ")).unwrap_or(evidence);
            format!("  {name:9}{}: {}\n", ago(*at), context.sanitize_line(evidence))
        }
        None => format!("  {DIM}{name:9}no evidence{DIM:#}\n"),
    };
    let has_ended_in_order = matches!(dispatch.state, DispatchState::Replied | DispatchState::Cancelled);
    let problem_title = if has_ended_in_order { "Why its session ended" } else { "Problem" };
    let tone = if dispatch.problem.is_some() || dispatch.permission.is_some() { WARN } else { BOLD };
    [
        format!("{BOLD}{id}{BOLD:#} · {tone}{}{tone:#} · {}\n", state_in_words(dispatch), ago(dispatch.state_at)),
        format!("{DIM}{}{DIM:#}\n", facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
        [("accepted", accepted), ("created", created), ("replied", replied), ("opened", opened)].map(receipt).concat(),
        section(context, "Reply", dispatch.reply.as_deref().unwrap_or_default()),
        section(context, "It asks to run", dispatch.permission.as_ref().map_or("", |prompt| &prompt.action)),
        section(context, problem_title, dispatch.problem.as_deref().unwrap_or_default()),
        advice(context, dispatch),
    ]
    .concat()
}

pub fn list(context: &Context, Dispatches { dispatches, more }: &Dispatches) -> String {
    let Some(last) = dispatches.last() else { return "No dispatches.".to_owned() };
    let mut rows = vec![heading_row(&["ID", "STATE", "SINCE", "DEVICE", "HARNESS", "TASK", "PROMPT"])];
    rows.extend(dispatches.iter().map(|it| {
        let start: String = it.prompt.trim().lines().next().unwrap_or_default().chars().take(50).collect();
        let task = it.task.map_or("-".to_owned(), String::from);
        let state = state_in_words(it);
        vec![
            it.id.to_string(),
            state,
            ago(it.state_at),
            it.device.to_string(),
            it.harness.to_string(),
            task,
            context.sanitize(&start),
        ]
    }));
    table(&rows) + &if *more { format!("{DIM}For more, add --after {}{DIM:#}", last.id) } else { String::new() }
}
