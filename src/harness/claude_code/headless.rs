//! Claude Code's stream-json protocol.

use serde_json::{Value, json};

use crate::api::Result;
use crate::harness::LaunchOptions;
use crate::harness::headless::{Event, Incoming, JsonProcess, Permission, Protocol, RunningHarness, text};
use crate::home::{self, Env};

const STREAMING: [&str; 6] = [
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--replay-user-messages",
    "--permission-prompt-tool=stdio",
];

pub fn open(start: &LaunchOptions, env: &Env) -> Result<RunningHarness> {
    let (flag, session) = start.resume.clone().map_or_else(|| ("--session-id", uuid()), |id| ("--resume", id));
    let own = STREAMING.into_iter().chain([flag, &session]).map(str::to_owned);
    let mut pipe = JsonProcess::open(start, &own.chain(start.model_and_args()).collect::<Vec<_>>(), env)?;
    let hello = json!({"type": "control_request", "request_id": "hello", "request": {"subtype": "initialize"}});
    let reply = pipe.ask(&hello, |line| line["type"] == "control_response" || line["type"] == "result")?;
    if reply["type"] == "result" {
        return Err(pipe.failure(&format!("did not start: {}", reason(&reply))));
    }
    // A resumed session's cost counts on from where it was. An old version may not answer, so this is not waited for.
    pipe.send(&json!({"type": "control_request", "request_id": "cost", "request": {"subtype": "get_session_cost"}}))?;
    Ok(RunningHarness::new(session, pipe, StreamJson { cost: None, earlier_cost: 0.0 }))
}

fn uuid() -> String {
    let digits = home::nonce();
    format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..])
}

fn reason(result: &Value) -> String {
    [&result["result"], &result["errors"][0], &result["subtype"]]
        .into_iter()
        .find(|it| it.is_string())
        .map(text)
        .unwrap_or_default()
}

struct StreamJson {
    cost: Option<f64>,
    earlier_cost: f64,
}

impl Protocol for StreamJson {
    fn prompt(&mut self, text: &str) -> Value {
        // Slash commands and `@file` are looked for in the last block alone.
        let content = [text, "(End of the prompt.)"].map(|text| json!({"type": "text", "text": text}));
        json!({"type": "user", "uuid": uuid(), "message": {"role": "user", "content": content}})
    }

    fn cost(&self) -> Option<f64> {
        self.cost.map(|total| (total - self.earlier_cost).max(0.0))
    }

    fn hear(&mut self, line: &Value) -> Incoming {
        self.cost = line["total_cost_usd"].as_f64().or(self.cost);
        let is_main = line["parent_tool_use_id"].is_null();
        Incoming::Event(match line["type"].as_str().unwrap_or_default() {
            "control_response" if line["response"]["request_id"] == "cost" => {
                let report = text(&line["response"]["response"]["text"]);
                let amount = report.split_once('$').and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
                self.earlier_cost = amount.unwrap_or(0.0);
                return Incoming::Nothing;
            }
            "system" if line["subtype"] == "init" => Event::Begun,
            "user" if is_main && line["isReplay"] == true => Event::Taken,
            // A failed call is written up as the model's message too.
            "assistant" if is_main && line["message"]["model"] != "<synthetic>" => Event::Answered,
            "result" if line["subtype"] == "success" && line["is_error"] != true => {
                Event::Completed(text(&line["result"]))
            }
            "result" => Event::Failed(reason(line)),
            "control_request" => return asked(&line["request_id"], &line["request"]),
            _ => return Incoming::Nothing,
        })
    }
}

fn asked(id: &Value, request: &Value) -> Incoming {
    if request["subtype"] != "can_use_tool" {
        let response = json!({"subtype": "error", "request_id": id, "error": "Nobody is here to answer."});
        return Incoming::Declined(json!({"type": "control_response", "response": response}));
    }
    let reply = |verdict: Value| json!({"type": "control_response", "response": {"subtype": "success", "request_id": id, "response": verdict}});
    let (tool, input) = (text(&request["tool_name"]), &request["input"]);
    Incoming::Event(Event::Permission(Permission {
        action: if tool == "Bash" { text(&input["command"]) } else { format!("{tool} {input}") },
        deny: reply(json!({"behavior": "deny", "message": "Your user has not given permission for this."})),
        allow: reply(json!({"behavior": "allow", "updatedInput": input})),
    }))
}
