//! The blocking client of the public API.

mod deadline;
mod devices;
mod routes;
mod stream;
mod transport;
mod work;

use std::io::ErrorKind;
use std::sync::mpsc::Sender;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, Response};

use self::deadline::Deadline;
pub use self::transport::connection;
use crate::api::{BORROWED_HEADER, Code, EPOCH_HEADER, Error, Failure, Me, Result};
use crate::home::credentials::{SeatRef, local};
use crate::home::instance_lock::{Announcement, PUT_BACK_WITHIN};
use crate::home::process::wait_until;
use crate::home::running::BackgroundProcess;
use crate::home::servers::{Origin, TeamServer};
use crate::home::{self, Env, Home};
use crate::model::Name;

const GLANCE: Duration = Duration::from_secs(3);
/// Common proxies refuse a longer request line, and a much longer one cannot be sent at all.
const LONGEST_PATH: usize = 8000;

/// How a process responds to a request that needs no work of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Answers,
    Refuses,
    Silent,
}

/// One server, as this machine reaches it.
#[derive(Clone)]
pub struct Server {
    pub name: Name,
    home: Home,
    env: Env,
    /// None for the local server.
    origin: Option<Origin>,
    may_start: bool,
    /// The caller is the daemon, which must not begin a deleted home afresh by starting a server in it.
    needs_existing_home: bool,
    /// Called when a request is taking long, to tell whoever waits for it.
    mention_delay: Option<fn(&Name)>,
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

    /// For the daemon. It starts the local server too, unless the home has been deleted.
    pub fn open_in_background(name: &Name, home: &Home, env: &Env) -> Result<Server> {
        Ok(Server { needs_existing_home: true, ..Server::open(name, home, env, true)? })
    }

    /// Also for a team server that is being added.
    pub fn at(name: &Name, team: Option<&TeamServer>, home: &Home, env: &Env) -> Server {
        let (origin, http) = (team.map(|team| team.url.clone()), connection(team));
        Server {
            name: name.clone(),
            home: home.clone(),
            env: env.clone(),
            origin,
            may_start: false,
            needs_existing_home: false,
            mention_delay: None,
            http,
        }
    }

    pub fn mentioning_delays(self, mention: fn(&Name)) -> Server {
        Server { mention_delay: Some(mention), ..self }
    }

    fn ask_briefly(&self, path: &str) -> Result<Result<(u16, Vec<u8>), ureq::Error>> {
        let request = self.http.get(self.url()? + path).config().timeout_global(Some(GLANCE));
        Ok(request.max_idle_age(Duration::ZERO).build().call().and_then(read_whole))
    }

    /// It asks for a path that no route has, so a server that is only busy with its database still answers.
    pub fn liveness(&self) -> Liveness {
        match self.ask_briefly("/v1/") {
            Ok(Ok(_)) => Liveness::Answers,
            // A sandbox that hides the server is no reason to take it for dead.
            Ok(Err(ureq::Error::Io(cause))) if cause.kind() == ErrorKind::PermissionDenied => Liveness::Answers,
            Ok(Err(ureq::Error::Timeout(_))) => Liveness::Silent,
            _ => Liveness::Refuses,
        }
    }

    /// Whether the server can use its database just now.
    pub fn check_health(&self) -> Result<()> {
        match self.ask_briefly("/healthz")? {
            Ok((200, _)) => Ok(()),
            Ok((status, bytes)) => Err(refusal(status, &bytes)),
            Err(cause) => Err(unanswered(cause)?),
        }
    }

    /// Kills a local server that is alive and answers nothing. The next request starts another.
    fn kill_if_stuck(&self) {
        if self.origin.is_none()
            && self.may_start
            && let Some(running) = BackgroundProcess::Server.running(&self.home)
            && self.liveness() == Liveness::Silent
        {
            home::log::append_error(&self.home.server_log(), "the server does not answer, so it is replaced");
            let _ = BackgroundProcess::Server.kill(&self.home, running.process);
        }
    }

    /// Asked before every request, so that a credential never goes to another program that has taken a local port.
    pub fn url(&self) -> Result<String> {
        if let Some(origin) = &self.origin {
            return Ok(origin.to_string());
        }
        let running = if self.may_start {
            BackgroundProcess::Server.up_to_date(&self.home, &self.env).map_or_else(|| self.start_local(), Ok)?
        } else {
            let stopped = || Error::new(Code::ServerUnreachable, "The local server is not running.", "aboard up");
            BackgroundProcess::Server.running(&self.home).ok_or_else(stopped)?
        };
        Ok(format!("http://{}", running.address))
    }

    fn start_local(&self) -> Result<Announcement> {
        if self.needs_existing_home && !self.home.data.exists() && !self.home.has_credentials() {
            return Err(Error::new(Code::ServerUnreachable, "The local server's home was deleted.", "aboard up"));
        }
        let _mention = self.mention_if_slow(Duration::ZERO);
        BackgroundProcess::Server.ensure(&self.home, &self.env)
    }

    /// Dropping the result says that the wait is over.
    fn mention_if_slow(&self, expected: Duration) -> Option<Sender<()>> {
        let name = self.name.clone();
        self.mention_delay.map(|mention| deadline::when_overdue(expected, move || mention(&name)))
    }

