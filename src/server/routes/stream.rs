//! The route of the event stream.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};

use super::Routes;
use super::callers::routes;
use crate::api::{HEARTBEAT_SECONDS, Result, StreamFilter, Update};
use crate::server::hub::{self, Subscription};
use crate::server::observe;
use crate::server::request::{Caller, Query};
use crate::service::gate::AnyMember;
use crate::service::retirement::USE_NOTED_EVERY;

struct OpenStream {
    subscription: Subscription,
    caller: Caller<AnyMember>,
    use_noted_at: Instant,
    _counted: observe::OpenStream,
}

impl OpenStream {
    /// None once it has ended.
    async fn next_frame(&mut self) -> Option<Bytes> {
        if self.use_noted_at.elapsed() >= USE_NOTED_EVERY {
            self.use_noted_at = Instant::now();
            // Boxed, so that no stream holds room for it meanwhile.
            Box::pin(self.caller.note_use()).await;
        }
        let next = tokio::time::timeout(Duration::from_secs(HEARTBEAT_SECONDS), self.subscription.frames.next()).await;
        next.unwrap_or_else(|_quiet| Some(Bytes::from_static(b": heartbeat\n\n")))
    }
}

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
    caller.note_use().await;
    let subscription = caller.subscribe(follow).await?;
    let hello = hub::frame(&Update::Hello { epoch: caller.app.epoch().await? });
    let _counted = caller.app.metrics.open_stream();
    let open = OpenStream { subscription, caller, use_noted_at: Instant::now(), _counted };
    let updates = stream::unfold(open, async |mut open| Some((open.next_frame().await?, open)));
    let body = Body::from_stream(stream::iter([hello]).chain(updates).map(Ok::<_, Infallible>));
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, [("x-accel-buffering", "no")], body))
}
