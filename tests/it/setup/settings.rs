//! Settings files as people really save them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::*;

/// Installs over a file, and checks that `init` only adds to it and that `uninstall` gives it back. Returns the file
/// as `init` left it.
#[track_caller]
fn round_trip(machine: &Machine, original: &str) -> String {
    machine.write(SETTINGS, original);
    machine.ok(&INIT);
    let installed = read(machine, SETTINGS);
    let settings = read_json(machine, SETTINGS);
    assert!(commands(&settings, "Stop").last().unwrap().ends_with("hook claude-code stop"), "{installed}");
    assert_eq!(settings["permissions"]["allow"].as_array().unwrap().last().unwrap(), "Bash(aboard *)");
    let mut rest = installed.chars();
    let mut ink = original.chars().filter(|c| !c.is_whitespace());
    assert!(ink.all(|wanted| rest.any(|c| c == wanted)), "{original:?} became {installed:?}");
    assert_eq!(machine.ok(&INIT)["changes"], json!([]), "{original:?}");

    machine.ok(&["uninstall"]);
    assert_eq!(read(machine, SETTINGS), original);
    installed
}

#[test]
fn every_way_of_saving_a_file_is_given_back_byte_for_byte() {
    let machine = with_claude();
    let on_one_line = serde_json::from_str::<Value>(THEIRS).unwrap().to_string();
    for original in [
        THEIRS,
        THEIRS.trim_end(),
        &format!("\u{feff}{THEIRS}"),
        &format!("\n\n{THEIRS}\n  \n"),
        &THEIRS.replace('\n', " \n"),
        &THEIRS.replace('\n', "\r"),
        &THEIRS.replacen('\n', "\r\n", 5),
        &THEIRS.replace(",\n", "\n,"),
        &THEIRS.replace("\": ", "\" : "),
        &THEIRS.replace("\"hooks\": {", "\"h\\u006foks\": {"),
        &on_one_line,
        r#"{"//": "a note", "//": "another", "big": 123456789012345678901234567890}"#,
    ] {
        round_trip(&machine, original);
    }
}

#[test]
fn an_empty_file_or_section_is_given_back_as_it_was() {
    let machine = with_claude();
    for original in [
        "",
        "\n",
        "\u{feff}",
        "{}",
        "{ }\n",
        "{\r\n}\r\n",
        "{\"hooks\": {}, \"permissions\": { }}\n",
        "{\n  \"hooks\": {\n    \"Stop\": [\n    ]\n  },\n  \"permissions\": {\"allow\": []}\n}\n",
    ] {
        round_trip(&machine, original);
    }
}

#[test]
fn what_is_added_follows_the_files_line_endings_and_indent() {
    let machine = with_claude();

    let windows = round_trip(&machine, &format!("\u{feff}{}", THEIRS.replace('\n', "\r\n")));
    assert!(windows.starts_with('\u{feff}') && !windows.replace("\r\n", "").contains('\n'), "{windows:?}");

    let tabs = round_trip(&machine, &THEIRS.replace("  ", "\t"));
    assert!(tabs.contains("\n\t\t\"SessionEnd\": [\n\t\t\t{") && !tabs.contains("  "), "{tabs}");

    let four = round_trip(&machine, &THEIRS.replace("  ", "    "));
    assert!(four.contains("\n        \"SessionEnd\": [\n            {"), "{four}");
}

#[test]
fn a_file_that_cannot_be_parsed_is_named_with_its_line_and_nothing_changes() {
    let machine = with_claude_and_codex();
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str, usize); 10] = [
        (b"{\n  \"a\": 1,\n}\n", "settings_invalid", 3),
        (b"{\r\n  // mine\r\n  \"a\": 1\r\n}", "settings_invalid", 2),
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "settings_invalid", 3),
        (b"{\n<<<<<<< HEAD\n}", "settings_invalid", 2),
        (b"{\n  \"a\": [", "settings_invalid", 2),
        (b"{\n  \"a\": \"caf\xe9\"\n}", "settings_invalid", 2),
        (&utf16, "settings_invalid", 1),
        (b"[]", "settings_invalid", 1),
        (b"{\n  \"hooks\": {\n    \"Stop\": \"beep\"\n  }\n}", "settings_invalid", 3),
        (b"{\n  \"hooks\": {},\n  \"hooks\": {}\n}", "settings_ambiguous", 3),
    ];
    for (contents, code, line) in cases {
        // Codex comes second, so this also shows that Claude Code's files are not written meanwhile.
        let path = machine.write(CODEX_HOOKS, contents);
        let before = tree(&machine.root);

        let failed = machine.run(&INIT);

        let expected = format!("Error ({code}): {}, line {line}: ", path.display());
        assert!(failed.code == Some(1) && failed.stderr.starts_with(&expected), "{expected}\n{failed:#?}");
        assert_eq!(tree(&machine.root), before);
    }
}

