//! Fetching one link, from whichever kind of forge it is on.

use std::time::Duration;

use super::http::Http;
use super::{Fetched, Forge, Kind, Subject, github, gitlab};
use crate::home::{Env, Home};

/// Keep it between fetches, since it holds the connections and the cached answers.
pub struct Fetcher {
    http: Http,
}

impl Fetcher {
    pub fn new(home: &Home, env: &Env) -> Fetcher {
        Fetcher { http: Http::new(home, env) }
    }

    pub fn fetch(&mut self, forge: &Forge, subject: &Subject) -> Fetched {
        Fetched(match forge.kind {
            Kind::GitLab => gitlab::observe(&mut self.http.api(forge, gitlab::api_base(forge, subject)), subject),
            Kind::GitHub => github::observe(&mut self.http.api(forge, github::api_base(forge, subject)), subject),
        })
    }

    /// For how much longer the forge has asked to be sent no request.
    pub(super) fn rate_limit_left(&self, forge: &Forge) -> Option<Duration> {
        self.http.rate_limit_left(forge)
    }
}
