//! Driving a harness with no terminal, over its own protocol. Each harness's folder has its [`Protocol`].

mod pipe;
mod session;

use std::time::{Duration, Instant};

use serde_json::Value;

pub(super) use self::pipe::JsonProcess;
pub use self::session::{HeadlessSession, TurnObserver, Wake};
use super::LaunchOptions;
use crate::api::Result;
use crate::home::Env;
use crate::home::process::Process;

/// Set for a harness that is driven this way. Whoever drives it hands it its messages, so our hooks tell nothing.
pub const VARIABLE: &str = "ABOARD_HEADLESS";

/// Starts the harness, and returns once its session has an id and takes a prompt. No model has been called by then.
pub type OpenHeadless = fn(&LaunchOptions, &Env) -> Result<RunningHarness>;

/// What happens in a turn of the main conversation.
pub enum Event {
    /// The turn has begun, in a harness that says `Taken` only once its model answers.
    Begun,
    /// The prompt is in the conversation.
    Taken,
    /// The model answered a request.
    Answered,
    /// The turn stands still until [`RunningHarness::answer`].
    Permission(Permission),
    /// With the model's last words.
    Completed(String),
    /// With the harness's reason.
    Failed(String),
}

pub struct Permission {
    /// The exact command, or else the tool and its input.
    pub action: String,
    /// The lines that refuse it and grant it, this once.
    pub(super) deny: Value,
    pub(super) allow: Value,
}

pub(super) enum Incoming {
    Nothing,
    Event(Event),
    /// A question that nobody here can answer, and the line that turns it down.
    Declined(Value),
}

pub(super) trait Protocol {
    /// The line that starts a turn. The text must reach the model as it is: no slash command, no `@file`.
    fn prompt(&mut self, text: &str) -> Value;

    fn hear(&mut self, line: &Value) -> Incoming;

    fn cost(&self) -> Option<f64> {
        None
    }
}

/// One session of a running harness. Dropping it ends the harness, and any turn with it.
pub struct RunningHarness {
    /// The harness's own id for the session.
    pub session: String,
    pipe: JsonProcess,
    protocol: Box<dyn Protocol>,
}

impl RunningHarness {
    pub(super) fn new(session: String, pipe: JsonProcess, protocol: impl Protocol + 'static) -> RunningHarness {
        RunningHarness { session, pipe, protocol: Box::new(protocol) }
    }

    /// Starts a turn. The one before must have completed or failed.
    pub fn send(&mut self, text: &str) -> Result<()> {
        self.pipe.send(&self.protocol.prompt(text))
    }

    /// None if nothing happened in this time. An error means that the harness has ended.
    pub fn next(&mut self, within: Duration) -> Result<Option<Event>> {
        let deadline = Instant::now() + within;
        while let Some(line) = self.pipe.receive(deadline)? {
            match self.protocol.hear(&line) {
                Incoming::Nothing => {}
                Incoming::Event(event) => return Ok(Some(event)),
                Incoming::Declined(refusal) => self.pipe.send(&refusal)?,
            }
        }
        Ok(None)
    }

    /// A harness that only loses its input goes on with its turn.
    fn cut_off(mut self) {
        self.pipe.terminate();
    }

    pub fn process(&self) -> Option<Process> {
        self.pipe.process()
    }

    /// What this run of the harness has cost so far, in US dollars, if it says.
    pub fn cost(&self) -> Option<f64> {
        self.protocol.cost()
    }

    pub fn answer(&mut self, permission: &Permission, is_allowed: bool) -> Result<()> {
        self.pipe.send(if is_allowed { &permission.allow } else { &permission.deny })
    }
}

/// A JSON string's text, and nothing for any other value.
pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The words of a model's answer, out of its content blocks.
pub(super) fn words(content: &Value) -> String {
    content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str()).collect()
}
