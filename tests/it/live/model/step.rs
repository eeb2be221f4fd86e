//! One answer of the model, and when it is given.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use tokio::sync::watch;

use crate::machine::until;

#[derive(Clone)]
pub struct Step {
    answer: Answer,
    delay: Duration,
    gate: Option<Gate>,
}

pub(super) type Answer = Result<Action, Failure>;

#[derive(Clone)]
pub(super) enum Failure {
    Status(u16),
    /// It ends at this Unix time.
    UsageLimit(u64),
}

#[derive(Clone)]
pub(super) enum Action {
    Say(String),
    Shell { command: String, escalated: bool },
    Subagent { prompt: String },
    Tool { name: String, arguments: Value },
}

impl Step {
    /// Ends the turn with this text.
    pub fn say(text: impl Into<String>) -> Self {
        Self::new(Ok(Action::Say(text.into())))
    }

    /// Runs a command through the harness's shell tool.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::new(Ok(Action::Shell { command: command.into(), escalated: false }))
    }

    /// Runs a command that Claude Code and Codex stop to ask the person about.
    pub fn needing_permission() -> Self {
        Self::new(Ok(Action::Shell { command: "mkdir -p permitted".to_owned(), escalated: true }))
    }

    pub fn subagent(prompt: impl Into<String>) -> Self {
        Self::new(Ok(Action::Subagent { prompt: prompt.into() }))
    }

    /// Calls one of aboard's MCP tools.
    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::new(Ok(Action::Tool { name: name.to_owned(), arguments }))
    }

    /// Fails the request with this HTTP status. Harnesses retry some: see `Kind::fatal_status`.
    pub fn fail(status: u16) -> Self {
        Self::new(Err(Failure::Status(status)))
    }

    /// Fails the request as a subscription's usage limit does.
    pub fn usage_limit(ends_in: Duration) -> Self {
        Self::new(Err(Failure::UsageLimit((SystemTime::UNIX_EPOCH.elapsed().unwrap() + ends_in).as_secs())))
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Leaves the request unanswered until the gate opens.
    pub fn behind(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub(super) async fn take(self) -> Answer {
        if let Some(gate) = &self.gate {
            gate.pass().await;
        }
        tokio::time::sleep(self.delay).await;
        self.answer
    }

    fn new(answer: Answer) -> Self {
        Self { answer, delay: Duration::ZERO, gate: None }
    }
}

/// Holds a request, so that a test can act while the model is thinking.
#[derive(Clone, Default)]
pub struct Gate {
    open: watch::Sender<bool>,
    reached: watch::Sender<bool>,
}

impl Gate {
    pub fn open(&self) {
        self.open.send_replace(true);
    }

    #[track_caller]
    pub fn wait_reached(&self) {
        until("a request to reach the gate", || *self.reached.borrow());
    }

    /// Whether the harness has hung up on the held request, as it does when interrupted.
    pub fn is_abandoned(&self) -> bool {
        *self.reached.borrow() && self.open.receiver_count() == 0
    }

    async fn pass(&self) {
        let mut open = self.open.subscribe();
        self.reached.send_replace(true);
        open.wait_for(|open| *open).await.expect("the gate outlives this wait");
    }
}
