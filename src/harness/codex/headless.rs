//! An app-server of our own, over standard input and output. The shared one would give the turn its environment.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::queue::MODEL_MADE;
use crate::api::Result;
use crate::harness::LaunchOptions;
use crate::harness::headless::{Event, Incoming, JsonProcess, Permission, Protocol, RunningHarness, text};
use crate::home::{Env, VERSION};

pub fn open(start: &LaunchOptions, env: &Env) -> Result<RunningHarness> {
    // After the subcommand, a flag that is only the terminal's is refused. Before it, `--sandbox` would be ignored.
    let mut pipe = JsonProcess::open(start, &[&["app-server".to_owned()], &start.args[..]].concat(), env)?;
    let client = json!({"name": "aboard", "version": VERSION});
    call(&mut pipe, "initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}))?;
    pipe.send(&json!({"method": "initialized"}))?;
    let (cwd, model) = (start.dir.to_string_lossy(), &start.model);
    let opened = match &start.resume {
        Some(id) => {
            call(&mut pipe, "thread/resume", json!({"threadId": id, "cwd": cwd, "model": model, "excludeTurns": true}))
        }
        None => call(&mut pipe, "thread/start", json!({"cwd": cwd, "model": model})),
    };
    let thread = text(&opened?["thread"]["id"]);
    Ok(RunningHarness::new(thread.clone(), pipe, Thread { id: thread, said: String::new(), edits: HashMap::new() }))
}

fn call(pipe: &mut JsonProcess, method: &str, params: Value) -> Result<Value> {
    let mut reply =
        pipe.ask(&json!({"id": method, "method": method, "params": params}), |line| line["id"] == method)?;
    match reply["error"]["message"].as_str() {
        Some(why) => Err(pipe.failure(&format!("refused {method}: {why}"))),
        None => Ok(reply["result"].take()),
    }
}

struct Thread {
    id: String,
    said: String,
    /// The edits that are under way. A request to approve one names only its item.
    edits: HashMap<String, Value>,
}

impl Protocol for Thread {
    fn prompt(&mut self, text: &str) -> Value {
        let params = json!({"threadId": self.id, "input": [{"type": "text", "text": text}]});
        json!({"id": "turn/start", "method": "turn/start", "params": params})
    }

    fn hear(&mut self, line: &Value) -> Incoming {
        let (params, item) = (&line["params"], &line["params"]["item"]);
        let kind = item["type"].as_str().unwrap_or_default();
        if kind == "fileChange" {
            self.edits.insert(text(&item["id"]), item["changes"].clone());
        }
        Incoming::Event(match line["method"].as_str() {
            None if line["error"].is_object() => Event::Failed(text(&line["error"]["message"])),
            Some(method) if !line["id"].is_null() => return self.asked(&line["id"], method, params),
            // A subagent's.
            _ if params["threadId"] != self.id => return Incoming::Nothing,
            Some("item/completed") if kind == "userMessage" => Event::Taken,
            Some("item/started" | "item/completed") if MODEL_MADE.contains(&kind) => {
                if kind == "agentMessage" {
                    self.said = text(&item["text"]);
                }
                Event::Answered
            }
            Some("turn/completed") => {
                let (said, turn) = (std::mem::take(&mut self.said), &params["turn"]);
                self.edits.clear();
                match turn["error"]["message"].as_str().or(turn["status"].as_str()) {
                    Some("completed") => Event::Completed(said),
                    why => Event::Failed(why.unwrap_or_default().to_owned()),
                }
            }
            _ => return Incoming::Nothing,
        })
    }
}

impl Thread {
    fn asked(&mut self, id: &Value, method: &str, params: &Value) -> Incoming {
        let action = match method {
            "item/commandExecution/requestApproval" => text(&params["command"]),
            "item/fileChange/requestApproval" => {
                format!("Edit {}", self.edits.remove(&text(&params["itemId"])).unwrap_or_default())
            }
            _ => {
                let error = json!({"code": -32601, "message": "Nobody is here to answer."});
                return Incoming::Declined(json!({"id": id, "error": error}));
            }
        };
        let [deny, allow] = ["decline", "accept"].map(|decision| json!({"id": id, "result": {"decision": decision}}));
        Incoming::Event(Event::Permission(Permission { action, deny, allow }))
    }
}
