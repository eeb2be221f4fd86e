//! Permission prompts, on a device that takes answers only from its own terminal.

use serde_json::json;

use super::{device, send_and_wait_for_model};
use crate::board::each;
use crate::devices::{kill_daemon, reaches, text};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, Run, until};
use crate::team::Team;

played_by!(a_prompt_says_who_began_its_turn_and_is_approved_only_when_seen_whole: claude);
fn a_prompt_says_who_began_its_turn_and_is_approved_only_when_seen_whole(machine: &Machine, kind: Kind) {
    let team = Team::new();
    let sam = team.colleague("sam");
    team.log_in(machine, &team.server.url);
    let harness = device(machine, kind, &[]);
    harness.ask_before_commands();
    harness.model.when("Make it", [Step::shell("DB_PASSWORD=hunter2hunter2 mkdir permitted"), Step::say("Made.")]);
    send_and_wait_for_model(&team.alex, &harness, &["Hello"]);
    let agent = reaches(machine, "D-1", "replied")["agent"].take();
    sam.ok(&["say", "--me", "--to", text(&agent), "Make it"]);
    harness.wait_until("the request", || team.alex.ok(&["attention"])["items"][0]["kind"] == "dispatch");
    let action = team.alex.ok(&["dispatch", "show", "D-1"])["dispatch"]["permission"]["action"].take();
    assert!(text(&action).ends_with("a message from @sam.") && !text(&action).contains("hunter2"), "{action}");
    assert_eq!(machine.refused(&["approve", "D-1.1"]), "request_not_seen");
    machine.ok(&["approve", "D-1.1", "--yes"]);
    until("the approved command to run", || machine.project.join("permitted").exists());
}

played_by!(a_prompt_waits_for_its_owner_at_the_device: claude, codex, omp, opencode, kilo, copilot, qwen, gemini);
fn a_prompt_waits_for_its_owner_at_the_device(machine: &Machine, kind: Kind) {
    let team = Team::new();
    team.log_in(machine, &team.server.url);
    let harness = device(machine, kind, &[]);
    harness.ask_before_commands();
    harness.model.when("Overstep", [Step::needing_permission(), Step::needing_permission(), Step::say("Made.")]);
    send_and_wait_for_model(&team.alex, &harness, &["Overstep"]);
    let waiting = team.alex.ok(&["dispatch", "show", "D-1", "--wait", "50"])["dispatch"].take();
    assert!(text(&waiting["permission"]["action"]).contains("mkdir -p permitted"), "{waiting:#}");
    assert_eq!(each(&team.alex.ok(&["attention"])["items"], "kind"), ["dispatch"]);
    assert_eq!(team.alex.refused(&["dispatch", "approve", "D-1"]), "not_on_device");
    let in_session = machine.command(&["dispatch", "approve", "D-1"]).env("CODEX_THREAD_ID", "any").refused();
    assert_eq!(in_session, "human_command_in_session");

    kill_daemon(machine);
    machine.ok(&["dispatch", "deny", "D-1"]);
    if matches!(kind, Kind::Copilot | Kind::OpenCode | Kind::Kilo | Kind::Qwen) {
        // In these a denial ends the turn, so the second request comes in the next.
        let agent = reaches(machine, "D-1", "replied")["agent"].take();
        team.alex.ok(&["say", "--me", "--to", text(&agent), "Try once more"]);
        let state = || machine.ok(&["dispatch", "show", "D-1"])["dispatch"]["state"].take();
        harness.wait_until("the second request", || state() == "waiting");
        machine.ok(&["approve", "D-1.2"]);
        return until("the approved command to run", || machine.project.join("permitted").exists());
    }
    assert_eq!(reaches(machine, "D-1", "waiting")["permission"]["number"], 2);
    assert!(!machine.project.join("permitted").exists());
    assert_eq!(machine.ok(&["attention"])["items"][0]["request"]["id"], "D-1.2");
    assert_eq!(machine.refused(&["approve", "D-1.1"]), "dispatch_wrong_state");
    assert_eq!(machine.refused(&["approve", "D-1.2", "--as", "anybody"]), "forbidden");
    machine.ok(&["approve", "d-1.2"]);
    assert_eq!(reaches(machine, "D-1", "replied")["reply"], "Made.");
    assert!(machine.project.join("permitted").exists());
    assert_eq!(team.alex.ok(&["attention"])["items"], json!([]));
}
