//! What `init` installs, and where.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::json;

use super::*;
use crate::machine::Run;

fn events(machine: &Machine) -> Vec<String> {
    let mut events: Vec<_> = read_json(machine, SETTINGS)["hooks"].as_object().unwrap().keys().cloned().collect();
    events.sort();
    events
}

#[test]
fn without_consent_it_shows_the_changes_and_makes_none() {
    let machine = with_claude_and_codex();
    let before = tree(&machine.root);

    let report = machine.ok(&["init"]);
    let text = machine.run(&["init"]).stdout;

    assert_eq!(report["applied"], false);
    let expected = [SKILL, SETTINGS, ".agents/skills/aboard/SKILL.md", CODEX_HOOKS];
    assert_eq!(paths(&report["changes"]), expected.map(|path| machine.home.join(path)));
    assert!(text.contains("create  ~/.claude/settings.json") && text.contains("--yes"), "{text}");
    assert_eq!(tree(&machine.root), before);
}

#[test]
fn init_twice_changes_nothing() {
    let machine = with_claude_and_codex();
    machine.write(SETTINGS, THEIRS);
    machine.ok(&INIT);
    let file_id = || machine.home.join(SETTINGS).metadata().unwrap().ino();
    let before = (tree(&machine.root), file_id());

    assert_eq!(machine.ok(&INIT)["changes"], json!([]));
    assert_eq!(machine.ok(&["init", "--yes"])["changes"], json!([]));
    assert_eq!((tree(&machine.root), file_id()), before);
}

#[test]
fn a_file_that_the_harness_has_laid_out_again_is_up_to_date() {
    let machine = with_claude();
    machine.ok(&INIT);
    machine.write(SETTINGS, read_json(&machine, SETTINGS).to_string());

    assert_eq!(machine.ok(&INIT)["changes"], json!([]));
}

#[test]
fn the_persons_hooks_keep_their_places() {
    let machine = with_claude();
    machine.write(SETTINGS, THEIRS);
    machine.ok(&INIT);
    rewrite(&machine, SETTINGS, |settings| {
        let later = json!({"hooks": [{"type": "command", "command": "echo later"}]});
        settings["hooks"]["Stop"].as_array_mut().unwrap().push(later);
    });

    install_claude(&machine, "2.0.22");
    machine.ok(&INIT);

    let stop = commands(&read_json(&machine, SETTINGS), "Stop");
    assert_eq!((stop.len(), &*stop[0], &*stop[2]), (3, "notify-send 'terminé'", "echo later"));
    assert!(stop[1].ends_with("aboard hook claude-code turn-end"), "{stop:?}");
}

