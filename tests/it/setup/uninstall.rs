//! What `uninstall` takes, and what it leaves.

use std::fs;

use serde_json::json;

use super::*;
use crate::delivery::session::Session;
use crate::machine::{Run, until};

#[test]
fn a_home_is_left_as_it_was_found() {
    let machine = with_claude_and_codex();
    machine.write(CODEX_HOOKS, THEIRS);
    machine.write(".claude/skills/mine/SKILL.md", "Mine.");
    let before = tree(&machine.home);
    machine.ok(&INIT);

    let report = machine.ok(&["uninstall"]);

    assert_eq!((&report["applied"], &report["kept"]), (&json!(true), &json!([])));
    assert_eq!(tree(&machine.home), before);
    assert_eq!(machine.ok(&["uninstall"])["changes"], json!([]));
}

#[test]
fn a_dry_run_lists_the_same_changes_and_makes_none() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    let before = tree(&machine.root);

    let planned = machine.ok(&["uninstall", "--dry-run", "--data", "--yes"]);

    assert_eq!(planned["applied"], false);
    assert_eq!(tree(&machine.root), before);
    assert_eq!(machine.ok(&["uninstall", "--data", "--yes"])["changes"], planned["changes"]);
}

#[test]
fn edits_made_since_are_kept() {
    let machine = with_claude();
    machine.write(SETTINGS, THEIRS);
    machine.ok(&INIT);
    let edit = |text: &str| text.replace("opus", "sonnet").replace("\"deny\": []", "\"deny\": [\"WebFetch\"]");
    machine.write(SETTINGS, edit(&read(&machine, SETTINGS)));

    machine.ok(&["uninstall"]);

    assert_eq!(read(&machine, SETTINGS), edit(THEIRS));
}

#[test]
fn what_the_person_put_among_our_entries_is_kept() {
    let machine = with_claude();
    machine.ok(&INIT);
    let beep = json!({"type": "command", "command": "beep"});
    let wrapped = json!({"hooks": [{"type": "command", "command": "aboard hook claude-code end; beep"}]});
    rewrite(&machine, SETTINGS, |settings| {
        settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(beep.clone());
        settings["hooks"]["SessionEnd"].as_array_mut().unwrap().push(wrapped.clone());
        settings["permissions"]["allow"].as_array_mut().unwrap().push(json!("Read"));
    });

    machine.ok(&["uninstall"]);

    let left =
        json!({"hooks": {"Stop": [{"hooks": [beep]}], "SessionEnd": [wrapped]}, "permissions": {"allow": ["Read"]}});
    assert_eq!(read_json(&machine, SETTINGS), left);
}

#[test]
fn a_file_is_given_back_after_its_hooks_were_changed_for_other_versions() {
    let machine = with_claude();
    machine.write(SETTINGS, THEIRS);
    for version in ["2.0.22", "2.1.70", NEWEST_CLAUDE, "1.0.128", "2.0.60"] {
        install_claude(&machine, version);
        machine.ok(&INIT);
    }

    machine.ok(&["uninstall"]);

    assert_eq!(read(&machine, SETTINGS), THEIRS);
}

#[test]
fn an_edited_skill_is_kept_and_named() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    let edited = read(&machine, SKILL) + "Always be brief.\n";
    machine.write(SKILL, &edited);
    // Git may do this to a file that nobody has edited.
    let other = ".agents/skills/aboard/SKILL.md";
    machine.write(other, read(&machine, other).replace('\n', "\r\n"));

    let text = machine.run(&["uninstall"]).stdout;

    assert!(text.contains("Kept ~/.claude/skills/aboard/SKILL.md"), "{text}");
    assert_eq!(read(&machine, SKILL), edited);
    assert!(!machine.home.join(".agents").exists() && !machine.home.join(SETTINGS).exists());
}

#[test]
fn an_allow_rule_of_the_persons_own_stays() {
    let machine = with_claude();
    let original = r#"{"permissions": {"allow": ["Bash(aboard:*)"]}}"#;
    let settings = machine.write(SETTINGS, original);
    machine.ok(&INIT);

    assert_eq!(paths(&machine.ok(&["uninstall"])["kept"]), [settings]);
    assert_eq!(read(&machine, SETTINGS), original);
}

#[test]
fn every_place_that_init_wrote_is_found_from_anywhere() {
    let machine = with_claude_and_codex();
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    let [claude, codex] = ["work/claude", "work/codex"].map(|name| machine.home.join(name));
    machine.command(&INIT).env("CLAUDE_CONFIG_DIR", claude).env("CODEX_HOME", codex).ok();

    machine.command(&["uninstall"]).current_dir(&machine.tmp).ok();

    assert_eq!((tree(&machine.home), tree(&machine.project)), Default::default());
}

