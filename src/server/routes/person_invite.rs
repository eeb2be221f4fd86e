//! The routes of invites for people. The API's paths call these `links`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::home;
use crate::model::join::INVITE_PREFIX;
use crate::server::request::{Anonymous, Answer, NoBody, Path, Write};
use crate::server::{App, assets};
use crate::service::gate::{AnyAdmin, AnyPerson};
use crate::service::key::{SecretReply, derive_secret};
use crate::service::person_invite;
use crate::store::Lane;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_link))
        .routes(routes!(revoke_link))
        .routes(routes!(redeem_link))
        .routes(routes!(accept_link))
        .routes(routes!(explain_link))
}

/// Make a one-use invite for a person (an admin)
#[utoipa::path(post, path = "/v1/links", request_body = NewPersonInvite, responses((status = OK, body = OnePersonInvite)))]
async fn create_link(write: Write<AnyAdmin, NewPersonInvite>) -> Answer<OnePersonInvite> {
    let bearer = write.caller.bearer();
    let bearer_in_tx = bearer.clone();
    let url = write.caller.app.settings.url.clone().unwrap_or_default();
    let Json(SecretReply { reply, nonce }) =
        write.once(move |tx, call, new| person_invite::create(tx, call, &bearer_in_tx, new)).await?;
    Ok(Json(OnePersonInvite {
        invite: reply,
        link: Some(format!("{url}/invite/{}", derive_secret(INVITE_PREFIX, &bearer, &nonce))),
    }))
}

/// Revoke an invite for a person (an admin)
#[utoipa::path(delete, path = "/v1/links/{id}", params(("id" = String, Path)), responses((status = OK, body = OnePersonInvite)))]
async fn revoke_link(Path(id): Path<String>, write: Write<AnyAdmin, NoBody>) -> Answer<OnePersonInvite> {
    write.once(move |tx, call, _| person_invite::revoke(tx, call, &id)).await
}

/// Become a person of this server, with an invite
#[utoipa::path(post, path = "/v1/people", security(), request_body = RedeemInvite, responses((status = OK, body = Redeemed)))]
async fn redeem_link(State(app): State<Arc<App>>, Anonymous(asked): Anonymous<RedeemInvite>) -> Answer<Redeemed> {
    // On a reader first, so that somebody who has no invite never takes a place in the queue of writes.
    let to_check = asked.clone();
    if let Some(earlier) = app.read(move |tx| person_invite::redeemed_before(tx, home::now(), &to_check)).await? {
        return Ok(Json(earlier));
    }
    let settings = app.settings.clone();
    let entropy = home::nonce();
    app.write(Lane::Server, move |tx| person_invite::redeem(tx, settings, home::now(), entropy, asked)).await.map(Json)
}

/// Join an invite's board, when you are on the server already (a person)
#[utoipa::path(post, path = "/v1/me/links", request_body = AcceptInvite, responses((status = OK, body = Redeemed)))]
async fn accept_link(Write { caller, body, .. }: Write<AnyPerson, AcceptInvite>) -> Answer<Redeemed> {
    caller.write(move |tx, call| person_invite::accept(tx, call, body)).await
}

/// What to do with an invite link. Opening it spends nothing, and does not tell whether it is valid
#[utoipa::path(
    get,
    path = "/invite/{secret}",
    security(),
    params(("secret" = String, Path)),
    responses((status = OK, content((String = "text/plain"), (String = "text/html"))))
)]
async fn explain_link(headers: HeaderMap) -> Response {
    let text = "This is an invite to an aboard server. With aboard installed, run this in a terminal:\n\n  \
                aboard connect 'THE ADDRESS OF THIS PAGE'\n";
    let mut response = assets::page_for_browser(&headers).unwrap_or_else(|| text.into_response());
    // The address holds the invite's secret.
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    response
}
