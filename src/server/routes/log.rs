//! The route of a board's log.

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, Path, Query};
use crate::service::gate::AnyMember;
use crate::service::log;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_log))
}

/// What has happened on a board, as one timeline in words
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/log",
    params(("board" = Name, Path), LogFilter),
    responses((status = OK, body = Log))
)]
async fn read_log(caller: Caller<AnyMember>, Path(board): Path<Name>, Query(filter): Query<LogFilter>) -> Answer<Log> {
    caller.read(move |tx, call| log::page(tx, call, &board, filter)).await
}
