//! A webhook on loopback, which keeps what it is sent.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::machine::until;

/// The part of the address that must be seen nowhere.
pub const SECRET: &str = "s3cret-path";

#[derive(Default)]
struct State {
    taken: Vec<Value>,
    is_down: bool,
    refusals: usize,
    login: Option<String>,
}

pub struct Receiver {
    pub url: String,
    state: Arc<Mutex<State>>,
    _server: Runtime,
}

impl Receiver {
    pub fn start() -> Receiver {
        let server = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = server.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/hooks/{SECRET}?key=1", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let router = axum::Router::new().fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
            let mut state = shared.lock().unwrap();
            state.login = headers.get("authorization").map(|value| value.to_str().unwrap().to_owned());
            if state.is_down || uri != *format!("/hooks/{SECRET}?key=1") {
                state.refusals += 1;
                // Real ones quote the address too.
                return (StatusCode::SERVICE_UNAVAILABLE, format!("{uri} is not available"));
            }
            state.taken.push(serde_json::from_str(&body).unwrap());
            (StatusCode::OK, "ok".to_owned())
        });
        server.spawn(async { axum::serve(listener, router).await });
        Receiver { url, state, _server: server }
    }

    pub fn set_down(&self, is_down: bool) {
        self.state.lock().unwrap().is_down = is_down;
    }

    /// The last request's header `Authorization`.
    pub fn login(&self) -> Option<String> {
        self.state.lock().unwrap().login.clone()
    }

    pub fn refusals(&self) -> usize {
        self.state.lock().unwrap().refusals
    }

    /// All that it has taken, once something in that holds `needle`.
    #[track_caller]
    pub fn taken_up_to(&self, needle: &str) -> Vec<Value> {
        until(&format!("a notification with {needle:?}"), || {
            let taken = self.state.lock().unwrap().taken.clone();
            taken.iter().any(|body| body.to_string().contains(needle)).then_some(taken)
        })
    }
}
