//! The OpenAI Responses format, spoken by Codex.

use serde_json::{Value, json};

use super::request::{Role, Speaker};
use super::server::{Call, Format, text_of};
use super::step::Action;

pub struct Responses;

impl Format for Responses {
    fn is_side_request(call: &Call) -> bool {
        call.body["text"]["format"].is_object()
    }

    fn speaker(call: &Call) -> Speaker {
        let session = call.header("session-id").expect("a request names its session");
        let subagent = call.header("thread-id").filter(|thread| *thread != session);
        Speaker { session, subagent }
    }

    fn conversation(call: &Call) -> Vec<(Role, String)> {
        let items = call.list("input").iter().map(|item| match (item.get("output"), item.get("arguments")) {
            (Some(output), _) => (Role::Tool, text_of(output)),
            (_, Some(arguments)) => (Role::Assistant, text_of(arguments)),
            _ => (Role::named(item["role"].as_str()), text_of(&item["content"])),
        });
        [(Role::System, text_of(&call.body["instructions"]))].into_iter().chain(items).collect()
    }

    fn events(call: &Call, action: Action) -> Vec<Value> {
        let function_call = |name: &str, arguments: Value| {
            let id = format!("call_{}", call.id);
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()})
        };
        let item = match action {
            Action::Say(text) => json!({
                "type": "message",
                "id": format!("msg_{}", call.id),
                "role": "assistant",
                "content": [{"type": "output_text", "text": text}],
            }),
            Action::Shell { command, escalated } => {
                // Codex moves a command to the background once this time has passed.
                let mut arguments = json!({"cmd": command, "yield_time_ms": 30_000});
                if escalated {
                    arguments["sandbox_permissions"] = json!("require_escalated");
                    arguments["justification"] = json!("May I?");
                }
                function_call("exec_command", arguments)
            }
            Action::Tool { name, arguments } => {
                let mut item = function_call(&name, arguments);
                item["namespace"] = json!("mcp__aboard");
                item
            }
            Action::Subagent { prompt } => {
                let mut item = function_call("spawn_agent", json!({"message": prompt}));
                item["namespace"] = json!("multi_agent_v1");
                item
            }
        };
        let response = json!({"id": format!("resp_{}", call.id)});
        vec![
            json!({"type": "response.created", "response": response}),
            json!({"type": "response.output_item.done", "item": item}),
            json!({"type": "response.completed", "response": response}),
        ]
    }
}
