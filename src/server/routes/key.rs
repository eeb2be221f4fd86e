//! The routes of the caller and its keys.

use axum::Json;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, NoBody, Path, Query, Write};
use crate::service::gate::{AnyMember, AnyPerson, KeyOnly};
use crate::service::key::{self, KEY_PREFIX, SecretReply, derive_secret};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(show_me, change_me)).routes(routes!(list_keys, create_key)).routes(routes!(revoke_key))
}

/// Who the caller is
#[utoipa::path(get, path = "/v1/me", responses((status = OK, body = Me)))]
async fn show_me(caller: Caller<AnyMember>) -> Answer<Me> {
    caller.read(key::me).await
}

/// Change the defaults for your agents (a person)
#[utoipa::path(patch, path = "/v1/me", request_body = MeChange, responses((status = OK, body = Me)))]
async fn change_me(write: Write<AnyPerson, MeChange>) -> Answer<Me> {
    write.once(key::change_me).await
}

/// Your keys (a person)
#[utoipa::path(get, path = "/v1/keys", responses((status = OK, body = Keys)))]
async fn list_keys(caller: Caller<AnyPerson>) -> Answer<Keys> {
    caller.read(key::list).await
}

/// Make a key (a person)
#[utoipa::path(post, path = "/v1/keys", request_body = NewKey, responses((status = OK, body = OneKey)))]
async fn create_key(write: Write<KeyOnly, NewKey>) -> Answer<OneKey> {
    let bearer = write.caller.bearer();
    let bearer_in_tx = bearer.clone();
    let Json(SecretReply { reply, nonce }) =
        write.once(move |tx, call, new| key::create(tx, call, &bearer_in_tx, new)).await?;
    Ok(Json(OneKey { key: Key { secret: Some(derive_secret(KEY_PREFIX, &bearer, &nonce)), ..reply }, made: None }))
}

/// Revoke a key, with its tokens, devices and browser sessions, and list what else it made (a person's key)
#[utoipa::path(
    delete,
    path = "/v1/keys/{name}",
    params(("name" = Name, Path), KeyRevocation),
    responses((status = OK, body = OneKey))
)]
async fn revoke_key(
    Path(name): Path<Name>,
    Query(asked): Query<KeyRevocation>,
    write: Write<KeyOnly, NoBody>,
) -> Answer<OneKey> {
    write.once(move |tx, call, _| key::revoke(tx, call, &name, asked)).await
}
