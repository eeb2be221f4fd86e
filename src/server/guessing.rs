//! The limit on wrong keys and codes.
//!
//! A whole office can share one address, so no failure of another's ever keeps a valid key out.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, RandomState};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use hashlink::LruCache;

use super::request::{self, Holder};
use super::{App, observe};
use crate::api::{Code, Error};
use crate::home;
use crate::service::access;
use crate::store::PersonId;

/// How many failures are allowed at once.
const BURST: u32 = 20;
/// After the burst, one more failure is allowed this often.
const FORGIVEN_AFTER: Duration = Duration::from_secs(3);
/// Entries in each table. The one that has been quiet the longest makes way.
const TABLE_CAPACITY: usize = 50_000;
/// The route that takes an invite with no credential. A header that it ignores must not buy a fresh allowance.
const ANONYMOUS_ROUTE: &str = "/v1/people";

/// The tables hold keyed hashes, so an entry has a fixed size and tells nothing of a secret.
pub struct Guesses {
    hasher: RandomState,
    /// For each allowance, when all its failures will have been forgiven.
    debts: Mutex<LruCache<u64, Instant>>,
    wrong_keys: Mutex<LruCache<u64, ()>>,
    /// Whose the credentials are that worked when last tried. That spares them a second check, and lets none of them in.
    working_keys: Mutex<LruCache<u64, Holder>>,
}

fn lock<T>(table: &Mutex<T>) -> MutexGuard<'_, T> {
    table.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Guesses {
    pub fn new() -> Guesses {
        let debts = LruCache::new(TABLE_CAPACITY).into();
        let wrong_keys = LruCache::new(TABLE_CAPACITY).into();
        let working_keys = LruCache::new(TABLE_CAPACITY).into();
        Guesses { hasher: RandomState::new(), debts, wrong_keys, working_keys }
    }

    pub fn holder_of(&self, bearer: &str) -> Option<Holder> {
        lock(&self.working_keys).get(&self.hasher.hash_one(bearer)).cloned()
    }

    /// After a revocation, so that the credential can no longer use up its person's quota.
    pub fn forget_working_keys(&self, of_people: &HashSet<PersonId>) {
        lock(&self.working_keys).retain(|_, holder| !of_people.contains(&holder.quota.person));
    }

    pub fn note_that_it_works(&self, bearer: &str, holder: Holder) {
        lock(&self.working_keys).insert(self.hasher.hash_one(bearer), holder);
    }

    /// How long until the allowance has a failure left. None if it has one now.
    fn wait(&self, allowance: impl Hash, now: Instant) -> Option<Duration> {
        let debt = lock(&self.debts).get(&self.hasher.hash_one(allowance))?.saturating_duration_since(now);
        debt.checked_sub(FORGIVEN_AFTER * (BURST - 1)).filter(|wait| !wait.is_zero())
    }

    fn count(&self, allowance: impl Hash, now: Instant) {
        let mut debts = lock(&self.debts);
        let id = self.hasher.hash_one(allowance);
        let paid_at = debts.get(&id).map_or(now, |paid_at| now.max(*paid_at));
        debts.insert(id, paid_at + FORGIVEN_AFTER);
    }

    /// A daemon that keeps trying its revoked token is not guessing. It has an allowance of its own, and uses up
    /// nobody else's.
    fn is_repeat(&self, network: IpAddr, bearer: &str) -> bool {
        lock(&self.wrong_keys).get(&self.hasher.hash_one((network, bearer))).is_some()
    }

    fn count_wrong_key(&self, network: IpAddr, bearer: &str, now: Instant) {
        lock(&self.working_keys).remove(&self.hasher.hash_one(bearer));
        self.count((network, bearer), now);
        if lock(&self.wrong_keys).insert(self.hasher.hash_one((network, bearer)), ()).is_none() {
            self.count(network, now);
        }
    }
}

/// One IPv6 host can pick any address of its /64.
fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

pub async fn limit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let Some(network) = app.proxies.client(&request).map(network) else {
        return next.run(request).await;
    };
    let guesses = &app.guesses;
    let route = observe::route(&request);
    let method = request.method().clone();
    let bearer = request::credential(&app, request.uri(), request.headers());
    // Wrong codes are counted for each caller and route, and wrong keys for the whole network.
    let code_allowance = (network, &method, &route, bearer.as_ref().filter(|_| route != ANONYMOUS_ROUTE));
    if let Some(wait) = guesses.wait(code_allowance, Instant::now()).filter(|_| app.is_team()) {
        return refusal("Too many wrong codes have come from this address.", wait);
    }
    if let Some(wait) = bearer.as_deref().and_then(|bearer| guesses.wait((network, bearer), Instant::now())) {
        return refusal("That key or token is not valid here, and has been tried too often.", wait);
    }
    if let Some(wait) = guesses.wait(network, Instant::now()).filter(|_| app.is_team())
        && let Some(bearer) = bearer.clone()
        && !guesses.is_repeat(network, &bearer)
    {
        // On a reader and before the body, so that a flood of guesses never reaches the queue of writes.
        let checked = app.read(move |tx| access::authenticate(tx, &bearer, home::now())).await;
        if checked.is_err_and(|error| error.code == Code::Unauthorized) {
            return refusal("Too many wrong keys have come from this address.", wait);
        }
    }
    let response = next.run(request).await;
    match (response.extensions().get(), &bearer) {
        (Some(Code::Unauthorized), Some(bearer)) => guesses.count_wrong_key(network, bearer, Instant::now()),
        (Some(Code::JoinCodeInvalid | Code::InviteInvalid), _) => guesses.count(code_allowance, Instant::now()),
        _ => {}
    }
    response
}

fn refusal(message: &str, wait: Duration) -> Response {
    let seconds = wait.as_secs() + 1;
    let error = Error::new(Code::RateLimited, message, format!("Check what you were given, and wait {seconds} s."));
    ([(header::RETRY_AFTER, seconds)], error).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_allowed_and_then_one_failure_for_each_wait() {
        let guesses = Guesses::new();
        let start = Instant::now();
        for _ in 0..BURST {
            assert_eq!(guesses.wait("a", start), None);
            guesses.count("a", start);
        }
        assert_eq!((guesses.wait("a", start), guesses.wait("b", start)), (Some(FORGIVEN_AFTER), None));
        let later = start + FORGIVEN_AFTER;
        assert_eq!(guesses.wait("a", later), None);
        guesses.count("a", later);
        assert_eq!(guesses.wait("a", later), Some(FORGIVEN_AFTER));
    }

    #[test]
    fn memory_is_bounded_however_many_addresses_there_are() {
        let guesses = Guesses::new();
        let now = Instant::now();
        for address in 0..TABLE_CAPACITY as u32 + 10 {
            guesses.count_wrong_key(address.to_be_bytes().into(), "wrong", now);
        }
        assert_eq!((lock(&guesses.debts).len(), lock(&guesses.wrong_keys).len()), (TABLE_CAPACITY, TABLE_CAPACITY));
    }
}
