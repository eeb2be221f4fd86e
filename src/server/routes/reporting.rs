//! The routes that a device calls with its own credential. Each is harmless to repeat, so none needs a key.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::model::dispatch::DispatchRef;
use crate::server::request::{Answer, Path, Write};
use crate::service::dispatch::progress;
use crate::service::gate::DeviceOnly;
use crate::service::{discovery, history};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(report_sessions))
        .routes(routes!(fetch_work))
        .routes(routes!(report_progress))
        .routes(routes!(upload_history))
}

/// Report what has changed, or only that the device is there (a device)
#[utoipa::path(
    post,
    path = "/v1/device/report",
    request_body = DeviceReport,
    responses((status = OK, body = ReportNoted))
)]
async fn report_sessions(Write { caller, body, .. }: Write<DeviceOnly, DeviceReport>) -> Answer<ReportNoted> {
    caller.write(move |tx, call| discovery::report(tx, call, body)).await
}

/// Apply the device's rules, and give its open dispatches and captures (a device)
#[utoipa::path(post, path = "/v1/device/work", request_body = WorkWanted, responses((status = OK, body = DeviceWork)))]
async fn fetch_work(Write { caller, body, .. }: Write<DeviceOnly, WorkWanted>) -> Answer<DeviceWork> {
    let deadline = Instant::now() + Duration::from_secs(body.wait.unwrap_or(0).min(LONGEST_WAIT_SECONDS).into());
    // Before the first look, so that nothing can change unnoticed between the two.
    let listener = caller.read(progress::listener).await?.0;
    let changes = caller.subscribe_as(listener, StreamFilter::default()).await?;
    loop {
        let work = caller.write(progress::work).await?;
        if body.unless.as_ref() != Some(&work.version) {
            return Ok(work);
        }
        if timeout_at(deadline, changes.frames.wait_for_news()).await != Ok(true) {
            return Ok(work);
        }
    }
}

/// Claim a dispatch, or say how it stands (its device)
#[utoipa::path(
    put,
    path = "/v1/device/dispatches/{dispatch}/{mark}",
    params(("dispatch" = DispatchRef, Path), ("mark" = String, Path)),
    request_body = DispatchProgress,
    responses((status = OK, body = DispatchOrder))
)]
async fn report_progress(
    Path((id, unique_id)): Path<(DispatchRef, String)>,
    write: Write<DeviceOnly, DispatchProgress>,
) -> Answer<DispatchOrder> {
    write.caller.write(move |tx, call| progress::report(tx, call, &unique_id, id, write.body)).await
}

/// Send a part of a generation of history (its device)
#[utoipa::path(
    put,
    path = "/v1/device/captures/{mark}",
    params(("mark" = String, Path)),
    request_body = Upload,
    responses((status = OK, body = Uploaded))
)]
async fn upload_history(
    Path(unique_id): Path<String>,
    Write { caller, body, .. }: Write<DeviceOnly, Upload>,
) -> Answer<Uploaded> {
    caller.write(move |tx, call| history::upload(tx, call, &unique_id, body)).await
}
