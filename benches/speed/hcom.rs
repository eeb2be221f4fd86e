//! hcom, the peer that the commands are timed against.

use std::process::Command;

use serde_json::json;

use crate::figures::timed;
use crate::live::tools;
use crate::machine::Machine;
use crate::pretend::Tool;

const SESSION: &str = "7f0c1d52-3b1e-4c57-9d0a-5a1f6c2e8b44";

pub struct Hcom(Machine);

impl Hcom {
    pub fn seat(agents: &[&str]) -> Hcom {
        let machine = Machine::on_sqlite();
        tools::link(&machine, "hcom", "hcom");
        // With this stamp it does not look for an update.
        machine.write(".hcom/.tmp/flags/update_check", "");
        machine.set("HCOM_DIR", machine.home.join(".hcom"));
        machine.set("PATH", &machine.bin);
        let hcom = Hcom(machine);
        for name in agents {
            timed(hcom.command().args(["start", "--as", name]), "");
        }
        timed(hcom.in_session().args(["start", "--as", "carol"]), "");
        let (mut opening, input) = hcom.hook("sessionstart", "SessionStart");
        timed(&mut opening, &input);
        hcom
    }

    fn command(&self) -> Command {
        self.0.program(self.0.bin.join("hcom"))
    }

    fn in_session(&self) -> Command {
        let mut command = self.command();
        command.env("HCOM_PROCESS_ID", "carols").env("HCOM_TOOL", "claude");
        command.env("HCOM_LAUNCHED", "1").env("CLAUDECODE", "1");
        command
    }

    fn hook(&self, verb: &str, event: &str) -> (Command, String) {
        let input = json!({
            "session_id": SESSION, "hook_event_name": event, "source": "startup", "cwd": self.0.project,
            "transcript_path": self.0.home.join("transcript.jsonl"),
            "tool_name": "Read", "tool_use_id": "one", "tool_input": {"file_path": "a.md"}, "tool_response": {},
        });
        let mut command = self.in_session();
        command.arg(verb);
        (command, input.to_string())
    }
}

impl Tool for Hcom {
    fn tool_hook(&self) -> (Command, String) {
        self.hook("post", "PostToolUse")
    }

    fn stop_hook(&self) -> (Command, String) {
        self.hook("poll", "Stop")
    }

    fn send(&self, from: &str, to: &str) -> Command {
        let mut command = self.command();
        command.args(["send", &format!("@{to}"), "--name", from, "--"]);
        command
    }
}
