//! A caller of the HTTP API that shares no code with the product's own client.

use std::sync::Arc;

use serde_json::{Value, json};
use ureq::http::{Request, Response};
use ureq::tls::{Certificate, TlsConfig};

use super::Lines;
use crate::machine::{Machine, TIMEOUT};

pub const MESSAGES: &str = "/v1/boards/general/messages";

#[derive(Clone)]
pub struct Api {
    url: String,
    tls: TlsConfig,
    headers: Vec<(&'static str, String)>,
}

impl Api {
    /// The machine's person.
    pub fn person(machine: &Machine) -> Api {
        let has_test_key = machine.ok(&["keys"]).to_string().contains("\"test\"");
        let name = if has_test_key { format!("test-{}", fastrand::u32(..)) } else { "test".to_owned() };
        let key = machine.ok(&["keys", "create", &name]);
        Api::anonymous(machine).bearing(key["key"]["secret"].as_str().unwrap())
    }

    pub fn anonymous(machine: &Machine) -> Api {
        Api::at(machine.ok(&["status"])["server"]["url"].as_str().unwrap())
    }

    pub fn at(url: &str) -> Api {
        Api { url: url.to_owned(), tls: TlsConfig::default(), headers: Vec::new() }
    }

    /// Trusts the certificates that this authority has signed, and no others.
    pub fn trusting(self, authority_pem: &[u8]) -> Api {
        let tls = TlsConfig::builder().root_certs([Certificate::from_pem(authority_pem).unwrap()].into());
        #[expect(deprecated, reason = "the provider that the product uses")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        Api { tls: tls.unversioned_rustls_crypto_provider(ring).build(), ..self }
    }

    pub fn with(&self, header: &'static str, value: &str) -> Api {
        let mut api = self.clone();
        api.headers.retain(|(name, _)| *name != header);
        api.headers.push((header, value.to_owned()));
        api
    }

    pub fn bearing(&self, secret: &str) -> Api {
        self.with("Authorization", &format!("Bearer {secret}"))
    }

    /// One of this person's agents on `general`.
    pub fn agent(&self, name: &str) -> Api {
        let joined = self.ok("POST", &format!("/v1/boards/general/agents/{name}/tokens"), json!({}));
        self.bearing(joined["token"].as_str().unwrap())
    }

    pub fn open(&self, method: &str, path: &str, body: &[u8]) -> Response<ureq::Body> {
        self.try_open(method, path, body).unwrap()
    }

    fn try_open(&self, method: &str, path: &str, body: &[u8]) -> Result<Response<ureq::Body>, ureq::Error> {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).tls_config(self.tls.clone());
        let http: ureq::Agent = config.timeout_global(Some(2 * TIMEOUT)).build().into();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        http.run(request.body(body).unwrap())
    }

    /// None if no whole answer came.
    pub fn try_send(&self, method: &str, path: &str, body: &[u8]) -> Option<(u16, Value)> {
        let response = self.try_open(method, path, body).ok()?;
        Some((response.status().as_u16(), serde_json::from_reader(response.into_body().into_reader()).ok()?))
    }

    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> (u16, Value) {
        let response = self.open(method, path, body);
        (response.status().as_u16(), serde_json::from_reader(response.into_body().into_reader()).unwrap())
    }

    #[track_caller]
    pub fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let (status, answer) = self.send(method, path, body.as_bytes());
        assert_eq!(status, 200, "{method} {path}: {answer}");
        answer
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null)
    }

    #[track_caller]
    pub fn post(&self, message: Value) -> Value {
        self.ok("POST", MESSAGES, message)
    }

    /// The status and the code of a refusal, as `404 board_not_found`.
    #[track_caller]
    pub fn refused(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> String {
        let (status, answer) = self.send(method, path, body.as_ref());
        let field = |name: &str| answer["error"][name].as_str().filter(|text| !text.is_empty());
        assert!(field("message").and(field("hint")).is_some(), "{method} {path}: {status} {answer}");
        format!("{status} {}", field("code").unwrap())
    }

    /// The same person, in a browser that this key has logged in.
    #[track_caller]
    pub fn in_a_browser(&self) -> Api {
        let response = self.open("POST", "/v1/browser/session", b"{}");
        let cookie = response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
        let answer: Value = serde_json::from_reader(response.into_body().into_reader()).unwrap();
        let page = Api { headers: Vec::new(), ..self.clone() };
        page.with("Cookie", &cookie)
            .with("Aboard-Browser", answer["secret"].as_str().unwrap())
            .with("Origin", &self.url)
    }

    /// The event stream, once it is live.
    pub fn stream(&self) -> Lines {
        let lines = Lines::of(self.open("GET", "/v1/stream", b"").into_body().into_reader());
        lines.find("event: hello");
        lines
    }
}
