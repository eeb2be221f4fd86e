//! The routes of signing a browser in and out.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method, header};
use axum::response::IntoResponse;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::home;
use crate::server::App;
use crate::server::browser::PageOrigin;
use crate::server::request::{Anonymous, Answer, Caller, NoBody, Write};
use crate::service::browser;
use crate::service::gate::{BrowserOnly, KeyOnly};
use crate::service::key::SecretReply;
use crate::store::Lane;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(create_browser_link)).routes(routes!(sign_in, sign_out))
}

/// Make a link that signs one browser in, within five minutes (a person's key)
#[utoipa::path(post, path = "/v1/browser/links", responses((status = OK, body = SignInCode)))]
async fn create_browser_link(write: Write<KeyOnly, NoBody>) -> Answer<SignInCode> {
    let bearer = write.caller.bearer();
    let bearer_in_tx = bearer.clone();
    let Json(SecretReply { reply, nonce }) =
        write.once(move |tx, call, _| browser::create_code(tx, call, &bearer_in_tx)).await?;
    Ok(Json(SignInCode { code: browser::code(&bearer, &nonce), expires_at: reply }))
}

/// Sign a browser in, with a link's code or a person's key
///
/// From then on it sends the answer's cookie, and its secret in the header `Aboard-Browser`.
#[utoipa::path(
    post,
    path = "/v1/browser/session",
    security((), ("bearer" = [])),
    request_body = SignIn,
    responses((status = OK, body = BrowserSession))
)]
async fn sign_in(
    State(app): State<Arc<App>>,
    caller: Result<Caller<KeyOnly>>,
    headers: HeaderMap,
    Anonymous(asked): Anonymous<SignIn>,
) -> Result<impl IntoResponse> {
    let origin = PageOrigin::of(&app, &headers);
    if headers.contains_key(header::ORIGIN) {
        origin.check(&Method::POST, &headers)?;
    }
    let cookie = hex::encode(home::random::<24>());
    let secret = hex::encode(home::random::<24>());
    let credential = browser::credential(&cookie, &secret);
    let expires_at = match asked.code {
        Some(code) => {
            // On a reader first, so that a wrong code takes no place in the queue of writes.
            let to_check = code.clone();
            app.read(move |tx| browser::find_code(tx, &to_check, home::now())).await?;
            app.write(Lane::Server, move |tx| browser::sign_in_with_code(tx, &code, &credential, home::now())).await?
        }
        None => caller?.write(move |tx, call| browser::sign_in_with_key(tx, call, &credential)).await?.0,
    };
    Ok((origin.set_cookie(Some(&cookie)), Json(BrowserSession { secret, expires_at })))
}

/// End the session that this request is made with (a browser)
#[utoipa::path(delete, path = "/v1/browser/session", responses((status = OK, body = SignedOut)))]
async fn sign_out(caller: Caller<BrowserOnly>, headers: HeaderMap) -> Result<impl IntoResponse> {
    let signed_out = caller.write(browser::sign_out).await?;
    Ok((PageOrigin::of(&caller.app, &headers).set_cookie(None), signed_out))
}
