//! One driver for every agent that speaks the Agent Client Protocol, version 1.
//!
//! The protocol starts a session of the client's own and cannot reach an open terminal, so this gives a harness only
//! the capability of being driven headless. A harness's folder says how to start it, in an [`Agent`]. A person says the
//! same of any other in their configuration, which [`configured`] reads.

pub mod configured;
mod opening;
mod session_file;
mod turn;

use std::rc::Rc;

pub use self::session_file::{VARIABLE, driven_session};
use super::headless::OpenHeadless;

/// How one harness is started as an agent of the protocol.
#[derive(Clone)]
pub struct Agent {
    pub harness: &'static str,
    pub arguments: Vec<String>,
    /// Whether it takes `--model`. If not, its model is chosen among the options that its session offers.
    pub has_model_flag: bool,
    /// Whether a prompt is known to stay in the conversation when the model call for it fails. The protocol leaves that
    /// open, so any other agent is given such a prompt's mail again, marked.
    pub keeps_failed_prompt: bool,
    /// Whether it sends its own notices as the model's words, each starting with its level, as in "Error: …". A turn whose
    /// model call has failed then ends as if all were well.
    pub speaks_for_its_model: bool,
}

impl Agent {
    /// One of which no more is known than the protocol says.
    pub fn new(harness: &'static str, arguments: &[&str]) -> Agent {
        let arguments = arguments.iter().map(|argument| (*argument).to_owned()).collect();
        Agent { harness, arguments, has_model_flag: false, keeps_failed_prompt: false, speaks_for_its_model: false }
    }

    pub fn driver(self) -> OpenHeadless {
        Rc::new(move |options, env| opening::open(&self, options, env))
    }
}
