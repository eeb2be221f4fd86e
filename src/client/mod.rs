//! The blocking client of the public API.

mod routes;
mod stream;

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Response};

use crate::api::{Code, Error, Failure, LONGEST_WAIT_SECONDS, Result};
use crate::home::credentials::{SeatRef, local};
use crate::home::running::Part;
use crate::home::{self, Env, Home};
use crate::model::Name;

const RETRY_FOR: Duration = Duration::from_secs(10);
const ANSWER_WITHIN: Duration = Duration::from_secs(LONGEST_WAIT_SECONDS as u64 + 15);

/// One server, as this machine reaches it.
#[derive(Clone)]
pub struct Server {
    pub name: Name,
    home: Home,
    env: Env,
    may_start: bool,
    http: ureq::Agent,
}

/// One caller on one server.
#[derive(Clone)]
pub struct Client {
    server: Server,
    bearer: String,
}

impl Server {
    /// With `may_start`, the local server is started whenever it is needed and not running.
    pub fn open(name: &Name, home: &Home, env: &Env, may_start: bool) -> Result<Server> {
        if *name != local() {
            let message = format!("This machine knows no server called {name}.");
            return Err(Error::new(Code::ServerNotTrusted, message, "Leave out --server to use the local one."));
        }
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .max_redirects(0)
            .user_agent(concat!("aboard/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(5)))
            .timeout_per_write(Some(ANSWER_WITHIN))
            .timeout_per_read(Some(ANSWER_WITHIN));
        Ok(Server { name: name.clone(), home: home.clone(), env: env.clone(), may_start, http: config.build().into() })
    }

    /// Asked before every request, so that a credential never goes to another program that has taken the port.
    pub fn url(&self) -> Result<String> {
        let running = if self.may_start {
            Part::Server.ensure(&self.home, &self.env)?
        } else {
            let stopped = || Error::new(Code::ServerUnreachable, "The local server is not running.", "aboard up");
            Part::Server.running(&self.home).ok_or_else(stopped)?
        };
        Ok(format!("http://{}", running.address))
    }

    pub fn person(&self) -> Result<Client> {
        // The local server writes its person's key as it starts.
        self.url()?;
        let missing =
            || Error::new(Code::Unauthorized, "Your key for the local server is missing.", "aboard down && aboard up");
        Ok(self.bearing(self.home.key(&self.name)?.ok_or_else(missing)?))
    }

    pub fn agent(&self, seat: &SeatRef) -> Result<Client> {
        let SeatRef { agent, board, .. } = seat;
        let message = format!("This machine has no token for @{agent} on {board}.");
        let missing = || Error::new(Code::Unauthorized, message, format!("aboard resume {agent} --board {board}"));
        Ok(self.bearing(self.home.token(seat)?.ok_or_else(missing)?))
    }

    fn bearing(&self, bearer: String) -> Client {
        Client { server: self.clone(), bearer }
    }
}

impl Client {
    /// The same caller, for whom a stopped server stays stopped.
    pub fn starting_nothing(self) -> Client {
        Client { server: Server { may_start: false, ..self.server }, ..self }
    }

    fn get<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> Result<T> {
        self.exchange(Method::GET, &with_query(path, query)?, Vec::new())
    }

    fn write<T: DeserializeOwned>(&self, method: Method, path: &str, body: &impl Serialize) -> Result<T> {
        self.exchange(method, path, serde_json::to_vec(body).map_err(Error::internal)?)
    }

    /// A request that gets no answer is sent again with the same key, so it takes effect once.
    fn exchange<T: DeserializeOwned>(&self, method: Method, path: &str, body: Vec<u8>) -> Result<T> {
        let key = home::nonce();
        let mut first_failure = None;
        loop {
            let request = self.request(&method, path, &key)?.body(&body[..]).map_err(Error::internal)?;
            let cause = match self.server.http.run(request).and_then(read_whole) {
                Ok((200..300, bytes)) => return serde_json::from_slice(&bytes).map_err(Error::internal),
                Ok((status, bytes)) => match refusal(status, &bytes) {
                    error if error.code == Code::Overloaded => error,
                    error => return Err(error),
                },
                Err(cause) => unanswered(cause)?,
            };
            let failing_for = first_failure.get_or_insert_with(Instant::now).elapsed();
            if failing_for > RETRY_FOR {
                return Err(cause);
            }
            std::thread::sleep((failing_for / 2).clamp(Duration::from_millis(5), Duration::from_millis(500)));
        }
    }

    fn request(&self, method: &Method, path: &str, key: &str) -> Result<ureq::http::request::Builder> {
        let request = Request::builder().method(method).uri(self.server.url()? + path);
        let request = request.header("Authorization", format!("Bearer {}", self.bearer));
        Ok(match *method {
            Method::GET => request,
            _ => request.header("Content-Type", "application/json").header("Idempotency-Key", key),
        })
    }
}

fn with_query(path: &str, query: &impl Serialize) -> Result<String> {
    let query = serde_urlencoded::to_string(query).map_err(Error::internal)?;
    Ok(if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") })
}

fn read_whole(response: Response<ureq::Body>) -> Result<(u16, Vec<u8>), ureq::Error> {
    Ok((response.status().as_u16(), response.into_body().into_with_config().read_to_vec()?))
}

fn refusal(status: u16, body: &[u8]) -> Error {
    let not_ours = || Error::new(Code::ServerUnreachable, format!("The server answered {status}."), "aboard doctor");
    serde_json::from_slice(body).map_or_else(|_| not_ours(), |failure: Failure| failure.error)
}

/// The error to give if trying again does not help; or, as `Err`, one that it cannot help.
fn unanswered(cause: ureq::Error) -> Result<Error> {
    match cause {
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::PermissionDenied => Err(Error::sandboxed()),
        cause => {
            Ok(Error::new(Code::ServerUnreachable, format!("The server does not answer: {cause}."), "aboard doctor"))
        }
    }
}
