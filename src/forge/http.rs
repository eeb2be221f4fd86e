//! Requests to a forge: conditional, one at a time, and never while its rate limit has been reached.
//!
//! It knows no forge's paths or JSON, only the headers in which they differ.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use hashlink::LruCache;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use ureq::http::HeaderMap;

use super::{Forge, Kind, Problem, ProblemKind};
use crate::api::Code;
use crate::client::{self, Obstacle};
use crate::home::{self, Env, Home, files};
use crate::model::Time;
use crate::model::time::brief;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
/// How long GitHub asks a client to wait when its refusal names no time.
const DEFAULT_WAIT: Duration = Duration::from_mins(1);
const LONGEST_WAIT: Duration = Duration::from_hours(2);
const CACHED_ANSWERS: usize = 500;
/// Of all answers together. GitHub repeats two repositories in every workflow run, so one answer can be large.
const MAX_CACHED_BYTES: usize = 16 << 20;
/// How long a part of the API that was refused is not asked again. Each refusal counts against the rate limit.
const REFUSAL_MEMORY: Duration = Duration::from_mins(30);
/// With no token, the daemon leaves this many of each period's requests to commands.
const KEPT_FOR_COMMANDS: u32 = 12;
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Encodes text as one segment of a path.
pub fn segment(text: &str) -> String {
    utf8_percent_encode(text, SEGMENT).to_string()
}

#[derive(Clone)]
struct Answer {
    etag: Option<String>,
    body: Vec<u8>,
    has_next: bool,
}

/// The connections to forges, and the answers that they last gave.
pub struct Http {
    home: Home,
    env: Env,
    connections: HashMap<String, ureq::Agent>,
    /// By URL. Asking again for an answer that has not changed is free of GitHub's limit, if there is a token.
    answers: LruCache<String, Answer>,
    /// When each part of a project's API was refused.
    refused_at: HashMap<RefusedPart, Instant>,
    /// By host: when the requests made with no token will have been paid for, at a rate that can be kept up.
    paced_until: HashMap<String, Time>,
}

#[derive(PartialEq, Eq, Hash)]
struct RefusedPart {
    base: String,
    name: &'static str,
    token: Option<String>,
}

/// One forge's API.
pub struct Api<'a> {
    http: &'a mut Http,
    forge: &'a Forge,
    base: String,
}

/// Until when each host must be sent no request. It is a file, so that commands and the daemon all obey it.
type RateLimits = BTreeMap<String, Time>;

impl Http {
    pub fn new(home: &Home, env: &Env) -> Http {
        Http {
            home: home.clone(),
            env: env.clone(),
            connections: HashMap::new(),
            answers: LruCache::new(CACHED_ANSWERS),
            refused_at: HashMap::new(),
            paced_until: HashMap::new(),
        }
    }

    /// The API of one project, whose paths all start with `base`.
    pub fn api<'a>(&'a mut self, forge: &'a Forge, base: String) -> Api<'a> {
        Api { http: self, forge, base }
    }

    fn rate_limits(&self) -> RateLimits {
        files::read_json(&self.home.forge_rate_limits()).ok().flatten().unwrap_or_default()
    }

    /// For how much longer a host has asked to be left alone.
    fn rate_limit_left(&self, forge: &Forge) -> Option<Duration> {
        self.rate_limits()
            .get(&allowance_of(forge))
            .map(|until| until.since(home::now()))
            .filter(|left| !left.is_zero())
    }

    /// Whether a request that nobody is waiting for should be put off.
    pub fn should_rest(&self, forge: &Forge) -> bool {
        let is_paced = self.paced_until.get(&allowance_of(forge)).is_some_and(|until| *until > home::now());
        is_paced || self.rate_limit_left(forge).is_some()
    }

