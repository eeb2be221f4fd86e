//! Permission prompts, on a device that takes answers only from its own terminal.

use serde_json::json;

use super::{device, send};
use crate::board::each;
use crate::devices::{kill_daemon, reaches, text};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, Run};
use crate::team::Team;

played_by!(a_prompt_waits_for_its_owner_at_the_device: claude, codex);
fn a_prompt_waits_for_its_owner_at_the_device(machine: &Machine, kind: Kind) {
    let team = Team::new();
    team.log_in(machine, &team.server.url);
    let harness = device(machine, kind, &[]);
    harness.model.when("Overstep", [Step::needing_permission(), Step::needing_permission(), Step::say("Made.")]);
    let waiting = send(&team.alex, &harness, &["--wait", "50", "Overstep"]);
    assert!(text(&waiting["permission"]["action"]).contains("mkdir -p permitted"), "{waiting:#}");
    assert_eq!(each(&team.alex.ok(&["attention"])["items"], "kind"), ["dispatch"]);
    assert_eq!(team.alex.refused(&["dispatch", "approve", "D-1"]), "not_on_device");
    let in_session = machine.command(&["dispatch", "approve", "D-1"]).env("CODEX_THREAD_ID", "any").refused();
    assert_eq!(in_session, "human_command_in_session");

    kill_daemon(machine);
    machine.ok(&["dispatch", "deny", "D-1"]);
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
