//! A team's server, and the people and machines that use it.

mod guessing;
mod running;
pub mod server;
mod starting;