    pub fn person(&self) -> Result<Client> {
        // The local server writes its person's key as it starts.
        self.url()?;
        let hint = self.origin.as_ref().map_or("aboard down && aboard up".into(), |url| format!("aboard login {url}"));
        let missing =
            || Error::new(Code::Unauthorized, format!("Your key for the {} server is missing.", self.name), hint);
        let mut key = self.home.key(&self.name)?;
        if key.is_none() && self.origin.is_none() {
            // It also puts back a key that was deleted.
            wait_until(PUT_BACK_WITHIN, || !matches!(self.home.key(&self.name), Ok(None)));
            key = self.home.key(&self.name)?;
        }
        Ok(self.with_credential(key.ok_or_else(missing)?))
    }

    pub fn agent(&self, seat: &SeatRef) -> Result<Client> {
        let SeatRef { agent, board, .. } = seat;
        let message = format!("This machine has no token for @{agent} on {board}.");
        let missing = || Error::new(Code::Unauthorized, message, format!("aboard resume {agent} --board {board}"));
        Ok(self.with_credential(self.home.token(seat)?.ok_or_else(missing)?))
    }

    /// As `agent`, but a token whose file has been deleted is first made anew.
    pub fn agent_with_token(&self, seat: &SeatRef) -> Result<Client> {
        if self.home.token(seat)?.is_none()
            && let Err(error) = self.renew_token(seat)
            && error.code.may_retry()
        {
            return Err(error);
        }
        self.agent(seat)
    }

    /// Has the person's key make the agent a new token, and keeps it on this machine.
    pub fn renew_token(&self, seat: &SeatRef) -> Result<()> {
        self.home.save_token(seat, &self.person()?.create_token(&seat.board, &seat.agent)?.token)
    }

    /// An agent that was made on another machine has no token here, and one of the same name before it left a dead one.
    pub fn ensure_token(&self, seat: &SeatRef) -> Result<()> {
        self.agent(seat).and_then(|client| client.me()).map(drop).or_else(|_| self.renew_token(seat))
    }

    pub fn with_credential(&self, bearer: String) -> Client {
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
    pub fn me_without_retry(&self) -> Result<Me> {
        let request = self.request(&Method::GET, "/v1/me", "")?.body(()).map_err(Error::internal)?;
        let request = self.server.http.configure_request(request).timeout_global(Some(GLANCE)).build();
        match self.server.http.run(request).and_then(read_whole) {
            Ok((200, bytes)) => parse(&bytes),
            Ok((status, bytes)) => Err(refusal(status, &bytes)),
            Err(cause) => Err(unanswered(cause)?),
        }
    }

    fn get<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> Result<T> {
        self.exchange(Method::GET, &with_query(path, query)?, Vec::new(), None)
    }

    fn write<T: DeserializeOwned>(&self, method: Method, path: &str, body: &impl Serialize) -> Result<T> {
        self.exchange(method, path, serde_json::to_vec(body).map_err(Error::internal)?, None)
    }

    fn long_poll<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize, wait: Option<u32>) -> Result<T> {
        self.exchange(Method::POST, path, serde_json::to_vec(body).map_err(Error::internal)?, wait)
    }

    /// A request that gets no answer is sent again with the same key, so it takes effect once.
    ///
    /// `wait` is the seconds for which the request asks the server to hold it.
    fn exchange<T: DeserializeOwned>(&self, method: Method, path: &str, body: Vec<u8>, wait: Option<u32>) -> Result<T> {
        let key = home::nonce();
        let held_for = Duration::from_secs(wait.unwrap_or(0).into());
        let mut deadline = Deadline::new(held_for, body.len());
        let _mention = self.server.mention_if_slow(held_for);
        loop {
            let request = self.request(&method, path, &key)?.body(&body[..]).map_err(Error::internal)?;
            let silence = deadline.silence();
            let answer = self.send(request, &deadline);
            let has_timed_out = matches!(answer, Err(ureq::Error::Timeout(_)));
            let cause = match answer {
                Ok((200..300, bytes)) => return parse(&bytes),
                Ok((status, bytes)) => match refusal(status, &bytes) {
                    // A proxy in front of a server that is restarting answers in a shape of its own.
                    error if (502..=504).contains(&status) => error,
                    error => return Err(error),
                },
                Err(cause) => unanswered(cause)?,
            };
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
        self.server.http.run(request.build()).and_then(read_whole)
    }

    fn request(&self, method: &Method, path: &str, key: &str) -> Result<ureq::http::request::Builder> {
        if path.len() > LONGEST_PATH {
            let message = format!("What was asked for takes {} bytes, and the most is {LONGEST_PATH}.", path.len());
            return Err(Error::new(Code::RequestTooLarge, message, "Shorten it."));
        }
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
        ureq::Error::Timeout(_) => {
            Ok(Error::new(Code::ServerUnreachable, "The server does not answer in time.", "aboard doctor"))
        }
        cause => {
            Ok(Error::new(Code::ServerUnreachable, format!("The server does not answer: {cause}."), "aboard doctor"))
        }
    }
}

fn is_bad_certificate(cause: &std::io::Error) -> bool {
    matches!(cause.get_ref().and_then(|inner| inner.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
}
