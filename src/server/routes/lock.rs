//! The routes of locks.

use super::Routes;
use super::callers::routes;
use crate::api::{Locks, NewLock, OneLock, PlaceInQueue, Unlock};
use crate::model::Name;
use crate::server::request::{Answer, Caller, Path, Write};
use crate::service::gate::{AgentOnly, AnyMember};
use crate::service::{lock, lock_queue};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_locks, take_lock)).routes(routes!(release_lock)).routes(routes!(wait_for_lock))
}

/// The locks that hold now
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/locks",
    params(("board" = Name, Path)),
    responses((status = OK, body = Locks))
)]
async fn list_locks(caller: Caller<AnyMember>, Path(board): Path<Name>) -> Answer<Locks> {
    caller.read(move |tx, call| lock::list(tx, call, &board)).await
}

/// Take or renew a lock
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/locks",
    params(("board" = Name, Path)),
    request_body = NewLock,
    responses((status = OK, body = OneLock))
)]
async fn take_lock(Path(board): Path<Name>, write: Write<AnyMember, NewLock>) -> Answer<OneLock> {
    write.once(move |tx, call, new| lock::take(tx, call, &board, new)).await
}

/// Free a lock (its holder, or a person)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/locks/release",
    params(("board" = Name, Path)),
    request_body = Unlock,
    responses((status = OK, body = OneLock))
)]
async fn release_lock(Path(board): Path<Name>, write: Write<AnyMember, Unlock>) -> Answer<OneLock> {
    write.once(move |tx, call, unlock| lock::release(tx, call, &board, unlock)).await
}

/// Be given a lock, and woken, when it is free and your turn has come (an agent that has a session)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/locks/wait",
    params(("board" = Name, Path)),
    request_body = Unlock,
    responses((status = OK, body = PlaceInQueue))
)]
async fn wait_for_lock(Path(board): Path<Name>, write: Write<AgentOnly, Unlock>) -> Answer<PlaceInQueue> {
    let Write { caller, body, .. } = write;
    caller.write(move |tx, call| lock_queue::join(tx, call, &board, body)).await
}
