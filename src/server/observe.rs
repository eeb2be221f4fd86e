//! Metrics and the log of requests. Both name a route by its pattern, since a path can hold a code or a board's name.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use tracing::field;

use super::App;
use crate::api::{Code, Error, Result};
use crate::home::VERSION;

/// Any other is counted as one, so that a client cannot make new series.
const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram, fn() -> Histogram>,
    errors: Family<Labels, Counter>,
    streams: Gauge,
}

/// Counts as an open stream until it is dropped.
pub struct OpenStream(Gauge);

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut metrics = Metrics {
            registry: Registry::with_prefix("aboard"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
            errors: Family::default(),
            streams: Gauge::default(),
        };
        let Metrics { registry, requests, durations, errors, streams } = &mut metrics;
        registry.register("build", "The running program", Info::new(vec![("version", VERSION)]));
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("request_duration_seconds", "Time until the answer's headers", durations.clone());
        registry.register("errors", "Refusals and failures", errors.clone());
        registry.register("streams", "Open event streams", streams.clone());
        metrics
    }

    pub fn open_stream(&self) -> OpenStream {
        self.streams.inc();
        OpenStream(self.streams.clone())
    }

    pub fn encode(&self) -> Result<String> {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).map_err(Error::internal)?;
        Ok(page)
    }
}

pub fn route(request: &Request) -> String {
    request.extensions().get().map_or("unknown", MatchedPath::as_str).to_owned()
}

pub async fn record(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let method = METHODS.into_iter().find(|known| request.method() == *known).unwrap_or("other");
    let route = route(&request);
    let client = app.proxies.client(&request);
    let began = Instant::now();
    let response = next.run(request).await;
    let status = response.status().as_u16();
    let code = response.extensions().get::<Code>();
    let took = began.elapsed();

    let is_passing_probe = route == "/healthz" && code.is_none();
    if app.is_team() && !is_passing_probe {
        let error = code.map(field::display);
        let client = client.map(field::display);
        let ms = took.as_millis() as u64;
        tracing::info!(method, route, status, error, ms, client, "request");
    }
    let mut labels = vec![("method", method.to_owned()), ("route", route)];
    app.metrics.durations.get_or_create(&labels).observe(took.as_secs_f64());
    labels.push(("status", status.to_string()));
    app.metrics.requests.get_or_create(&labels).inc();
    if let Some(code) = code {
        app.metrics.errors.get_or_create(&vec![("code", code.to_string())]).inc();
    }
    response
}
