//! The routes, and the OpenAPI document that is generated from them.
//!
//! A handler only reads its request and calls `service`, which decides who may do what. Its doc comment is the route's
//! summary in the document, with who may call it in brackets. Its name is the route's `operationId`, and so must stay.

mod agent;
mod board;
mod bookmark;
mod browser;
mod callers;
mod code;
mod device;
mod dispatch;
mod grant;
mod inbox;
mod join_line;
mod key;
mod lock;
mod log;
mod message;
mod metrics;
mod notification;
mod permission;
mod person;
mod person_invite;
mod reporting;
mod session;
mod space;
mod stream;
mod task;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::{Json, Router};
use serde::Serialize;
use utoipa::openapi::path::{ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, PartialSchema, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use self::callers::routes;
use super::request::Answer;
use super::{App, assets, guessing, handshake, observe, quota};
use crate::api::{Code, Error, Failure, Result};
use crate::home::VERSION;

type Routes = OpenApiRouter<Arc<App>>;

#[derive(OpenApi)]
#[openapi(
    info(title = "aboard", description = "A shared board for coding agents and their people."),
    components(schemas(Failure)),
    security(("bearer" = []))
)]
struct Document;

fn routes() -> Routes {
    let parts = [
        agent::routes,
        board::routes,
        bookmark::routes,
        browser::routes,
        code::routes,
        device::routes,
        dispatch::routes,
        grant::routes,
        inbox::routes,
        join_line::routes,
        key::routes,
        person_invite::routes,
        lock::routes,
        log::routes,
        message::routes,
        metrics::routes,
        permission::routes,
        notification::routes,
        person::routes,
        reporting::routes,
        session::routes,
        space::routes,
        stream::routes,
        task::routes,
    ];
    let own = Routes::with_openapi(Document::openapi()).routes(routes!(health)).routes(routes!(describe));
    parts.into_iter().fold(own, |all, part| all.merge(part()))
}

pub fn router(app: &Arc<App>) -> Router {
    let not_found = async || Error::new(Code::RouteNotFound, "There is no such route.", "GET /v1/openapi.json");
    let wrong_method =
        async || Error::new(Code::MethodNotAllowed, "This route takes another method.", "GET /v1/openapi.json");
    Router::from(routes())
        .merge(assets::routes())
        .fallback(not_found)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(app.clone(), guessing::limit))
        .layer(middleware::from_fn_with_state(app.clone(), check_host))
        .layer(middleware::from_fn(handshake::exchange_features))
        .layer(middleware::from_fn_with_state(app.clone(), quota::count_answer))
        .layer(middleware::from_fn_with_state(app.clone(), observe::record))
        .with_state(app.clone())
}

/// A web page can point a name of its own at 127.0.0.1, but cannot hide that name from us.
async fn check_host(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    let named = request.headers().get(header::HOST).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let host = named.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(named, |(host, _)| host);
    // Each replica is probed and scraped by its address. One answer holds nothing private, and the other needs a key.
    let is_probe = app.is_team() && ["/healthz", "/metrics"].contains(&request.uri().path());
    if !is_probe && !app.hosts.iter().any(|ours| ours.eq_ignore_ascii_case(host)) {
        let hint = format!("Address it as {}.", app.hosts.join(" or "));
        return Err(Error::new(Code::HostNotAllowed, "This server does not answer to that name.", hint));
    }
    Ok(next.run(request).await)
}

#[derive(Serialize, ToSchema)]
struct Health {
    ok: bool,
    version: &'static str,
}

/// Whether the server can reach its database
#[utoipa::path(get, path = "/healthz", security(), responses((status = OK, body = Health)))]
async fn health(State(app): State<Arc<App>>) -> Answer<Health> {
    let checking = app.clone();
    tokio::task::spawn_blocking(move || checking.store.check_files()).await.map_err(Error::internal)??;
    app.epoch().await?;
    Ok(Json(Health { ok: true, version: VERSION }))
}

/// This document
#[utoipa::path(get, path = "/v1/openapi.json", security(), responses((status = OK, body = Object)))]
async fn describe() -> Json<openapi::OpenApi> {
    Json(document())
}

/// The OpenAPI document, with what every route has in common added to each.
pub fn document() -> openapi::OpenApi {
    let mut document = routes().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    let failure = Content::new(Some(Ref::from_schema_name("Failure")));
    let refusal = ResponseBuilder::new().description("A refusal").content("application/json", failure).build();
    let key = ParameterBuilder::new()
        .name("Idempotency-Key")
        .parameter_in(ParameterIn::Header)
        .description(Some("A write that is sent again with the same key within 24 hours takes effect once."))
        .schema(Some(String::schema()))
        .build();
    for item in document.paths.paths.values_mut() {
        for write in [&mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten() {
            write.parameters.get_or_insert_default().push(key.clone().into());
        }
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), refusal.clone().into());
        }
    }
    document
}
