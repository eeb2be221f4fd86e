//! The installed hook lines, run by a shell as a harness runs them.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::machine::Run;

/// Runs an event's first hook. The harness's variables and input are given, and not the machine's `ABOARD_HOME`.
fn run_hook(machine: &Machine, file: &str, event: &str, variables: &[(&str, &str)], input: &Value) -> Finished {
    let line = commands(&read_json(machine, file), event).remove(0);
    let mut shell = machine.program("/bin/sh");
    shell.args(["-c", &line]).env_remove("ABOARD_HOME").envs(variables.iter().copied());
    shell.run_with_input(input.to_string())
}

fn start_session(machine: &Machine) -> Finished {
    let input = json!({"session_id": "one", "hook_event_name": "SessionStart", "source": "startup"});
    run_hook(machine, SETTINGS, "SessionStart", &[("CLAUDE_CODE_SESSION_ID", "one")], &input)
}

fn daemon_runs(machine: &Machine) -> bool {
    Diagnosis::of(machine).check("daemon")["level"] == "ok"
}

#[test]
fn hooks_run_from_a_path_with_a_space_an_apostrophe_a_dollar_and_accents() {
    let machine = Machine::named("Zoë O'Neil $HOME é ");
    machine.set("PATH", &machine.bin);
    install_claude(&machine, NEWEST_CLAUDE);
    machine.ok(&INIT);

    let ran = start_session(&machine);

    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
    Diagnosis::of(&machine).assert_sound();
    assert!(daemon_runs(&machine));
    assert_eq!(machine.ok(&INIT)["changes"], json!([]));
    machine.ok(&["uninstall"]);
    assert_eq!(tree(&machine.home), BTreeMap::new());
}

#[test]
fn a_hook_finds_a_program_that_has_moved_and_is_silent_when_there_is_none() {
    let machine = with_claude();
    let old = machine.tmp.join("aboard");
    symlink(env!("CARGO_BIN_EXE_aboard"), &old).unwrap();
    machine.program(&old).args(INIT).env("PATH", format!("{}:{}", machine.tmp.display(), machine.bin.display())).ok();
    fs::remove_file(&old).unwrap();

    machine.set("PATH", &machine.tmp);
    let absent = start_session(&machine);
    assert_eq!((absent.code, &*absent.stdout, &*absent.stderr), (Some(0), "", ""));
    assert!(!daemon_runs(&machine));

    machine.set("PATH", &machine.bin);
    let moved = start_session(&machine);
    assert_eq!((moved.code, &*moved.stderr), (Some(0), ""));
    assert!(daemon_runs(&machine));
}

#[test]
fn the_first_releases_lines_are_renewed_where_they_stand() {
    let machine = with_claude();
    machine.ok(&INIT);
    let current = read_json(&machine, SETTINGS);
    let (home, bin) = (machine.aboard_home.display(), machine.bin.display());
    let released = format!("ABOARD_HOME={home} {bin}/aboard hook claude-code end");
    rewrite(&machine, SETTINGS, |settings| settings["hooks"]["SessionEnd"][0]["hooks"][0]["command"] = released.into());

    assert_eq!(Diagnosis::of(&machine).faults(), ["warning claude-code hooks: hooks_outdated"]);
    Diagnosis::after_fix(&machine).assert_sound();
    assert_eq!(read_json(&machine, SETTINGS), current);
}

#[test]
fn codex_keeps_the_first_releases_lines_which_the_person_has_trusted() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    let released =
        format!("ABOARD_HOME={} {}/aboard hook codex end", machine.aboard_home.display(), machine.bin.display());
    rewrite(&machine, CODEX_HOOKS, |file| file["hooks"]["SessionEnd"][0]["hooks"][0]["command"] = released.into());

    assert_eq!(Diagnosis::of(&machine).check("codex hooks")["level"], "ok");
    assert_eq!(machine.ok(&INIT)["changes"], json!([]));
    machine.ok(&["uninstall"]);
    assert_eq!(tree(&machine.home), BTreeMap::new());
}

#[test]
fn a_hook_that_another_harness_runs_does_nothing_and_never_waits() {
    let machine = with_claude_and_codex();
    machine.ok(&INIT);
    // The other harness was started inside a Claude Code, whose variables it has inherited.
    let variables = [("CLAUDE_PROJECT_DIR", "/shop"), ("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "outer")];
    let transcripts = [
        Value::Null,
        json!("/home/ann/.copilot/session-state/one/events.jsonl"),
        json!("/home/ann/.cursor/projects/shop/agent-transcripts/one/one.jsonl"),
    ];
    for transcript in transcripts {
        for (file, event) in [(SETTINGS, "SessionStart"), (SETTINGS, "Stop"), (CODEX_HOOKS, "SessionStart")] {
            let input = json!({"session_id": "one", "hook_event_name": event, "transcript_path": transcript});
            let ran = run_hook(&machine, file, event, &variables, &input);
            assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(0), "", ""), "{input}");
        }
    }
    assert_eq!(machine.processes(), []);
}