#[test]
fn a_dotfiles_link_and_the_files_mode_survive() {
    let machine = with_claude();
    let real = machine.write("dotfiles/claude.json", THEIRS);
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(machine.home.join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", machine.home.join(SETTINGS)).unwrap();
    let before = tree(&machine.home);
    let mode = || real.metadata().unwrap().permissions().mode() & 0o777;

    machine.ok(&INIT);
    assert!(machine.home.join(SETTINGS).is_symlink() && read(&machine, &real).contains("hook claude-code"));
    assert_eq!(mode(), 0o640);

    machine.ok(&["uninstall"]);
    assert_eq!((tree(&machine.home), mode()), (before, 0o640));
}

#[test]
fn linked_folders_and_a_link_to_nothing_yet_survive() {
    let machine = with_claude_and_codex();
    for folder in ["dotfiles/claude/skills", ".agents"] {
        fs::create_dir_all(machine.home.join(folder)).unwrap();
    }
    symlink("dotfiles/claude", machine.home.join(".claude")).unwrap();
    symlink("../.claude/skills", machine.home.join(".agents/skills")).unwrap();
    symlink("../later.json", machine.home.join(SETTINGS)).unwrap();
    let before = tree(&machine.home);

    machine.ok(&INIT);
    assert!(read(&machine, "dotfiles/later.json").contains("hook claude-code"));
    assert_eq!(machine.ok(&INIT)["changes"], json!([]));

    machine.ok(&["uninstall"]);
    assert_eq!(tree(&machine.home), before);
}

#[test]
fn a_hard_link_stays_one_file() {
    let machine = with_claude();
    let twin = machine.home.join("twin.json");
    fs::hard_link(machine.write(SETTINGS, THEIRS), &twin).unwrap();

    machine.ok(&INIT);
    assert_eq!(read(&machine, &twin), read(&machine, SETTINGS));

    machine.ok(&["uninstall"]);
    assert_eq!(read(&machine, &twin), THEIRS);
}

#[test]
fn a_read_only_target_is_a_clear_error() {
    let machine = with_claude();
    let real = machine.write("store/settings.json", THEIRS);
    fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    fs::create_dir(machine.home.join(".claude")).unwrap();
    symlink(&real, machine.home.join(SETTINGS)).unwrap();
    let before = tree(&machine.root);

    let failed = machine.run(&INIT);

    let expected = format!("Error (settings_read_only): {} is read-only", real.display());
    assert!(failed.code == Some(1) && failed.stderr.starts_with(&expected), "{failed:#?}");
    assert_eq!(tree(&machine.root), before);

    // With what the hint shows, the file needs no writing, and the rest is installed.
    let (_, addition) = failed.stderr.split_once("settings.json:\n").expect("the hint shows what to add");
    fs::remove_file(&real).unwrap();
    machine.write(&real, addition);
    fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    assert_eq!(super::paths(&machine.ok(&INIT)["changes"]), [machine.home.join(super::SKILL)]);
    super::Diagnosis::of(&machine).assert_sound();
}

#[test]
fn comments_are_kept_where_the_harness_takes_them() {
    let machine = Machine::new();
    let theirs = "// Mine\r\n{\r\n  \"hooks\": { /* é */ \"Stop\": [{\"hooks\": []}] }, // \"x\"\r\n  \"url\": \"http://a\" // last\r\n}\r\n";
    let path = machine.write(".qwen/settings.json", theirs);
    machine.ok(&INIT);
    let written = fs::read_to_string(&path).unwrap();
    assert!(["hook qwen stop", "// Mine", "/* é */", "// last"].iter().all(|it| written.contains(it)), "{written}");
    machine.ok(&INIT);
    assert_eq!(fs::read_to_string(&path).unwrap(), written);
    machine.ok(&["uninstall"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);

    let in_the_way = "{\"hooks\": { /* none yet */ }}";
    machine.write(&path, in_the_way);
    assert_eq!(machine.refused(&INIT), "settings_ambiguous");
    assert_eq!(fs::read_to_string(&path).unwrap(), in_the_way);
}
