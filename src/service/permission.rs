//! A person's answer to a permission prompt of their agent's, on its way to that agent's daemon.

use std::time::Duration;

use super::access;
use super::gate::{Admitted, AnyPerson};
use super::{Call, agent, post, record, seat};
use crate::api::{AnsweredRequest, Code, Error, EventPayload, MAX_REASON, NewMessage, NewVerdict};
use crate::api::{PermissionRequest, Result, Verdict};
use crate::model::Time;
use crate::model::message::check_text;
use crate::model::wake::Presence;
use crate::store::agent::Member;
use crate::store::board::{self, Lock};
use crate::store::detail::{self, StoredAnswer, StoredDetail};
use crate::store::{self, Change, Tx};

/// A request that is still open this long after its answer has not got it, and is put to the person again.
const ANSWER_ARRIVES_WITHIN: Duration = Duration::from_secs(30);

/// The requests that wait for the person.
pub(super) fn unanswered(stored: &StoredDetail, now: Time) -> impl Iterator<Item = &PermissionRequest> {
    let is_answered = move |request: &PermissionRequest| {
        stored.answers.iter().any(|it| it.verdict.request == request.id && now < it.at + ANSWER_ARRIVES_WITHIN)
    };
    stored.detail.requests.iter().filter(move |request| !is_answered(request))
}

/// The answers that the agent's daemon has yet to pass on.
pub(super) fn verdicts(tx: &mut Tx, agent: &Member, now: Time) -> Result<Vec<Verdict>> {
    if agent.presence(now) != Presence::Waiting {
        return Ok(Vec::new());
    }
    let answers = detail::find(tx, agent.id)?.unwrap_or_default().answers.into_iter();
    Ok(answers.filter(|answer| !answer.on_its_machine).map(|answer| answer.verdict).collect())
}

/// A session with seats on several boards reports its request on each, and one answer settles them all.
pub fn answer(tx: &mut Tx, call: &Admitted<AnyPerson>, id: &str, new: NewVerdict) -> Result<AnsweredRequest> {
    let verdict = checked(id, &new)?;
    let mut answered = None;
    for (member, stored) in detail::of_person(tx, call.caller.person.id)? {
        if stored.detail.requests.iter().any(|request| request.id == id) {
            let member = store::agent::by_id(tx, member)?;
            let at_seat = answer_at_seat(tx, call, &member, &verdict, new.on_its_machine)?;
            answered = answered.or(at_seat);
        }
    }
    let answered = answered.ok_or_else(|| Error::request_closed(id))?;
    if let Some(reason) = verdict.reason.filter(|_| !answered.request.takes_reason) {
        post::add(tx, call, &answered.agent.board, NewMessage::denial(&answered.agent.name, &reason))?;
    }
    Ok(answered)
}

fn checked(id: &str, new: &NewVerdict) -> Result<Verdict> {
    let reason = new.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
    check_text("reason", reason.unwrap_or_default(), MAX_REASON)?;
    if new.allow && reason.is_some() {
        return Err(Error::new(Code::InvalidRequest, "Only a denial has a reason.", "aboard deny --help"));
    }
    Ok(Verdict { request: id.to_owned(), allow: new.allow, reason: reason.map(str::to_owned) })
}

/// None if the request is no longer open there.
fn answer_at_seat(
    tx: &mut Tx,
    call: &Call,
    member: &Member,
    verdict: &Verdict,
    on_its_machine: bool,
) -> Result<Option<AnsweredRequest>> {
    let member = seat::locked(tx, member)?;
    let board = board::by_id(tx, member.board, Lock::None)?;
    // The session's seat on another board takes the answer.
    if board.archived {
        return Ok(None);
    }
    let mut stored = detail::find(tx, member.id)?.unwrap_or_default();
    let id = &verdict.request;
    let open = unanswered(&stored, call.now).find(|request| request.id == *id).cloned();
    let Some(request) = open.filter(|_| member.presence(call.now) == Presence::Waiting) else { return Ok(None) };
    if verdict.allow && !request.exact && !on_its_machine {
        let message = format!("Part of {id} is masked or cut here, and nobody may approve what they cannot see.");
        let hint = format!("On the machine of @{}, run: aboard approve {id}", member.name);
        return Err(Error::new(Code::NotOnDevice, message, hint));
    }
    stored.answers.retain(|earlier| earlier.verdict.request != *id);
    stored.answers.push(StoredAnswer { verdict: verdict.clone(), at: call.now, on_its_machine });
    detail::save(tx, &member, &stored)?;
    tx.announce(Change::Seat { board: member.board, member: member.id });

    let mut access = access::enter(tx, call, &board.name, Lock::Take)?;
    let event = EventPayload::Permission { agent: member.name.clone(), request: id.clone(), allow: verdict.allow };
    record::append(tx, call, &mut access, &event)?;
    Ok(Some(AnsweredRequest { agent: agent::view(&board, &member, call.now), request, allow: verdict.allow }))
}
