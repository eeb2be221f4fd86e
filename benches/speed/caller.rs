//! A caller of the API that keeps its connection, as a daemon does.

use std::io::{BufRead, BufReader};

use serde_json::Value;
use ureq::http::Request;

use crate::machine::TIMEOUT;

pub struct Caller {
    url: String,
    http: ureq::Agent,
}

impl Caller {
    pub fn new(url: &str) -> Caller {
        assert!(url.starts_with("http://127.0.0.1:"), "load goes only to loopback");
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let config = config.input_buffer_size(16 * 1024).output_buffer_size(16 * 1024);
        Caller { url: url.to_owned(), http: config.timeout_per_read(Some(TIMEOUT)).build().into() }
    }

    fn open(&self, bearer: &str, method: &str, path: &str, body: &str) -> ureq::Body {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = request.header("Authorization", format!("Bearer {bearer}"));
        let request = request.header("Idempotency-Key", format!("{:032x}", fastrand::u128(..)));
        let (head, mut body) = self.http.run(request.body(body).unwrap()).unwrap().into_parts();
        assert!(head.status == 200, "{method} {path}: {:?}", body.read_to_string());
        body
    }

    pub fn call(&self, bearer: &str, method: &str, path: &str, body: Value) -> Value {
        serde_json::from_slice(&self.open(bearer, method, path, &body.to_string()).read_to_vec().unwrap()).unwrap()
    }

    /// The lines of the event stream, once it is live.
    pub fn stream(&self, bearer: &str) -> impl Iterator<Item = String> + Send + use<> {
        let body = self.open(bearer, "GET", "/v1/stream", "").into_reader();
        let mut lines = BufReader::new(body).lines().map_while(Result::ok);
        assert_eq!(lines.next().as_deref(), Some("event: hello"));
        lines
    }
}
