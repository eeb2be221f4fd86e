//! What `doctor` finds in the harnesses, and what `--fix` mends.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::machine::Run;

fn set_up() -> Machine {
    let machine = with_claude();
    machine.write(SETTINGS, THEIRS);
    machine.ok(&INIT);
    machine
}

/// A Codex whose app-server lists one hook of ours.
fn install_codex(machine: &Machine, trust: &str, enabled: bool) {
    let hook = json!({"command": "aboard hook codex stop", "enabled": enabled, "trustStatus": trust});
    let greeting = json!({"id": 1, "result": {}});
    let listing = json!({"id": 2, "result": {"data": [{"hooks": [hook]}]}});
    let serve = format!("read -r _; echo '{greeting}'; read -r _; read -r _; echo '{listing}'");
    machine.install_script("codex", &format!("if [ $1 = app-server ]; then {serve}; else echo codex-cli 0.177.3; fi"));
}

#[test]
fn a_sound_set_up_passes_and_nothing_is_started_or_written() {
    let machine = set_up();
    install_codex(&machine, "trusted", true);
    machine.ok(&INIT);
    let before = tree(&machine.root);

    let diagnosis = Diagnosis::of(&machine);

    diagnosis.assert_sound();
    for name in ["version", "hooks", "skill", "allow rule"] {
        assert_eq!(diagnosis.check(&format!("claude-code {name}"))["level"], "ok");
        assert_eq!(diagnosis.check(&format!("codex {name}"))["level"], "ok");
    }
    assert_eq!(diagnosis.check("claude-code version")["message"], NEWEST_CLAUDE);
    assert_eq!(diagnosis.check("server")["code"], "server_stopped");
    assert!(machine.run(&["doctor"]).stdout.ends_with("All is well.\n"));
    assert_eq!((tree(&machine.root), machine.processes()), (before, Vec::new()));
}

#[test]
fn fix_installs_nothing_that_the_person_did_not_choose() {
    let machine = with_claude();
    assert_eq!(Diagnosis::after_fix(&machine).faults(), ["error claude-code hooks: harness_not_set_up"]);
    assert_eq!(tree(&machine.home), BTreeMap::new());

    machine.ok(&["init", "--yes"]);
    install_codex(&machine, "trusted", true);
    let before = tree(&machine.home);
    let diagnosis = Diagnosis::after_fix(&machine);

    let faults = ["warning claude-code allow rule: allow_rule_missing", "warning codex hooks: harness_not_set_up"];
    assert_eq!(diagnosis.faults(), faults);
    assert_eq!(diagnosis.check("claude-code allow rule")["fix"], "aboard init --harness claude-code --allow-commands");
    assert_eq!(tree(&machine.home), before);
}

#[test]
fn a_lost_hook_and_skill_are_put_back() {
    let machine = set_up();
    let sound = read_json(&machine, SETTINGS);
    rewrite(&machine, SETTINGS, |settings| drop(settings["hooks"]["Stop"].as_array_mut().unwrap().pop()));
    fs::remove_file(machine.home.join(SKILL)).unwrap();

    let faults = ["warning claude-code skill: skill_missing", "error claude-code hooks: hooks_missing"];
    assert_eq!(Diagnosis::of(&machine).faults(), faults);
    assert!(machine.run(&["doctor"]).stdout.contains("Fix: aboard doctor --fix"));

    Diagnosis::after_fix(&machine).assert_sound();
    assert_eq!(read_json(&machine, SETTINGS), sound);
    assert!(machine.home.join(SKILL).is_file());
}

#[test]
fn a_hook_that_a_newer_claude_no_longer_needs_is_not_called_too_new() {
    let machine = set_up();
    install_claude(&machine, "2.1.118");
    Diagnosis::after_fix(&machine);

    install_claude(&machine, NEWEST_CLAUDE);
    assert_eq!(Diagnosis::of(&machine).faults(), ["warning claude-code hooks: hooks_outdated"]);
    Diagnosis::after_fix(&machine).assert_sound();
}

#[test]
fn hooks_follow_claude_down_and_up_a_version() {
    let machine = set_up();
    let no_wake = "warning claude-code idle wake: no_idle_wake";

    install_claude(&machine, "2.0.22");
    assert_eq!(Diagnosis::of(&machine).faults(), [no_wake, "error claude-code hooks: hooks_too_new"]);
    let fixed = Diagnosis::after_fix(&machine);
    assert_eq!(fixed.faults(), [no_wake]);
    assert!(fixed.check("claude-code later hooks")["message"].as_str().unwrap().contains("PostToolBatch"));
    assert_eq!(read_json(&machine, SETTINGS)["permissions"]["allow"][1], "Bash(aboard:*)");

    install_claude(&machine, NEWEST_CLAUDE);
    assert_eq!(Diagnosis::of(&machine).faults(), ["warning claude-code hooks: hooks_outdated"]);
    Diagnosis::after_fix(&machine).assert_sound();

    machine.ok(&["uninstall"]);
    assert_eq!(read(&machine, SETTINGS), THEIRS);
}

#[test]
fn fix_leaves_hooks_alone_while_the_version_is_unknown() {
    let machine = set_up();
    fs::remove_file(machine.bin.join("claude")).unwrap();
    let before = tree(&machine.home);

    assert_eq!(Diagnosis::after_fix(&machine).faults(), ["warning claude-code version: harness_version_unknown"]);
    assert_eq!(tree(&machine.home), before);
}

