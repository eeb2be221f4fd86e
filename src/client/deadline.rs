//! How long a request may take, and when to stop sending it again.
//!
//! What is limited is silence and not the total time, so a large page that arrives slowly is never cut off.

use std::time::{Duration, Instant};

use crate::model::backoff::Backoff;

/// For a request that is sent once, only to see whether the server answers just now.
pub const BRIEF_TIMEOUT: Duration = Duration::from_secs(3);
/// Between attempts that are refused at once, as while a server restarts.
const RETRY_PAUSE: Backoff = Backoff { first: Duration::from_millis(5), longest: Duration::from_millis(500) };
/// The first attempt ends after this much silence. Its connection may be dead, as after a change of network.
const FIRST_SILENCE: Duration = Duration::from_secs(5);
/// A server that is silent is given up on after this long in all.
const GIVE_UP_ON_SILENCE: Duration = Duration::from_secs(17);
/// A server that refuses connections, or says that it cannot serve just now, is given up on after this long.
const GIVE_UP_ON_REFUSALS: Duration = Duration::from_secs(10);
/// A command waits this long for a database that another program holds, as a restore does.
const GIVE_UP_ON_BUSY_DATABASE: Duration = Duration::from_mins(10);
/// The system accepts a whole upload at once, so the time that it takes to leave looks like the server's silence.
const SLOWEST_UPLOAD_BYTES_PER_SECOND: f64 = 16_384.0;

/// The time that is left to one request, over all its attempts.
pub struct Deadline {
    /// How long the request asks the server to hold it, if it is a long poll.
    held_for: Duration,
    shortest_silence: Duration,
    began: Instant,
    failing_since: Option<Instant>,
    has_timed_out: bool,
    refusals: u32,
}

impl Deadline {
    pub fn new(held_for: Duration, body_bytes: usize) -> Deadline {
        let upload = Duration::from_secs_f64(body_bytes as f64 / SLOWEST_UPLOAD_BYTES_PER_SECOND);
        Deadline {
            held_for,
            shortest_silence: FIRST_SILENCE + upload,
            began: Instant::now(),
            failing_since: None,
            has_timed_out: false,
            refusals: 0,
        }
    }

    fn failing_for(&self) -> Duration {
        self.failing_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// How long the next attempt may make no progress. After one timeout it gets all that is left, in case the server
    /// is only slow.
    pub fn silence(&self) -> Duration {
        let left = GIVE_UP_ON_SILENCE.saturating_sub(self.failing_for());
        if self.has_timed_out { left.max(self.shortest_silence) } else { self.shortest_silence }
    }

    pub fn silence_before_answer(&self) -> Duration {
        self.held_for + self.silence()
    }

    /// When one connection has gone silent, the others in the pool have too.
    pub fn needs_new_connection(&self) -> bool {
        self.has_timed_out
    }

    /// The server is well, and is itself waiting. So the time that other failures may take starts again.
    pub fn note_busy_database(&mut self) {
        if self.began.elapsed() < GIVE_UP_ON_BUSY_DATABASE {
            self.failing_since = None;
        }
    }

    /// Notes that an attempt failed, after `silent_for` if it timed out. Gives the pause before the next, or None.
    pub fn after_failure(&mut self, silent_for: Option<Duration>) -> Option<Duration> {
        let now = Instant::now();
        let silence_began = now.checked_sub(silent_for.unwrap_or_default()).unwrap_or(now);
        self.failing_since.get_or_insert(silence_began);
        self.has_timed_out |= silent_for.is_some();
        let failing_for = self.failing_for();
        if silent_for.is_some() {
            let has_time_for_another = failing_for + FIRST_SILENCE < GIVE_UP_ON_SILENCE;
            return has_time_for_another.then_some(Duration::ZERO);
        }
        self.refusals += 1;
        (failing_for <= GIVE_UP_ON_REFUSALS).then_some(RETRY_PAUSE.after(self.refusals))
    }
}
