//! The routes of join lines.

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, NoBody, Path, Write};
use crate::service::gate::{AnyMember, AnyPerson};
use crate::service::join_line;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_invite))
        .routes(routes!(list_invites))
        .routes(routes!(show_invite, revoke_invite))
}

/// Make a join line
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/invites",
    params(("board" = Name, Path)),
    request_body = NewJoinLine,
    responses((status = OK, body = OneJoinLine))
)]
async fn create_invite(Path(board): Path<Name>, write: Write<AnyMember, NewJoinLine>) -> Answer<OneJoinLine> {
    write.once(move |tx, call, new| join_line::create(tx, call, &board, new)).await
}

/// The caller's open join lines
#[utoipa::path(get, path = "/v1/invites", responses((status = OK, body = Invites)))]
async fn list_invites(caller: Caller<AnyMember>) -> Answer<Invites> {
    caller.read(join_line::list).await
}

/// What a join code is for (its maker)
#[utoipa::path(
    get,
    path = "/v1/invites/{code}",
    params(("code" = String, Path)),
    responses((status = OK, body = OneJoinLine))
)]
async fn show_invite(caller: Caller<AnyPerson>, Path(code): Path<String>) -> Answer<OneJoinLine> {
    caller.read(move |tx, call| join_line::show(tx, call, &code)).await
}

/// Revoke a join code (its maker)
#[utoipa::path(
    delete,
    path = "/v1/invites/{code}",
    params(("code" = String, Path)),
    responses((status = OK, body = OneJoinLine))
)]
async fn revoke_invite(Path(code): Path<String>, write: Write<AnyPerson, NoBody>) -> Answer<OneJoinLine> {
    write.once(move |tx, call, _| join_line::revoke(tx, call, &code)).await
}
