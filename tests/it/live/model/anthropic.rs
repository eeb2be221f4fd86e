//! The Anthropic Messages format, spoken by every harness but Codex and Gemini CLI.

use serde_json::{Value, json};

use super::request::{Role, Speaker};
use super::server::{Call, Format, text_of};
use super::step::Action;

const SHELL_TOOLS: &[&str] = &["Bash", "bash", "run_shell_command"];
const SUBAGENT_TOOLS: &[&str] = &["Agent", "Task", "task", "agent"];
/// Offered only to omp's subagents, which must call it to finish.
const YIELD_TOOL: &[&str] = &["yield"];

pub struct Messages;

impl Format for Messages {
    fn is_side_request(call: &Call) -> bool {
        call.list("tools").is_empty()
    }

    fn speaker(call: &Call) -> Speaker {
        // The oldest Claude Code sends no header, and ends its user id with the session's.
        let in_user_id = || Some(call.body["metadata"]["user_id"].as_str()?.rsplit_once("_session_")?.1.to_owned());
        let session = call.header("x-claude-code-session-id").or(call.header("x-session-id")).or_else(in_user_id);
        let has_subagent_tools = tool(call, SUBAGENT_TOOLS).is_none() || tool(call, YIELD_TOOL).is_some();
        let subagent = call.header("x-claude-code-agent-id").or(has_subagent_tools.then(String::new));
        Speaker { session: session.expect("a harness that names no session has a dialect"), subagent }
    }

    fn conversation(call: &Call) -> Vec<(Role, String)> {
        let mut entries = vec![(Role::System, text_of(&call.body["system"]))];
        for message in call.list("messages") {
            let role = Role::named(message["role"].as_str());
            match &message["content"] {
                Value::Array(blocks) => entries.extend(blocks.iter().map(|block| match block["type"].as_str() {
                    Some("tool_result") => (Role::Tool, text_of(&block["content"])),
                    Some("tool_use") => (role, block["input"].to_string()),
                    _ => (role, text_of(&block["text"])),
                })),
                text => entries.push((role, text_of(text))),
            }
        }
        entries
    }

    fn events(call: &Call, action: Action) -> Vec<Value> {
        let use_tool = |names: &[&str], input: Value| {
            let name = &tool(call, names).unwrap_or_else(|| panic!("the harness offers none of {names:?}"))["name"];
            let block = json!({"type": "tool_use", "id": format!("toolu_{}", call.id), "name": name, "input": {}});
            (block, json!({"type": "input_json_delta", "partial_json": input.to_string()}), "tool_use")
        };
        let (block, delta, stop_reason) = match action {
            Action::Say(text) if tool(call, YIELD_TOOL).is_some() => use_tool(YIELD_TOOL, json!({"data": text})),
            Action::Say(text) => {
                (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
            }
            Action::Shell { command, .. } => use_tool(SHELL_TOOLS, json!({"command": command, "description": "Run"})),
            Action::Tool { name, arguments } => {
                use_tool(&[&format!("mcp__aboard__{name}"), &format!("aboard_{name}")], arguments)
            }
            Action::Subagent { prompt } => use_tool(SUBAGENT_TOOLS, subagent_input(call, &prompt)),
        };
        let message = json!({
            "id": format!("msg_{}", call.id),
            "type": "message",
            "role": "assistant",
            "model": call.body["model"],
            "content": [],
            "usage": {"input_tokens": 1000, "output_tokens": 1},
        });
        vec![
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 1}}),
            json!({"type": "message_stop"}),
        ]
    }
}

fn tool<'c>(call: &'c Call, names: &[&str]) -> Option<&'c Value> {
    call.list("tools").iter().find(|tool| names.iter().any(|name| tool["name"] == *name))
}

/// omp takes a list of tasks, and OpenCode has its own name for Claude Code's general subagent.
fn subagent_input(call: &Call, prompt: &str) -> Value {
    if let Some(input) = call.dialect.subagent_input {
        return input(prompt);
    }
    let single = |kind| json!({"description": "Help", "prompt": prompt, "subagent_type": kind});
    match tool(call, &["task"]) {
        Some(task) if task["input_schema"]["properties"]["tasks"].is_object() => {
            json!({"i": "Help", "context": "A test", "tasks": [{"task": prompt}]})
        }
        Some(_) => single("general"),
        None => single("general-purpose"),
    }
}
