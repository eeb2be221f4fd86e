//! The routes of boards and their records.

use axum::response::Response;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, Path, Query, Write};
use crate::service::gate::{AnyMember, AnyPerson};
use crate::service::{board, record};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_boards, create_board))
        .routes(routes!(show_board, change_board))
        .routes(routes!(list_events))
}

/// The boards that the caller is on
#[utoipa::path(get, path = "/v1/boards", responses((status = OK, body = Boards)))]
async fn list_boards(caller: Caller<AnyMember>) -> Answer<Boards> {
    caller.read(board::list).await
}

/// Make a board (a person)
#[utoipa::path(post, path = "/v1/boards", request_body = NewBoard, responses((status = OK, body = OneBoard)))]
async fn create_board(write: Write<AnyPerson, NewBoard>) -> Answer<OneBoard> {
    write.once(board::create).await
}

/// One board
#[utoipa::path(
    get,
    path = "/v1/boards/{board}",
    params(("board" = Name, Path)),
    responses((status = OK, body = OneBoard))
)]
async fn show_board(caller: Caller<AnyMember>, Path(board): Path<Name>) -> Answer<OneBoard> {
    caller.read(move |tx, call| board::show(tx, call, &board)).await
}

/// Change, pause or archive a board
#[utoipa::path(
    patch,
    path = "/v1/boards/{board}",
    params(("board" = Name, Path)),
    request_body = BoardChange,
    responses((status = OK, body = OneBoard))
)]
async fn change_board(Path(board): Path<Name>, write: Write<AnyMember, BoardChange>) -> Answer<OneBoard> {
    write.once(move |tx, call, change| board::change(tx, call, &board, change)).await
}

/// The board's record, oldest first
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/events",
    params(("board" = Name, Path), EventPage),
    responses((status = OK, body = Events))
)]
async fn list_events(
    caller: Caller<AnyMember>,
    Path(board): Path<Name>,
    Query(page): Query<EventPage>,
) -> Result<Response> {
    let fetched_from = board.clone();
    caller
        .read_page(
            move |tx, call| record::events(tx, call, &board, page),
            move |tx, call, _, seq| record::event(tx, call, &fetched_from, seq),
        )
        .await
}
