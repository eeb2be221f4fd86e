//! The routes of a task's diff, and of merging it from the board view.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::model::task::TaskRef;
use crate::server::request::{Answer, Caller, Path, Query, Write};
use crate::service::gate::{AnyMember, AnyPerson, KeyOnly};
use crate::service::task::code;

type TaskPath = Path<(Name, TaskRef)>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(show_diff, store_diff))
        .routes(routes!(ask_to_merge, note_merge_progress))
        .routes(routes!(list_due_merges))
}

/// The stored diff of a task's reported commit
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/tasks/{task}/diff",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    responses((status = OK, body = OneDiff))
)]
async fn show_diff(caller: Caller<AnyMember>, Path((board, number)): TaskPath) -> Answer<OneDiff> {
    caller.read(move |tx, call| code::show_diff(tx, call, &board, number)).await
}

/// Store the diff of a commit that is about to be reported (the task's owner)
#[utoipa::path(
    put,
    path = "/v1/boards/{board}/tasks/{task}/diff",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    request_body = TaskDiff,
    responses((status = OK, body = OneTask))
)]
async fn store_diff(Path((board, number)): TaskPath, write: Write<AnyMember, TaskDiff>) -> Answer<OneTask> {
    let Write { caller, body, .. } = write;
    caller.write(move |tx, call| code::store_diff(tx, call, &board, number, body)).await
}

/// Ask your own machine to merge a reported task, and to accept it (the person whose agent reported it)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/tasks/{task}/merge",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    request_body = NewMergeRequest,
    responses((status = OK, body = OneTask))
)]
async fn ask_to_merge(Path((board, number)): TaskPath, write: Write<AnyPerson, NewMergeRequest>) -> Answer<OneTask> {
    write.once(move |tx, call, asked| code::ask_to_merge(tx, call, &board, number, asked)).await
}

/// Say that this machine has started that merge, or has given it up (the key of the person who asked)
#[utoipa::path(
    patch,
    path = "/v1/boards/{board}/tasks/{task}/merge",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    request_body = MergeProgress,
    responses((status = OK, body = OneTask))
)]
async fn note_merge_progress(Path((board, number)): TaskPath, write: Write<KeyOnly, MergeProgress>) -> Answer<OneTask> {
    write.once(move |tx, call, progress| code::note_merge_progress(tx, call, &board, number, progress)).await
}

/// The merges that you have asked of your machines (a person's key)
#[utoipa::path(get, path = "/v1/me/merges", params(MergesWanted), responses((status = OK, body = DueMerges)))]
async fn list_due_merges(caller: Caller<KeyOnly>, Query(wanted): Query<MergesWanted>) -> Answer<DueMerges> {
    let deadline = Instant::now() + Duration::from_secs(wanted.wait.unwrap_or(0).min(LONGEST_WAIT_SECONDS).into());
    // Before the first look, so that no request can come unnoticed between the two.
    let changes = caller.subscribe(StreamFilter { board: None, mail_only: Some(true) }).await?;
    loop {
        let due = caller.read(code::due_merges).await?;
        if !due.merges.is_empty() {
            return Ok(due);
        }
        if timeout_at(deadline, changes.frames.wait_for_news()).await != Ok(true) {
            return Ok(due);
        }
    }
}
