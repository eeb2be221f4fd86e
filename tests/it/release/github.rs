//! Stands in for GitHub's releases API on loopback. As there, a download is a redirect.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Body;
use axum::extract::Request;
use axum::http::{Response, header};
use serde_json::json;
use tokio::runtime::Runtime;

pub const LATEST: &str = "/repos/acme/aboard/releases/latest";

#[derive(Default)]
pub struct State {
    /// The status and body for each path. Any other is a 404.
    pub replies: HashMap<String, (u16, Vec<u8>)>,
    pub asked: Vec<String>,
    /// Requests get no answer.
    pub is_stalled: bool,
}

pub struct GitHub {
    pub origin: String,
    state: Arc<Mutex<State>>,
    _server: Runtime,
}

/// None for no answer.
fn answer(state: &mut State, request: &Request) -> Option<Response<Body>> {
    let path = request.uri().path();
    state.asked.push(path.to_owned());
    let (status, body) = match state.replies.get(path) {
        _ if !request.headers().contains_key(header::USER_AGENT) => (403, Vec::new()),
        Some(reply) => reply.clone(),
        None if path.starts_with("/download/") => (302, Vec::new()),
        None => (404, br#"{"message":"Not Found"}"#.to_vec()),
    };
    let response = Response::builder().status(status).header(header::LOCATION, path.replace("/download/", "/files/"));
    (!state.is_stalled).then(|| response.body(body.into()).unwrap())
}

impl GitHub {
    pub fn start() -> GitHub {
        let server = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = server.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let router = axum::Router::new().fallback(async move |request: Request| {
            let response = answer(&mut shared.lock().unwrap(), &request);
            match response {
                Some(response) => response,
                None => std::future::pending().await,
            }
        });
        server.spawn(async { axum::serve(listener, router).await });
        GitHub { origin, state, _server: server }
    }

    pub fn repository(&self) -> String {
        format!("{}/repos/acme/aboard", self.origin)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Makes the files of a folder the latest release.
    pub fn publish(&self, tag: &str, folder: &Path) {
        let mut state = self.state();
        let mut assets = Vec::new();
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            state.replies.insert(format!("/files/{name}"), (200, fs::read(entry.path()).unwrap()));
            let url = format!("{}/download/{name}", self.origin);
            assets.push(json!({"id": assets.len(), "name": name, "state": "uploaded", "browser_download_url": url}));
        }
        let release = json!({"tag_name": tag, "name": null, "draft": false, "prerelease": false, "assets": assets});
        state.replies.insert(LATEST.to_owned(), (200, release.to_string().into()));
    }
}
