//! The routes of dispatches, for those who ask for them.

use axum::response::Response;

use super::Routes;
use super::callers::routes;
use crate::api::{DispatchFilter, DispatchStep, Dispatches, NewDispatch, OneDispatch, Result};
use crate::model::Name;
use crate::model::dispatch::DispatchRef;
use crate::server::request::{Answer, Caller, Path, Query, Write};
use crate::service::dispatch::{self, admission, step};
use crate::service::gate::AnyMember;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_dispatch))
        .routes(routes!(list_dispatches))
        .routes(routes!(show_dispatch))
        .routes(routes!(step_dispatch))
}

/// Have a device start or message a session (its owner, or their agent with the grant `dispatch`)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/dispatches",
    params(("board" = Name, Path)),
    request_body = NewDispatch,
    responses((status = OK, body = OneDispatch))
)]
async fn create_dispatch(Path(board): Path<Name>, write: Write<AnyMember, NewDispatch>) -> Answer<OneDispatch> {
    write.once_then(move |tx, call, new| admission::admit(tx, call, &board, new), dispatch::show).await
}

/// A person's dispatches, or those that an agent asked for
#[utoipa::path(get, path = "/v1/dispatches", params(DispatchFilter), responses((status = OK, body = Dispatches)))]
async fn list_dispatches(caller: Caller<AnyMember>, Query(filter): Query<DispatchFilter>) -> Result<Response> {
    caller
        .read_page(
            move |tx, call| dispatch::list(tx, call, filter),
            |tx, call, _, id| Ok(dispatch::show(tx, call, DispatchRef(id as u32))?.dispatch),
        )
        .await
}

/// One dispatch, with its receipts
#[utoipa::path(
    get,
    path = "/v1/dispatches/{dispatch}",
    params(("dispatch" = DispatchRef, Path)),
    responses((status = OK, body = OneDispatch))
)]
async fn show_dispatch(caller: Caller<AnyMember>, Path(id): Path<DispatchRef>) -> Answer<OneDispatch> {
    caller.read(move |tx, call| dispatch::show(tx, call, id)).await
}

/// Cancel or reconcile it; or, for its device's owner, answer its prompt or confirm it open
#[utoipa::path(
    post,
    path = "/v1/dispatches/{dispatch}/steps",
    params(("dispatch" = DispatchRef, Path)),
    request_body = DispatchStep,
    responses((status = OK, body = OneDispatch))
)]
async fn step_dispatch(Path(id): Path<DispatchRef>, write: Write<AnyMember, DispatchStep>) -> Answer<OneDispatch> {
    write.once_then(move |tx, call, asked| step::take(tx, call, id, asked), dispatch::show).await
}
