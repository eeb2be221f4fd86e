//! omp's RPC mode.

use serde_json::{Value, json};

use super::terminal::common_arguments;
use crate::api::{Code, Error, Result};
use crate::harness::LaunchOptions;
use crate::harness::headless::{Event, Incoming, JsonProcess, Permission, Protocol, RunningHarness, text, words};
use crate::home::Env;

/// Our extension's command that starts a turn. omp's own `prompt` would read the file for any `@path` in the text.
const COMMAND: &str = "aboard-turn";

pub fn open(start: &LaunchOptions, env: &Env) -> Result<RunningHarness> {
    let mut pipe = JsonProcess::open(start, &[vec!["--mode=rpc".to_owned()], common_arguments(start)].concat(), env)?;
    let mut call = |name: &str| pipe.ask(&json!({"id": name, "type": name}), |line| line["id"] == name);
    let session = text(&call("get_state")?["data"]["sessionId"]);
    let listed = call("get_available_commands")?;
    if !listed["data"]["commands"].as_array().into_iter().flatten().any(|command| command["name"] == COMMAND) {
        let message = "omp has not loaded aboard's extension, or has an older one.";
        return Err(Error::new(Code::HarnessNotSetUp, message, "aboard init --harness omp"));
    }
    Ok(RunningHarness::new(session, pipe, Rpc { ending: None, cost: None }))
}

struct Rpc {
    /// How the turn ends, if the newest answer is its last.
    ending: Option<Event>,
    cost: Option<f64>,
}

impl Protocol for Rpc {
    fn prompt(&mut self, text: &str) -> Value {
        json!({"id": "prompt", "type": "prompt", "message": format!("/{COMMAND} {}", json!(text))})
    }

    fn cost(&self) -> Option<f64> {
        self.cost
    }

    fn hear(&mut self, line: &Value) -> Incoming {
        let message = &line["message"];
        Incoming::Event(match line["type"].as_str().unwrap_or_default() {
            "response" if line["success"] == false => Event::Failed(text(&line["error"])),
            // Ours could not start the turn.
            "extension_error" if line["event"] == "command" || line["extensionPath"] == "<runtime>" => {
                Event::Failed(text(&line["error"]))
            }
            "message_end" if message["customType"] == "aboard" => Event::Taken,
            "message_end" if message["role"] == "assistant" => {
                self.cost =
                    [self.cost, message["usage"]["cost"]["total"].as_f64()].into_iter().flatten().reduce(|a, b| a + b);
                if message["stopReason"] == "error" || message["stopReason"] == "aborted" {
                    self.ending = Some(Event::Failed(text(&message["errorMessage"])));
                    return Incoming::Nothing;
                }
                self.ending = Some(Event::Completed(words(&message["content"])));
                Event::Answered
            }
            // One that is not terminal is followed by a retry or a compaction.
            "agent_end" if line["isTerminal"] != false => {
                self.ending.take().unwrap_or_else(|| Event::Failed("The model was not called.".to_owned()))
            }
            "extension_ui_request" => return asked(line),
            _ => return Incoming::Nothing,
        })
    }
}

fn asked(request: &Value) -> Incoming {
    let id = &request["id"];
    if request["options"] == json!(["Approve", "Deny"]) {
        let [deny, allow] =
            ["Deny", "Approve"].map(|it| json!({"type": "extension_ui_response", "id": id, "value": it}));
        return Incoming::Event(Event::Permission(Permission { action: text(&request["title"]), deny, allow }));
    }
    match request["method"].as_str() {
        Some("select" | "confirm" | "input" | "editor") => {
            Incoming::Declined(json!({"type": "extension_ui_response", "id": id, "cancelled": true}))
        }
        _ => Incoming::Nothing,
    }
}
