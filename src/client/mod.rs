//! The blocking client of the public API.

mod devices;
mod routes;
mod stream;
mod transport;
mod work;

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Response};

pub use self::transport::connection;
use crate::api::{BORROWED_HEADER, Code, EPOCH_HEADER, Error, Failure, Me, Result};
use crate::home::credentials::{SeatRef, local};
use crate::home::running::Part;
use crate::home::servers::{Origin, TeamServer};
use crate::home::{self, Env, Home};
use crate::model::Name;

const RETRY_FOR: Duration = Duration::from_secs(10);
const GLANCE: Duration = Duration::from_secs(3);

/// One server, as this machine reaches it.
#[derive(Clone)]
pub struct Server {
    pub name: Name,
    home: Home,
    env: Env,
    /// None for the local server.
    origin: Option<Origin>,
    may_start: bool,
    http: ureq::Agent,
}

/// One caller on one server.
#[derive(Clone)]
pub struct Client {
    server: Server,
    bearer: String,
    epoch: Option<String>,
    is_borrowed: bool,
}

impl Server {
    /// With `may_start`, the local server is started whenever it is needed and not running.
    pub fn open(name: &Name, home: &Home, env: &Env, may_start: bool) -> Result<Server> {
        let unknown = || {
            Error::new(Code::ServerNotTrusted, format!("This machine knows no server called {name}."), "aboard servers")
        };
        let team = (*name != local()).then(|| home.team_server(name)?.ok_or_else(unknown)).transpose()?;
        Ok(Server { may_start, ..Server::at(name, team.as_ref(), home, env) })
    }

    /// Also for a team server that is being added.
    pub fn at(name: &Name, team: Option<&TeamServer>, home: &Home, env: &Env) -> Server {
        let (origin, http) = (team.map(|team| team.url.clone()), connection(team));
        Server { name: name.clone(), home: home.clone(), env: env.clone(), origin, may_start: false, http }
    }

    /// Asked before every request, so that a credential never goes to another program that has taken a local port.
    pub fn url(&self) -> Result<String> {
        if let Some(origin) = &self.origin {
            return Ok(origin.to_string());
        }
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
        let hint = self.origin.as_ref().map_or("aboard down && aboard up".into(), |url| format!("aboard login {url}"));
        let missing =
            || Error::new(Code::Unauthorized, format!("Your key for the {} server is missing.", self.name), hint);
        Ok(self.bearing(self.home.key(&self.name)?.ok_or_else(missing)?))
    }

    pub fn agent(&self, seat: &SeatRef) -> Result<Client> {
        let SeatRef { agent, board, .. } = seat;
        let message = format!("This machine has no token for @{agent} on {board}.");
        let missing = || Error::new(Code::Unauthorized, message, format!("aboard resume {agent} --board {board}"));
        Ok(self.bearing(self.home.token(seat)?.ok_or_else(missing)?))
    }

    /// Has the person's key make the agent a new token, and keeps it on this machine.
    pub fn renew_token(&self, seat: &SeatRef) -> Result<()> {
        self.home.save_token(seat, &self.person()?.create_token(&seat.board, &seat.agent)?.token)
    }

    /// An agent that was made on another machine has no token here, and one of the same name before it left a dead one.
    pub fn ensure_token(&self, seat: &SeatRef) -> Result<()> {
        self.agent(seat).and_then(|client| client.me()).map(drop).or_else(|_| self.renew_token(seat))
    }

    pub fn bearing(&self, bearer: String) -> Client {
        Client { server: self.clone(), bearer, epoch: None, is_borrowed: false }
    }
}

impl Client {
    /// The same caller, whose requests are refused once the database has another epoch.
    pub fn in_epoch(self, epoch: Option<String>) -> Client {
        Client { epoch, ..self }
    }

    /// The same agent, for a session that does not hold its seat.
    pub fn borrowed(self, is_borrowed: bool) -> Client {
        Client { is_borrowed, ..self }
    }

    /// The same caller, for whom a stopped server stays stopped.
    pub fn starting_nothing(self) -> Client {
        Client { server: Server { may_start: false, ..self.server }, ..self }
    }

    /// Who the caller is, asked once and briefly: for telling whether a server answers just now.
    pub fn glance(&self) -> Result<Me> {
        let request = self.request(&Method::GET, "/v1/me", "")?.body(()).map_err(Error::internal)?;
        let request = self.server.http.configure_request(request).timeout_global(Some(GLANCE)).build();
        match self.server.http.run(request).and_then(read_whole) {
            Ok((200, bytes)) => parse(&bytes),
            Ok((status, bytes)) => Err(refusal(status, &bytes)),
            Err(cause) => Err(unanswered(cause)?),
        }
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
                Ok((200..300, bytes)) => return parse(&bytes),
                Ok((status, bytes)) => match refusal(status, &bytes) {
                    // A proxy in front of a server that is restarting answers in a shape of its own.
                    error if (502..=504).contains(&status) => error,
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
        let request = self.epoch.iter().fold(request, |request, epoch| request.header(EPOCH_HEADER, epoch));
        let request = if self.is_borrowed { request.header(BORROWED_HEADER, "1") } else { request };
        let request = match &*self.bearer {
            "" => request,
            bearer => request.header("Authorization", format!("Bearer {bearer}")),
        };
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

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|cause| {
        let message = format!("The answer is not one that this aboard can read: {cause}.");
        Error::new(Code::ServerUnreachable, message, "Check the server's URL, and that both are up to date.")
    })
}

fn refusal(status: u16, body: &[u8]) -> Error {
    let not_ours = || Error::new(Code::ServerUnreachable, format!("The server answered {status}."), "aboard doctor");
    serde_json::from_slice(body).map_or_else(|_| not_ours(), |failure: Failure| failure.error)
}

/// The error to give if trying again does not help; or, as `Err`, one that it cannot help.
fn unanswered(cause: ureq::Error) -> Result<Error> {
    match cause {
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::PermissionDenied => Err(Error::sandboxed()),
        ureq::Error::Io(cause) if is_bad_certificate(&cause) => Err(Error::new(
            Code::CertificateRefused,
            format!("The server's certificate is refused: {cause}."),
            "If your team has its own authority, name its certificate in SSL_CERT_FILE and run `aboard login` again.",
        )),
        cause => {
            Ok(Error::new(Code::ServerUnreachable, format!("The server does not answer: {cause}."), "aboard doctor"))
        }
    }
}

fn is_bad_certificate(cause: &std::io::Error) -> bool {
    matches!(cause.get_ref().and_then(|inner| inner.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
}
