//! The routes of messages, receipts, reactions and search.

use axum::response::Response;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::{Name, Seq};
use crate::server::request::{Answer, Caller, NoBody, Path, Query, Write};
use crate::service::gate::{Admitted, AnyMember, AnyPerson};
use crate::service::{message, post, question, retraction};
use crate::store::Tx;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_messages, post_message))
        .routes(routes!(show_message, retract_message))
        .routes(routes!(list_receipts))
        .routes(routes!(dismiss_question))
        .routes(routes!(react))
        .routes(routes!(search_messages))
}

/// A page of history, oldest first
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/messages",
    params(("board" = Name, Path), MessageFilter),
    responses((status = OK, body = Messages))
)]
async fn list_messages(
    caller: Caller<AnyMember>,
    Path(board): Path<Name>,
    Query(asked): Query<MessageFilter>,
) -> Result<Response> {
    let fetch = one_message_of(board.clone());
    caller.read_page(move |tx, call| message::history(tx, call, &board, asked), fetch).await
}

fn one_message_of(board: Name) -> impl Fn(&mut Tx, &Admitted<AnyMember>, &Messages, Seq) -> Result<Message> + Clone {
    move |tx, call, _, seq| Ok(message::show(tx, call, &board, seq)?.message)
}

/// Post a message. It is on disk before the answer
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/messages",
    params(("board" = Name, Path)),
    request_body = NewMessage,
    responses((status = OK, body = Posted))
)]
async fn post_message(Path(to): Path<Name>, write: Write<AnyMember, NewMessage>) -> Answer<Posted> {
    let Write { caller, idempotency, body: draft } = write;
    caller.write(move |tx, call| post::post(tx, call, idempotency.as_ref(), &to, draft)).await
}

/// One message
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/messages/{seq}",
    params(("board" = Name, Path), ("seq" = i64, Path)),
    responses((status = OK, body = OneMessage))
)]
async fn show_message(caller: Caller<AnyMember>, Path((board, seq)): Path<(Name, Seq)>) -> Answer<OneMessage> {
    caller.read(move |tx, call| message::show(tx, call, &board, seq)).await
}

/// Remove a message's body for good (its author, or an owner of the board)
#[utoipa::path(
    delete,
    path = "/v1/boards/{board}/messages/{seq}",
    params(("board" = Name, Path), ("seq" = i64, Path)),
    responses((status = OK, body = OneMessage))
)]
async fn retract_message(Path((board, seq)): Path<(Name, Seq)>, write: Write<AnyMember, NoBody>) -> Answer<OneMessage> {
    write.caller.write(move |tx, call| retraction::retract(tx, call, &board, seq)).await
}

/// Where a message stands for each recipient
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/messages/{seq}/receipts",
    params(("board" = Name, Path), ("seq" = i64, Path)),
    responses((status = OK, body = Receipts))
)]
async fn list_receipts(caller: Caller<AnyMember>, Path((board, seq)): Path<(Name, Seq)>) -> Answer<Receipts> {
    caller.read(move |tx, call| Ok(Receipts { recipients: message::posted(tx, call, &board, seq)?.recipients })).await
}

/// Take a question off the caller's `attention` list without answering it (a person). Its asker is told
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/messages/{seq}/dismiss",
    params(("board" = Name, Path), ("seq" = i64, Path)),
    responses((status = OK, body = OneMessage))
)]
async fn dismiss_question(
    Path((board, seq)): Path<(Name, Seq)>,
    write: Write<AnyPerson, NoBody>,
) -> Answer<OneMessage> {
    write.caller.write(move |tx, call| question::dismiss(tx, call, &board, seq)).await
}

/// Add or remove a reaction. It wakes nobody
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/messages/{seq}/reactions",
    params(("board" = Name, Path), ("seq" = i64, Path)),
    request_body = NewReaction,
    responses((status = OK, body = OneMessage))
)]
async fn react(Path((board, seq)): Path<(Name, Seq)>, write: Write<AnyMember, NewReaction>) -> Answer<OneMessage> {
    let reacted_on = board.clone();
    write
        .once_then(
            move |tx, call, reaction| message::react(tx, call, &reacted_on, seq, reaction),
            move |tx, call, ()| message::show(tx, call, &board, seq),
        )
        .await
}

/// Messages that hold every word, newest first
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/search",
    params(("board" = Name, Path), Search),
    responses((status = OK, body = Messages))
)]
async fn search_messages(
    caller: Caller<AnyMember>,
    Path(board): Path<Name>,
    Query(asked): Query<Search>,
) -> Result<Response> {
    let fetch = one_message_of(board.clone());
    caller.read_page(move |tx, call| message::search(tx, call, &board, asked), fetch).await
}
