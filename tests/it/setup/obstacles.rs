//! Settings of Claude Code's that undo what `init` wrote, and its sandbox. `live::managed` has an organisation's files.

use serde_json::json;

use super::*;

const LOCAL: &str = ".claude/settings.local.json";
/// Claude Code's copy of what an organisation has set on claude.ai.
const MANAGED: &str = ".claude/remote-settings.json";

fn set_up() -> Machine {
    let machine = with_claude();
    machine.write(SETTINGS, THEIRS);
    machine.ok(&INIT);
    machine
}

fn exceptions(machine: &Machine) -> Value {
    read_json(machine, SETTINGS)["sandbox"]["excludedCommands"].take()
}

#[test]
fn rules_that_deny_or_ask_are_found_in_any_layer() {
    let machine = set_up();
    let faults_with = |permissions: Value| {
        let text = format!("\u{feff}{:#}", json!({"permissions": permissions})).replace('\n', "\r\n");
        machine.write(machine.project.join(LOCAL), text);
        Diagnosis::of(&machine).faults()
    };

    assert_eq!(faults_with(json!({"deny": ["Bash(curl *)", "Bash(aboard keys *)"]})), [""; 0]);
    assert_eq!(faults_with(json!({"ask": ["Bash"]})), ["warning claude-code permission rules: allow_rule_missing"]);
    assert_eq!(
        faults_with(json!({"deny": ["Bash(aboard:*)"]})),
        ["error claude-code permission rules: commands_denied"]
    );
    let fix = format!("Take Bash(aboard:*) out of {}", machine.project.join(LOCAL).display());
    assert_eq!(Diagnosis::of(&machine).check("claude-code permission rules")["fix"], fix);

    machine.set("CLAUDE_CODE_SESSION_ID", "an-agent");
    assert_eq!(Diagnosis::of(&machine).faults(), ["error claude-code permission rules: commands_denied"]);
    assert!(!machine.run(&["doctor"]).stdout.contains("agents may run aboard"));
}

#[test]
fn each_switch_of_an_organisations_is_named_and_counts_only_there() {
    let machine = set_up();
    let no_hooks = "error claude-code managed hooks: hooks_disabled";
    let no_skill = "warning claude-code managed skills: skill_missing";
    let no_rule = "warning claude-code permission rules: allow_rule_missing";
    let cases = [
        (json!({"allowManagedHooksOnly": true}), &[no_hooks][..]),
        (json!({"strictPluginOnlyCustomization": true}), &[no_hooks, no_skill]),
        (json!({"strictPluginOnlyCustomization": ["skills", "mcp"]}), &[no_skill]),
        (json!({"allowManagedPermissionRulesOnly": true}), &[no_rule]),
        (json!({"allowManagedPermissionRulesOnly": true, "permissions": {"allow": ["Bash(aboard *)"]}}), &[]),
        (json!({"allowManagedHooksOnly": true, "hooks": read_json(&machine, SETTINGS)["hooks"]}), &[]),
    ];
    for (settings, faults) in cases {
        machine.write(MANAGED, settings.to_string());
        assert_eq!(Diagnosis::of(&machine).faults(), faults, "{settings}");
    }
    machine.write(MANAGED, "{}");
    machine.write(machine.project.join(LOCAL), r#"{"allowManagedHooksOnly": true}"#);
    Diagnosis::of(&machine).assert_sound();
}

#[test]
fn the_sandbox_gets_one_exception_with_leave_and_loses_it_again() {
    let machine = with_claude();
    let theirs = r#"{"sandbox": {"enabled": true, "excludedCommands": ["docker *"]}}"#;
    machine.write(SETTINGS, theirs);
    machine.ok(&["init", "--yes"]);
    let blocked = Diagnosis::after_fix(&machine).check("claude-code sandbox");
    assert_eq!([&blocked["level"], &blocked["code"]], ["error", "sandbox_blocked"]);
    assert_eq!(exceptions(&machine), json!(["docker *"]));

    let fix: Vec<&str> = blocked["fix"].as_str().unwrap().split(' ').skip(1).collect();
    assert!(machine.run(&fix).stdout.contains("run `aboard *` outside it"));
    machine.ok(&[&fix[..], &["--yes"]].concat());
    assert_eq!(exceptions(&machine), json!(["docker *", "aboard *"]));
    Diagnosis::of(&machine).assert_sound();

    machine.ok(&["uninstall"]);
    assert_eq!(read(&machine, SETTINGS), theirs);
}

#[test]
fn a_version_that_is_not_safe_with_an_exception_gets_none_and_is_told_why() {
    let machine = set_up();
    machine.write(machine.project.join(LOCAL), r#"{"sandbox": {"enabled": true}}"#);
    install_claude(&machine, "2.1.220");
    assert_eq!(Diagnosis::of(&machine).check("claude-code sandbox")["level"], "warning");

    let blocked = Diagnosis::after_fix(&machine).check("claude-code sandbox");
    let notes = machine.ok(&INIT)["notes"].to_string();

    assert!(notes.contains("So aboard adds none"), "{notes}");
    assert_eq!(exceptions(&machine), Value::Null);
    assert_eq!(blocked["level"], "error");
    assert!(blocked["fix"].as_str().unwrap().starts_with("Update Claude Code"), "{blocked}");
}

#[test]
fn a_projects_exception_does_not_count_under_a_strict_organisation() {
    let machine = with_claude();
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    machine.write(MANAGED, r#"{"sandbox": {"enabled": true}}"#);
    Diagnosis::of(&machine).assert_sound();

    machine.write(MANAGED, r#"{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}"#);

    assert_eq!(Diagnosis::of(&machine).faults(), ["error claude-code sandbox: sandbox_blocked"]);
}
