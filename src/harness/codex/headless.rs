//! Driving Codex through an app-server of our own. The shared one would run the turn in its own environment.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::app_server::{AppServer, Fault};
use super::approvals;
use super::threads::MODEL_ITEM_TYPES;
use crate::api::{Error, Result};
use crate::harness::LaunchOptions;
use crate::harness::headless::{
    ANSWER_TIMEOUT, Event, Incoming, JsonProcess, Protocol, RunningHarness, string_or_empty,
};
use crate::home::Env;

/// JSON-RPC's error code.
const METHOD_NOT_FOUND: i32 = -32601;

pub fn open(options: &LaunchOptions, env: &Env) -> Result<RunningHarness> {
    // The person's flags go after the subcommand, where one that is only the terminal's is refused. Before it,
    // `--sandbox` would be ignored.
    let mut arguments = vec!["app-server".to_owned()];
    arguments.extend_from_slice(&options.args);
    let mut process = JsonProcess::open(options, &arguments, env)?;

    let mut params = json!({"cwd": options.dir.to_string_lossy(), "model": options.model});
    if !options.writable.is_empty() {
        let roots = [&options.dir].into_iter().chain(&options.writable);
        params["runtimeWorkspaceRoots"] = roots.map(|root| root.to_string_lossy()).collect();
    }
    let mut method = "thread/start";
    if let Some(id) = &options.resume {
        method = "thread/resume";
        params["threadId"] = json!(id);
        params["excludeTurns"] = json!(true);
    }
    let opened = match AppServer::initialize(&mut process, ANSWER_TIMEOUT) {
        Ok(mut server) => server.call::<Value>(method, params).map_err(|fault| explain(fault, method, &process))?,
        Err(fault) => return Err(explain(fault, "initialize", &process)),
    };
    let id = string_or_empty(&opened["thread"]["id"]);
    let thread = Thread { id: id.clone(), last_reply: String::new(), edits: HashMap::new() };
    Ok(RunningHarness::new(id, process, thread))
}

fn explain(fault: Fault, method: &str, process: &JsonProcess) -> Error {
    match fault {
        Fault::Refused(reason) => process.error(&format!("refused {method}: {reason}")),
        Fault::Broken(error) => error,
        Fault::Absent => process.timeout_error(),
    }
}

struct Thread {
    id: String,
    last_reply: String,
    /// The changes of each edit that is under way, by item id. A request to approve an edit gives only that id.
    edits: HashMap<String, Value>,
}

impl Protocol for Thread {
    fn prompt(&mut self, text: &str) -> Value {
        let params = json!({"threadId": self.id, "input": [{"type": "text", "text": text}]});
        json!({"id": "turn/start", "method": "turn/start", "params": params})
    }

    fn steps_in(&self, line: &Value) -> Vec<String> {
        let item = &line["params"]["item"];
        let step = |what: &str, subject: &Value| format!("{what}: {}", string_or_empty(subject));
        match (line["method"].as_str(), item["type"].as_str()) {
            (Some("item/completed"), Some("agentMessage")) => vec![step("says", &item["text"])],
            (Some("item/started"), Some("commandExecution")) => vec![step("Shell", &item["command"])],
            (Some("item/started"), Some("mcpToolCall")) => vec![step("Tool", &item["tool"])],
            (Some("item/started"), Some("fileChange")) => {
                item["changes"].as_array().into_iter().flatten().map(|change| step("Edit", &change["path"])).collect()
            }
            _ => Vec::new(),
        }
    }

    fn interpret(&mut self, line: &Value) -> Incoming {
        let params = &line["params"];
        let item = &params["item"];
        let item_type = item["type"].as_str().unwrap_or_default();
        if item_type == "fileChange" {
            self.edits.insert(string_or_empty(&item["id"]), item["changes"].clone());
        }
        let event = match line["method"].as_str() {
            // The reply to our `turn/start`.
            None if line["error"].is_object() => Event::Failed(string_or_empty(&line["error"]["message"])),
            Some(_) if !line["id"].is_null() => return self.interpret_request(line),
            // Any other thread is a subagent's.
            _ if params["threadId"] != self.id => return Incoming::Nothing,
            Some("item/completed") if item_type == "userMessage" => Event::PromptTaken,
            Some("item/started" | "item/completed") if MODEL_ITEM_TYPES.contains(&item_type) => {
                if item_type == "agentMessage" {
                    self.last_reply = string_or_empty(&item["text"]);
                }
                Event::Answered
            }
            Some("turn/completed") => self.end_turn(&params["turn"]),
            _ => return Incoming::Nothing,
        };
        Incoming::Event(event)
    }
}

impl Thread {
    fn end_turn(&mut self, turn: &Value) -> Event {
        let reply = std::mem::take(&mut self.last_reply);
        self.edits.clear();
        match turn["error"]["message"].as_str().or(turn["status"].as_str()) {
            Some("completed") => Event::Completed(reply),
            reason => Event::Failed(reason.unwrap_or_default().to_owned()),
        }
    }

    fn interpret_request(&mut self, request: &Value) -> Incoming {
        let changes = self.edits.remove(&string_or_empty(&request["params"]["itemId"]));
        match approvals::permission(request, changes) {
            Some(permission) => Incoming::Event(Event::Permission(permission)),
            None => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Nobody is here to answer."});
                Incoming::Declined(json!({"id": request["id"], "error": error}))
            }
        }
    }
}