#[test]
fn hooks_that_run_a_program_that_is_gone_are_pointed_at_this_one() {
    let machine = with_claude();
    let old = machine.tmp.join("aboard");
    symlink(env!("CARGO_BIN_EXE_aboard"), &old).unwrap();
    let path = format!("{}:{}", machine.tmp.display(), machine.bin.display());
    machine.program(&old).args(INIT).env("PATH", path).ok();
    Diagnosis::of(&machine).assert_sound();
    fs::remove_file(&old).unwrap();

    assert_eq!(Diagnosis::of(&machine).faults(), ["error claude-code hooks: hook_program_missing"]);

    Diagnosis::after_fix(&machine).assert_sound();
    assert!(!read(&machine, SETTINGS).contains(old.to_str().unwrap()));
}

#[test]
fn the_scripts_of_omp_and_opencode_are_checked_mended_and_removed() {
    let machine = set_up();
    let before = tree(&machine.home);
    let old = machine.tmp.join("aboard");
    symlink(env!("CARGO_BIN_EXE_aboard"), &old).unwrap();
    machine.program(&old).args(["init", "--yes", "--harness", "omp,opencode"]).env("PATH", &machine.tmp).ok();
    Diagnosis::of(&machine).assert_sound();
    fs::remove_file(&old).unwrap();

    let faults = ["omp", "opencode"].map(|name| format!("error {name} delivery script: hook_program_missing"));
    assert_eq!(Diagnosis::of(&machine).faults(), faults);

    Diagnosis::after_fix(&machine).assert_sound();
    machine.ok(&["uninstall"]);
    machine.ok(&INIT);
    assert_eq!(tree(&machine.home), before);
}

#[test]
fn hooks_that_serve_another_aboard_home_are_reported_and_not_taken_over() {
    let machine = with_claude();
    machine.command(&INIT).env("ABOARD_HOME", machine.root.join("other")).ok();
    let before = tree(&machine.home);

    assert_eq!(Diagnosis::after_fix(&machine).faults(), ["error claude-code hooks: hooks_outdated"]);
    assert_eq!(tree(&machine.home), before);
}

#[test]
fn fix_touches_neither_broken_settings_nor_an_edited_skill() {
    let machine = set_up();
    machine.write(SETTINGS, read(&machine, SETTINGS).replace("\"opus\",", "\"opus\""));
    machine.write(SKILL, "My own words.");
    let before = tree(&machine.home);

    let diagnosis = Diagnosis::after_fix(&machine);

    assert_eq!(diagnosis.faults(), ["error claude-code hooks: settings_invalid"]);
    assert!(diagnosis.check("claude-code hooks")["message"].as_str().unwrap().contains("settings.json, line 3: "));
    assert_eq!(diagnosis.check("claude-code skill")["code"], "file_edited");
    assert_eq!(tree(&machine.home), before);
}

#[test]
fn a_byte_order_mark_is_a_fault_only_where_the_harness_cannot_read_it() {
    let machine = with_claude();
    machine.write(SETTINGS, "\u{feff}{}");
    assert!(!machine.run(&INIT).stdout.contains("BOM"));
    Diagnosis::of(&machine).assert_sound();

    install_claude(&machine, "2.0.22");

    assert!(machine.run(&INIT).stdout.contains("BOM"));
    assert_eq!(Diagnosis::of(&machine).check("claude-code hooks")["code"], "settings_ignored");
}

#[test]
fn hooks_that_are_switched_off_are_an_error() {
    let machine = set_up();
    machine.write(machine.project.join(SETTINGS), r#"{"disableAllHooks": true}"#);

    assert_eq!(Diagnosis::of(&machine).faults(), ["error claude-code hook switch: hooks_disabled"]);
}

#[test]
fn codex_is_asked_whether_it_runs_the_hooks() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    assert_eq!(Diagnosis::of(&machine).faults(), ["warning codex hook trust: hook_trust_unknown"]);

    install_codex(&machine, "modified", true);
    assert_eq!(Diagnosis::of(&machine).faults(), ["error codex hook trust: hooks_untrusted"]);

    install_codex(&machine, "trusted", false);
    assert_eq!(Diagnosis::of(&machine).faults(), ["error codex hook trust: hooks_disabled"]);
}

#[test]
fn a_project_is_checked_and_mended_from_inside_it() {
    let machine = with_claude();
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    fs::remove_file(machine.project.join(SKILL)).unwrap();

    assert_eq!(Diagnosis::of(&machine).faults(), ["warning claude-code project skill: skill_missing"]);

    Diagnosis::after_fix(&machine).assert_sound();
    assert_eq!(tree(&machine.home), BTreeMap::new());
}

#[test]
fn an_aboard_that_agents_cannot_find_is_a_warning() {
    let machine = set_up();
    fs::rename(machine.bin.join("claude"), machine.tmp.join("claude")).unwrap();
    machine.set("PATH", &machine.tmp);

    assert_eq!(Diagnosis::of(&machine).faults(), ["warning program: not_on_path"]);
}

#[test]
fn for_an_agent_no_program_on_its_path_is_run() {
    let machine = set_up();
    let mark = machine.tmp.join("ran");
    machine.install_script("claude", &format!(": > {}", mark.display()));
    machine.set("CLAUDE_CODE_SESSION_ID", "one");

    let diagnosis = Diagnosis::of(&machine);

    diagnosis.assert_sound();
    assert_eq!(diagnosis.check("claude-code version")["code"], "check_skipped");
    assert!(!mark.exists());
}