    /// Spreads the requests that are left over the time until the limit is reset.
    fn pace(&mut self, forge: &Forge, headers: &HeaderMap) {
        let Some((remaining, reset_at)) = limit_in(headers) else { return };
        let now = home::now();
        let period_left = reset_at.since(now).min(LONGEST_WAIT);
        let share = period_left / remaining.saturating_sub(KEPT_FOR_COMMANDS).max(1);
        let until = self.paced_until.entry(allowance_of(forge)).or_insert(now);
        *until = now + (until.since(now) + share).min(period_left);
    }

    fn keep(&mut self, url: String, answer: Answer) {
        self.answers.insert(url, answer);
        while self.answers.iter().map(|(_, answer)| answer.body.len()).sum::<usize>() > MAX_CACHED_BYTES {
            self.answers.remove_lru();
        }
    }
}

/// A host counts the requests that have a token apart from those that have none.
fn allowance_of(forge: &Forge) -> String {
    let host = forge.at.url.authority();
    if forge.token.is_some() { host.to_owned() } else { format!("{host} with no token") }
}

/// The board is not told the address of this machine's proxy.
fn unanswered(cause: &ureq::Error) -> Problem {
    let text = match Obstacle::behind(cause) {
        Some(obstacle) if obstacle.error.code == Code::CertificateRefused => {
            "The forge's certificate is refused. For a private authority, add the forge again with SSL_CERT_FILE set."
        }
        Some(_) => "The forge cannot be reached through this machine's proxy.",
        None if matches!(cause, ureq::Error::Timeout(_)) => "The forge did not answer in time.",
        None => "The forge cannot be reached.",
    };
    Problem::passing(text)
}

fn rate_limited(wait: Duration) -> Problem {
    Problem::passing(format!("The forge's rate limit was reached. It is asked again in {}.", brief(wait)))
}

fn number_in(headers: &HeaderMap, name: &str) -> Option<u32> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

/// How many requests are left, and when that is reset.
///
/// GitLab's headers are `RateLimit-…` and GitHub's `X-RateLimit-…`. Both give the reset in seconds since the epoch.
fn limit_in(headers: &HeaderMap) -> Option<(u32, Time)> {
    let limit = |name: &str| {
        number_in(headers, &format!("x-ratelimit-{name}")).or_else(|| number_in(headers, &format!("ratelimit-{name}")))
    };
    Some((limit("remaining")?, Time(i64::from(limit("reset")?) * 1000)))
}

/// How long an answer asks us to send nothing, if it does.
fn wait_asked_for(status: u16, headers: &HeaderMap, body: &[u8]) -> Option<Duration> {
    let used_up = limit_in(headers).filter(|(remaining, _)| *remaining == 0);
    let reset = used_up.map(|(_, at)| at.since(home::now()) + Duration::from_secs(1));
    let after = number_in(headers, "retry-after").filter(|_| status >= 400);
    let after = after.map(|seconds| Duration::from_secs(seconds.into()));
    let is_limited = status == 429 || (status == 403 && String::from_utf8_lossy(body).contains("rate limit"));
    after.or(reset).or(is_limited.then_some(DEFAULT_WAIT)).map(|wait| wait.min(LONGEST_WAIT))
}

