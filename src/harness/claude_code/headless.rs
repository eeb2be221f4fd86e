//! Claude Code's stream-json protocol.

use serde_json::{Value, json};

use super::permission::{QUESTION_TOOL, ToolUse};
use crate::api::Result;
use crate::harness::LaunchOptions;
use crate::harness::headless::{
    Event, Incoming, JsonProcess, Permission, Protocol, RunningHarness, steps_in_blocks, string_or_empty,
};
use crate::home::{self, Env};

const STREAMING: [&str; 6] = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--replay-user-messages",
    "--permission-prompt-tool=stdio",
];

pub fn open(options: &LaunchOptions, env: &Env) -> Result<RunningHarness> {
    let session_id = options.resume.clone().unwrap_or_else(uuid);
    let session_flag = if options.resume.is_some() { "--resume" } else { "--session-id" };
    let mut arguments = Vec::from(STREAMING.map(String::from));
    arguments.extend([session_flag.to_owned(), session_id.clone()]);
    arguments.extend(options.model_and_args());
    let mut process = JsonProcess::open(options, &arguments, env)?;

    let hello = control_request("hello", "initialize");
    let reply = process.ask(&hello, |line| line["type"] == "control_response" || line["type"] == "result")?;
    if reply["type"] == "result" {
        return Err(process.error(&format!("did not start: {}", failure_reason(&reply))));
    }
    // A resumed session's cost counts on from where it was. An old version may not answer, so this is not waited for.
    process.send(&control_request("cost", "get_session_cost"))?;
    Ok(RunningHarness::new(
        session_id,
        process,
        StreamJson { total_cost: None, earlier_cost: 0.0, refused: Vec::new() },
    ))
}

fn control_request(id: &str, subtype: &str) -> Value {
    json!({"type": "control_request", "request_id": id, "request": {"subtype": subtype}})
}

/// A random UUID, of version 4.
fn uuid() -> String {
    let digits = home::nonce();
    format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..])
}

fn failure_reason(result: &Value) -> String {
    let candidates = [&result["result"], &result["errors"][0], &result["subtype"]];
    candidates.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned()
}

/// The first amount in a text such as "Total cost: $0.12".
fn dollars_in(report: &str) -> Option<f64> {
    let (_, after_sign) = report.split_once('$')?;
    after_sign.split_whitespace().next()?.parse().ok()
}

struct StreamJson {
    /// What the session has cost in all its runs.
    total_cost: Option<f64>,
    /// What the session had cost before this run.
    earlier_cost: f64,
    refused: Vec<String>,
}

impl Protocol for StreamJson {
    fn prompt(&mut self, text: &str) -> Value {
        // Slash commands and `@file` are looked for in the last block alone, so the text is not put there.
        let content = [text, "(End of the prompt.)"].map(|text| json!({"type": "text", "text": text}));
        json!({"type": "user", "uuid": uuid(), "message": {"role": "user", "content": content}})
    }

    fn cost(&self) -> Option<f64> {
        self.total_cost.map(|total| (total - self.earlier_cost).max(0.0))
    }

    fn take_refusals(&mut self) -> Vec<String> {
        std::mem::take(&mut self.refused)
    }

    fn steps_in(&self, line: &Value) -> Vec<String> {
        if line["type"] == "assistant" { steps_in_blocks(&line["message"]["content"], "input") } else { Vec::new() }
    }

    fn interpret(&mut self, line: &Value) -> Incoming {
        self.refused.extend(refusals_in(line));
        self.total_cost = line["total_cost_usd"].as_f64().or(self.total_cost);
        let is_main_conversation = line["parent_tool_use_id"].is_null();
        Incoming::Event(match line["type"].as_str().unwrap_or_default() {
            "control_response" if line["response"]["request_id"] == "cost" => {
                let report = line["response"]["response"]["text"].as_str();
                self.earlier_cost = report.and_then(dollars_in).unwrap_or(0.0);
                return Incoming::Nothing;
            }
            "system" if line["subtype"] == "init" => Event::TurnStarted,
            "user" if is_main_conversation && line["isReplay"] == true => Event::PromptTaken,
            // A failed call is written up as the model's message too.
            "assistant" if is_main_conversation && line["message"]["model"] != "<synthetic>" => Event::Answered,
            "result" if line["subtype"] == "success" && line["is_error"] != true => {
                Event::Completed(string_or_empty(&line["result"]))
            }
            // That is the person's own guard against a runaway. As a failure, the turn would be restarted.
            "result" if line["subtype"] == "error_max_turns" => {
                Event::Completed("The turn stopped at its limit, --max-turns.".to_owned())
            }
            "result" => Event::Failed(failure_reason(line)),
            "control_request" => return interpret_request(&line["request_id"], &line["request"]),
            _ => return Incoming::Nothing,
        })
    }
}

fn interpret_request(id: &Value, request: &Value) -> Incoming {
    if request["subtype"] != "can_use_tool" {
        let response = json!({"subtype": "error", "request_id": id, "error": "Nobody is here to answer."});
        return Incoming::Declined(json!({"type": "control_response", "response": response}));
    }
    let reply = |decision: Value| {
        let response = json!({"subtype": "success", "request_id": id, "response": decision});
        json!({"type": "control_response", "response": response})
    };
    let tool = ToolUse { name: request["tool_name"].as_str().unwrap_or_default(), input: request["input"].clone() };
    if tool.name == QUESTION_TOOL {
        let message = "Nobody is at a terminal. Ask on the board with `aboard ask`, or in your reply.";
        return Incoming::Declined(reply(json!({"behavior": "deny", "message": message})));
    }
    Incoming::Event(Event::Permission(Permission {
        tool: tool.label(),
        action: tool.action(),
        deny: reply(json!({"behavior": "deny", "message": ""})),
        allow: reply(json!({"behavior": "allow", "updatedInput": tool.input})),
        reason_at: Some("/response/response/message"),
    }))
}

/// What a turn's result lists as denied, whether by a person, a rule or the permission mode.
fn refusals_in(result: &Value) -> Vec<String> {
    let action = |denial: &Value| {
        let name = denial["tool_name"].as_str().filter(|name| *name != QUESTION_TOOL)?;
        Some(ToolUse { name, input: denial["tool_input"].clone() }.action())
    };
    result["permission_denials"].as_array().into_iter().flatten().filter_map(action).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_turns_is_a_stop_and_no_failure_to_retry() {
        let mut stream = StreamJson { total_cost: None, earlier_cost: 0.0, refused: Vec::new() };
        let mut end = |subtype| stream.interpret(&json!({"type": "result", "subtype": subtype, "is_error": true}));
        assert!(matches!(end("error_max_turns"), Incoming::Event(Event::Completed(_))));
        assert!(matches!(end("error_during_execution"), Incoming::Event(Event::Failed(_))));
    }
}
