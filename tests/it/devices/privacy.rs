//! Who sees whose devices, sessions and dispatches.

use serde_json::json;

use super::played::{Played, facts, new, scene};
use crate::board::each;
use crate::machine::Machine;
use crate::team::Team;

#[track_caller]
fn seen(machine: &Machine, who: &[&str]) -> Vec<String> {
    let mut ids: Vec<String> =
        each(&machine.ok(&[&["sessions"], who].concat())["sessions"], "id").into_iter().map(String::from).collect();
    ids.sort();
    ids
}

#[test]
fn a_colleague_sees_a_session_only_while_it_is_assigned_and_can_do_nothing_with_it() {
    let team = Team::new();
    let alex = &team.alex;
    let sam = team.colleague("sam");
    Played::enrol(&team.api_of(alex), "box").list(&[facts("one"), facts("two")]);
    alex.ok(&["task", "new", "Ship it"]);
    alex.ok(&new(&["Go"]));
    sam.ok(&["join", "--board", "general", "--name", "spy"]);
    sam.ok(&["grant", "add", "spy", "sessions", "history", "dispatch", "assign"]);
    assert_eq!((seen(&sam, &[]).len(), sam.ok(&["devices"])["devices"].take()), (0, json!([])));

    alex.ok(&["task", "assign", "T-1", "--session", "S-1"]);
    for who in [&["--me"][..], &["--as", "spy"]] {
        let refused = |command: &[&str]| sam.refused(&[command, who].concat());
        assert_eq!(seen(&sam, who), ["S-1"]);
        assert_eq!(refused(&new(&["Go"])), "device_not_found");
        assert_eq!(refused(&["dispatch", "cancel", "D-1"]), "dispatch_not_found");
        for command in [
            &["history", "show", "S-1"][..],
            &["dispatch", "message", "S-1", "Go"],
            &["task", "assign", "T-1", "--session", "S-2"],
        ] {
            assert_eq!(refused(command), "session_not_found", "{command:?}");
        }
    }
    assert_eq!(sam.refused(&["grant", "add", "spy", "history", "--session", "S-1"]), "session_not_found");
    assert_eq!(sam.refused(&["device", "revoke", "box"]), "device_not_found");
    alex.ok(&["task", "assign", "T-1", "--without-session", "S-1"]);
    assert_eq!(seen(&sam, &[]).len(), 0);
}

#[test]
fn an_agent_has_only_what_is_granted() {
    let (machine, device) = scene();
    device.list(&[facts("one"), facts("two"), facts("three")]);
    machine.ok(&["task", "new", "Ship it"]);
    machine.ok(&["task", "assign", "T-1", "--session", "S-2"]);
    let as_lead = |command: &[&str]| machine.refused(&[command, &["--as", "lead"]].concat());
    for command in [
        &["devices"][..],
        &["sessions"],
        &["dispatch", "message", "S-1", "Go"],
        &new(&["Go"]),
        &["task", "approve", "T-1"],
    ] {
        assert_eq!(as_lead(command), "scope_denied", "{command:?}");
    }

    machine.ok(&["grant", "add", "lead", "sessions", "dispatch", "assign", "--session", "S-1"]);
    assert_eq!(seen(&machine, &["--as", "lead"]), ["S-1"]);
    assert_eq!([as_lead(&new(&["Go"])), as_lead(&["task", "assign", "T-1", "other"])], ["scope_denied"; 2]);
    assert_eq!(as_lead(&["dispatch", "message", "S-2", "Go"]), "scope_denied");
    machine.ok(&["dispatch", "message", "S-1", "Go", "--as", "lead"]);
    assert_eq!(machine.refused(&["dispatch", "show", "D-1", "--as", "other"]), "dispatch_not_found");
    assert_eq!(machine.ok(&["dispatch", "list", "--as", "other"])["dispatches"], json!([]));

    machine.ok(&["grant", "add", "lead", "sessions", "--task", "T-1"]);
    assert_eq!(seen(&machine, &["--as", "lead"]), ["S-1", "S-2"]);
    machine.ok(&["grant", "add", "lead", "sessions"]);
    assert_eq!(seen(&machine, &["--as", "lead"]).len(), 3);
}
