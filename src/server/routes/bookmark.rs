//! The routes of bookmarks.

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, Path, Write};
use crate::service::bookmark;
use crate::service::gate::AnyPerson;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_bookmarks)).routes(routes!(move_bookmark))
}

/// How far you have read each board (a person)
#[utoipa::path(get, path = "/v1/me/bookmarks", responses((status = OK, body = Bookmarks)))]
async fn list_bookmarks(caller: Caller<AnyPerson>) -> Answer<Bookmarks> {
    caller.read(bookmark::list).await
}

/// Say how far you have read a board (a person)
#[utoipa::path(
    put,
    path = "/v1/me/bookmarks/{board}",
    params(("board" = Name, Path)),
    request_body = BookmarkChange,
    responses((status = OK, body = OneBookmark))
)]
async fn move_bookmark(Path(board): Path<Name>, write: Write<AnyPerson, BookmarkChange>) -> Answer<OneBookmark> {
    let Write { caller, body, .. } = write;
    caller.write(move |tx, call| bookmark::advance(tx, call, &board, body)).await
}
