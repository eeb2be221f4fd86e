//! Capturing transcripts, from a real daemon.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::transcripts::{answer, append, claude, lines, prompt};
use super::{allow, enrol, kill_daemon, session, text};
use crate::board::each;
use crate::machine::{Machine, until};
use crate::team::Team;
use crate::team::cable::Way;

/// The session S-1, on a device with history on.
fn recorded(machine: &Machine) -> std::path::PathBuf {
    let path = claude(machine, &machine.project, "one", "Count the files.");
    enrol(machine);
    machine.ok(&["device", "history", "on"]);
    session(machine, "one");
    path
}

#[track_caller]
fn capture(machine: &Machine) -> Value {
    machine.ok(&["history", "capture", "S-1"])["generation"].take()
}

#[track_caller]
fn gaps(machine: &Machine) -> String {
    let generation = capture(machine);
    let kinds = each(&generation["provenance"]["gaps"], "kind");
    assert_eq!(generation["coverage"], if kinds.is_empty() { "complete" } else { "partial" });
    kinds.join(" ")
}

#[test]
fn history_needs_its_own_opt_in_and_a_grant_and_is_deleted_for_good() {
    let machine = Machine::on_sqlite();
    machine.seat(&["ann"]);
    let path = claude(&machine, &machine.project, "one", "The merger is on Friday.");
    claude(&machine, &machine.project, "two", "");
    enrol(&machine);
    let [one, two] = ["one", "two"].map(|id| text(&session(&machine, id)["id"]).to_owned());
    let refused = machine.run(&["history", "capture", &one]);
    assert!(refused.code == Some(3) && refused.stdout.contains("aboard device history on"), "{refused:#?}");

    machine.ok(&["device", "history", "on"]);
    machine.ok(&["grant", "add", "ann", "sessions", "dispatch"]);
    assert_eq!(machine.refused(&["history", "capture", &one, "--as", "ann"]), "scope_denied");
    machine.ok(&["grant", "add", "ann", "history", "--session", &one]);
    let generation = machine.ok(&["history", "capture", &one, "--as", "ann"])["generation"].take();
    assert_eq!(["by", "state", "coverage"].map(|field| generation[field].clone()), ["ann", "stored", "complete"]);
    let provenance = &generation["provenance"];
    let bytes = fs::read(&path).unwrap();
    assert_eq!((&provenance["source"], &provenance["source_bytes"]), (&json!(path), &json!(bytes.len())));
    assert_eq!(provenance["source_digest"], hex::encode(Sha256::digest(bytes)));
    assert_eq!(machine.refused(&["history", "show", &two, "--as", "ann"]), "scope_denied");
    assert_eq!(machine.refused(&["history", "delete", &one, "--as", "ann"]), "forbidden");

    append(&path, &lines(&[prompt("And then?"), answer("Nothing.")]));
    machine.ok(&["history", "capture", &one]);
    let show =
        |rest: &[&str]| machine.ok(&[&["history", "show", &one, "--as", "ann"], rest].concat())["entries"].take();
    assert_eq!(each(&show(&["--generation", "2"]), "text"), ["The merger is on Friday.", "Done."]);
    assert_eq!(each(&show(&["--after", "2"]), "role"), ["user", "assistant"]);

    let holds_it = |folder: &str| {
        let search = ["-r", "-q", "merger", &machine.aboard_home.join(folder).to_string_lossy()].map(String::from);
        machine.program("grep").args(search).status().unwrap().success()
    };
    assert!(holds_it("data"));
    assert_eq!(machine.ok(&["history", "delete", &one])["generations"].as_array().unwrap().len(), 2);
    assert_eq!((show(&[]), holds_it("data"), path.exists()), (json!([]), false, true));
    until("the device's copy to go", || !holds_it("state"));
    assert_eq!(machine.refused(&["history", "show", &one, "--generation", "2"]), "history_not_found");
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_record_of_very_many_parts_is_cut_and_keeps_its_words() {
    let machine = Machine::new();
    let path = recorded(&machine);
    let mut crowded = prompt("Beside the heap");
    crowded["data"] = vec![json!({"n": 1}); 50_000].into();
    append(&path, &lines(&[crowded, answer("Seen.")]));
    assert_eq!(gaps(&machine), "too_large");
    let entries = machine.ok(&["history", "show", "S-1", "--after", "2"])["entries"].take();
    assert_eq!(each(&entries, "text"), ["Beside the heap", "Seen."]);
}

#[test]
fn credentials_are_masked_before_they_leave_the_device() {
    let team = Team::new();
    let (machine, cable) = team.behind_a_cable();
    let path = recorded(&machine);
    machine.install_script("claude", "");
    machine.set("SOME_PROVIDER_KEY", "opaque-login-value");
    allow(&machine, "claude-code", &[]);
    let token = format!("ghp_{}", "0A1B2C3D4E5F".repeat(3));
    let output =
        format!("{token}\nopaque-login-value\nDB_PASSWORD='swordfish9'\npostgres://ann:hunter2@db/pay TOKEN=$X");
    let result = json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": output}]}});
    append(&path, &lines(&[result, answer(&format!("{} {token}", "x".repeat(32 * 1024 - 30)))]));
    assert_eq!(capture(&machine)["provenance"]["masked"], 5);
    let entries = machine.ok(&["history", "show", "S-1"])["entries"].take();
    assert_eq!(
        entries[2]["text"],
        "[masked]\n[masked]\nDB_PASSWORD='[masked]'\npostgres://ann:[masked]@db/pay TOKEN=$X"
    );
    let sent = cable.take_sent();
    assert!(["ghp_", "opaque-login", "swordfish", "hunter2"].iter().all(|secret| !sent.contains(secret)));
}

#[test]
fn a_generation_that_lacks_something_is_partial_and_says_why() {
    let machine = Machine::new();
    let path = recorded(&machine);
    let whole = fs::read_to_string(&path).unwrap();
    let with = |more: String| fs::write(&path, whole.clone() + &more).map(|()| gaps(&machine)).unwrap();
    assert_eq!(with(lines(&[json!({"type": "some-new-bookkeeping"})])), "");
    assert_eq!(with(lines(&[prompt("Go on.")])), "growing");
    assert_eq!(with(answer("Half").to_string()[..30].to_owned()), "truncated");
    assert_eq!(with(lines(&[json!({"type": "user", "message": {"content": [{"type": "image"}]}})])), "unknown");
    assert_eq!(with(lines(&[answer(&"é".repeat(20_000))])), "too_large");
    assert_eq!(with("x".repeat(17 << 20) + "\n" + &lines(&[answer("After it.")])), "too_large");
    assert_eq!(machine.ok(&["history", "show", "S-1"])["entries"][2]["text"], "After it.");

    let spawned = lines(&[json!({"type": "user", "toolUseResult": {"agentId": "a1"}})]);
    assert_eq!(with(spawned.clone()), "missing_subagent");
    assert!(machine.run(&["history", "show", "S-1"]).stdout.contains("The transcript of the subagent a1 is missing."));
    let folder = path.with_extension("").join("subagents");
    let words = lines(&[prompt("Help."), answer("Helped.")]);
    let outside = machine.write("outside/agent-a1.jsonl", &words);
    fs::create_dir(folder.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(outside.parent().unwrap(), &folder).unwrap();
    assert_eq!(with(spawned.clone()), "missing_subagent");
    fs::remove_file(&folder).unwrap();
    machine.write(folder.join("agent-a1.jsonl"), words);
    assert_eq!(with(spawned), "");
    assert_eq!(each(&machine.ok(&["history", "show", "S-1"])["entries"], "subagent"), ["null", "null", "a1", "a1"]);
}

#[test]
fn an_upload_that_is_cut_off_resumes_with_the_same_reading() {
    let team = Team::new();
    let (machine, cable) = team.behind_a_cable();
    let path = recorded(&machine);
    append(&path, &lines(&(0..1200).map(|number| answer(&format!("Entry {number}."))).collect::<Vec<_>>()));
    cable.lose(Way::Reply, r#"{"entries":1000,"#);
    machine.ok(&["history", "capture", "S-1", "--wait", "0"]);
    cable.wait_lost();
    let page = team.alex.ok(&["history", "show", "S-1"]);
    assert_eq!((&page["entries"], &page["generations"][0]["state"]), (&json!([]), &json!("pending")));

    append(&path, &lines(&[answer("Too late for this generation.")]));
    kill_daemon(&machine);
    cable.take_sent();
    cable.restore();
    let stored = until("the rest", || team.alex.ok(&["history", "show", "S-1"])["generation"].as_object().cloned());
    assert_eq!((&stored["entries"], &stored["coverage"]), (&json!(1202), &json!("complete")));
    assert!(!cable.take_sent().contains("Entry 5."), "it began again");
    let seam = team.alex.ok(&["history", "show", "S-1", "--after", "999", "--limit", "2"]);
    assert_eq!(each(&seam["entries"], "text"), ["Entry 997.", "Entry 998."]);
}
