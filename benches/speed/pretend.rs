//! aboard and its peer behind one face: agents that send, and a pretend Claude Code session seated as `carol`.

use std::process::Command;

use crate::delivery::session::Session;
use crate::machine::{Machine, Run};

pub trait Tool {
    /// Each hook comes with its input.
    fn tool_hook(&self) -> (Command, String);
    fn stop_hook(&self) -> (Command, String);
    /// All but the message's text.
    fn send(&self, from: &str, to: &str) -> Command;
    fn take_turn(&self, _wake: &str) {}
}

pub fn machine() -> Machine {
    let machine = Machine::on_sqlite();
    machine.set("ABOARD_POSTS_PER_MINUTE", "0");
    machine
}

pub struct Aboard<'m>(pub Session<'m>);

impl<'m> Aboard<'m> {
    pub fn seat(machine: &'m Machine, agents: &[&str]) -> Self {
        let session = Session::open(machine, "pretend");
        session.prompt("Join the board.");
        session.command(&["join", &machine.seat(agents), "--name", "carol"]).ok();
        Aboard(session)
    }

    fn hook(&self, event: &str, name: &str) -> (Command, String) {
        (self.0.command(&["hook", "claude-code", event]), self.0.payload(name, ""))
    }
}

impl Tool for Aboard<'_> {
    fn tool_hook(&self) -> (Command, String) {
        self.hook("tool", "PostToolBatch")
    }

    fn stop_hook(&self) -> (Command, String) {
        self.hook("stop", "Stop")
    }

    fn send(&self, from: &str, to: &str) -> Command {
        self.0.machine.command(&["say", "--as", from, "--to", &format!("@{to}")])
    }

    fn take_turn(&self, wake: &str) {
        self.0.prompt(wake);
        self.0.hook("pre-tool", "PreToolUse", "");
    }
}
