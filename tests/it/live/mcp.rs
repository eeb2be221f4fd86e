//! The board as MCP tools, registered as `init --mcp` does or says.

use serde_json::{Value, json};

use super::harness::{Harness, Kind};
use super::model::Step;
use crate::board::each;
use crate::machine::{Machine, Run, until};

pub fn init(machine: &Machine) {
    // Otherwise Claude Code offers a tool only once the model has searched for it.
    machine.set("ENABLE_TOOL_SEARCH", "false");
    let notes = machine.ok(&["init", "--yes", "--allow-commands", "--mcp"])["notes"].take();
    let notes = notes.as_array().unwrap().iter().filter_map(|note| note.as_str()?.split_once("tools with: "));
    for (_, line) in notes {
        let finished = machine.program("sh").args(["-c", line]).run();
        assert_eq!(finished.code, Some(0), "{finished:#?}");
    }
}

/// Has the model call a tool in a turn of its own, and returns what it was told.
#[track_caller]
pub fn call(agent: &Harness, tool: &str, arguments: Value) -> String {
    agent.take_step(Step::tool(tool, arguments))
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_claude_coordinator_assigns_through_mcp_codex_reports_and_a_person_accepts() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    let mut codex = Harness::install(&machine, Kind::Codex);
    init(&machine);
    machine.ok(&["board", "new", "release", "--template", "coordinator"]);
    let line = |role| machine.ok(&["invite", "--role", role])["join"]["line"].as_str().unwrap().to_owned();
    claude.start();
    codex.start();
    claude.join(&line("coordinator"));
    codex.join(&line("worker"));
    machine.ok(&["task", "new", "Write the schema", "--goal", "Payments can be stored"]);
    machine.ok(&["say", "--me", "--to", "@alex", "The schema comes first."]);

    assert!(call(&claude, "read", json!({})).contains("The schema comes first."));
    assert!(call(&claude, "task_list", json!({"ready": true})).contains("Write the schema"));
    call(&claude, "task_note", json!({"ref": "T-1", "text": "Amounts are in cents."}));
    let work =
        [Step::shell("aboard task claim T-1"), Step::tool("task_done", json!({"ref": "T-1", "text": "In schema.sql"}))];
    codex.model.when("@claude assigned T-1 to you", work);
    call(&claude, "task_assign", json!({"ref": "T-1", "agents": ["@codex"]}));

    codex.model.wait_for("Payments can be stored");
    until("the report", || machine.ok(&["task", "show", "T-1"])["task"]["state"] == "reported");
    // The report does not wake a coordinator that may not accept it.
    assert!(call(&claude, "task_accept", json!({"ref": "T-1"})).contains("You have no grant of accept for T-1."));
    assert_eq!(machine.ok(&["attention"])["items"][0]["task"]["report"], "In schema.sql");
    assert_eq!(machine.ok(&["task", "accept", "T-1"])["task"]["state"], "accepted");
    let log = &machine.ok(&["task", "show", "T-1"])["log"];
    assert_eq!(each(log, "action"), ["new", "note", "assign", "claim", "done", "accept"]);
    assert_eq!(each(log, "by"), ["alex", "claude", "claude", "codex", "codex", "alex"]);
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

played_by!(a_tool_acts_as_the_conversation_that_calls_it: claude, codex, opencode, kilo);
fn a_tool_acts_as_the_conversation_that_calls_it(machine: &Machine, kind: Kind) {
    let mut agent = Harness::install(machine, kind);
    init(machine);
    agent.start();
    agent.join(&machine.seat(&["peer"]));
    assert!(call(&agent, "say", json!({"text": "From the seat"})).contains(&format!("as @{}", agent.name)));

    // Claude Code keeps its server, whose environment then names the conversation before.
    if kind == Kind::Claude {
        agent.wait_idle();
        agent.prompt("/clear");
        agent.wait_presence("no_session");
        assert!(call(&agent, "say", json!({"text": "From nobody"})).contains("agent_not_selected"));
        agent.run("aboard resume claude");
        assert!(call(&agent, "say", json!({"text": "From the heir"})).contains("as @claude"));
    }

    agent.wait_idle();
    agent.model.when("Speak for me", [Step::tool("say", json!({"text": "From a subagent"}))]);
    agent.model.when("Delegate", [Step::subagent("Speak for me")]);
    agent.prompt("Delegate");
    assert!(agent.model.wait_for("subagent_without_seat").speaker.subagent.is_some());
}
