//! Google's format, spoken by Gemini CLI. It names no session.

use serde_json::{Value, json};

use super::request::{Role, Speaker};
use super::server::{Call, Format, text_of};
use super::step::Action;

pub struct GenerateContent;

impl Format for GenerateContent {
    fn is_side_request(call: &Call) -> bool {
        call.list("tools").is_empty()
    }

    fn is_streamed(_call: &Call) -> bool {
        true
    }

    fn speaker(_call: &Call) -> Speaker {
        Speaker { session: "unnamed".to_owned(), subagent: None }
    }

    fn conversation(call: &Call) -> Vec<(Role, String)> {
        let mut entries = vec![(Role::System, text_of(&call.body["systemInstruction"]["parts"]))];
        for content in call.list("contents") {
            let role = if content["role"] == "user" { Role::User } else { Role::Assistant };
            entries.extend(content["parts"].as_array().unwrap().iter().map(|part| {
                let response = &part["functionResponse"]["response"];
                match (part["text"].as_str(), response["output"].as_str()) {
                    (Some(text), _) => (role, text.to_owned()),
                    (_, Some(output)) => (Role::Tool, output.to_owned()),
                    _ if response.is_object() => (Role::Tool, response.to_string()),
                    _ => (role, part["functionCall"]["args"].to_string()),
                }
            }));
        }
        entries
    }

    fn events(_call: &Call, action: Action) -> Vec<Value> {
        let part = match action {
            Action::Say(text) => json!({"text": text}),
            Action::Shell { command, .. } => {
                json!({"functionCall": {"name": "run_shell_command", "args": {"command": command}}})
            }
            Action::Subagent { .. } | Action::Tool { .. } => panic!("no scene has Gemini CLI take that step"),
        };
        let usage = json!({"promptTokenCount": 1000, "candidatesTokenCount": 1, "totalTokenCount": 1001});
        let candidate = json!({"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"});
        vec![json!({"candidates": [candidate], "usageMetadata": usage})]
    }
}
