//! `approve` and `deny`: a person's answer to one permission prompt.
//!
//! A prompt on another machine is answered through its server. One on this machine is answered through the daemon, and
//! so needs no server's leave; its server only records the answer.

use std::str::FromStr;

use serde::Serialize;

use super::dispatch::answer::Answer;
use super::{Command, Context, Outcome, changes, transcript};
use crate::api::{Code, Error, MAX_REASON, NewMessage, NewVerdict, PermissionRequest, Result, Verdict};
use crate::control::{Request, SeatedPrompt};
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::chain::sha256;
use crate::model::dispatch::DispatchRef;
use crate::model::message::check_text;

/// Let an agent of yours do what it asks permission for, this once
///
/// `aboard attention` shows each request with its id. The dialog in the agent's own terminal keeps working, and the
/// first answer counts.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard approve P-3fa91c2e77b0\n  aboard approve D-7.2")]
pub struct Approve {
    /// The request, as `aboard attention` names it
    id: RequestId,
    /// Do not ask again, though `attention` masked or cut a part of it
    #[arg(long, short)]
    yes: bool,
}

/// Refuse an agent of yours what it asks permission for
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard deny P-3fa91c2e77b0 'Push to a branch of your own.'")]
pub struct Deny {
    /// The request, as `aboard attention` names it
    id: RequestId,
    /// What the agent is told
    reason: Option<String>,
}

#[derive(Clone)]
enum RequestId {
    OfSession(String),
    /// A dispatch, and the number of its prompt.
    OfDispatch(DispatchRef, u32),
}

impl FromStr for RequestId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<RequestId, Self::Err> {
        const EXPECTED: &str = "expected a request's id from `aboard attention`, such as P-3fa91c2e77b0 or D-7.2";
        let text = text.trim_start_matches('\u{feff}').trim().to_ascii_lowercase();
        if let Some((dispatch, number)) = text.split_once('.') {
            return Ok(RequestId::OfDispatch(dispatch.parse().or(Err(EXPECTED))?, number.parse().or(Err(EXPECTED))?));
        }
        let digits =
            text.strip_prefix("p-").filter(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        digits.map(|digits| RequestId::OfSession(format!("P-{digits}"))).ok_or(EXPECTED)
    }
}

#[derive(Serialize)]
struct Answered {
    board: Name,
    agent: Name,
    request: PermissionRequest,
    allow: bool,
}

impl Command for Approve {
    fn run(&self, context: &Context) -> Result<Outcome> {
        answer(context, &self.id, NewVerdict { allow: true, reason: None, on_its_machine: false }, self.yes)
    }
}

impl Command for Deny {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let reason = self.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
        check_text("reason", reason.unwrap_or_default(), MAX_REASON)?;
        let verdict = NewVerdict { allow: false, reason: reason.map(str::to_owned), on_its_machine: false };
        answer(context, &self.id, verdict, true)
    }
}

fn answer(context: &Context, id: &RequestId, verdict: NewVerdict, is_sure: bool) -> Result<Outcome> {
    context.refuse_named_agent("answer a permission prompt")?;
    let id = match id {
        RequestId::OfSession(id) => id,
        RequestId::OfDispatch(id, number) => return answer_dispatch(context, *id, *number, verdict, is_sure),
    };
    let answered = match context.offered_prompts().into_iter().find(|open| open.prompt.request.id == *id) {
        Some(open) => answer_here(context, open, verdict, is_sure)?,
        None => answer_elsewhere(context, id, &verdict)?,
    };
    context.print(&answered, || {
        let verb = if answered.allow { "Approved" } else { "Denied" };
        format!("{verb} for @{}:\n{}", answered.agent, transcript::indented(context, &answered.request.summary))
    })
}

