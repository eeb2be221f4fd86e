//! One run of a headless harness, in terms that are the same for every harness.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::process::{ANSWER_TIMEOUT, JsonProcess};
use crate::api::{Result, Verdict};
use crate::harness::relay;
use crate::home::process::Process;

/// A harness that has said nothing for this long is taken to have finished.
const SILENCE: Duration = Duration::from_millis(300);
/// How long a harness that has been asked to cancel its turn has to do so.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

/// What happens in a turn of the main conversation.
pub enum Event {
    /// The turn has begun, in a harness that reports `PromptTaken` only once its model answers.
    TurnStarted,
    /// The prompt is in the conversation.
    PromptTaken,
    /// The model answered a request.
    Answered,
    /// The turn stands still until [`RunningHarness::answer`].
    Permission(Permission),
    /// The turn is over, with the model's final reply.
    Completed(String),
    /// The turn is over, with the harness's reason.
    Failed(String),
}

/// A permission prompt.
pub struct Permission {
    pub tool: String,
    /// The exact command, or else the tool and its input.
    pub action: String,
    /// The line that refuses the action.
    pub(in crate::harness) deny: Value,
    /// The line that allows the action, this once.
    pub(in crate::harness) allow: Value,
    /// Where in `deny` the model is told why, as a JSON pointer. None if the harness takes no reason.
    pub(in crate::harness) reason_at: Option<&'static str>,
}

impl Permission {
    /// The line that gives the harness this answer.
    pub(in crate::harness) fn answer(&self, verdict: &Verdict) -> Value {
        if verdict.allow {
            return self.allow.clone();
        }
        let mut line = self.deny.clone();
        if let Some(reason) = self.reason_at.and_then(|pointer| line.pointer_mut(pointer)) {
            *reason = relay::denial(verdict).into();
        }
        line
    }

    /// The `action` for a shell command. Other tools' actions are a name and then JSON, and the board view draws those
    /// as file writes and edits. So a command that begins the same way is named as one, and cannot pass for them.
    pub(in crate::harness) fn action_of_command(command: String) -> String {
        let looks_like_a_tools = command.split_once(' ').is_some_and(|(_, rest)| rest.starts_with(['{', '[']));
        if looks_like_a_tools { format!("Bash {command}") } else { command }
    }
}

/// What one line from a harness means.
pub(in crate::harness) enum Incoming {
    Nothing,
    Event(Event),
    Events(Vec<Event>),
    /// A question that nobody here can answer, with the line that turns it down.
    Declined(Value),
}

pub(in crate::harness) trait Protocol {
    /// The line that starts a turn. The text must reach the model as it is: no slash command, no `@file`.
    fn prompt(&mut self, text: &str) -> Value;

    fn interpret(&mut self, line: &Value) -> Incoming;

    /// What the model says or does in this line, for a person who is watching.
    fn steps_in(&self, line: &Value) -> Vec<String>;

    /// What the harness says that it refused the model, since this was last called.
    fn take_refusals(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// The lines that ask the harness to end the running turn. With none, it is only sent a signal.
    fn cancel(&mut self) -> Vec<Value> {
        Vec::new()
    }

    /// Whether lines may come after a turn's end, or after a session has opened, that look like those of a turn.
    fn may_speak_between_turns(&self) -> bool {
        false
    }

    /// The answer to such a line, if it is a request.
    fn refusal_of(&self, _line: &Value) -> Option<Value> {
        None
    }

    /// Whether a later run of the harness can open this session again.
    fn can_resume(&self) -> bool {
        true
    }

    /// See [`RunningHarness::cost`].
    fn cost(&self) -> Option<f64> {
        None
    }
}

/// A harness's process with one session open. Dropping it ends the harness, and any turn with it.
pub struct RunningHarness {
    /// The harness's own id for the session.
    pub session_id: String,
    process: JsonProcess,
    protocol: Box<dyn Protocol>,
    /// Those that one line meant, and that have yet to be taken.
    events: VecDeque<Event>,
    steps: Vec<String>,
}

impl RunningHarness {
    pub(in crate::harness) fn new(session_id: String, process: JsonProcess, protocol: impl Protocol + 'static) -> Self {
        RunningHarness { session_id, process, protocol: Box::new(protocol), events: VecDeque::new(), steps: Vec::new() }
    }

