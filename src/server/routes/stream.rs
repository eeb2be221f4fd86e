//! The route of the event stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};

use super::Routes;
use super::callers::routes;
use crate::api::{HEARTBEAT_SECONDS, Result, StreamFilter, Update};
use crate::server::hub::{self, Subscription};
use crate::server::request::{Caller, Query};
use crate::service::gate::AnyMember;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(follow))
}

/// Server-sent events for all that the caller may read
///
/// The stream is a fast path, and may end at any time. After each `hello`, fetch what you have missed.
#[utoipa::path(
    get,
    path = "/v1/stream",
    params(StreamFilter),
    responses((status = OK, body = Update, content_type = "text/event-stream"))
)]
async fn follow(caller: Caller<AnyMember>, Query(follow): Query<StreamFilter>) -> Result<impl IntoResponse> {
    let subscription = caller.subscribe(follow).await?;
    let hello = hub::frame(&Update::Hello { epoch: caller.app.epoch().await? });
    let open = (subscription, caller.app.metrics.open_stream());
    let updates = stream::unfold(open, |(mut subscription, counted): (Subscription, _)| async {
        let next = tokio::time::timeout(Duration::from_secs(HEARTBEAT_SECONDS), subscription.frames.recv()).await;
        let frame = match next {
            Ok(frame) => frame?,
            Err(_quiet) => Bytes::from_static(b": heartbeat\n\n"),
        };
        Some((frame, (subscription, counted)))
    });
    let body = Body::from_stream(stream::iter([hello]).chain(updates).map(Ok::<_, Infallible>));
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, [("x-accel-buffering", "no")], body))
}