#[test]
fn hooks_and_skills_are_found_with_the_manifest_lost() {
    let machine = with_claude_and_codex();
    machine.write(SETTINGS, THEIRS);
    machine.ok(&["init", "--yes"]);
    fs::remove_dir_all(&machine.aboard_home).unwrap();

    machine.ok(&["uninstall"]);

    assert_eq!(read(&machine, SETTINGS), THEIRS);
    let files: Vec<_> = tree(&machine.home).into_keys().filter(|path| path.is_file()).collect();
    assert_eq!(files, [machine.home.join(SETTINGS)]);
}

#[test]
fn a_file_broken_since_init_is_named_and_nothing_changes() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    let sound = read(&machine, CODEX_HOOKS);
    machine.write(CODEX_HOOKS, sound.replacen('\n', "\n,", 1));
    let before = tree(&machine.root);

    let failed = machine.run(&["uninstall"]);

    assert!(failed.code == Some(1) && failed.stderr.contains(".codex/hooks.json, line 2: "), "{failed:#?}");
    assert_eq!(tree(&machine.root), before);
    machine.write(CODEX_HOOKS, sound);
    machine.ok(&["uninstall"]);
    assert_eq!(tree(&machine.home), BTreeMap::new());
}

#[test]
fn a_broken_file_that_init_never_touched_holds_nothing_up() {
    let machine = with_claude();
    machine.ok(&INIT);
    let broken = machine.write(CODEX_HOOKS, b"\xff\xfe{\0}\0");

    assert_eq!(paths(&machine.ok(&["uninstall"])["kept"]), [broken]);
    assert!(!machine.home.join(".claude").exists());
}

#[test]
fn the_person_is_told_when_codex_will_ask_about_their_hooks_again() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    rewrite(&machine, CODEX_HOOKS, |file| {
        file["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": [{"type": "command", "command": "beep"}]}));
    });

    let report = machine.ok(&["uninstall"]);

    assert!(report["notes"].to_string().contains("Trust them again"), "{report:#}");
}

#[test]
fn it_stops_aboard_and_keeps_the_boards() {
    let machine = with_claude();
    machine.ok(&INIT);
    machine.seat(&["writer", "reviewer"]);
    machine.ok(&["say", "--as", "writer", "Still here?"]);
    machine.ok(&["daemon", "start"]);

    assert_eq!(machine.ok(&["uninstall"])["running"], json!(["daemon", "server"]));

    until("aboard's processes to end", || machine.processes().is_empty());
    assert_eq!(machine.ok(&["inbox", "--as", "reviewer"])["messages"][0]["body"], "Still here?");
}

#[test]
fn the_hooks_of_a_session_that_stays_open_start_nothing_until_the_next_init() {
    for flags in [&["uninstall"][..], &["uninstall", "--data", "--yes"]] {
        let machine = Machine::new();
        install_claude(&machine, NEWEST_CLAUDE);
        machine.ok(&INIT);
        let session = Session::open(&machine, "first");
        machine.ok(&["down"]);
        machine.ok(flags);
        let before = tree(&machine.aboard_home);
        session.prompt("Hello");
        assert_eq!(machine.ok(&["status"])["daemon"]["running"], false);
        assert!(tree(&machine.aboard_home) == before);

        machine.ok(&INIT);
        session.prompt("Hello");
        assert_eq!(machine.ok(&["status"])["daemon"]["running"], true);
        drop(session);
        machine.ok(&["uninstall", "--data", "--yes"]);
        assert!(!machine.aboard_home.exists());
    }
}

#[test]
fn data_is_deleted_only_with_consent_and_then_all_of_it() {
    let machine = with_claude();
    machine.ok(&INIT);
    machine.seat(&["writer"]);
    machine.command(&["join", "--board", "general"]).env("CLAUDE_CODE_SESSION_ID", "one").ok();

    assert_eq!(machine.ok(&["uninstall", "--data"])["applied"], false);
    assert!(machine.home.join(SETTINGS).exists() && machine.aboard_home.join("data/aboard.db").exists());

    let report = machine.ok(&["uninstall", "--data", "--yes"]);
    assert!(!machine.aboard_home.exists(), "{report:#}\n{:?}", tree(&machine.aboard_home).keys());
}

#[test]
fn what_else_lives_in_aboard_home_is_not_deleted() {
    let machine = with_claude();
    machine.ok(&INIT);
    let theirs = ["data/results.csv", "notes.md"].map(|name| machine.write(machine.aboard_home.join(name), "Mine."));

    let report = machine.ok(&["uninstall", "--data", "--yes"]);

    assert_eq!(paths(&report["kept"]), theirs[..1]);
    assert!(theirs.iter().all(|path| path.exists()));
}
