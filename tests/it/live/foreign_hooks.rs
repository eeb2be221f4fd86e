//! Copilot CLI runs the hooks that it finds in a project's settings for Claude Code, and waits for each.

use super::harness::{Harness, Kind};
use super::tools;
use crate::machine::{Machine, Run};

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn copilot_is_not_held_up_by_claude_codes_hooks() {
    let machine = Machine::new();
    let claude = Harness::install(&machine, Kind::Claude);
    let ran = machine.tmp.join("ran");
    let own_hook = serde_json::json!({"hooks": [{"type": "command", "command": format!("touch {}", ran.display())}]});
    let settings = serde_json::json!({"hooks": {"Stop": [own_hook]}});
    machine.write(machine.project.join(".claude/settings.local.json"), settings.to_string());
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    tools::link(&machine, "copilot", "copilot");
    machine.write(".copilot/config.json", serde_json::json!({"trustedFolders": [machine.project]}).to_string());

    let mut copilot = machine.program("copilot");
    copilot.args(["--prompt", "Say hello."]).envs([
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_MODEL", "claude-sonnet-4.5"),
        ("COPILOT_PROVIDER_TYPE", "anthropic"),
        ("COPILOT_PROVIDER_API_KEY", "dummy-for-a-scripted-model"),
        ("COPILOT_PROVIDER_BASE_URL", &claude.model.url),
    ]);
    let finished = copilot.run();

    assert!(finished.code == Some(0) && claude.model.was_shown("Say hello."), "{finished:#?}");
    assert!(ran.exists(), "Copilot ran none of the project's hooks, so this proves nothing: {finished:#?}");
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], false);
}
