//! This process's file descriptors: how many it may have, and which of them its children get.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// macOS calls the hard limit unlimited, and may still refuse a soft limit above this, its `OPEN_MAX`.
pub const PORTABLE_LIMIT: u64 = 10_240;

/// The descriptors that the daemon keeps from parked hooks, for its journal, its servers and short calls.
pub const RESERVE: u64 = 24;

/// The number of files that this process may have open.
pub fn limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Raises the limit on open files as near to `wanted` as the system allows. Many start with only 256 or 1,024.
pub fn raise_limit(wanted: u64) {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let allowed = wanted.min(maximum.unwrap_or(PORTABLE_LIMIT));
    for candidate in [allowed, allowed.min(PORTABLE_LIMIT)] {
        if candidate <= limit() || setrlimit(Resource::Nofile, Rlimit { current: Some(candidate), maximum }).is_ok() {
            return;
        }
    }
}

/// Keeps every inherited descriptor but the standard three from the programs that this process starts.
///
/// Such programs may run for days, and would hold their starter's `flock` or keep its pipe from ending for all that
/// time.
pub fn withhold_from_children() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}
