//! The model's HTTP server.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Instant, SystemTime};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use super::anthropic::Messages;
use super::gemini::GenerateContent;
use super::openai::Responses;
use super::request::{Role, Speaker};
use super::step::{Action, Failure, Step};
use super::{Dialect, Shared};

/// Satisfies every harness's request for a title or a topic.
const SIDE_ANSWER: &str = r#"{"title":"A test","isNewTopic":false}"#;

/// A model API's wire format.
pub trait Format {
    /// Whether the harness is asking for something outside the conversation, such as a title.
    fn is_side_request(call: &Call) -> bool;

    fn is_streamed(call: &Call) -> bool {
        call.body["stream"] == true
    }

    fn speaker(call: &Call) -> Speaker;

    fn conversation(call: &Call) -> Vec<(Role, String)>;

    /// The server-sent events in which the model takes this action.
    fn events(call: &Call, action: Action) -> Vec<Value>;
}

pub struct Call {
    headers: HeaderMap,
    pub body: Value,
    /// For the ids in the answer, which must not repeat within a conversation.
    pub id: String,
    pub dialect: Dialect,
}

impl Call {
    pub fn header(&self, name: &str) -> Option<String> {
        Some(self.headers.get(name)?.to_str().ok()?.to_owned())
    }

    pub fn list(&self, field: &str) -> &[Value] {
        self.body[field].as_array().map_or(&[], Vec::as_slice)
    }
}

/// Each format gives content as a string or as a list of blocks.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// Serves on a free port until the runtime is dropped.
pub fn start(state: Shared) -> (SocketAddr, Runtime) {
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
    let address = listener.local_addr().unwrap();
    let routes = Router::new()
        .route("/v1/messages", post(answer::<Messages>))
        .route("/v1/responses", post(answer::<Responses>))
        .route("/v1beta/models/{method}", post(answer::<GenerateContent>))
        .layer(DefaultBodyLimit::disable())
        .with_state(state);
    runtime.spawn(axum::serve(listener, routes).into_future());
    (address, runtime)
}

async fn answer<F: Format>(State(state): State<Shared>, headers: HeaderMap, body: Bytes) -> Response {
    let at = Instant::now();
    let id = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos().to_string();
    let dialect = state.lock().dialect;
    let call = Call { headers, body: serde_json::from_slice(&body).expect("a request is JSON"), id, dialect };
    let step = if F::is_side_request(&call) {
        Step::say(SIDE_ANSWER)
    } else if !F::is_streamed(&call) {
        // The oldest Claude Code repeats a failed request without streaming. It must fail too, and use up no step.
        Step::fail(529)
    } else {
        let speaker = dialect.speaker.unwrap_or(F::speaker)(&call);
        let read = dialect.read.unwrap_or(|text| text);
        let conversation = F::conversation(&call).into_iter().map(|(role, text)| (role, read(text))).collect();
        let mut state = state.lock();
        let new = state.log.record(at, speaker.clone(), conversation);
        state.script.next(&speaker, &new)
    };
    match step.take().await {
        Ok(action) => stream(&F::events(&call, action)),
        Err(Failure::Status(status)) => failure(status),
        Err(Failure::UsageLimit(ends_at)) => usage_limit(ends_at),
    }
}

fn stream(events: &[Value]) -> Response {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    ([(CONTENT_TYPE, "text/event-stream")], events.iter().map(frame).collect::<String>()).into_response()
}

fn failure(status: u16) -> Response {
    let error = json!({"type": "error", "error": {"type": "scripted", "message": "The script says no"}});
    (StatusCode::from_u16(status).unwrap(), Json(error)).into_response()
}

/// Claude Code reads the headers, and Codex the body.
fn usage_limit(ends_at: u64) -> Response {
    let headers = [
        ("anthropic-ratelimit-unified-status", "rejected".to_owned()),
        ("anthropic-ratelimit-unified-representative-claim", "five_hour".to_owned()),
        ("anthropic-ratelimit-unified-reset", ends_at.to_string()),
    ];
    let error = json!({"type": "usage_limit_reached", "message": "The limit is reached", "resets_at": ends_at});
    (StatusCode::TOO_MANY_REQUESTS, headers, Json(json!({"type": "error", "error": error}))).into_response()
}
