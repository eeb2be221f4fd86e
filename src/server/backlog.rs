//! The updates that wait for one stream's reader.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use tokio::sync::Notify;

use super::quota::{Counted, Quota};

/// A reader that falls this far behind is dropped, and fetches what it missed when it comes back.
const MAX_BYTES: usize = 2 << 20;
/// While all of a person's streams together are this far behind, each may be only [`MAX_BYTES_WHEN_CROWDED`].
const CROWDED_BYTES: usize = 32 << 20;
const MAX_BYTES_WHEN_CROWDED: usize = 16 * 1024;

#[derive(Default)]
pub struct Backlog {
    state: Mutex<State>,
    has_changed: Notify,
}

#[derive(Default)]
struct State {
    frames: VecDeque<(Bytes, Counted)>,
    bytes: usize,
    is_ended: bool,
}

impl Backlog {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// False if the reader is too far behind. The backlog is then emptied, and must be ended.
    pub fn push(&self, frame: &Bytes, quota: &Quota) -> bool {
        let limit = if quota.backlog.sum() < CROWDED_BYTES { MAX_BYTES } else { MAX_BYTES_WHEN_CROWDED };
        let mut state = self.state();
        if state.bytes >= limit {
            *state = State::default();
            return false;
        }
        state.bytes += frame.len();
        state.frames.push_back((frame.clone(), quota.backlog.add(frame.len())));
        drop(state);
        self.has_changed.notify_one();
        true
    }

    /// The reader still gets what is queued.
    pub fn end(&self) {
        self.state().is_ended = true;
        self.has_changed.notify_one();
    }

    /// Waits for a frame. None once the stream has ended.
    pub async fn next(&self) -> Option<Bytes> {
        loop {
            {
                let mut state = self.state();
                if let Some((frame, _)) = state.frames.pop_front() {
                    state.bytes -= frame.len();
                    return Some(frame);
                }
                if state.is_ended {
                    return None;
                }
            }
            self.has_changed.notified().await;
        }
    }

    /// Waits for any frame, and drops all that are queued. False once the stream has ended.
    pub async fn wait_for_news(&self) -> bool {
        let has_news = self.next().await.is_some();
        let mut state = self.state();
        state.frames.clear();
        state.bytes = 0;
        has_news
    }
}
