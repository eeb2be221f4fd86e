//! The routes of agents, their seats and their presence.

use axum::Json;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, NoBody, Path, Write};
use crate::service::gate::{Admitted, AgentOnly, AnyMember, AnyPerson, KeyOnly};
use crate::service::key::{SecretReply, TOKEN_PREFIX, derive_secret};
use crate::service::{agent, seat};
use crate::store::Tx;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(change_agent, remove_agent))
        .routes(routes!(create_token))
        .routes(routes!(show_seat, take_seat, leave_seat))
        .routes(routes!(report_presence))
}

/// Who is on a board
#[utoipa::path(
    get,
    path = "/v1/boards/{board}/agents",
    params(("board" = Name, Path)),
    responses((status = OK, body = Agents))
)]
async fn list_agents(caller: Caller<AnyMember>, Path(board): Path<Name>) -> Answer<Agents> {
    caller.read(move |tx, call| agent::list(tx, call, &board)).await
}

/// Seat a new agent of yours (a person)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/agents",
    params(("board" = Name, Path)),
    request_body = NewAgent,
    responses((status = OK, body = Joined))
)]
async fn create_agent(Path(board): Path<Name>, write: Write<KeyOnly, NewAgent>) -> Answer<Joined> {
    with_token(write, move |tx, call, bearer, new| agent::create(tx, call, bearer, &board, new)).await
}

/// Change an agent's delivery (its person)
#[utoipa::path(
    patch,
    path = "/v1/boards/{board}/agents/{name}",
    params(("board" = Name, Path), ("name" = Name, Path)),
    request_body = AgentChange,
    responses((status = OK, body = OneAgent))
)]
async fn change_agent(
    Path((board, name)): Path<(Name, Name)>,
    write: Write<AnyPerson, AgentChange>,
) -> Answer<OneAgent> {
    write.once(move |tx, call, change| agent::change(tx, call, &board, &name, change)).await
}

/// Remove an agent (its person)
#[utoipa::path(
    delete,
    path = "/v1/boards/{board}/agents/{name}",
    params(("board" = Name, Path), ("name" = Name, Path)),
    responses((status = OK, body = OneAgent))
)]
async fn remove_agent(Path((board, name)): Path<(Name, Name)>, write: Write<AnyPerson, NoBody>) -> Answer<OneAgent> {
    write.once(move |tx, call, _| agent::remove(tx, call, &board, &name)).await
}

/// Make another token for an agent (its person)
#[utoipa::path(
    post,
    path = "/v1/boards/{board}/agents/{name}/tokens",
    params(("board" = Name, Path), ("name" = Name, Path)),
    responses((status = OK, body = Joined))
)]
async fn create_token(Path((board, name)): Path<(Name, Name)>, write: Write<KeyOnly, NoBody>) -> Answer<Joined> {
    with_token(write, move |tx, call, bearer, _| agent::create_token(tx, call, bearer, &board, &name)).await
}

/// The seat, and its unread messages without their text (an agent)
#[utoipa::path(get, path = "/v1/me/seat", responses((status = OK, body = SeatState)))]
async fn show_seat(caller: Caller<AgentOnly>) -> Answer<SeatState> {
    caller.read(seat::state).await
}

/// Give the seat to a session, unless another that is alive holds it (an agent)
#[utoipa::path(put, path = "/v1/me/seat", request_body = TakeSeat, responses((status = OK, body = SeatState)))]
async fn take_seat(Write { caller, body, .. }: Write<AgentOnly, TakeSeat>) -> Answer<SeatState> {
    caller.write(move |tx, call| seat::take(tx, call, body)).await
}

/// Take the seat from whichever session holds it (an agent)
#[utoipa::path(delete, path = "/v1/me/seat", responses((status = OK, body = OneAgent)))]
async fn leave_seat(write: Write<AgentOnly, NoBody>) -> Answer<OneAgent> {
    write.once(|tx, call, _| seat::leave(tx, call)).await
}

/// Say what your agents' sessions are doing, and renew their leases (a person)
#[utoipa::path(
    post,
    path = "/v1/presence",
    request_body = PresenceReport,
    responses((status = OK, body = PresenceNoted))
)]
async fn report_presence(Write { caller, body, .. }: Write<AnyPerson, PresenceReport>) -> Answer<PresenceNoted> {
    caller.write(move |tx, call| seat::report(tx, call, body)).await
}

/// Makes the change once, and adds the agent's token, which is never stored, to the reply.
async fn with_token<B: Clone + Send + 'static>(
    write: Write<KeyOnly, B>,
    act: impl FnOnce(&mut Tx, &Admitted<KeyOnly>, &str, B) -> Result<SecretReply<Joined>> + Clone + Send + 'static,
) -> Answer<Joined> {
    let bearer = write.caller.bearer();
    let bearer_in_tx = bearer.clone();
    let Json(SecretReply { reply, nonce }) =
        write.once(move |tx, call, body| act(tx, call, &bearer_in_tx, body)).await?;
    Ok(Json(Joined { token: derive_secret(TOKEN_PREFIX, &bearer, &nonce), ..reply }))
}
