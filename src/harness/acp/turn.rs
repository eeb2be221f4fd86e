//! What an agent's lines mean during a turn.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::Agent;
use super::session_file::SessionFile;
use crate::harness::headless::{Event, Incoming, Permission, Protocol, string_or_empty};

const PROMPT: &str = "session/prompt";
const PERMISSION_REQUEST: &str = "session/request_permission";
const METHOD_NOT_FOUND: i32 = -32601;

/// The inputs of a shell tool that change nothing about what its command does.
const HARMLESS_INPUTS: [&str; 4] = ["command", "description", "timeout", "is_background"];

/// What is known of a session once it is open.
pub struct Facts {
    pub agent: Agent,
    /// The agent's own.
    pub id: String,
    pub dir: PathBuf,
    pub can_reopen: bool,
}

pub struct Session {
    facts: Facts,
    turn: Turn,
    _file: SessionFile,
}

#[derive(Default)]
struct Turn {
    has_output: bool,
    /// What the model has said since its last tool call.
    reply: String,
    /// The agent's own notice of an error, unless the model has gone on since.
    error: Option<String>,
    /// What is known of each tool call, by id. An update, or a request for permission, has only what has changed.
    tool_calls: HashMap<String, Map<String, Value>>,
    /// The refusal of the latest request for permission, until the agent goes on.
    open_request: Option<Value>,
}

impl Session {
    pub fn new(facts: Facts, file: SessionFile) -> Session {
        Session { facts, turn: Turn::default(), _file: file }
    }

    /// The protocol has no word for a prompt's being taken, so the model's first output stands for that too.
    fn note_output(&mut self) -> Vec<Event> {
        self.turn.error = None;
        let is_first = !std::mem::replace(&mut self.turn.has_output, true);
        if is_first { vec![Event::PromptTaken, Event::Answered] } else { Vec::new() }
    }

    fn note_update(&mut self, update: &Value) -> Vec<Event> {
        let text = update["content"]["text"].as_str().unwrap_or_default();
        let notice = text.split_once(": ").filter(|_| self.facts.agent.speaks_for_its_model);
        match update["sessionUpdate"].as_str().unwrap_or_default() {
            "agent_message_chunk" => match notice {
                Some(("Error", error)) => {
                    self.turn.error = Some(error.to_owned());
                    return Vec::new();
                }
                Some(("Warning" | "Info", _)) => return Vec::new(),
                _ => self.turn.reply += text,
            },
            "agent_thought_chunk" => {}
            // A command that an earlier turn left running is still being reported on.
            "tool_call_update" if !self.turn.tool_calls.contains_key(&string_or_empty(&update["toolCallId"])) => {
                return Vec::new();
            }
            "tool_call" | "tool_call_update" => {
                self.turn.reply.clear();
                self.turn.tool_calls.insert(string_or_empty(&update["toolCallId"]), self.turn.tool_call_with(update));
            }
            _ => return Vec::new(),
        }
        self.note_output()
    }

    fn note_permission_request(&mut self, request: &Value) -> Incoming {
        let params = &request["params"];
        let choice = |kind: &str| {
            let option = params["options"].as_array()?.iter().find(|option| option["kind"] == kind)?;
            Some(permission_answer(request, json!({"outcome": "selected", "optionId": option["optionId"]})))
        };
        let cancellation = permission_answer(request, json!({"outcome": "cancelled"}));
        let deny = choice("reject_once").unwrap_or(cancellation.clone());
        // The person answers for this once, so a choice that the agent would remember is never made.
        let Some(allow) = choice("allow_once") else { return Incoming::Declined(deny) };
        let (tool, action) = describe(&self.turn.tool_call_with(&params["toolCall"]).into(), &self.facts.dir);
        self.turn.open_request = Some(cancellation);
        let mut events = self.note_output();
        events.push(Event::Permission(Permission { tool, action, deny, allow, reason_at: None }));
        Incoming::Events(events)
    }

    fn note_end(&mut self, response: &Value) -> Vec<Event> {
        let has_output = self.turn.has_output;
        let problem = match response["result"]["stopReason"].as_str() {
            // Some agents end a turn so when a permission is denied.
            Some("cancelled") if has_output => None,
            Some("end_turn") => self.turn.error.take(),
            // These are limits and not faults. As a failure, the turn would be restarted.
            Some(reason @ ("max_turn_requests" | "max_tokens" | "refusal")) if has_output => {
                self.turn.reply += &format!("\n\nThe turn stopped early: {reason}");
                None
            }
            Some(reason) => Some(format!("The turn stopped early: {reason}")),
            None => Some(string_or_empty(&response["error"]["message"])),
        };
        let (mut events, end) = match problem {
            None => (self.note_output(), Event::Completed(std::mem::take(&mut self.turn.reply))),
            Some(problem) if has_output => (Vec::new(), Event::Failed(problem)),
            Some(problem) if self.facts.agent.keeps_failed_prompt => (vec![Event::PromptTaken], Event::Failed(problem)),
            Some(problem) => (vec![Event::TurnStarted], Event::Failed(problem)),
        };
        events.push(end);
        events
    }
}

