//! The daemon and the hooks, as real processes. The test plays the harness, so that it can pick the moment of a fault.

mod cost;
mod deadlines;
mod faults;
mod files;
mod form;
mod heaps;
mod processes;
pub mod session;
pub mod stalls;
