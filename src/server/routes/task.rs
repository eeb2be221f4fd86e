//! The routes of tasks, evidence, handoffs and `attention`.

use axum::response::Response;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq};
use crate::server::request::{Answer, Caller, NoBody, Path, Query, Write};
use crate::service::gate::{AnyMember, AnyPerson};
use crate::service::task::{self, draft, retraction, step};
use crate::service::{attention, evidence, handoff};

type TaskPath = Path<(Name, TaskRef)>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tasks, create_task))
        .routes(routes!(show_task, change_task))
        .routes(routes!(take_step))
        .routes(routes!(retract_entry))
        .routes(routes!(next_task))
        .routes(routes!(report_evidence))
        .routes(routes!(list_open_links))
        .routes(routes!(show_handoff, write_handoff))
        .routes(routes!(take_handoff))
        .routes(routes!(list_attention))
}

/// A page of tasks
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/tasks",
    params(("board" = Name, Path), TaskFilter),
    responses((status = OK, body = Tasks))
)]
async fn list_tasks(
    caller: Caller<AnyMember>,
    Path(board): Path<Name>,
    Query(filter): Query<TaskFilter>,
) -> Result<Response> {
    let fetched_from = board.clone();
    caller
        .read_page(
            move |tx, call| task::list(tx, call, &board, filter),
            move |tx, call, _, number| task::one(tx, call, &fetched_from, TaskRef(number as u32)),
        )
        .await
}

/// Make a task
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/tasks",
    params(("board" = Name, Path)),
    request_body = NewTask,
    responses((status = OK, body = OneTask))
)]
async fn create_task(Path(board): Path<Name>, write: Write<AnyMember, NewTask>) -> Answer<OneTask> {
    write.once(move |tx, call, new| draft::create(tx, call, &board, new)).await
}

/// One task, with its history
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/tasks/{task}",
    params(("board" = Name, Path), ("task" = TaskRef, Path), LogPage),
    responses((status = OK, body = TaskPage))
)]
async fn show_task(
    caller: Caller<AnyMember>,
    Path((board, number)): TaskPath,
    Query(page): Query<LogPage>,
) -> Answer<TaskPage> {
    caller.read(move |tx, call| task::show(tx, call, &board, number, page)).await
}

/// Edit a task (its maker, a person, or an agent granted `assign`)
#[utoipa::path(
    patch,
    path = "/v1/boards/{board}/tasks/{task}",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    request_body = TaskChange,
    responses((status = OK, body = OneTask))
)]
async fn change_task(Path((board, number)): TaskPath, write: Write<AnyMember, TaskChange>) -> Answer<OneTask> {
    write.once(move |tx, call, change| draft::edit(tx, call, &board, number, change)).await
}

/// Claim, assign, note, link, drop, cancel, report, accept or reject a task
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/tasks/{task}/steps",
    params(("board" = Name, Path), ("task" = TaskRef, Path), StepCondition),
    request_body = TaskStep,
    responses((status = OK, body = OneTask))
)]
async fn take_step(
    Path((board, number)): TaskPath,
    Query(condition): Query<StepCondition>,
    write: Write<AnyMember, TaskStep>,
) -> Answer<OneTask> {
    write.once(move |tx, call, asked| step::take(tx, call, &board, number, asked, condition)).await
}

/// Remove the words of one entry in a task's history for good (its author, or an owner of the board)
#[utoipa::path(
    delete,
    path = "/v1/boards/{board}/task-entries/{seq}",
    params(("board" = Name, Path), ("seq" = i64, Path)),
    responses((status = OK, body = RetractedEntry))
)]
async fn retract_entry(
    Path((board, seq)): Path<(Name, Seq)>,
    write: Write<AnyMember, NoBody>,
) -> Answer<RetractedEntry> {
    write.caller.write(move |tx, call| retraction::retract(tx, call, &board, seq)).await
}

/// Claim the first task that is ready for the caller
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/next-task",
    params(("board" = Name, Path)),
    responses((status = OK, body = OneTask))
)]
async fn next_task(Path(board): Path<Name>, write: Write<AnyMember, NoBody>) -> Answer<OneTask> {
    write.once(move |tx, call, _| step::next(tx, call, &board)).await
}

/// Tell the board what a forge said of a task's link
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/tasks/{task}/evidence",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    request_body = EvidenceReport,
    responses((status = OK, body = OneTask))
)]
async fn report_evidence(Path((board, number)): TaskPath, write: Write<AnyMember, EvidenceReport>) -> Answer<OneTask> {
    // A repeat changes nothing, and a stored reply for each poll would soon outweigh the board.
    let Write { caller, body, .. } = write;
    caller.write(move |tx, call| evidence::report(tx, call, &board, number, body)).await
}

/// The links to one host on the caller's unfinished tasks
#[utoipa::path(get, path = "/v1/me/evidence", params(LinkFilter), responses((status = OK, body = OpenLinks)))]
async fn list_open_links(caller: Caller<AnyMember>, Query(of): Query<LinkFilter>) -> Answer<OpenLinks> {
    caller.read(move |tx, call| evidence::open_links(tx, call, of)).await
}

/// A handoff, and the chain of who took over from whom
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/tasks/{task}/handoff",
    params(("board" = Name, Path), ("task" = TaskRef, Path), WhichHandoff),
    responses((status = OK, body = OneHandoff))
)]
async fn show_handoff(
    caller: Caller<AnyMember>,
    Path((board, number)): TaskPath,
    Query(which): Query<WhichHandoff>,
) -> Answer<OneHandoff> {
    caller.read(move |tx, call| handoff::show(tx, call, &board, number, which)).await
}

/// Write the next version of a task's handoff
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/tasks/{task}/handoff",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    request_body = NewHandoff,
    responses((status = OK, body = OneHandoff))
)]
async fn write_handoff(Path((board, number)): TaskPath, write: Write<AnyMember, NewHandoff>) -> Answer<OneHandoff> {
    write.once(move |tx, call, new| handoff::write(tx, call, &board, number, new)).await
}

/// Take a task over through its latest handoff
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/tasks/{task}/handoff/take",
    params(("board" = Name, Path), ("task" = TaskRef, Path)),
    responses((status = OK, body = OneHandoff))
)]
async fn take_handoff(Path((board, number)): TaskPath, write: Write<AnyMember, NoBody>) -> Answer<OneHandoff> {
    write.once(move |tx, call, _| handoff::take(tx, call, &board, number)).await
}

/// All that waits for the calling person, on every board
#[utoipa::path(get, path = "/v1/me/attention", responses((status = OK, body = Attention)))]
async fn list_attention(caller: Caller<AnyPerson>) -> Answer<Attention> {
    caller.read(attention::list).await
}
