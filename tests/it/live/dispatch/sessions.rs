//! A new session: its receipts, seat, task, history and end.

use serde_json::{Value, json};

use super::{assert_ran_once, local_device, send};
use crate::board::each;
use crate::devices::{reaches, session, text};
use crate::live::harness::Kind;
use crate::live::model::{Gate, Step};
use crate::live::terminal::Terminal;
use crate::machine::{Machine, until};

played_by!(a_dispatch_makes_one_seated_session_that_can_be_resumed_captured_and_opened: claude, codex, omp, pi);
fn a_dispatch_makes_one_seated_session_that_can_be_resumed_captured_and_opened(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    machine.write(machine.project.join("notes.txt"), "The vault's code is 4711.");
    machine.ok(&["task", "new", "Write the schema"]);
    let prompt = "--help /exit @notes.txt";
    let work =
        [Step::shell("aboard task claim T-1"), Step::shell("aboard task done T-1 Written"), Step::say("It is in.")];
    harness.model.when(prompt, work);
    let first = send(machine, &harness, &["--task", "T-1", "--key", "once", "--wait", "50", prompt]);
    assert_eq!(["state", "reply", "route"].map(|it| first[it].clone()), ["replied", "It is in.", "created"]);
    assert_eq!(send(machine, &harness, &["--task", "T-1", "--key", "once", prompt])["id"], "D-1");
    assert_ran_once(&harness, &first);
    assert!(!harness.model.was_shown("4711"), "the prompt made the harness read a file");
    let task = machine.ok(&["task", "show", "T-1"])["task"].take();
    let id = text(&first["native_id"]);
    assert_eq!(
        (&task["owner"], &task["state"], &task["sessions"]),
        (&first["agent"], &json!("reported"), &json!(["S-1"]))
    );
    until("the runner's word", || {
        session(machine, id)["state_source"] == "runner" && session(machine, id)["state"] == "idle"
    });
    assert_eq!(session(machine, id)["agent"], first["agent"]);

    harness.model.when("rejected your report", [Step::shell("aboard task done T-1 Again")]);
    machine.ok(&["task", "reject", "T-1", "Not yet"]);
    until("a second report", || machine.ok(&["task", "show", "T-1"])["task"]["report"] == "Again");
    harness.model.when("And the index?", [Step::say("Next week.")]);
    let second = machine.ok(&["dispatch", "message", "S-1", "--wait", "50", "And the index?"])["dispatch"].take();
    assert_eq!(["reply", "route", "native_id"].map(|it| second[it].clone()), ["Next week.", "resumed", id]);
    assert_ran_once(&harness, &second);
    if kind == Kind::Claude {
        let cost = |id| machine.ok(&["dispatch", "show", id])["dispatch"]["cost_micros"].as_f64().unwrap();
        assert_eq!((cost("D-1") / cost("D-2")).round(), 5.0, "five requests, and then one");
    }

    machine.ok(&["device", "history", "on"]);
    until("the turn to be over", || session(machine, id)["state"] == "idle");
    let generation = machine.ok(&["history", "capture", "S-1"])["generation"].take();
    assert_eq!((&generation["provenance"]["gaps"], &generation["coverage"]), (&json!([]), &json!("complete")));
    let entries = machine.ok(&["history", "show", "S-1"])["entries"].take();
    let said: Vec<_> = each(&entries, "role").into_iter().zip(each(&entries, "text")).collect();
    for (role, words) in
        [("user", prompt), ("tool_call", "task claim"), ("tool_result", "It is yours"), ("assistant", "Next week.")]
    {
        assert!(said.iter().any(|(its, text)| *its == role && text.contains(words)), "{role} {words}: {said:#?}");
    }

    let opened = || machine.ok(&["dispatch", "show", "D-1"])["dispatch"]["receipts"]["opened"].take();
    machine.install_script("xdg-open", r#"echo "$1" > "$HOME/link""#);
    if matches!(kind, Kind::Claude | Kind::Codex) {
        machine.ok(&["dispatch", "open", "D-1", "--desktop"]);
        until("the link", || std::fs::read_to_string(machine.home.join("link")).is_ok_and(|it| it.contains(id)));
    }
    assert_eq!(opened(), Value::Null);
    harness.prepare();
    let _terminal = Terminal::open(machine, &["aboard", "dispatch", "open", "D-1"]);
    assert!(
        until("the harness to report it open", || opened()["evidence"].as_str().map(String::from))
            .contains("open on laptop")
    );
    machine.ok(&["say", "--me", "--to", text(&first["agent"]), "Still there?"]);
    assert_eq!(harness.model.wait_for("Still there?").speaker.session, id);
}

played_by!(a_subagents_transcript_is_captured_with_its_parents: claude, codex, omp);
fn a_subagents_transcript_is_captured_with_its_parents(machine: &Machine, kind: Kind) {
    let mut harness = local_device(machine, kind, &[]);
    machine.ok(&["device", "history", "on"]);
    let gate = Gate::default();
    harness.model.when("Look into it", [Step::shell("echo from-below").behind(&gate)]);
    harness.model.when("Delegate", [Step::subagent("Look into it")]);
    harness.start();
    harness.prompt("Delegate");
    gate.wait_reached();
    let id = harness.model.wait_for("Delegate").speaker.session;
    until("a state", || ["idle", "working"].contains(&text(&session(machine, &id)["state"])));
    let capture = || {
        machine.ok(&["history", "delete", "S-1"]);
        machine.ok(&["history", "capture", "S-1"])["generation"].take()
    };
    until("a partial generation", || each(&capture()["provenance"]["gaps"], "kind").contains(&"growing"));
    gate.open();
    harness.model.wait_for("from-below");
    until("a complete generation", || capture()["coverage"] == "complete");
    let entries = machine.ok(&["history", "show", "S-1"])["entries"].take();
    let below = entries.as_array().unwrap().iter().filter(|entry| entry["subagent"].is_string());
    assert!(
        below.into_iter().any(|entry| entry["role"] == "tool_result" && text(&entry["text"]).contains("from-below"))
    );
    assert_eq!(machine.ok(&["sessions"])["sessions"].as_array().unwrap().len(), 1);
}

played_by!(cancel_disallow_and_a_failed_turn_each_end_it_and_say_so: claude, codex);
fn cancel_disallow_and_a_failed_turn_each_end_it_and_say_so(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    harness.model.when("Fail", [Step::fail(kind.fatal_status())]);
    send(machine, &harness, &["Fail"]);
    let failed = reaches(machine, "D-1", "failed");
    assert!(failed["receipts"]["created"].is_object() && failed["receipts"]["replied"].is_null(), "{failed:#}");

    for (id, stop) in [("D-2", &["dispatch", "cancel", "D-2"][..]), ("D-3", &["device", "disallow"])] {
        let gate = Gate::default();
        harness.model.when("Think", [Step::say("Too late.").behind(&gate)]);
        send(machine, &harness, &["Think"]);
        gate.wait_reached();
        assert_eq!(machine.refused(&["dispatch", "open", id]), "dispatch_wrong_state");
        machine.ok(stop);
        assert_eq!(reaches(machine, id, "cancelled")["reply"], Value::Null);
        until("the harness to hang up", || gate.is_abandoned());
    }
    machine.ok(&["down"]);
    until("nothing to be left", || machine.processes().is_empty());
}
