//! Waiting longer after each failure in a row.

use std::time::Duration;

/// A wait that doubles with each failure, up to a limit.
#[derive(Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    /// The wait after this many failures in a row. None and one both give the first wait.
    pub fn after(self, failures: u32) -> Duration {
        let doublings = failures.saturating_sub(1);
        self.first.saturating_mul(2u32.saturating_pow(doublings)).min(self.longest)
    }
}
