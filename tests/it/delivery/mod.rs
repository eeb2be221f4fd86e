//! The daemon and the hooks, as real processes. The test plays the harness, so that it can pick the moment of a fault.

mod cost;
mod faults;
mod form;
mod heaps;
pub mod session;
pub mod stalls;
