//! The routes of grants.

use super::Routes;
use super::callers::routes;
use crate::api::{Grants, NewGrant, OneGrant};
use crate::model::{Name, Seq};
use crate::server::request::{Answer, Caller, NoBody, Path, Write};
use crate::service::gate::{AnyMember, AnyPerson};
use crate::service::grant;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_grants, create_grant))
        .routes(routes!(revoke_grant))
        .routes(routes!(confirm_grant))
}

/// The grants on a board that have not expired
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/grants",
    params(("board" = Name, Path)),
    responses((status = OK, body = Grants))
)]
async fn list_grants(caller: Caller<AnyMember>, Path(board): Path<Name>) -> Answer<Grants> {
    caller.read(move |tx, call| grant::list(tx, call, &board)).await
}

/// Give an agent scopes (its person)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/grants",
    params(("board" = Name, Path)),
    request_body = NewGrant,
    responses((status = OK, body = OneGrant))
)]
async fn create_grant(Path(board): Path<Name>, write: Write<AnyPerson, NewGrant>) -> Answer<OneGrant> {
    write.once(move |tx, call, new| grant::create(tx, call, &board, new)).await
}

/// End a grant (the agent's person, or an owner of the board)
#[utoipa::path(
    delete,
    path = "/v1/boards/{board}/grants/{grant}",
    params(("board" = Name, Path), ("grant" = i64, Path)),
    responses((status = OK, body = OneGrant))
)]
async fn revoke_grant(Path((board, id)): Path<(Name, Seq)>, write: Write<AnyPerson, NoBody>) -> Answer<OneGrant> {
    write.once(move |tx, call, _| grant::revoke(tx, call, &board, id)).await
}

/// Let the session that now holds the agent's seat use a grant (its person)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/grants/{grant}/confirm",
    params(("board" = Name, Path), ("grant" = i64, Path)),
    responses((status = OK, body = OneGrant))
)]
async fn confirm_grant(Path((board, id)): Path<(Name, Seq)>, write: Write<AnyPerson, NoBody>) -> Answer<OneGrant> {
    write.once(move |tx, call, _| grant::confirm(tx, call, &board, id)).await
}
