//! `aboard.yaml`: what is refused before anything starts, and what is read as people type it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::machine::Machine;

const AGENT: &str = "agents:\n  - name: writer\n    harness: claude-code\n";

fn with_file(machine: &Machine, text: impl AsRef<[u8]>, action: &str) -> Value {
    machine.write(machine.project.join("aboard.yaml"), text);
    machine.run(&["swarm", action, "--json"]).json()
}

fn shipped(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn a_fault_is_named_with_its_line_and_nothing_is_made() {
    let machine = Machine::new();
    assert_eq!(machine.refused(&["swarm", "up"]), "swarm_file_missing");
    let after_agent = |rest: &str| format!("board: crew\n{AGENT}{rest}\n");
    for (text, line, named) in [
        (after_agent("    promt: Hello"), 5, "promt"),
        (after_agent("luancher: tmux"), 5, "luancher"),
        (after_agent("    args: --verbose"), 5, "list"),
        (after_agent("    worktree: perhaps"), 5, "bool"),
        (after_agent("    prompt: [a, b]"), 5, "string"),
        (after_agent("    name: again"), 5, "name"),
        (after_agent("\tdir: here"), 5, "tab"),
        (after_agent("    dir: nowhere"), 3, "nowhere"),
        (after_agent("    prompt: \"a\\0b\""), 5, "NUL"),
        (after_agent("policy: strict"), 5, "starter, recommended"),
        (after_agent("  - name: Writer\n    harness: codex"), 5, "line 3"),
        (after_agent("  - name: a b\n    harness: codex"), 5, "letters"),
        (
            after_agent("  - name: b\n    harness: cursor"),
            6,
            "claude-code, codex, copilot, gemini, kilo, omp, opencode, pi, qwen",
        ),
        (after_agent("  - name: b"), 5, "harness"),
        (after_agent("  - {name: b, harness: gemini, launcher: tmux}"), 5, "use headless"),
        ("board: crew\nagents: []".into(), 2, "1 to 100"),
        (String::new(), 1, "empty"),
    ] {
        let error = with_file(&machine, &text, "up")["error"].clone();
        let message = error["message"].as_str().unwrap_or_default();
        assert!(
            message.starts_with(&format!("aboard.yaml, line {line}: ")) && message.contains(named),
            "{text}{error}"
        );
        assert_eq!(error["code"], "swarm_file_invalid");
    }
    assert_eq!(with_file(&machine, "#".repeat(200_000), "up")["error"]["code"], "swarm_file_invalid");
    assert_eq!(with_file(&machine, b"\xff\xfeb\0o\0", "up")["error"]["code"], "invalid_text");
    assert_eq!(with_file(&machine, after_agent(""), "up")["error"]["code"], "harness_not_found");
    assert_eq!(machine.ok(&["boards"])["boards"], json!([]));
}

#[test]
fn the_file_is_read_as_people_type_and_save_it() {
    let machine = Machine::new();
    let clean = with_file(&machine, format!("board: crew\n{AGENT}"), "ps");
    assert_eq!((&clean["agents"][0]["name"], &clean["agents"][0]["state"]), (&json!("writer"), &json!("stopped")));
    for text in [
        format!("\u{feff}board: crew\n{AGENT}").replace('\n', "\r\n"),
        "---\n# Ours\nboard:  Crew \ntitle:\npolicy: Starter\nagents:\n- name: '@Writer'\n  harness: Claude Code"
            .into(),
        format!("board: crew\n{AGENT}    args: [--max-turns, 5, true]\n    worktree: no\n    model: 4.5\n    role:\n"),
        r#"{"board": "crew", "agents": [{"name": "writer", "harness": "claude"}]}"#.into(),
    ] {
        assert_eq!(with_file(&machine, &text, "ps"), clean, "{text}");
    }
    fs::rename(machine.project.join("aboard.yaml"), machine.project.join("aboard.yml")).unwrap();
    assert_eq!(machine.ok(&["swarm", "down"]), clean);
    assert_eq!(machine.refused(&["swarm", "down", "nobody"]), "member_not_found");
}

#[test]
fn the_examples_are_read_and_the_schema_has_the_keys_that_are() {
    let machine = Machine::new();
    for example in ["examples/review.yaml", "examples/coordinator.yaml"] {
        assert!(with_file(&machine, shipped(example), "ps")["agents"][1].is_object(), "{example}");
    }
    let schema: Value = serde_json::from_str(&shipped("docs/aboard.schema.json")).unwrap();
    for (keys, text) in [
        (&schema["properties"], "x: 1"),
        (&schema["$defs"]["agent"]["properties"], "agents: [x: 1]"),
        (&schema["$defs"]["worktrees"]["properties"], "{worktrees: {x: 1}, board: crew}"),
    ] {
        let error = with_file(&machine, text, "ps")["error"]["message"].as_str().unwrap().to_owned();
        let mut known: Vec<&str> = error.split_once("one of").unwrap().1.split([' ', ',', '.', '`']).collect();
        known.retain(|key| !key.is_empty());
        known.sort_unstable();
        let mut documented: Vec<&String> = keys.as_object().unwrap().keys().collect();
        documented.sort();
        assert_eq!(known, documented);
    }
}

#[test]
fn a_fault_in_the_persons_own_harnesses_is_named_and_stops_no_built_in_one() {
    let machine = Machine::new();
    let start = |harness| machine.run(&["start", "--harness", harness, "--json"]).json()["error"].take();
    assert!(start("goose")["hint"].as_str().unwrap().contains("harnesses.yaml"));
    for (text, problem) in [
        ("goose:\n  command: []", "goose has no command"),
        ("goose:\n  command: [./goose]", "a name on PATH, or a full path"),
        ("goose:\n  comand: [goose]", "comand"),
        ("goose:\n  command: goose acp", "line 2"),
        ("Claude:\n  command: [goose]", "already means Claude Code"),
        ("a b:\n  command: [goose]", "is no name"),
    ] {
        machine.write(machine.aboard_home.join("config/harnesses.yaml"), text);
        let error = start("goose");
        assert!(error["message"].as_str().unwrap().contains(problem), "{text:?}: {error}");
        assert_eq!(start("gemini")["code"], "harness_not_found");
    }
}
