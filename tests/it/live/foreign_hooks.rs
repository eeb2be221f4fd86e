//! Copilot CLI runs the hooks that it finds in a project's settings for Claude Code, and waits for each.

use super::harness::{Harness, Kind};
use crate::machine::{Machine, Run};

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn copilot_is_not_held_up_by_claude_codes_hooks() {
    let machine = Machine::new();
    Harness::install(&machine, Kind::Claude);
    let ran = machine.tmp.join("ran");
    let own_hook = serde_json::json!({"hooks": [{"type": "command", "command": format!("touch {}", ran.display())}]});
    let settings = serde_json::json!({"hooks": {"Stop": [own_hook]}});
    machine.write(machine.project.join(".claude/settings.local.json"), settings.to_string());
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    let copilot = Harness::install(&machine, Kind::PlainCopilot);
    let finished = machine.program("copilot").args(["--prompt", "Say hello."]).run();

    assert!(finished.code == Some(0) && copilot.model.was_shown("Say hello."), "{finished:#?}");
    assert!(ran.exists(), "Copilot ran none of the project's hooks, so this proves nothing: {finished:#?}");
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], false);
}
