//! A receiver's URL. Whoever knows it can read or send its notifications, so nothing here ever puts it into words.

use std::io::ErrorKind;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use ureq::RequestBuilder;
use ureq::http::Response;

use crate::api::{Code, Error, Result};
use crate::client::{self, Obstacle};
use crate::home::Env;
use crate::home::servers::{Origin, TeamServer};
use crate::model::url::WebUrl;

const MAX_BYTES: usize = 4000;
const SEND_TIMEOUT: Duration = Duration::from_secs(10);

/// It has neither `Debug` nor `Display`, so that it cannot slip into a log or an error.
#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    at: TeamServer,
    /// `name:password`, as it stood before the host.
    login: Option<String>,
    pub(super) path: String,
    /// With its `?`, or empty.
    query: String,
}

impl PartialEq for Address {
    fn eq(&self, other: &Address) -> bool {
        self.at.url == other.at.url && self.path == other.path && self.query == other.query
    }
}

impl Address {
    /// Reads a URL as it is pasted. With no scheme it is HTTPS.
    pub fn parse(text: &str, env: &Env) -> Result<Address> {
        let invalid = || {
            let hint = "Give `desktop`, or a URL such as https://ntfy.sh/TOPIC.";
            Error::new(Code::InvalidRequest, "That is not the address of a receiver.", hint)
        };
        let text = text.trim_start_matches('\u{feff}').trim().trim_start_matches('<').trim_end_matches('>');
        // A bare word is more likely a misspelt `desktop` than a host.
        if text.len() > MAX_BYTES || !text.contains('/') || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(invalid());
        }
        let (scheme, rest) = text.split_once("://").unwrap_or(("https", text));
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let login = authority.rsplit_once('@').map(|(login, _host)| login);
        let without_login = &rest[login.map_or(0, |login| login.len() + 1)..];
        let url = WebUrl::parse_server(&format!("{scheme}://{without_login}")).map_err(|_| invalid())?;
        if !url.is_https && !url.is_loopback() {
            let message = "A receiver's address is a secret, and is never sent over plain HTTP to another machine.";
            return Err(Error::new(Code::InsecureUrl, message, "Use its https:// address."));
        }
        let sent = url.rest.split('#').next().unwrap_or_default();
        let (path, query) = sent.split_at(sent.find('?').unwrap_or(sent.len()));
        let address = Address {
            at: TeamServer::at(Origin::parse(&url.origin()).map_err(|_| invalid())?, env),
            login: login.map(String::from),
            path: format!("/{}", path.strip_prefix('/').unwrap_or(path)),
            query: query.to_owned(),
        };
        address.url_of(&address.path).parse::<ureq::http::Uri>().map_err(|_| invalid())?;
        Ok(address)
    }

    pub(super) fn host(&self) -> &str {
        self.at.url.authority()
    }

    /// Another path on the same host, with no credential.
    pub(super) fn public_url_of(&self, path: &str) -> String {
        format!("{}{path}", self.at.url)
    }

    fn url_of(&self, path: &str) -> String {
        self.public_url_of(path) + &self.query
    }

    /// The library would send a login in the URL with its `%` escapes still in it.
    fn with_login<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let Some(login) = &self.login else { return request };
        let mut decoded: Vec<u8> = percent_decode_str(login).collect();
        if !login.contains(':') {
            decoded.push(b':');
        }
        request.header("Authorization", format!("Basic {}", BASE64_STANDARD.encode(decoded)))
    }

    /// Posts JSON to a path on this host. The error is a sentence that holds nothing of the address.
    pub(super) fn post(&self, env: &Env, path: &str, body: &impl Serialize) -> Result<(), String> {
        let body = serde_json::to_vec(body).map_err(|cause| cause.to_string())?;
        let request = client::connection(&self.at, env).post(self.url_of(path)).content_type("application/json");
        accepted(self.with_login(request).config().timeout_global(Some(SEND_TIMEOUT)).build().send(&body[..])).map(drop)
    }

    /// Opens an answer that goes on for as long as the host is never silent for `silence`.
    pub(super) fn stream(
        &self,
        env: &Env,
        path: &str,
        parameter: (&str, &str),
        silence: Duration,
    ) -> Result<ureq::Body, String> {
        let request = client::connection(&self.at, env).get(self.url_of(path)).query(parameter.0, parameter.1);
        accepted(self.with_login(request).config().timeout_per_read(Some(silence)).build().call())
    }
}

/// Neither the library's words nor the host's are passed on, since both may quote the URL.
fn accepted(answer: Result<Response<ureq::Body>, ureq::Error>) -> Result<ureq::Body, String> {
    if let Some(Obstacle { error, .. }) = answer.as_ref().err().and_then(Obstacle::behind) {
        let is_of_proxy = error.code != Code::CertificateRefused;
        return Err(if is_of_proxy { error.message } else { "Its certificate is not trusted here.".to_owned() });
    }
    let why = match answer {
        Ok(response) if response.status().is_success() => return Ok(response.into_body()),
        Ok(response) if response.status().is_redirection() => "It answers with a redirect, which is never followed.",
        Ok(response) => return Err(format!("It answers {}.", response.status())),
        Err(ureq::Error::Timeout(_)) => "It does not answer in time.",
        Err(ureq::Error::HostNotFound) => "Its host cannot be found.",
        Err(ureq::Error::Io(cause)) if cause.kind() == ErrorKind::ConnectionRefused => "It refuses connections.",
        Err(_) => "It cannot be reached.",
    };
    Err(why.to_owned())
}