fn answer_here(context: &Context, open: SeatedPrompt, verdict: NewVerdict, is_sure: bool) -> Result<Answered> {
    let SeatedPrompt { seats, prompt } = open;
    let request = prompt.request;
    let seat = seats.iter().find(|seat| context.home.relays_to(&seat.server)).or(seats.first());
    let seat = seat.ok_or_else(|| Error::request_closed(&request.id))?;
    if !request.exact && !is_sure {
        confirm_whole(context, &request.id, &prompt.action)?;
    }
    let key = context.home.key(&seat.server)?.ok_or_else(|| Error::request_closed(&request.id))?;
    let is_recorded = record(context, seat, &request.id, &verdict)?;
    let NewVerdict { allow, reason, .. } = verdict;
    let verdict = Verdict { request: request.id.clone(), allow, reason: reason.clone() };
    let answer = Request::Answer { server: seat.server.clone(), key_hash: sha256(key), verdict };
    context.ask_daemon(&answer)?;
    if let Some(reason) = reason.filter(|_| !is_recorded && !request.takes_reason) {
        context.server(&seat.server)?.person()?.post(&seat.board, &NewMessage::denial(&seat.agent, &reason))?;
    }
    Ok(Answered { board: seat.board.clone(), agent: seat.agent.clone(), request, allow })
}

/// Whatever was masked or cut may do anything, so the person must have seen it.
pub fn confirm_whole(context: &Context, id: &str, action: &str) -> Result<()> {
    let shown = format!("In full, {id} is:\n{}", transcript::indented(context, action));
    match changes::confirm(context, &shown, "Approve it?") {
        Some(true) => Ok(()),
        Some(false) => {
            Err(Error::new(Code::RequestNotSeen, "It was not approved, and still waits.", format!("aboard deny {id}")))
        }
        None => {
            let message = format!("Part of {id} was masked or cut where you saw it, so it still waits.");
            Err(Error::new(
                Code::RequestNotSeen,
                message,
                "Run this in a terminal, which shows it whole. Or add --yes.",
            ))
        }
    }
}

/// False if the server does not have the request, or cannot be reached. Neither keeps the person from answering.
fn record(context: &Context, seat: &SeatRef, id: &str, verdict: &NewVerdict) -> Result<bool> {
    if !context.home.relays_to(&seat.server) {
        return Ok(false);
    }
    let verdict = NewVerdict { on_its_machine: true, ..verdict.clone() };
    match context.server(&seat.server).and_then(|server| server.person()?.answer_permission(id, &verdict)) {
        Ok(_) => Ok(true),
        Err(error) if error.code.may_retry() => Ok(false),
        Err(error) if matches!(error.code, Code::RequestNotOpen | Code::ServerOutdated | Code::BoardArchived) => {
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

fn answer_elsewhere(context: &Context, id: &str, verdict: &NewVerdict) -> Result<Answered> {
    let mut refusal = Error::request_closed(id);
    for server in context.servers_to_search()? {
        match context.server(&server).and_then(|server| server.person()?.answer_permission(id, verdict)) {
            Ok(it) => {
                return Ok(Answered {
                    board: it.agent.board,
                    agent: it.agent.name,
                    request: it.request,
                    allow: it.allow,
                });
            }
            Err(error) if matches!(error.code, Code::RequestNotOpen | Code::ServerOutdated) => {}
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

/// No dispatch takes a reason with its answer, so that is posted to its agent.
fn answer_dispatch(
    context: &Context,
    id: DispatchRef,
    number: u32,
    verdict: NewVerdict,
    is_sure: bool,
) -> Result<Outcome> {
    let person = context.person()?;
    let dispatch = person.dispatch(id)?.dispatch;
    let message = match (verdict.reason, &dispatch.agent) {
        (None, _) => None,
        (Some(reason), Some(agent)) => Some(NewMessage::denial(agent, &reason)),
        (Some(_), None) => {
            let message = format!("{id} has no seat on the board, so it cannot be given a reason. It still waits.");
            return Err(Error::new(Code::InvalidRequest, message, format!("aboard deny {id}.{number}")));
        }
    };
    let outcome = Answer { id, prompt: Some(number) }.run(context, verdict.allow, is_sure)?;
    if let Some(message) = message {
        person.post(&dispatch.board, &message)?;
    }
    Ok(outcome)
}
