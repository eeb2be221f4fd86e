//! The routes of a member's unread mail.

use std::time::Duration;

use axum::Json;
use tokio::time::{Instant, timeout_at};

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::home;
use crate::model::Name;
use crate::server::request::{Answer, Caller, Query, Write};
use crate::service::gate::AnyMember;
use crate::service::inbox;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(look))
        .routes(routes!(claim))
        .routes(routes!(ack))
        .routes(routes!(release))
        .routes(routes!(restore))
        .routes(routes!(skip_quiet))
}

/// Unread messages, left unread
#[utoipa::path(get, path = "/v1/me/inbox", params(InboxQuery), responses((status = OK, body = Inbox)))]
async fn look(caller: Caller<AnyMember>, Query(look): Query<InboxQuery>) -> Answer<Inbox> {
    caller.note_use().await;
    until_mail(&caller, look.board.clone(), look.wait, || {
        let look = look.clone();
        caller.read(move |tx, call| inbox::look(tx, call, &look))
    })
    .await
}

/// Take unread messages under a lease. Of several who race, one gets each
#[utoipa::path(post, path = "/v1/me/inbox/claim", request_body = Claim, responses((status = OK, body = Inbox)))]
async fn claim(Write { caller, idempotency, body: claim }: Write<AnyMember, Claim>) -> Answer<Inbox> {
    let holder = claim.holder.clone().or(idempotency.map(|idempotency| idempotency.key)).unwrap_or_else(home::nonce);
    until_mail(&caller, claim.board.clone(), claim.wait, || {
        let claim = claim.clone();
        let holder = holder.clone();
        caller.write(move |tx, call| inbox::claim(tx, call, &claim, &holder))
    })
    .await
}

/// Mark messages received, with or without a claim
#[utoipa::path(post, path = "/v1/me/inbox/ack", request_body = Ack, responses((status = OK, body = ChangedSeqs)))]
async fn ack(Write { caller, body, .. }: Write<AnyMember, Ack>) -> Answer<ChangedSeqs> {
    caller.write(move |tx, call| inbox::ack(tx, call, body)).await
}

/// Give claimed messages back
#[utoipa::path(post, path = "/v1/me/inbox/release", request_body = Release, responses((status = OK, body = ChangedSeqs)))]
async fn release(Write { caller, body, .. }: Write<AnyMember, Release>) -> Answer<ChangedSeqs> {
    caller.write(move |tx, call| inbox::release(tx, call, body)).await
}

/// Make received messages unread again, because whoever took them threw them away
#[utoipa::path(post, path = "/v1/me/inbox/restore", request_body = Restore, responses((status = OK, body = ChangedSeqs)))]
async fn restore(Write { caller, body, .. }: Write<AnyMember, Restore>) -> Answer<ChangedSeqs> {
    caller.write(move |tx, call| inbox::restore(tx, call, body)).await
}

/// Drop the unread messages and notices that ask nothing of the caller
#[utoipa::path(
    post,
    path = "/v1/me/inbox/skip",
    request_body = SkipQuiet,
    responses((status = OK, body = Skipped))
)]
async fn skip_quiet(Write { caller, body, .. }: Write<AnyMember, SkipQuiet>) -> Answer<Skipped> {
    let mut skipped = 0;
    loop {
        let skip = body.clone();
        let Json((in_slice, may_have_more)) = caller.write(move |tx, call| inbox::skip_quiet(tx, call, skip)).await?;
        skipped += in_slice;
        if !may_have_more {
            return Ok(Json(Skipped { skipped }));
        }
    }
}

/// The end of a brake or of a lease is no event, so a waiter also looks this often.
const LOOK_EVERY: Duration = Duration::from_secs(5);

/// Repeats `attempt` whenever mail may have come, until it finds some or `wait` seconds have passed.
async fn until_mail<F: Future<Output = Answer<Inbox>>>(
    caller: &Caller<AnyMember>,
    board: Option<Name>,
    wait: Option<u32>,
    attempt: impl Fn() -> F,
) -> Answer<Inbox> {
    let seconds = match wait.unwrap_or(0) {
        0 => return attempt().await,
        seconds @ ..=LONGEST_WAIT_SECONDS => seconds,
        _ => return Err(Error::invalid(format!("One request waits at most {LONGEST_WAIT_SECONDS} seconds."))),
    };
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    // Before the first look, so that nothing can arrive unnoticed between the two.
    let mail = caller.subscribe(StreamFilter { board, mail_only: Some(true) }).await?;
    loop {
        let inbox = attempt().await?;
        if !inbox.is_empty() || Instant::now() >= deadline {
            return Ok(inbox);
        }
        if let Ok(false) = timeout_at(deadline.min(Instant::now() + LOOK_EVERY), mail.frames.wait_for_news()).await {
            return attempt().await;
        }
    }
}