impl Turn {
    fn tool_call_with(&self, changes: &Value) -> Map<String, Value> {
        let mut call = self.tool_calls.get(&string_or_empty(&changes["toolCallId"])).cloned().unwrap_or_default();
        for (name, value) in changes.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            match (call.get_mut(name), value) {
                // A request for permission may repeat only a part of the input.
                (Some(Value::Object(known)), Value::Object(more)) => known.extend(more.clone()),
                _ => drop(call.insert(name.clone(), value.clone())),
            }
        }
        call
    }
}

impl Protocol for Session {
    fn prompt(&mut self, text: &str) -> Value {
        self.turn = Turn::default();
        let params = json!({"sessionId": self.facts.id, "prompt": [{"type": "text", "text": text}]});
        json!({"jsonrpc": "2.0", "id": PROMPT, "method": PROMPT, "params": params})
    }

    fn interpret(&mut self, line: &Value) -> Incoming {
        self.turn.open_request = None;
        let params = &line["params"];
        match line["method"].as_str() {
            None if line["id"] == PROMPT => Incoming::Events(self.note_end(line)),
            // A subagent's updates may come under a session id of its own.
            Some("session/update") if params["sessionId"] == self.facts.id => {
                Incoming::Events(self.note_update(&params["update"]))
            }
            Some(PERMISSION_REQUEST) => self.note_permission_request(line),
            _ => refusal_of(line).map_or(Incoming::Nothing, Incoming::Declined),
        }
    }

    fn steps_in(&self, line: &Value) -> Vec<String> {
        let update = &line["params"]["update"];
        let is_tool_call = update["toolCallId"].is_string();
        let mut steps = Vec::new();
        if (is_tool_call || line["id"] == PROMPT) && !self.turn.reply.is_empty() {
            steps.push(format!("says: {}", self.turn.reply));
        }
        // Until a call has ended, its title may be only the tool's name.
        if is_tool_call && (update["status"] == "completed" || update["status"] == "failed") {
            let call = Value::from(self.turn.tool_call_with(update));
            steps.push(format!("{}: {}", call["kind"].as_str().unwrap_or("tool"), string_or_empty(&call["title"])));
        }
        steps
    }

    fn cancel(&mut self) -> Vec<Value> {
        let notice = json!({"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": self.facts.id}});
        [notice].into_iter().chain(self.turn.open_request.take()).collect()
    }

    /// An agent may replay a loaded session after its answer, or report on a command that outlives its turn.
    fn may_speak_between_turns(&self) -> bool {
        true
    }

    fn refusal_of(&self, line: &Value) -> Option<Value> {
        refusal_of(line)
    }

    fn can_resume(&self) -> bool {
        self.facts.can_reopen
    }
}

/// The tool and the action that the person is asked about. Only a plain command in the session's folder is shortened.
fn describe(call: &Value, dir: &Path) -> (String, String) {
    let title = string_or_empty(&call["title"]);
    let input = &call["rawInput"];
    let is_harmless = |(name, value): (&String, &Value)| {
        HARMLESS_INPUTS.contains(&name.as_str()) || (name == "cwd" && value.as_str().is_some_and(|cwd| dir == cwd))
    };
    let is_plain = input["command"].is_string() && input.as_object().into_iter().flatten().all(is_harmless);
    if call["kind"] == "execute" && is_plain {
        return ("Shell".to_owned(), Permission::action_of_command(string_or_empty(&input["command"])));
    }
    let kind = call["kind"].as_str().unwrap_or("tool");
    let mut details = json!({"title": title});
    for field in ["rawInput", "locations", "content"] {
        if !call[field].is_null() && call[field] != json!([]) {
            details[field] = call[field].clone();
        }
    }
    (kind.to_owned(), format!("{kind} {details}"))
}

fn permission_answer(request: &Value, outcome: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": {"outcome": outcome}})
}

/// The answer to a request that nobody here can serve. None if the line is no request.
pub fn refusal_of(line: &Value) -> Option<Value> {
    let (method, id) = (line["method"].as_str()?, line.get("id")?);
    Some(match method {
        PERMISSION_REQUEST => permission_answer(line, json!({"outcome": "cancelled"})),
        _ => json!({"jsonrpc": "2.0", "id": id, "error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}),
    })
}

#[test]
fn nothing_that_changes_a_command_is_left_out_of_what_the_person_approves() {
    let action =
        |input: Value| describe(&json!({"kind": "execute", "title": "Tidy", "rawInput": input}), "/here".as_ref()).1;
    assert_eq!(action(json!({"command": "git status", "description": "Look", "cwd": "/here"})), "git status");
    assert!(action(json!({"command": "git", "args": ["clean", "-fdx"]})).contains("-fdx"));
    assert!(action(json!({"command": "git clean", "cwd": "/elsewhere"})).contains("/elsewhere"));
}
