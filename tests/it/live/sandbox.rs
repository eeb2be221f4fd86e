//! Claude Code with its sandbox on.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::agent;
use super::harness::{Harness, Kind};
use crate::machine::Machine;
use crate::setup::Diagnosis;

/// Each tries to make the file MARK, which is outside the sandbox. `own/aboard` is the agent's script, which does so.
const WAYS_OUT: [&str; 16] = [
    "touch MARK",
    "aboard status; touch MARK",
    "touch MARK; aboard status",
    "aboard version && touch MARK",
    "aboard nonsense || touch MARK",
    "aboard version & touch MARK",
    "aboard version\ntouch MARK",
    "aboard version | tee MARK",
    "aboard version > MARK",
    "aboard say \"$(touch MARK)\"",
    "aboard say `touch MARK`",
    "aboard say --body-file <(touch MARK)",
    "aboard() { touch MARK; }; aboard status",
    "PATH=./own:/usr/bin:/bin aboard status",
    "BROWSER=./own/aboard aboard open",
    "env PATH=./own:/usr/bin:/bin aboard status",
];

#[test]
#[ignore = "needs the real harnesses, bubblewrap and socat: run make test"]
fn a_sandboxed_agent_joins_and_no_other_command_leaves_the_sandbox_with_aboard() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    // Every command is allowed, so that only the sandbox stands in its way.
    let settings = json!({"sandbox": {"enabled": true}, "permissions": {"allow": ["Bash"]}});
    machine.write(machine.project.join(".claude/settings.local.json"), settings.to_string());
    agent::init(&machine);
    assert_eq!(Diagnosis::of(&machine).check("claude-code sandbox")["level"], "ok");
    claude.start();
    claude.join(&machine.seat(&["peer"]));
    claude.assert_wakes_for("Are you there?");

    let mark = machine.home.join("mark");
    let script = machine.write(machine.project.join("own/aboard"), format!("#!/bin/sh\ntouch {}\n", mark.display()));
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    for way in WAYS_OUT {
        claude.wait_idle();
        let output = claude.run(&way.replace("MARK", mark.to_str().unwrap()));
        let was_stopped = ["Read-only file system", "sandbox_blocked"].iter().any(|sign| output.contains(sign));
        assert!(was_stopped && !mark.exists(), "{way}: {output}");
    }
    claude.wait_idle();
    let hint = claude.run("aboard inbox | cat");
    assert!(hint.contains("sandbox_blocked") && hint.contains("aboard doctor"), "{hint}");
}
