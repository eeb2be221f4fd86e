//! The writes that wait, and the order in which they are taken.
//!
//! Each write waits in a lane. The lanes take turns, a few writes at a time, so a board that is flooded delays only
//! itself. One lane is never with two writers at once: on PostgreSQL the second would only wait for the first one's lock.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::job::Job;
use crate::api::{Code, Error};
use crate::model::Name;
use crate::model::id::PersonId;

const MAX_QUEUED: usize = 4096;
/// For a board's lane. Any other has one, since a report of presence or a part of a history is much work already.
const JOBS_IN_A_TURN: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Lane {
    Board(Name),
    /// What a person asks for that is about no one board.
    Person(PersonId),
    /// What the server does by itself, or for somebody who has no credential.
    Server,
}

#[derive(Default)]
pub struct JobQueue {
    state: Mutex<State>,
    lane_is_ready: Condvar,
}

#[derive(Default)]
struct State {
    /// Each lane that has jobs waiting, or is with a writer.
    lanes: HashMap<Lane, VecDeque<Box<dyn Job>>>,
    /// The lanes that no writer has, in the order of their turns.
    ready: VecDeque<Lane>,
    queued: usize,
    is_closed: bool,
}

/// Jobs that a writer has taken. No other writer gets their lanes until this is dropped.
pub struct Turn<'a> {
    pub jobs: Vec<Box<dyn Job>>,
    lanes: Vec<Lane>,
    queue: &'a JobQueue,
}

impl JobQueue {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Never waits: a job that does not fit fails at once.
    pub fn push(&self, lane: Lane, job: Box<dyn Job>) {
        let mut state = self.state();
        if state.queued >= MAX_QUEUED || state.is_closed {
            drop(state);
            let error = Error::new(Code::Overloaded, "The server has too many writes queued.", "Try again shortly.");
            return job.finish(Err(error));
        }
        state.queued += 1;
        match state.lanes.entry(lane.clone()) {
            Entry::Occupied(mut known) => known.get_mut().push_back(job),
            Entry::Vacant(new) => {
                new.insert([job].into());
                state.ready.push_back(lane);
                drop(state);
                self.lane_is_ready.notify_one();
            }
        }
    }

    /// Takes lanes until it has `enough` jobs. The turn is empty if none came in time, and None once the queue has closed.
    pub fn take(&self, enough: usize, timeout: Duration) -> Option<Turn<'_>> {
        let must_wait = |state: &mut State| state.ready.is_empty() && !state.is_closed;
        let waited = self.lane_is_ready.wait_timeout_while(self.state(), timeout, must_wait);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if state.ready.is_empty() && state.is_closed {
            return None;
        }
        let mut jobs = Vec::new();
        let mut lanes = Vec::new();
        while jobs.len() < enough
            && let Some(lane) = state.ready.pop_front()
        {
            let waiting = state.lanes.entry(lane.clone()).or_default();
            let most = if matches!(lane, Lane::Board(_)) { JOBS_IN_A_TURN } else { 1 };
            jobs.extend(waiting.drain(..waiting.len().min(most)));
            lanes.push(lane);
        }
        state.queued -= jobs.len();
        Some(Turn { jobs, lanes, queue: self })
    }

    /// Fails every waiting job, so that their clients need not each wait to find out the same thing.
    pub fn refuse_all(&self, error: &Error) {
        let mut state = self.state();
        state.queued = 0;
        let refused: Vec<Box<dyn Job>> = state.lanes.values_mut().flat_map(std::mem::take).collect();
        drop(state);
        for job in refused {
            job.finish(Err(error.clone()));
        }
    }

    /// The jobs that are already queued are still handed out.
    pub fn close(&self) {
        self.state().is_closed = true;
        self.lane_is_ready.notify_all();
    }
}

impl Drop for Turn<'_> {
    /// Wakes no other writer, since this one is about to take its next turn.
    fn drop(&mut self) {
        let mut state = self.queue.state();
        for lane in self.lanes.drain(..) {
            if state.lanes.get(&lane).is_some_and(|waiting| !waiting.is_empty()) {
                state.ready.push_back(lane);
            } else {
                state.lanes.remove(&lane);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::job;

    #[test]
    fn a_flooded_lane_has_one_writer_and_lets_the_others_go_between_its_turns() {
        let queue = JobQueue::default();
        let push = |board| queue.push(Lane::Board(Name::fixed(board)), job::new(|_| Ok(()), drop));
        let take = || queue.take(1, Duration::ZERO).unwrap();
        for _ in 0..100 {
            push("flooded");
        }
        let first = take();
        assert_eq!((first.jobs.len(), take().jobs.len()), (JOBS_IN_A_TURN, 0));
        push("quiet");
        drop(first);
        let sizes = [(); 3].map(|()| take().jobs.len());
        assert_eq!(sizes, [1, JOBS_IN_A_TURN, JOBS_IN_A_TURN]);
    }
}
