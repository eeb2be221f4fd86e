//! `--wait`, for what a device does in its own time.

use std::time::{Duration, Instant};

use crate::api::Result;

/// Asks again, less and less often, until it is over or the time is up. Either way it gives the latest.
pub fn poll<T>(
    first: T,
    patience: Duration,
    goes_on: impl Fn(&T) -> bool,
    again: impl Fn(T) -> Result<T>,
) -> Result<T> {
    let (mut latest, began) = (first, Instant::now());
    while goes_on(&latest) && began.elapsed() < patience {
        std::thread::sleep((began.elapsed() / 10).clamp(Duration::from_millis(50), Duration::from_secs(1)));
        latest = again(latest)?;
    }
    Ok(latest)
}
