//! The blocking client of the public API. Commands and the daemon reach a board's data through it alone.
//!
//! It knows nothing of the server's insides, of harnesses, or of how an answer is shown.
//!
//! A [`Server`] is one server as this machine reaches it, and a [`Client`] is one credential on that server. `routes`,
//! `work`, `devices` and `stream` give the client a method for each route. All but the stream go through
//! `Client::exchange`, which sends a request again until it is answered or its `Deadline` has passed. `handshake`
//! deals with a server that is older than this program.
//!
//! Every request that leaves this machine, also to a forge or a receiver, goes by [`connection`].

mod answer;
mod credentials;
mod deadline;
mod devices;
mod handshake;
mod overdue;
mod proxy;
#[cfg(test)]
mod proxy_test;
mod routes;
mod secure;
mod server;
mod stream;
mod transport;
mod work;

use std::time::Duration;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use ureq::http::{Method, Request};

use self::answer::{is_gateway_failure, parse, read_whole, refusal, unanswered};
use self::deadline::{BRIEF_TIMEOUT, Deadline};
pub use self::overdue::MENTION_DELAY_AFTER;
pub use self::server::{Liveness, Server};
pub use self::transport::{Obstacle, connection};
use crate::api::{BORROWED_HEADER, Code, EPOCH_HEADER, Error, FEATURES_HEADER, Feature, Me, OUR_FEATURES, Result};
use crate::home;
use crate::model::chain::sha256;

/// Common proxies refuse a longer request line, and a much longer one cannot be sent at all.
const LONGEST_PATH: usize = 8000;

/// One caller on one server.
#[derive(Clone)]
pub struct Client {
    server: Server,
    bearer: String,
    epoch: Option<String>,
    /// The value of [`BORROWED_HEADER`].
    borrower: Option<String>,
}

impl Client {
    /// The same caller, whose requests are refused once the database has another epoch.
    pub fn in_epoch(self, epoch: Option<String>) -> Client {
        Client { epoch, ..self }
    }

    /// The same agent, for a session that does not hold its seat. Not every session has a name.
    pub fn borrowed_by(self, session: Option<String>) -> Client {
        Client { borrower: Some(session.map_or_else(|| "1".to_owned(), sha256)), ..self }
    }

    /// The same caller, for whom a stopped server stays stopped.
    pub fn starting_nothing(mut self) -> Client {
        self.server.may_start = false;
        self
    }

    /// Who the caller is, asked once and briefly: for telling whether a server answers just now.
    pub fn me_without_retry(&self) -> Result<Me> {
        let request = self.request(&Method::GET, "/v1/me", "")?.body(()).map_err(Error::internal)?;
        let request = self.server.http.configure_request(request).timeout_global(Some(BRIEF_TIMEOUT)).build();
        match self.server.http.run(request).and_then(read_whole) {
            Ok((200, bytes)) => parse(&bytes),
            Ok((status, bytes)) => Err(refusal(status, &bytes)),
            Err(cause) => Err(unanswered(cause)?),
        }
    }

    /// Call this before a request that needs something which the first release lacks. An older server might otherwise
    /// ignore a part of the request, and carry out the rest.
    fn require(&self, feature: Feature) -> Result<()> {
        if !self.server.features.has(feature) {
            // The server has not answered yet, or may have been upgraded since it did. Any answer lists its features.
            self.get::<IgnoredAny>("/healthz", &())?;
        }
        if self.server.features.has(feature) {
            return Ok(());
        }
        Err(handshake::too_old(&self.server.name, feature.ability()))
    }

    fn get<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> Result<T> {
        self.exchange(Method::GET, &with_query(path, query)?, Vec::new(), None)
    }

    fn write<T: DeserializeOwned>(&self, method: Method, path: &str, body: &impl Serialize) -> Result<T> {
        self.exchange(method, path, handshake::json_without_nulls(body)?, None)
    }