#[test]
fn commands_are_allowed_only_when_asked_for() {
    let machine = with_claude_and_codex();

    machine.ok(&["init", "--yes"]);
    assert_eq!(read_json(&machine, SETTINGS).get("permissions"), None);
    assert!(!machine.home.join(CODEX_RULES).exists());

    machine.ok(&INIT);
    assert_eq!(read_json(&machine, SETTINGS)["permissions"], json!({"allow": ["Bash(aboard *)"]}));
    assert!(read(&machine, CODEX_RULES).contains(r#"prefix_rule(pattern=["aboard"], decision="allow")"#));
}

#[test]
fn claude_gets_only_what_its_version_takes() {
    let machine = with_claude();
    let oldest = ["PostToolUse", "PreToolUse", "SessionEnd", "SessionStart", "Stop", "UserPromptSubmit"];
    machine.ok(&INIT);
    let newest = read_json(&machine, SETTINGS);
    assert!(events(&machine).contains(&"PostToolBatch".to_owned()));

    install_claude(&machine, "2.0.22");
    let report = machine.ok(&["init", "--yes"]);
    assert_eq!(events(&machine), oldest);
    assert!(!read(&machine, SETTINGS).contains("asyncRewake"));
    assert_eq!(read_json(&machine, SETTINGS)["permissions"]["allow"], json!(["Bash(aboard:*)"]));
    assert!(report["notes"].to_string().contains("nothing can wake an idle session"), "{report:#}");

    install_claude(&machine, NEWEST_CLAUDE);
    machine.ok(&["init", "--yes"]);
    assert_eq!(read_json(&machine, SETTINGS), newest);

    machine.install_script("claude", "echo 'Now using node v22.1.0'; exit 1");
    let report = machine.ok(&["init", "--yes"]);
    assert_eq!(events(&machine), oldest);
    assert!(report["notes"].to_string().contains("gave no version"), "{report:#}");
}

#[test]
fn no_hook_timeout_overflows_nodes_timer() {
    let machine = with_claude();
    install_claude(&machine, "2.1.83");
    machine.ok(&INIT);

    let settings = read_json(&machine, SETTINGS);
    let groups = settings["hooks"].as_object().unwrap().values().flat_map(|groups| groups.as_array().unwrap());
    let longest = groups.map(|group| group["hooks"][0]["timeout"].as_u64().unwrap()).max().unwrap();

    assert!((24 * 60 * 60..(1 << 31) / 1000).contains(&longest), "{longest}");
}

#[test]
fn a_claude_that_is_too_old_gets_no_hook() {
    let machine = with_claude();
    install_claude(&machine, "1.0.128");
    machine.write(SETTINGS, THEIRS);

    let report = machine.ok(&["init", "--yes"]);

    assert_eq!(read(&machine, SETTINGS), THEIRS);
    assert!(report["notes"].to_string().contains("2.0.22 or later"), "{report:#}");
}

#[test]
fn project_scope_writes_only_in_the_project() {
    let machine = with_claude_and_codex();
    let committed = machine.write(machine.project.join(SETTINGS), THEIRS);

    let report = machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);

    let expected = [SKILL, ".claude/settings.local.json", ".agents/skills/aboard/SKILL.md", CODEX_HOOKS, CODEX_RULES];
    assert_eq!(paths(&report["changes"]), expected.map(|path| machine.project.join(path)));
    assert!(expected.iter().all(|path| machine.project.join(path).is_file()));
    assert_eq!(read(&machine, committed), THEIRS);
    assert_eq!(tree(&machine.home), BTreeMap::new());
}

#[test]
fn each_harness_is_set_up_in_the_folder_that_its_variable_names() {
    let machine = with_claude_and_codex();
    let [claude, codex] = ["work-claude", "work-codex"].map(|name| machine.root.join(name));
    machine.set("CLAUDE_CONFIG_DIR", &claude);
    machine.set("CODEX_HOME", &codex);

    machine.ok(&INIT);

    assert!(claude.join("settings.json").is_file() && claude.join("skills/aboard/SKILL.md").is_file());
    assert!(codex.join("hooks.json").is_file() && codex.join("rules/aboard.rules").is_file());
    assert!(!machine.home.join(".claude").exists() && !machine.home.join(".codex").exists());
}

#[test]
fn hooks_carry_aboard_home_only_when_it_is_set() {
    let machine = with_claude();
    let program = format!("{}/aboard", machine.bin.display());
    let line = format!(
        "test -x {program} && exec {program} hook claude-code end ; \
         command -v aboard >/dev/null || exit 0 ; exec aboard hook claude-code end"
    );

    machine.ok(&INIT);
    let with_home = format!("export ABOARD_HOME={} ; {line}", machine.aboard_home.display());
    assert_eq!(commands(&read_json(&machine, SETTINGS), "SessionEnd"), [with_home]);

    machine.command(&INIT).env_remove("ABOARD_HOME").ok();
    assert_eq!(commands(&read_json(&machine, SETTINGS), "SessionEnd"), [line]);
    assert!(machine.home.join(".local/state/aboard/install.json").is_file());
}

#[test]
fn a_moved_program_has_its_hooks_rewritten_and_not_doubled() {
    let machine = with_claude();
    machine.ok(&INIT);
    let moved = machine.tmp.join("aboard");
    symlink(env!("CARGO_BIN_EXE_aboard"), &moved).unwrap();
    fs::remove_file(machine.bin.join("aboard")).unwrap();

    machine.program(&moved).args(INIT).ok();

    let end = commands(&read_json(&machine, SETTINGS), "SessionEnd");
    assert!(end.len() == 1 && end[0].contains(moved.to_str().unwrap()), "{end:?}");
}

#[test]
fn an_edited_skill_is_not_overwritten() {
    let machine = with_claude();
    machine.ok(&INIT);
    let edited = format!("Always be brief.\n{}", read(&machine, SKILL));
    let skill = machine.write(SKILL, &edited);

    assert_eq!(paths(&machine.ok(&INIT)["kept"]), [skill]);
    assert_eq!(read(&machine, SKILL), edited);
}

#[test]
fn only_harnesses_that_are_found_or_named_are_set_up() {
    let machine = with_claude();
    fs::remove_file(machine.bin.join("claude")).unwrap();
    assert_eq!(machine.refused(&INIT), "harness_not_found");
    assert_eq!(machine.refused(&["init", "--harness", "cursor"]), "usage");

    machine.ok(&["init", "--yes", "--harness", "Codex"]);

    assert!(machine.home.join(CODEX_HOOKS).is_file() && !machine.home.join(".claude").exists());
}

#[test]
fn an_agent_cannot_change_the_set_up() {
    let machine = with_claude();
    machine.set("CLAUDE_CODE_SESSION_ID", "one");

    for command in [&INIT[..], &["uninstall", "--data", "--yes"], &["doctor", "--fix"]] {
        assert_eq!(machine.refused(command), "human_command_in_session");
    }
    assert_eq!(tree(&machine.home), BTreeMap::new());
}
