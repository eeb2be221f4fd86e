//! The routes of sessions and their history.

use axum::response::Response;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::session::SessionRef;
use crate::server::request::{Answer, Caller, NoBody, Path, Query, Write};
use crate::service::gate::{AnyMember, AnyPerson};
use crate::service::{history, session};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, add_session))
        .routes(routes!(show_session, change_session))
        .routes(routes!(show_history, capture_history, delete_history))
}

/// Your sessions, and those assigned to tasks on your boards (a person, or an agent with the grant `sessions`)
#[utoipa::path(get, path = "/v1/sessions", params(SessionFilter), responses((status = OK, body = Sessions)))]
async fn list_sessions(caller: Caller<AnyMember>, Query(filter): Query<SessionFilter>) -> Answer<Sessions> {
    caller.read(move |tx, call| session::list(tx, call, filter)).await
}

/// Add a session by hand, with no device (a person)
#[utoipa::path(post, path = "/v1/sessions", request_body = NewSession, responses((status = OK, body = OneSession)))]
async fn add_session(write: Write<AnyPerson, NewSession>) -> Answer<OneSession> {
    write.once(session::add).await
}

/// One session
#[utoipa::path(
    get,
    path = "/v1/sessions/{session}",
    params(("session" = SessionRef, Path)),
    responses((status = OK, body = OneSession))
)]
async fn show_session(caller: Caller<AnyMember>, Path(id): Path<SessionRef>) -> Answer<OneSession> {
    caller.read(move |tx, call| session::show(tx, call, id)).await
}

/// Name a session's project (its owner)
#[utoipa::path(
    patch,
    path = "/v1/sessions/{session}",
    params(("session" = SessionRef, Path)),
    request_body = SessionChange,
    responses((status = OK, body = OneSession))
)]
async fn change_session(Path(id): Path<SessionRef>, write: Write<AnyPerson, SessionChange>) -> Answer<OneSession> {
    write.once(move |tx, call, change| session::change(tx, call, id, change)).await
}

/// A page of its captured history (its owner, or their agent with the grant `history`)
#[utoipa::path(
    get,
    path = "/v1/sessions/{session}/history",
    params(("session" = SessionRef, Path), HistoryRange),
    responses((status = OK, body = HistoryPage))
)]
async fn show_history(
    caller: Caller<AnyMember>,
    Path(id): Path<SessionRef>,
    range: Query<HistoryRange>,
) -> Result<Response> {
    let Query(range) = range;
    let number_of = |page: &HistoryPage| page.generation.as_ref().map_or(0, |generation| generation.number);
    caller
        .read_page(
            move |tx, call| history::show(tx, call, id, range),
            move |tx, call, page, position| history::entry(tx, call, id, number_of(page), position),
        )
        .await
}

/// Ask its device for a new generation (its owner, or their agent with the grant `history`)
#[utoipa::path(
    post,
    path = "/v1/sessions/{session}/history",
    params(("session" = SessionRef, Path)),
    responses((status = OK, body = OneGeneration))
)]
async fn capture_history(Path(id): Path<SessionRef>, write: Write<AnyMember, NoBody>) -> Answer<OneGeneration> {
    write.once(move |tx, call, _| history::capture(tx, call, id)).await
}

/// Delete generations for good (its owner)
#[utoipa::path(
    delete,
    path = "/v1/sessions/{session}/history",
    params(("session" = SessionRef, Path), WhichGeneration),
    responses((status = OK, body = Generations))
)]
async fn delete_history(
    Path(id): Path<SessionRef>,
    Query(which): Query<WhichGeneration>,
    write: Write<AnyPerson, NoBody>,
) -> Answer<Generations> {
    let app = write.caller.app.clone();
    let deleted = write.once(move |tx, call, _| history::delete(tx, call, id, which)).await?;
    app.erase_now().await;
    Ok(deleted)
}
