//! Tests against the real harnesses, each in a terminal and talking to a scripted model. They assert on what the
//! model was sent.

pub mod agent;
pub mod harness;
pub mod long_command;
pub mod model;
pub mod process;
pub mod terminal;
pub mod tools;

mod conversation;
mod drivers;
mod setup;
