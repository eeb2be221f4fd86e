//! A dispatch ends with its task, its device or its person, and gives its task back.

use serde_json::{Value, json};

use crate::board::each;
use crate::board::http::Api;
use crate::devices::played::{Played, new, progress, scene};
use crate::machine::Machine;
use crate::team::{Team, new_key};

/// Dispatches T-1, and has its agent wait at a permission prompt. Gives the device's order.
fn waiting_on_a_task(machine: &Machine, device: &Played) -> Value {
    machine.ok(&["task", "new", "Work"]);
    machine.ok(&new(&["--task", "T-1", "Go"]));
    let order = device.newest();
    device.report(&order, asking(1));
    order
}

fn asking(step: u32) -> Value {
    let permission = json!({"number": step, "action": "rm -r build", "remote": true});
    progress(step, "waiting", json!({"native_id": "one", "created": "seen", "seated": true, "permission": permission}))
}

fn dispatch(machine: &Machine) -> Value {
    machine.ok(&["dispatch", "show", "D-1"])["dispatch"].take()
}

#[track_caller]
fn assert_no_prompt_is_on_offer(machine: &Machine) {
    assert_eq!(dispatch(machine)["permission"], Value::Null);
    assert!(!machine.ok(&["attention"]).to_string().contains("rm -r build"));
    assert_eq!(machine.refused(&["dispatch", "approve", "D-1"]), "dispatch_wrong_state");
}

#[track_caller]
fn assert_the_task_is_free_and_its_agent_gone(machine: &Machine) {
    let task = machine.ok(&["task", "show", "T-1"])["task"].take();
    assert_eq!([&task["ready"], &task["owner"], &task["assignees"]], [&json!(true), &Value::Null, &json!([])]);
    assert!(!each(&machine.ok(&["agents"])["agents"], "name").contains(&"codex-box"));
    machine.ok(&["audit", "verify"]);
}

#[test]
fn whatever_takes_a_task_from_a_dispatched_agent_stops_it_and_withdraws_its_prompt() {
    let ways: [&[&str]; 4] = [
        &["task", "cancel", "T-1"],
        &["task", "assign", "T-1", "other"],
        &["task", "drop", "T-1"],
        &["agents", "remove", "codex-box"],
    ];
    for way in ways {
        let (machine, device) = scene();
        let order = waiting_on_a_task(&machine, &device);
        machine.ok(&["task", "claim", "T-1", "--as", "codex-box"]);
        machine.ok(way);
        assert_eq!(device.newest()["cancel"], true, "{way:?}");
        assert_no_prompt_is_on_offer(&machine);
        device.report(&order, asking(2));
        assert_no_prompt_is_on_offer(&machine);
    }
}

#[test]
fn so_it_is_for_a_task_that_the_agent_claimed_by_itself_and_that_somebody_else_hands_off() {
    let (machine, device) = scene();
    machine.ok(&["task", "new", "Work"]);
    machine.ok(&new(&["Find something to do."]));
    device.report(&device.newest(), asking(1));
    machine.ok(&["task", "claim", "T-1", "--as", "codex-box"]);
    machine.ok(&["handoff", "write", "T-1", "Take it from here."]);
    machine.ok(&["handoff", "take", "T-1", "--as", "other"]);
    assert_eq!(device.newest()["cancel"], true);
    assert_no_prompt_is_on_offer(&machine);
}

#[test]
fn a_dispatch_that_stops_or_fails_gives_its_task_back_and_takes_its_agent_away() {
    for ending in ["cancelled", "failed"] {
        let (machine, device) = scene();
        let order = waiting_on_a_task(&machine, &device);
        machine.ok(&["task", "claim", "T-1", "--as", "codex-box"]);
        device.report(&order, progress(2, ending, json!({"native_id": "one", "created": "seen"})));
        assert_the_task_is_free_and_its_agent_gone(&machine);
    }
}

#[test]
fn removing_a_person_ends_their_running_dispatch() {
    let team = Team::new();
    let sam = team.colleague("sam");
    let device = Played::enrol(&team.api_of(&sam), "box");
    waiting_on_a_task(&sam, &device);
    team.alex.ok(&["people", "remove", "sam"]);
    assert_the_task_is_free_and_its_agent_gone(&team.alex);

    Played::enrol(&team.server.admin(), "box");
    team.alex.ok(&new(&["--task", "T-1", "Go"]));
}

#[test]
fn a_dispatch_whose_devices_key_is_revoked_offers_nothing_and_can_be_cancelled() {
    let machine = Machine::new();
    machine.seat(&["lead"]);
    let device = Played::enrol(&Api::person(&machine).bearing(&new_key(&machine, "laptop")), "box");
    waiting_on_a_task(&machine, &device);
    machine.ok(&["keys", "revoke", "laptop"]);
    assert_eq!(dispatch(&machine)["state"], "uncertain");
    assert_no_prompt_is_on_offer(&machine);

    assert_eq!(machine.ok(&["dispatch", "cancel", "D-1"])["dispatch"]["state"], "cancelled");
    assert_the_task_is_free_and_its_agent_gone(&machine);
}
