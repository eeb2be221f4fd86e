//! A coordinator, a rule and a handoff, each starting work on another machine.

use serde_json::json;

use super::{assert_ran_once, device, local_device};
use crate::board::each;
use crate::devices::{allow, reaches, text};
use crate::live::harness::{Harness, Kind};
use crate::live::model::Step;
use crate::live::{agent, mcp};
use crate::machine::{Machine, until};
use crate::team::Team;
use crate::team::server::TeamServer;

played_by!(a_coordinator_dispatches_over_https_through_a_permission_prompt_to_an_accepted_task: claude, codex);
fn a_coordinator_dispatches_over_https_through_a_permission_prompt_to_an_accepted_task(far: &Machine, kind: Kind) {
    let team = Team::on(TeamServer::start_tls);
    let near = &team.alex;
    team.log_in(far, &team.server.url);
    let worker = device(far, kind, &["--remote-approvals"]);
    let mut lead = Harness::install(near, if kind == Kind::Claude { Kind::Codex } else { Kind::Claude });
    mcp::init(near);
    lead.start();
    lead.run("aboard join --board general");
    lead.wait_idle();
    near.ok(&["task", "new", "Make the folder", "--goal", "It is called permitted"]);

    let asked =
        json!({"device": "laptop", "harness": worker.name, "project": "project", "task": "T-1", "prompt": "Be quick."});
    assert!(mcp::call(&lead, "dispatch_new", asked.clone()).contains("scope_denied"));
    near.ok(&["grant", "add", &lead.name, "dispatch", "sessions"]);
    assert!(mcp::call(&lead, "devices", json!({})).contains("remote approvals"));
    let work = [
        Step::shell("aboard task claim T-1"),
        Step::needing_permission(),
        Step::shell("aboard task done T-1 'The folder is there.'"),
        Step::say("All made."),
    ];
    worker.model.when("Be quick.", work);
    assert!(mcp::call(&lead, "dispatch_new", asked.clone()).contains("D-1"));
    assert!(mcp::call(&lead, "dispatch_new", asked).contains("child_limit"));

    reaches(near, "D-1", "waiting");
    assert!(
        worker.model.was_shown(&format!("is from {}, an agent", lead.name))
            && worker.model.was_shown("It is called permitted")
    );
    let items = near.ok(&["attention"])["items"].take();
    assert!(text(&items[0]["dispatch"]["permission"]["action"]).contains("mkdir -p permitted"), "{items:#}");
    assert!(lead.run("aboard dispatch approve D-1").contains("human_command_in_session"));
    assert!(!far.project.join("permitted").exists());
    lead.model.when("Your dispatch D-1 is replied", [Step::tool("dispatch_show", json!({"id": "D-1"}))]);
    near.ok(&["dispatch", "approve", "D-1"]);

    lead.model.wait_for("All made.");
    assert!(far.project.join("permitted").is_dir() && !near.project.join("permitted").exists());
    assert_ran_once(&worker, &reaches(near, "D-1", "replied"));
    lead.wait_idle();
    assert!(mcp::call(&lead, "sessions", json!({})).contains("T-1"));
    assert_eq!(each(&near.ok(&["attention"])["items"], "kind"), ["review"]);
    assert_eq!(near.ok(&["task", "accept", "T-1"])["task"]["state"], "accepted");
    until("its runner to leave", || near.ok(&["dispatch", "show", "D-1"])["dispatch"]["seated"] == false);
    assert_eq!(near.ok(&["audit", "verify"])["ok"], true);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_rule_starts_claude_code_and_a_handoff_starts_its_successor_in_codex() {
    let machine = &Machine::new();
    let claude = local_device(machine, Kind::Claude, &[]);
    let codex = Harness::install(machine, Kind::Codex);
    agent::init(machine);
    allow(machine, "codex", &[]);
    let place = |harness| ["--device", "laptop", "--harness", harness, "--project", "."];
    let successor = "aboard handoff write T-1 Mine --device laptop --harness codex --project project";
    claude.model.when("Work on T-1.", [Step::shell("aboard task claim T-1"), Step::shell(successor)]);
    machine.ok(&[&["auto", "on", "--allowance", "5/day"], &place("claude")[..]].concat());
    machine.ok(&["task", "new", "Write the schema"]);
    machine.ok(&["task", "new", "Write the queries"]);
    let first = reaches(machine, "D-1", "replied");
    assert!(claude.model.was_shown("scope_denied") && !claude.model.was_shown("Work on T-2."));

    let work = [Step::shell("aboard handoff take T-1"), Step::shell("aboard task done T-1 Indexed")];
    codex.model.when("aboard handoff take T-1", work);
    let second = machine.ok(&[&["handoff", "write", "T-1", "Next: the index."], &place("codex")[..]].concat());
    reaches(machine, "D-2", "replied");
    let page = machine.ok(&["handoff", "show", "T-1"]);
    assert_eq!(
        (&page["handoff"]["owner"], &page["handoff"]["taken_by"]),
        (&first["agent"], &second["dispatch"]["agent"])
    );
    assert_eq!((&page["task"]["report"], &page["task"]["sessions"]), (&json!("Indexed"), &json!(["S-1", "S-2"])));
    claude.model.wait_for("Work on T-2.");
}
