//! The routes of devices and their rules, for their owners.

use axum::Json;

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::Name;
use crate::server::request::{Answer, Caller, NoBody, Path, Write};
use crate::service::device::{self, DEVICE_PREFIX};
use crate::service::gate::{AnyMember, AnyPerson, KeyOnly};
use crate::service::key::{SecretReply, derive_secret};
use crate::service::rule;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_devices, enrol_device))
        .routes(routes!(change_device, revoke_device))
        .routes(routes!(set_rule, end_rule))
}

/// Your devices (a person, or their agent with the grant `sessions` or `dispatch`)
#[utoipa::path(get, path = "/v1/devices", responses((status = OK, body = Devices)))]
async fn list_devices(caller: Caller<AnyMember>) -> Answer<Devices> {
    caller.read(device::list).await
}

/// Enrol a device (a person's key)
#[utoipa::path(post, path = "/v1/devices", request_body = NewDevice, responses((status = OK, body = Enrolled)))]
async fn enrol_device(write: Write<KeyOnly, NewDevice>) -> Answer<Enrolled> {
    let bearer = write.caller.bearer();
    let bearer_in_tx = bearer.clone();
    let Json(SecretReply { reply, nonce }) =
        write.once(move |tx, call, new| device::enrol(tx, call, &bearer_in_tx, new)).await?;
    Ok(Json(Enrolled { device: reply, secret: derive_secret(DEVICE_PREFIX, &bearer, &nonce) }))
}

/// Change what agents and rules may ask of a device (its owner)
#[utoipa::path(
    patch,
    path = "/v1/devices/{device}",
    params(("device" = Name, Path)),
    request_body = AllowanceChange,
    responses((status = OK, body = OneDevice))
)]
async fn change_device(Path(name): Path<Name>, write: Write<AnyPerson, AllowanceChange>) -> Answer<OneDevice> {
    write.once(move |tx, call, change| device::change(tx, call, &name, change)).await
}

/// End a device's credential and its rules (its owner)
#[utoipa::path(
    delete,
    path = "/v1/devices/{device}",
    params(("device" = Name, Path)),
    responses((status = OK, body = OneDevice))
)]
async fn revoke_device(Path(name): Path<Name>, write: Write<AnyPerson, NoBody>) -> Answer<OneDevice> {
    write.once(move |tx, call, _| device::revoke(tx, call, &name)).await
}

/// Hand a board's ready, approved tasks to a device (its owner)
#[utoipa::path(
    put,
    path = "/v1/boards/{board}/rules/{device}",
    params(("board" = Name, Path), ("device" = Name, Path)),
    request_body = NewRule,
    responses((status = OK, body = OneDevice))
)]
async fn set_rule(Path((board, name)): Path<(Name, Name)>, write: Write<AnyPerson, NewRule>) -> Answer<OneDevice> {
    write.once(move |tx, call, new| rule::set(tx, call, &board, &name, new)).await
}

/// End that rule (the device's owner)
#[utoipa::path(
    delete,
    path = "/v1/boards/{board}/rules/{device}",
    params(("board" = Name, Path), ("device" = Name, Path)),
    responses((status = OK, body = OneDevice))
)]
async fn end_rule(Path((board, name)): Path<(Name, Name)>, write: Write<AnyPerson, NoBody>) -> Answer<OneDevice> {
    write.once(move |tx, call, _| rule::end(tx, call, &board, &name)).await
}
