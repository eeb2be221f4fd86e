//! The route that Prometheus scrapes.

use axum::http::header;
use axum::response::IntoResponse;

use super::Routes;
use super::callers::routes;
use crate::api::Result;
use crate::server::request::Caller;
use crate::service::gate::AnyAdmin;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(metrics))
}

/// This process's metrics, for Prometheus (an admin)
#[utoipa::path(
    get,
    path = "/metrics",
    responses((status = OK, body = String, content_type = "application/openmetrics-text"))
)]
async fn metrics(caller: Caller<AnyAdmin>) -> Result<impl IntoResponse> {
    let axum::Json(()) = caller.read(|_, _| Ok(())).await?;
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, content_type)], caller.app.metrics.encode()?))
}
