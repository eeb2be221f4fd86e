//! The flags, JSON, routes, tools and hook lines that programs rely on.

use std::fs;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::kept::{Facts, assert_kept};
use super::tour::Tour;
use crate::board::http::Api;
use crate::machine::{Machine, Run};
use crate::repository::root;

/// Each command's name and help. Another test keeps that page current.
pub fn commands() -> Vec<(String, String)> {
    let page = fs::read_to_string(root().join("docs/cli.md")).unwrap();
    let sections = page.split("\n## aboard").skip(1).map(|section| section.split_once('\n').unwrap());
    sections.map(|(name, help)| (name.trim().to_owned(), help.to_owned())).collect()
}

#[test]
fn every_command_keeps_its_flags_and_needs_no_more_than_it_did() {
    let argument = Regex::new(r"^ {2,6}(?:(-\w), )?(--[\w-]+|[<\[][^>\]]+[>\]])( <)?").unwrap();
    let choices = Regex::new(r"\[possible values: ([^\]]+)\]|^ +- ([\w-]+)(?::|$)").unwrap();
    let needed = Regex::new(r" (--[\w-]+) <[^>]+>| <").unwrap();
    let mut facts = Facts::new();
    for (name, help) in commands() {
        let command = format!("aboard {name}").trim().to_owned();
        let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
        let needs: Vec<_> = needed.captures_iter(usage).map(|it| it.get(1).map_or("WORD", |it| it.as_str())).collect();
        facts.insert(format!("{command} needs [{}]", needs.join(" ")));
        let mut last = String::new();
        let mut position = 0;
        for line in help.lines().take_while(|line| *line != "Examples:") {
            if let Some(found) = argument.captures(line) {
                position += usize::from(!found[2].starts_with('-'));
                last = if found[2].starts_with('-') { found[2].to_owned() } else { format!("WORD{position}") };
                facts.insert(format!("{command} {last}{}", found.get(3).map_or("", |_| " VALUE")));
                facts.extend(found.get(1).map(|short| format!("{command} {}", short.as_str())));
            }
            let listed = choices.captures(line).and_then(|found| found.get(1).or(found.get(2)));
            facts.extend(
                listed.iter().flat_map(|it| it.as_str().split(", ")).map(|it| format!("{command} {last}={it}")),
            );
        }
    }
    assert_kept("commands", &facts);
}

#[test]
fn every_command_keeps_the_shape_of_its_json() {
    let mut tour = Tour::of_every_record();
    tour.of_the_other_commands();
    let facts = tour.shapes.into_inner();
    let is_run = |name: &str| facts.iter().any(|fact| fact.starts_with(&format!("{name}: ")));
    let leaves = commands().into_iter().filter(|(_, help)| !help.contains(" <COMMAND>\n"));
    let left_out: Vec<String> = leaves.map(|(name, _)| name).filter(|name| !is_run(name)).collect();
    // Two print no JSON. `storage copy` prints what `restore` does, and `release::upgrade` holds the last one's.
    assert_eq!(left_out, ["serve", "storage copy", "upgrade", "mcp"]);
    assert_kept("json", &facts);
}

/// All that a schema says, but for its prose.
fn flatten(path: &str, schema: &Value, facts: &mut Facts) {
    match schema {
        Value::Object(fields) => {
            // A request takes no unknown field, and may come to need no new one.
            if fields.get("additionalProperties") == Some(&json!(false)) {
                facts.insert(format!("{path} needs only {}", fields.get("required").unwrap_or(&json!([]))));
            }
            let is_prose = |key: &str, value: &Value| ["description", "summary"].contains(&key) && value.is_string();
            for (key, value) in
                fields.iter().filter(|(key, value)| !is_prose(key, value) && *key != "name" || value.is_object())
            {
                flatten(&format!("{path} {key}"), value, facts);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| match item["name"].as_str() {
            Some(name) => flatten(&format!("{path} {name}"), item, facts),
            None => flatten(path, item, facts),
        }),
        value => drop(facts.insert(format!("{path} = {value}").replace("#/components/schemas/", "").trim().into())),
    }
}

#[test]
fn the_openapi_document_keeps_all_that_it_said() {
    let machine = Machine::on_sqlite();
    let mut facts = Facts::new();
    machine.ok(&["up"]);
    let document = Api::anonymous(&machine).get("/v1/openapi.json");
    flatten("", &document["paths"], &mut facts);
    flatten("", &document["components"]["schemas"], &mut facts);
    assert_kept("openapi", &facts.iter().map(|fact| fact.trim().to_owned()).collect());
}

#[test]
fn every_mcp_tool_keeps_its_arguments() {
    let machine = Machine::on_sqlite();
    let mut facts = Facts::new();
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    flatten("tool", &machine.command(&["mcp"]).run_with_input(list.to_string()).json()["result"]["tools"], &mut facts);
    assert_kept("mcp", &facts);
}

#[test]
fn every_hook_that_init_has_written_is_still_known() {
    let machine = Machine::on_sqlite();
    let mut facts = Facts::new();
    for version in ["2.0.22", "2.1.358"] {
        machine.install_script("claude", &format!("echo '{version} (Claude Code)'"));
        machine.ok(&["init", "--yes", "--harness", "claude-code", "--harness", "codex"]);
        let hook = Regex::new(r#"hook[ ",]+(claude-code|codex)[ ",]+([a-z-]+)"#).unwrap();
        for file in [".claude/settings.json", ".codex/hooks.json"] {
            let settings: Value = serde_json::from_slice(&fs::read(machine.home.join(file)).unwrap()).unwrap();
            facts.extend(hook.captures_iter(&settings.to_string()).map(|it| format!("hook {} {}", &it[1], &it[2])));
        }
    }
    assert_kept("hooks", &facts);
    // With this entry point, no hook waits.
    machine.set("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    for line in &facts {
        let payload = json!({"session_id": "one", "hook_event_name": "Any"}).to_string();
        let finished = machine.command(&line.split(' ').collect::<Vec<_>>()).run_with_input(payload);
        assert_eq!((finished.code, &*finished.stderr), (Some(0), ""), "{line}");
    }
}