    fn long_poll<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize, wait: Option<u32>) -> Result<T> {
        self.exchange(Method::POST, path, handshake::json_without_nulls(body)?, wait)
    }

    /// A request that gets no answer is sent again with the same key, so it takes effect once.
    ///
    /// `wait` is the seconds for which the request asks the server to hold it.
    fn exchange<T: DeserializeOwned>(&self, method: Method, path: &str, body: Vec<u8>, wait: Option<u32>) -> Result<T> {
        let key = home::nonce();
        let held_for = Duration::from_secs(wait.unwrap_or(0).into());
        let mut deadline = Deadline::new(held_for, body.len());
        let mention = self.server.mention_if_slow(held_for);
        // The daemon has deadlines of its own, and mentions nothing.
        let is_for_a_command = mention.is_some();
        loop {
            let request = self.request(&method, path, &key)?.body(&body[..]).map_err(Error::internal)?;
            let silence = deadline.silence();
            let answer = self.send(request, &deadline);
            let has_timed_out = matches!(answer, Err(ureq::Error::Timeout(_)));
            let cause = match answer {
                Ok((200..300, bytes)) => return parse(&bytes),
                Ok((status, bytes)) => match refusal(status, &bytes) {
                    // A proxy in front of a server that is restarting answers in a shape of its own.
                    error if is_gateway_failure(status) => error,
                    error => return Err(handshake::explain_refusal(&self.server.name, error)),
                },
                Err(cause) => unanswered(cause)?,
            };
            if cause.code == Code::DatabaseBusy && is_for_a_command {
                deadline.note_busy_database();
            }
            match deadline.after_failure(has_timed_out.then_some(silence)) {
                Some(_) if has_timed_out => self.server.kill_if_stuck(),
                Some(pause) => std::thread::sleep(pause),
                None if has_timed_out && method != Method::GET => {
                    let hint = "The server may yet carry it out, so look before you repeat it. See: aboard doctor";
                    return Err(Error { hint: hint.into(), ..cause });
                }
                None => return Err(cause),
            }
        }
    }

    fn send(&self, request: Request<&[u8]>, deadline: &Deadline) -> Result<(u16, Vec<u8>), ureq::Error> {
        let silence = Some(deadline.silence());
        let mut request = self.server.http.configure_request(request);
        request = request.timeout_connect(silence).timeout_per_write(silence);
        request = request.timeout_per_read(Some(deadline.silence_before_answer()));
        // A limit on looking a name up costs a thread, and the local server has no name.
        if self.server.origin.is_some() {
            request = request.timeout_resolve(silence);
        }
        if deadline.needs_new_connection() {
            request = request.max_idle_age(Duration::ZERO);
        }
        let response = self.server.http.run(request.build())?;
        self.server.features.note(response.headers());
        read_whole(response)
    }

    fn request(&self, method: &Method, path: &str, key: &str) -> Result<ureq::http::request::Builder> {
        if path.len() > LONGEST_PATH {
            let message = format!("What was asked for takes {} bytes, and the most is {LONGEST_PATH}.", path.len());
            return Err(Error::new(Code::RequestTooLarge, message, "Shorten it."));
        }
        let url = self.server.url()? + path;
        let mut request = Request::builder().method(method).uri(url).header(FEATURES_HEADER, OUR_FEATURES);
        if let Some(epoch) = &self.epoch {
            request = request.header(EPOCH_HEADER, epoch);
        }
        if let Some(borrower) = &self.borrower {
            request = request.header(BORROWED_HEADER, borrower);
        }
        if !self.bearer.is_empty() {
            request = request.header("Authorization", format!("Bearer {}", self.bearer));
        }
        if method != Method::GET {
            request = request.header("Content-Type", "application/json").header("Idempotency-Key", key);
        }
        Ok(request)
    }
}

fn with_query(path: &str, query: &impl Serialize) -> Result<String> {
    let query = serde_urlencoded::to_string(query).map_err(Error::internal)?;
    Ok(if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") })
}
