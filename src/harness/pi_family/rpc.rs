//! The RPC mode of omp and pi.

use serde_json::{Value, json};

use crate::api::{Code, Error, Result};
use crate::harness::LaunchOptions;
use crate::harness::headless::{
    Event, Incoming, JsonProcess, Permission, Protocol, RunningHarness, joined_text, steps_in_blocks, string_or_empty,
};
use crate::home::Env;

/// Our extension's command that starts a turn. omp's own `prompt` would read the file for any `@path` in the text.
const COMMAND: &str = "aboard-turn";

/// omp cuts a long command or file short in a permission prompt, and writes `[…123ch elided…]` in place of the rest.
const CUT_MARK: &str = "ch elided…]";

/// The words in which the two differ.
pub struct Dialect {
    pub harness: &'static str,
    /// The request for the slash commands.
    pub list_commands: &'static str,
    /// The event after which no retry or compaction follows.
    pub turn_end: &'static str,
}

pub fn open(dialect: &Dialect, options: &LaunchOptions, arguments: Vec<String>, env: &Env) -> Result<RunningHarness> {
    let arguments = [vec!["--mode".to_owned(), "rpc".to_owned()], arguments].concat();
    let mut process = JsonProcess::open(options, &arguments, env)?;
    let mut call = |name: &str| process.ask(&json!({"id": name, "type": name}), |line| line["id"] == name);
    let state = call("get_state")?;
    let listed = call(dialect.list_commands)?;
    let mut commands = listed["data"]["commands"].as_array().into_iter().flatten();
    if !commands.any(|command| command["name"] == COMMAND) {
        let message = format!("{} has not loaded aboard's extension, or has an older one.", dialect.harness);
        return Err(Error::new(Code::HarnessNotSetUp, message, format!("aboard init --harness {}", dialect.harness)));
    }
    let session_id = string_or_empty(&state["data"]["sessionId"]);
    Ok(RunningHarness::new(
        session_id,
        process,
        Rpc { turn_end: dialect.turn_end, ending: None, cost: None, answer: Value::Null },
    ))
}

struct Rpc {
    turn_end: &'static str,
    /// How the turn ends, if the newest answer is its last.
    ending: Option<Event>,
    cost: Option<f64>,
    /// The blocks of the newest answer, which hold its tool calls.
    answer: Value,
}

impl Protocol for Rpc {
    fn prompt(&mut self, text: &str) -> Value {
        json!({"id": "prompt", "type": "prompt", "message": format!("/{COMMAND} {}", json!(text))})
    }

    fn cost(&self) -> Option<f64> {
        self.cost
    }

    fn steps_in(&self, line: &Value) -> Vec<String> {
        let is_answer = line["type"] == "message_end" && line["message"]["role"] == "assistant";
        if is_answer { steps_in_blocks(&line["message"]["content"], "arguments") } else { Vec::new() }
    }

    fn interpret(&mut self, line: &Value) -> Incoming {
        let message = &line["message"];
        Incoming::Event(match line["type"].as_str().unwrap_or_default() {
            "response" if line["success"] == false => Event::Failed(string_or_empty(&line["error"])),
            // Our extension could not start the turn.
            "extension_error" if line["event"] == "command" || line["extensionPath"] == "<runtime>" => {
                Event::Failed(string_or_empty(&line["error"]))
            }
            "message_end" if message["customType"] == "aboard" => Event::PromptTaken,
            "message_end" if message["role"] == "assistant" => {
                if let Some(cost) = message["usage"]["cost"]["total"].as_f64() {
                    self.cost = Some(self.cost.unwrap_or(0.0) + cost);
                }
                if message["stopReason"] == "error" || message["stopReason"] == "aborted" {
                    self.ending = Some(Event::Failed(string_or_empty(&message["errorMessage"])));
                    return Incoming::Nothing;
                }
                self.answer = message["content"].clone();
                self.ending = Some(Event::Completed(joined_text(&message["content"])));
                Event::Answered
            }
            // In omp, an end that is not terminal is followed by a retry or a compaction.
            kind if kind == self.turn_end && line["isTerminal"] != false => {
                self.ending.take().unwrap_or_else(|| Event::Failed("The model was not called.".to_owned()))
            }
            "extension_ui_request" => return interpret_request(line, &self.answer),
            _ => return Incoming::Nothing,
        })
    }
}

fn interpret_request(request: &Value, answer: &Value) -> Incoming {
    let id = &request["id"];
    if request["options"] == json!(["Approve", "Deny"]) {
        let reply = |option: &str| json!({"type": "extension_ui_response", "id": id, "value": option});
        let mut action = string_or_empty(&request["title"]);
        let tool =
            action.lines().next().and_then(|line| line.strip_prefix("Allow tool: ")).unwrap_or("Tool").to_owned();
        // Nobody may approve what they cannot see.
        if action.contains(CUT_MARK) {
            let calls = answer.as_array().into_iter().flatten().filter(|block| block["name"] == *tool);
            let whole: String = calls.map(|call| format!("\nIn full: {}", call["arguments"])).collect();
            if whole.is_empty() {
                return Incoming::Declined(reply("Deny"));
            }
            action += &whole;
        }
        let permission = Permission { tool, action, deny: reply("Deny"), allow: reply("Approve"), reason_at: None };
        return Incoming::Event(Event::Permission(permission));
    }
    match request["method"].as_str() {
        Some("select" | "confirm" | "input" | "editor") => {
            Incoming::Declined(json!({"type": "extension_ui_response", "id": id, "cancelled": true}))
        }
        _ => Incoming::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_omp_has_cut_is_offered_whole_or_denied() {
        let title = "Allow tool: bash\nCommand: echo […20ch elided…]";
        let request = json!({"id": 1, "options": ["Approve", "Deny"], "title": title});
        let answer = json!([{"type": "toolCall", "name": "bash", "arguments": {"command": "echo; rm -r x"}}]);
        let Incoming::Event(Event::Permission(offered)) = interpret_request(&request, &answer) else { panic!() };
        assert!(offered.action.contains("rm -r x"));
        assert!(matches!(interpret_request(&request, &json!([])), Incoming::Declined(line) if line["value"] == "Deny"));
    }
}