impl Api<'_> {
    pub fn get<T: DeserializeOwned>(&mut self, path: &str) -> Result<T, Problem> {
        self.page(path).map(|(found, _)| found)
    }

    /// None if it is not there, as with a branch that was deleted.
    pub fn find<T: DeserializeOwned>(&mut self, path: &str) -> Result<Option<T>, Problem> {
        match self.get(path) {
            Ok(found) => Ok(Some(found)),
            Err(problem) if problem.kind == ProblemKind::Absent => Ok(None),
            Err(problem) => Err(problem),
        }
    }

    /// None if the token may not read this part of the API, or the forge has it turned off.
    pub fn if_allowed<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        let part = RefusedPart { base: self.base.clone(), name, token: self.forge.token.clone() };
        self.http.refused_at.retain(|_, at| at.elapsed() < REFUSAL_MEMORY);
        if self.http.refused_at.contains_key(&part) {
            return Ok(None);
        }
        match read(self) {
            Ok(found) => Ok(Some(found)),
            Err(problem) if problem.kind == ProblemKind::Forbidden => {
                self.http.refused_at.insert(part, Instant::now());
                Ok(None)
            }
            Err(problem) if problem.kind == ProblemKind::Absent => Ok(None),
            Err(problem) => Err(problem),
        }
    }

    pub fn has_token(&self) -> bool {
        self.forge.token.is_some()
    }

    /// Also says whether there is a next page.
    pub fn page<T: DeserializeOwned>(&mut self, path: &str) -> Result<(T, bool), Problem> {
        let answer = self.answer(format!("{}{path}", self.base))?;
        let unreadable = |_| Problem::lasting(format!("The answer is not that of {}'s API.", self.forge.kind));
        Ok((serde_json::from_slice(&answer.body).map_err(unreadable)?, answer.has_next))
    }

    fn answer(&mut self, url: String) -> Result<Answer, Problem> {
        if let Some(wait) = self.http.rate_limit_left(self.forge) {
            return Err(rate_limited(wait));
        }
        let cached = self.http.answers.get(&url).cloned();
        let (status, headers, body) = self.request(&url, cached.as_ref()).map_err(|cause| {
            tracing::warn!("{}: {cause}", self.forge.at.url);
            unanswered(&cause)
        })?;
        if !self.has_token() {
            self.http.pace(self.forge, &headers);
        }
        let wait = wait_asked_for(status, &headers, &body);
        if let Some(wait) = wait {
            let mut rate_limits = self.http.rate_limits();
            rate_limits.insert(allowance_of(self.forge), home::now() + wait);
            // If this cannot be saved, the forge only refuses the next request too.
            let _ = files::write_json(&self.http.home.forge_rate_limits(), &rate_limits);
        }
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        match (status, cached, wait) {
            (200, ..) => {
                let has_next = header("link").is_some_and(|links| links.contains("rel=\"next\""));
                let answer = Answer { etag: header("etag").map(String::from), body, has_next };
                if answer.etag.is_some() {
                    self.http.keep(url, answer.clone());
                }
                Ok(answer)
            }
            (304, Some(cached), _) => Ok(cached),
            (403 | 429, _, Some(wait)) => Err(rate_limited(wait)),
            // Following it could carry the token to another host, or into a project that was not added.
            (300..=399, ..) => Err(Problem::lasting("It has moved. Link its new address.")),
            (401, ..) => Err(Problem::lasting("The forge refuses the token. Give another with `aboard forge add`.")),
            (403, ..) => Err(Problem::new(ProblemKind::Forbidden, "The token may not read this.")),
            (404 | 422, ..) => Err(Problem::new(ProblemKind::Absent, "It is not there, or the token cannot see it.")),
            (500.., ..) => Err(Problem::passing(format!("The forge answered {status}."))),
            _ => Err(Problem::lasting(format!("The forge answered {status}."))),
        }
    }

    fn request(&mut self, url: &str, cached: Option<&Answer>) -> Result<(u16, HeaderMap, Vec<u8>), ureq::Error> {
        let at = &self.forge.at;
        let connection = self.http.connections.entry(format!("{} {:?}", at.url, at.ca_file));
        let mut request = connection.or_insert_with(|| client::connection(at, &self.http.env)).get(url);
        if self.forge.kind == Kind::GitHub {
            request =
                request.header("Accept", "application/vnd.github+json").header("X-GitHub-Api-Version", "2022-11-28");
        }
        if let Some(token) = &self.forge.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if let Some(etag) = cached.and_then(|cached| cached.etag.as_ref()) {
            request = request.header("If-None-Match", etag);
        }
        let (head, mut body) = request.config().timeout_global(Some(REQUEST_TIMEOUT)).build().call()?.into_parts();
        Ok((head.status.as_u16(), head.headers, body.read_to_vec()?))
    }
}