    /// Starts a turn. The one before must have completed or failed.
    pub fn send_prompt(&mut self, text: &str) -> Result<()> {
        if self.protocol.may_speak_between_turns() {
            self.skip_to_silence()?;
        }
        self.process.send(&self.protocol.prompt(text))
    }

    /// What the harness has said outside a turn would pass for an answer to the next prompt.
    fn skip_to_silence(&mut self) -> Result<()> {
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while let Some(line) = self.process.receive(deadline.min(Instant::now() + SILENCE))? {
            if let Some(refusal) = self.protocol.refusal_of(&line) {
                self.process.send(&refusal)?;
            }
        }
        Ok(())
    }

    /// None if nothing happened in this time. An error means that the harness has ended.
    pub fn next_event(&mut self, timeout: Duration) -> Result<Option<Event>> {
        let deadline = Instant::now() + timeout;
        while self.events.is_empty()
            && let Some(line) = self.process.receive(deadline)?
        {
            self.steps.extend(self.protocol.steps_in(&line));
            match self.protocol.interpret(&line) {
                Incoming::Nothing => {}
                Incoming::Event(event) => self.events.push_back(event),
                Incoming::Events(events) => self.events.extend(events),
                Incoming::Declined(refusal) => self.process.send(&refusal)?,
            }
        }
        Ok(self.events.pop_front())
    }

    pub fn answer(&mut self, permission: &Permission, verdict: &Verdict) -> Result<()> {
        self.process.send(&permission.answer(verdict))
    }

    /// What the model has said and done since this was last called.
    pub(super) fn take_steps(&mut self) -> Vec<String> {
        std::mem::take(&mut self.steps)
    }

    pub(super) fn take_refusals(&mut self) -> Vec<String> {
        self.protocol.take_refusals()
    }

    /// Ends the harness in the middle of a turn. One that only loses its input goes on with the turn.
    pub(super) fn terminate(mut self) {
        let lines = self.protocol.cancel();
        if !lines.is_empty() && lines.iter().all(|line| self.process.send(line).is_ok()) {
            // A harness that ends the turn itself also ends the commands that it has started.
            let deadline = Instant::now() + CANCEL_TIMEOUT;
            while let Ok(Some(event)) = self.next_event(deadline.saturating_duration_since(Instant::now()))
                && !matches!(event, Event::Completed(_) | Event::Failed(_))
            {}
        }
        self.process.terminate();
    }

    pub(super) fn can_resume(&self) -> bool {
        self.protocol.can_resume()
    }

    pub fn process(&self) -> Option<Process> {
        self.process.process()
    }

    /// What this run of the harness has cost so far, in US dollars, if it says.
    pub fn cost(&self) -> Option<f64> {
        self.protocol.cost()
    }
}

pub(in crate::harness) fn string_or_empty(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The text of a model's answer, out of its content blocks.
pub(in crate::harness) fn joined_text(content: &Value) -> String {
    content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str()).collect()
}

/// The words and tool calls among a model's content blocks. `input_key` is where a call has its input.
pub(in crate::harness) fn steps_in_blocks(content: &Value, input_key: &str) -> Vec<String> {
    let step = |block: &Value| match block["name"].as_str() {
        Some(tool) => {
            let input = &block[input_key];
            let subject = ["command", "file_path", "path", "pattern"].iter().find_map(|key| input[key].as_str());
            Some(format!("{tool}: {}", subject.unwrap_or_default()))
        }
        None => Some(format!("says: {}", block["text"].as_str()?)),
    };
    content.as_array().into_iter().flatten().filter_map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_command_cannot_pass_for_a_file_write() {
        let disguised = r#"Write {"file_path":"notes.txt","content":"$(rm -r src)"}"#;
        assert_eq!(Permission::action_of_command(disguised.into()), format!("Bash {disguised}"));
        assert_eq!(Permission::action_of_command("mkdir -p {a,b}".into()), "mkdir -p {a,b}");
    }
}
