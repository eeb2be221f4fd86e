//! `--wait`, for what has no long poll: a device's work, or a lock that is held.

use std::time::{Duration, Instant};

use crate::api::Result;
use crate::model::backoff::Backoff;

const DEVICE_BACKOFF: Backoff = Backoff { first: Duration::from_millis(50), longest: Duration::from_secs(1) };
/// Each pause is used this often before it doubles, so the news is never late by much of the time already waited.
const POLLS_PER_DOUBLING: u32 = 8;

/// Sleeps before the next poll, after this many earlier ones.
pub fn pause(backoff: Backoff, polls: u32) {
    std::thread::sleep(backoff.after(1 + polls / POLLS_PER_DOUBLING));
}

/// Asks again, less and less often, until nothing is pending or the time is up. Either way it gives the latest answer.
pub fn poll<T>(
    first: T,
    timeout: Duration,
    is_pending: impl Fn(&T) -> bool,
    ask_again: impl Fn(T) -> Result<T>,
) -> Result<T> {
    let began = Instant::now();
    let mut latest = first;
    let mut polls = 0;
    while is_pending(&latest) && began.elapsed() < timeout {
        pause(DEVICE_BACKOFF, polls);
        polls += 1;
        latest = ask_again(latest)?;
    }
    Ok(latest)
}
