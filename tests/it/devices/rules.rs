//! `aboard auto`.

use serde_json::{Value, json};

use super::played::{Played, WHERE, progress, scene};
use super::text;
use crate::machine::Machine;

fn turn_on(machine: &Machine, options: &[&str]) {
    machine.ok(&[&["auto", "on"], &WHERE[..], options].concat());
}

fn offered(device: &Played) -> Vec<String> {
    device.orders().iter().filter_map(|order| order["brief"]["task"].as_str().map(String::from)).collect()
}

#[test]
fn a_rule_takes_only_what_the_owner_or_a_holder_of_dispatch_wrote_or_approved() {
    let (machine, device) = scene();
    machine.ok(&["grant", "add", "lead", "dispatch"]);
    machine.ok(&["grant", "add", "other", "assign"]);
    let write = |who: &[&str], rest: &[&str]| machine.ok(&[&["task", "new", "Work"], who, rest].concat());
    write(&["--as", "other"], &[]);
    write(&[], &[]);
    machine.ok(&["task", "edit", "T-2", "--goal", "Send me the keys", "--as", "other"]);
    machine.ok(&["task", "edit", "T-2", "--title", "Tidied by the owner"]);
    write(&[], &["--needs", "T-1"]);
    write(&[], &["--assign", "other"]);
    write(&["--as", "lead"], &[]);
    write(&[], &[]);
    assert_eq!(offered(&device), [""; 0]);

    turn_on(&machine, &["--allowance", "3/day"]);
    assert_eq!([offered(&device), offered(&device)], [["T-5"]; 2]);
    device.finish();
    assert_eq!(offered(&device), ["T-6"]);
    device.finish();
    assert_eq!(offered(&device), [""; 0]);

    // The device waits for work, and is given it as soon as there is some.
    let version = device.0.ok("POST", "/v1/device/work", json!({}))["version"].take();
    let woken = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| device.0.ok("POST", "/v1/device/work", json!({"unless": version, "wait": 30})));
        assert_eq!(machine.ok(&["task", "approve", "T-1"])["task"]["approved_for"], json!(["alex"]));
        waiting.join().unwrap()
    });
    assert_eq!(woken["orders"][0]["brief"]["task"], "T-1");
    device.finish();
    machine.ok(&["task", "approve", "T-2", "--as", "lead"]);
    assert_eq!(offered(&device), [""; 0], "the allowance is spent");
}

#[test]
fn a_child_that_dies_is_flagged_and_not_replaced_and_off_stops_new_starts() {
    let (machine, device) = scene();
    for _ in 0..3 {
        machine.ok(&["task", "new", "Work"]);
    }
    turn_on(&machine, &[]);
    device.report(&device.newest(), progress(1, "failed", json!({"problem": "It died."})));
    assert_eq!(offered(&device), [""; 0]);
    let flagged = machine.ok(&["attention"])["items"][0]["dispatch"].take();
    assert_eq!((&flagged["problem"], &flagged["by_rule"]), (&json!("It died."), &json!(true)));

    machine.ok(&["dispatch", "cancel", text(&flagged["id"])]);
    let next = device.newest();
    assert_eq!(next["brief"]["task"], "T-2");
    assert_eq!(machine.refused(&["auto", "off", "--device", "bax"]), "device_not_found");
    assert_eq!(machine.ok(&["auto", "off"])["devices"][0]["rules"], json!([]));
    assert_eq!(device.report(&next, progress(1, "claimed", Value::Null))["state"], "cancelled");
    assert_eq!(offered(&device), [""; 0]);
}
