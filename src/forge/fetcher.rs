//! Fetching one link, from whichever kind of forge it is on.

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

    /// Whether the forge's rate limit has been reached, or would be if links were refreshed as often as they are due.
    pub(super) fn should_rest(&self, forge: &Forge) -> bool {
        self.http.should_rest(forge)
    }
}
