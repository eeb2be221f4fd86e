//! What Claude Code asks permission for, and the answer that it reads. A terminal and a headless session share both.

use serde_json::{Value, json};

use crate::api::{Result, Verdict};
use crate::control::SessionKey;
use crate::harness::headless::{Permission, string_or_empty};
use crate::harness::hook::{HookRun, Output};
use crate::harness::relay;

pub const QUESTION_TOOL: &str = "AskUserQuestion";
const PLAN_TOOL: &str = "ExitPlanMode";
/// These change something, so one conversation runs them one at a time.
const SERIAL_TOOLS: [&str; 4] = ["Bash", "Edit", "Write", "NotebookEdit"];

/// One use of a tool.
pub struct ToolUse<'a> {
    pub name: &'a str,
    pub input: Value,
}

impl ToolUse<'_> {
    /// The exact command, or else the tool and its input.
    pub fn action(&self) -> String {
        match self.name {
            "Bash" => Permission::action_of_command(string_or_empty(&self.input["command"])),
            name => format!("{name} {}", self.input),
        }
    }

    /// The tool's name, and whatever else than the action an approval would allow.
    pub fn label(&self) -> String {
        match self.input["dangerouslyDisableSandbox"].as_bool() {
            Some(true) => format!("{}, outside the sandbox", self.name),
            _ => self.name.to_owned(),
        }
    }

    /// These come as permission requests, but their dialogs offer choices that a yes or a no cannot make.
    pub fn question(&self) -> Option<String> {
        match self.name {
            QUESTION_TOOL => {
                let questions = self.input["questions"].as_array().into_iter().flatten();
                Some(questions.filter_map(|it| it["question"].as_str()).collect::<Vec<_>>().join("\n"))
            }
            PLAN_TOOL => Some(string_or_empty(&self.input["plan"])),
            _ => None,
        }
    }

    /// Waits beside the terminal's dialog. Claude Code takes whichever answer comes first, and ignores the other.
    pub fn relay(&self, run: &HookRun, session: &SessionKey) -> Result<Output> {
        let mut prompt = relay::prompt(session, &self.label(), self.action(), run.env);
        prompt.request.takes_reason = true;
        prompt.outlives_dialog = true;
        prompt.is_serial = SERIAL_TOOLS.contains(&self.name);
        Ok(run.offer(&prompt)?.as_ref().map(hook_output).unwrap_or_default())
    }
}

fn hook_output(verdict: &Verdict) -> Output {
    let decision = match verdict.allow {
        true => json!({"behavior": "allow"}),
        false => json!({"behavior": "deny", "message": relay::denial(verdict)}),
    };
    let output = json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}});
    Output { stdout: output.to_string(), ..Output::default() }
}
