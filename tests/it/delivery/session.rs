//! Runs aboard's hooks as Claude Code does.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::live::process::Background;
use crate::machine::{Machine, Run, until};

pub struct Session<'m> {
    pub machine: &'m Machine,
    id: String,
    /// Stands for the harness's process.
    process: Background,
    turn: Cell<u32>,
}

/// A hook that waits for a wake.
pub struct Waiter {
    pub process: Background,
    output: PathBuf,
}

impl<'m> Session<'m> {
    pub fn open(machine: &'m Machine, id: &str) -> Self {
        let process = Background::start(machine.program("cat").stdin(Stdio::piped()));
        let session = Session { machine, id: id.to_owned(), process, turn: Cell::new(0) };
        session.hook("session-start", "SessionStart", "");
        session
    }

    /// Idle on the board `general` as `claude`, beside a program that is `peer`.
    pub fn seated(machine: &'m Machine) -> Self {
        let session = Session::open(machine, "first");
        session.command(&["join", &machine.seat(&["peer"])]).ok();
        session
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.machine.command(args);
        command.env("CLAUDE_CODE_SESSION_ID", &self.id).env("CLAUDE_PID", self.process.id().to_string());
        command
    }

    pub fn payload(&self, name: &str, prompt: &str) -> String {
        let turn = format!("turn-{}", self.turn.get());
        json!({"session_id": self.id, "hook_event_name": name, "prompt_id": turn, "prompt": prompt}).to_string()
    }

    /// Starts a hook, with what it prints going to a file.
    pub fn start_hook(&self, event: &str, name: &str) -> Waiter {
        self.start_hook_with(event, name, json!({}))
    }

    /// As `start_hook`, with these further fields in its input.
    pub fn start_hook_with(&self, event: &str, name: &str, fields: Value) -> Waiter {
        let mut payload: Value = serde_json::from_str(&self.payload(name, "")).unwrap();
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let (file, output) = tempfile::NamedTempFile::new_in(&self.machine.tmp).unwrap().keep().unwrap();
        let mut command = self.command(&["hook", "claude-code", event]);
        command.stdin(Stdio::piped()).stdout(File::try_clone(&file).unwrap()).stderr(file);
        let mut child: Child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        Waiter { process: child.into(), output }
    }

    /// Returns what the hook adds to the turn.
    pub fn hook(&self, event: &str, name: &str, prompt: &str) -> String {
        let finished = self.command(&["hook", "claude-code", event]).run_with_input(self.payload(name, prompt));
        assert_eq!((finished.code, &*finished.stderr), (Some(0), ""));
        let output: Value = serde_json::from_str(&finished.stdout).unwrap_or_default();
        output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    pub fn prompt(&self, text: &str) -> String {
        self.turn.set(self.turn.get() + 1);
        self.hook("prompt", "UserPromptSubmit", text)
    }

    /// Starts a turn, and returns once the server knows. The hook ends sooner: the daemon reports in the background.
    #[track_caller]
    pub fn begin_turn(&self) {
        self.prompt("Work");
        self.wait_presence("working");
    }

    pub fn boundary(&self) -> String {
        self.hook("tool", "PostToolBatch", "")
    }

    /// Ends the turn, and returns once the daemon knows.
    pub fn stop(&self) -> Waiter {
        let waiter = self.start_hook("stop", "Stop");
        self.wait_presence("idle");
        waiter
    }

    /// Takes a wake's turn, with a tool call so that the next is no quick wake. Returns the wake and the next waiter.
    #[track_caller]
    pub fn woken(&self, waiter: Waiter) -> (String, Waiter) {
        let text = waiter.wake();
        assert_eq!(self.prompt(&text), "");
        self.hook("pre-tool", "PreToolUse", "");
        (text, self.start_hook("stop", "Stop"))
    }

    /// Opens a permission prompt for a tool, and returns the hook that waits for an answer to it.
    pub fn ask_permission(&self, tool: &str, input: Value) -> Waiter {
        let fields = json!({"tool_name": tool, "tool_input": input});
        self.start_hook_with("permission", "PermissionRequest", fields.clone()).end();
        self.start_hook_with("relay", "PermissionRequest", fields)
    }

    /// As `/clear` does: another conversation in the same process.
    pub fn clear(self, id: &str) -> Self {
        let payload = json!({"session_id": self.id, "hook_event_name": "SessionEnd", "reason": "clear"});
        let finished = self.command(&["hook", "claude-code", "end"]).run_with_input(payload.to_string());
        assert_eq!((finished.code, &*finished.stderr), (Some(0), ""));
        let next = Session { id: id.to_owned(), ..self };
        next.hook("session-start", "SessionStart", "");
        next
    }

    pub fn kill(self) {
        drop(self.process);
    }

    /// The session's agent is the one with the session's id as its name, or else `claude`.
    #[track_caller]
    pub fn wait_presence(&self, presence: &str) {
        until(&format!("the agent of {} to be {presence}", self.id), || {
            let listed = self.machine.ok(&["agents", "--board", "general"]);
            let named = |name: &str| listed["agents"].as_array().unwrap().iter().find(|agent| agent["name"] == name);
            named(&self.id).or_else(|| named("claude")).is_some_and(|agent| agent["presence"] == presence)
        });
    }

    #[track_caller]
    pub fn wait_receipt(&self, seq: u64, state: &str) {
        let receipts = || self.machine.ok(&["read", "--receipts", &seq.to_string()])["recipients"].take();
        let is_there = |receipt: &Value| receipt["name"] == "claude" && receipt["state"] == state;
        until(&format!("#{seq} to be {state}"), || receipts().as_array().unwrap().iter().any(is_there));
    }
}

impl Waiter {
    /// Waits for the hook to end, and returns its exit code and what it printed.
    #[track_caller]
    pub fn end(mut self) -> (Option<i32>, String) {
        let status = until("a hook to end", || self.process.child().try_wait().unwrap());
        (status.code(), fs::read_to_string(&self.output).unwrap())
    }

    #[track_caller]
    pub fn wake(self) -> String {
        let (code, text) = self.end();
        assert_eq!(code, Some(2), "the hook woke nothing: {text}");
        text
    }
}

/// Posts with these arguments, and returns the message's number.
#[track_caller]
pub fn say(machine: &Machine, args: &[&str]) -> u64 {
    machine.ok(&[&["say"], args].concat())["message"]["seq"].as_u64().unwrap()
}

/// The numbers of the messages that a text holds whole or in part.
pub fn numbers(text: &str) -> Vec<u64> {
    let tags = text.lines().filter_map(|line| line.strip_prefix("<aboard-message "));
    tags.map(|tag| tag.split_once("seq=\"").unwrap().1.split('"').next().unwrap().parse().unwrap()).collect()
}
