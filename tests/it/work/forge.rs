//! Stands in for GitLab and GitHub on loopback: their documented replies, with tags, paging and rate limits.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::http::{Response, header};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

pub const TOKEN: &str = "a_read_only_token";

#[derive(Clone)]
struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

#[derive(Default)]
struct State {
    replies: HashMap<String, Reply>,
    /// Each request's path and query, with the status that it got.
    log: Vec<(String, u16)>,
    /// Each request's path and query, with the body of each 200 that it got.
    served: Vec<(String, Value)>,
    /// If it answers with no token: how many more such requests it takes, and when that is reset.
    allowance: Option<(u32, i64)>,
}

pub struct Forge {
    pub url: String,
    state: Arc<Mutex<State>>,
    _server: Runtime,
}

fn answer(state: &mut State, request: &Request) -> Response<String> {
    let asked = request.uri().to_string();
    let header = |name| request.headers().get(name).and_then(|it| it.to_str().ok());
    let refusal =
        |status, message: &str| Reply { status, headers: Vec::new(), body: json!({"message": message}).to_string() };
    let has_token = header(header::AUTHORIZATION) == Some(&format!("Bearer {TOKEN}"));
    let allowance = state.allowance.as_mut().filter(|_| !has_token);
    let mut reply = match state.replies.get(&asked) {
        _ if matches!(allowance, Some((0, _))) => refusal(403, "API rate limit exceeded"),
        _ if !has_token && allowance.is_none() => refusal(401, "401 Unauthorized"),
        Some(reply) => reply.clone(),
        None => refusal(404, "404 Not Found"),
    };
    // With no token, GitHub counts a 304 like any other answer.
    if let Some((remaining, reset)) = allowance {
        *remaining = remaining.saturating_sub(1);
        reply.headers.push(("x-ratelimit-remaining", remaining.to_string()));
        reply.headers.push(("x-ratelimit-reset", reset.to_string()));
    }
    if reply.status == 200 {
        state.served.push((asked.clone(), serde_json::from_str(&reply.body).unwrap()));
    }
    let mut hasher = DefaultHasher::new();
    reply.body.hash(&mut hasher);
    let tag = format!("W/\"{:x}\"", hasher.finish());
    if reply.status == 200 && header(header::IF_NONE_MATCH) == Some(&tag) {
        reply.status = 304;
        reply.body = String::new();
    }
    state.log.push((asked, reply.status));
    let mut response = Response::builder().status(reply.status).header(header::ETAG, tag);
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    response.body(reply.body).unwrap()
}

impl Forge {
    pub fn start() -> Forge {
        let server = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = server.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let router =
            axum::Router::new().fallback(async move |request: Request| answer(&mut shared.lock().unwrap(), &request));
        server.spawn(async { axum::serve(listener, router).await });
        Forge { url, state, _server: server }
    }

    pub fn serve(&self, path: &str, body: Value) {
        self.reply(path, 200, &[], body);
    }

    pub fn reply(&self, path: &str, status: u16, headers: &[(&'static str, &str)], body: Value) {
        let headers = headers.iter().map(|(name, value)| (*name, value.to_string())).collect();
        self.state.lock().unwrap().replies.insert(path.to_owned(), Reply { status, headers, body: body.to_string() });
    }

    /// GitHub's lists: 100 to a page, and a `Link` to the next.
    pub fn serve_pages(&self, path: &str, field: &str, items: &[Value]) {
        let joint = if path.contains('?') { '&' } else { '?' };
        let page = |number: usize| format!("{path}{joint}per_page=100&page={number}");
        for number in 1..=items.len().div_ceil(100).max(1) {
            let part = &items[(number - 1) * 100..items.len().min(number * 100)];
            let next = page(number + 1);
            let link = format!("<{}{next}>; rel=\"next\"", self.url);
            let headers = if number * 100 < items.len() { vec![("link", &*link)] } else { Vec::new() };
            let mut body = json!({"total_count": items.len(), field: part});
            if field == "statuses" {
                // As GitHub says of a commit that has none.
                body["state"] = json!("pending");
            }
            self.reply(&page(number), 200, &headers, body);
        }
    }

    /// Lets this many requests be made with no token in the next hour.
    pub fn allow_without_token(&self, requests: u32) {
        self.state.lock().unwrap().allowance = Some((requests, jiff::Timestamp::now().as_second() + 3600));
    }

    pub fn served(&self) -> Vec<(String, Value)> {
        self.state.lock().unwrap().served.clone()
    }

    pub fn log(&self) -> Vec<(String, u16)> {
        self.state.lock().unwrap().log.clone()
    }
}
