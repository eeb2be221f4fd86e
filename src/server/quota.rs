//! What one person may have of the server at once, with all their agents and devices. Each replica counts its own.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::sync::Semaphore;

use super::{App, request};
use crate::api::{Code, Error, Result};
use crate::store::PersonId;

/// Requests that wait for mail or for work count too.
const MAX_STREAMS: usize = 500;
const MAX_IN_FLIGHT_BYTES: usize = 64 << 20;
/// A write counts for at least this, so that one person's cannot fill the store's queue. A smaller answer is not counted,
/// since the system takes all of it at once.
pub const SMALLEST_COUNTED: usize = 64 * 1024;

/// A sum of amounts, each of which counts for as long as its [`Counted`] is kept.
#[derive(Default)]
pub struct Tally(Arc<AtomicUsize>);

pub struct Counted {
    sum: Arc<AtomicUsize>,
    amount: usize,
}

impl Tally {
    pub fn add(&self, amount: usize) -> Counted {
        self.0.fetch_add(amount, Ordering::Relaxed);
        Counted { sum: self.0.clone(), amount }
    }

    pub fn sum(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.sum.fetch_sub(self.amount, Ordering::Relaxed);
    }
}

pub struct Quota {
    pub person: PersonId,
    /// The bytes of writes that are not yet done, and of answers that are not yet sent.
    pub in_flight: Tally,
    /// The bytes of updates that the person's streams have yet to take.
    pub backlog: Tally,
    /// A permit for each read that may run at once.
    pub reads: Arc<Semaphore>,
    streams: Tally,
}

impl Quota {
    pub fn check_in_flight(&self) -> Result<()> {
        if self.in_flight.sum() >= MAX_IN_FLIGHT_BYTES {
            let message = "You and your agents have too many requests under way, or answers that are not being read.";
            return Err(Error::new(Code::Overloaded, message, "Send fewer at once, and read each answer."));
        }
        Ok(())
    }

    pub fn open_stream(&self) -> Result<Counted> {
        let counted = self.streams.add(1);
        if self.streams.sum() > MAX_STREAMS {
            let message =
                format!("One person, with their agents, may have {MAX_STREAMS} streams and waiting requests.");
            return Err(Error::new(
                Code::TooManyStreams,
                message,
                "Close some. A person's stream covers all their boards.",
            ));
        }
        Ok(counted)
    }
}

pub struct Quotas {
    reads_at_once: usize,
    of_people: Mutex<HashMap<PersonId, Arc<Quota>>>,
}

impl Quotas {
    pub fn new(reads_at_once: usize) -> Quotas {
        Quotas { reads_at_once, of_people: Mutex::default() }
    }

    pub fn of(&self, person: PersonId) -> Arc<Quota> {
        let new = || Quota {
            person,
            in_flight: Tally::default(),
            backlog: Tally::default(),
            reads: Arc::new(Semaphore::new(self.reads_at_once)),
            streams: Tally::default(),
        };
        let mut of_people = self.of_people.lock().unwrap_or_else(PoisonError::into_inner);
        of_people.entry(person).or_insert_with(|| Arc::new(new())).clone()
    }
}

/// Bytes that count until the last of them has been written to the socket.
struct CountedBytes {
    bytes: Bytes,
    _counted: Counted,
}

impl AsRef<[u8]> for CountedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Counts each large answer that is made in one piece. A stream, and a page that is sent in parts, count themselves.
pub async fn count_answer(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let bearer = request::credential(&app, request.uri(), request.headers());
    let response = next.run(request).await;
    let is_large = response.body().size_hint().exact().is_some_and(|size| size > SMALLEST_COUNTED as u64);
    let Some(holder) = bearer.filter(|_| is_large).and_then(|bearer| app.guesses.holder_of(&bearer)) else {
        return response;
    };
    let (parts, body) = response.into_parts();
    match axum::body::to_bytes(body, usize::MAX).await {
        Ok(bytes) => {
            let _counted = holder.quota.in_flight.add(bytes.len());
            Response::from_parts(parts, Body::from(Bytes::from_owner(CountedBytes { bytes, _counted })))
        }
        Err(cause) => Error::internal(cause).into_response(),
    }
}
