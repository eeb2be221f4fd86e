//! The routes of people, on the server and on its boards.

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, NoBody, Path, Write};
use crate::service::gate::{AdminKey, AnyAdmin, AnyPerson};
use crate::service::{membership, person, rename};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_people))
        .routes(routes!(change_person, remove_person))
        .routes(routes!(rename_person))
        .routes(routes!(add_to_board, remove_from_board))
}

/// The server's people (a person)
#[utoipa::path(get, path = "/v1/people", responses((status = OK, body = People)))]
async fn list_people(caller: Caller<AnyPerson>) -> Answer<People> {
    caller.read(person::list).await
}

/// Change a person's role (an admin's key)
#[utoipa::path(
    patch,
    path = "/v1/people/{handle}",
    params(("handle" = Name, Path)),
    request_body = PersonChange,
    responses((status = OK, body = OnePerson))
)]
async fn change_person(Path(handle): Path<Name>, write: Write<AdminKey, PersonChange>) -> Answer<OnePerson> {
    write.once(move |tx, call, change| person::change(tx, call, &handle, change)).await
}

/// Give a person another handle (that person, or an admin). What was posted before keeps the old one
#[utoipa::path(
    post,
    path = "/v1/people/{handle}/rename",
    params(("handle" = Name, Path)),
    request_body = NewHandle,
    responses((status = OK, body = OnePerson))
)]
async fn rename_person(Path(handle): Path<Name>, write: Write<AnyPerson, NewHandle>) -> Answer<OnePerson> {
    write.once(move |tx, call, new| rename::rename(tx, call, &handle, new)).await
}

/// Remove a person, and end their keys, agents and streams (an admin)
#[utoipa::path(
    delete,
    path = "/v1/people/{handle}",
    params(("handle" = Name, Path)),
    responses((status = OK, body = OnePerson))
)]
async fn remove_person(Path(handle): Path<Name>, write: Write<AnyAdmin, NoBody>) -> Answer<OnePerson> {
    write.once(move |tx, call, _| person::remove(tx, call, &handle)).await
}

/// Put a person on a board, or change whether they own it (an owner)
#[utoipa::path(
    put,
    path = "/v1/boards/{board}/people/{handle}",
    params(("board" = Name, Path), ("handle" = Name, Path)),
    request_body = Membership,
    responses((status = OK, body = OneBoard))
)]
async fn add_to_board(
    Path((board, handle)): Path<(Name, Name)>,
    write: Write<AnyPerson, Membership>,
) -> Answer<OneBoard> {
    write.once(move |tx, call, asked| membership::set(tx, call, &board, &handle, asked)).await
}

/// Take a person and their agents off a board (an owner, or that person)
#[utoipa::path(
    delete,
    path = "/v1/boards/{board}/people/{handle}",
    params(("board" = Name, Path), ("handle" = Name, Path)),
    responses((status = OK, body = OneBoard))
)]
async fn remove_from_board(
    Path((board, handle)): Path<(Name, Name)>,
    write: Write<AnyPerson, NoBody>,
) -> Answer<OneBoard> {
    write.once(move |tx, call, _| membership::remove(tx, call, &board, &handle)).await
}
