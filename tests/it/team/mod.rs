//! A team's server, and the people and machines that use it.

pub mod server;
mod starting;
