//! What omp and pi have in common, since omp is a fork of pi: the RPC mode, the format of session files, and most of
//! what our extension does. That is `conversation.ts`, which each one's own script drives.

pub mod rpc;
mod transcripts;

pub use self::transcripts::SessionFiles;
use super::bridge;
use super::setup::{AboardCommand, Content};
use crate::harness::Harness;

/// The one file that the harness loads.
pub fn extension(own: &str, harness: &dyn Harness, aboard: &AboardCommand) -> Content {
    bridge::script(&[include_str!("conversation.ts"), own], harness, aboard)
}
