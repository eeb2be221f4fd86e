//! The collector, in a real daemon.

use std::fs;

use serde_json::{Value, json};

use super::transcripts::{append, claude, codex, lines, omp};
use super::{enrol, kill_daemon, session, sessions, text};
use crate::board::each;
use crate::machine::{Machine, Run, until};

pub(super) fn native_ids(machine: &Machine) -> Vec<String> {
    let mut ids: Vec<String> = sessions(machine).iter().map(|it| text(&it["native_id"]).to_owned()).collect();
    ids.sort();
    ids
}

#[test]
fn a_bad_or_huge_transcript_costs_only_its_own_session() {
    let machine = Machine::new();
    let project = &machine.project;
    let edit = |path: std::path::PathBuf, change: &dyn Fn(String) -> Vec<u8>| {
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    };
    edit(codex(&machine, project, "cut", ""), &|text| text[..40].into());
    edit(omp(&machine, project, "binary", ""), &|_| vec![0xff; 3 << 20]);
    edit(omp(&machine, project, "deep", ""), &|_| "[".repeat(100_000).into());
    edit(codex(&machine, project, "odd-time", ""), &|text| text.replace("2026-01-02T03", "soon").into());
    edit(claude(&machine, project, "saved-on-windows", ""), &|text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
    });
    edit(claude(&machine, project, "newer", ""), &|text| format!("{{\"type\":7}}\nnot json\n{text}").into());
    claude(&machine, &project.join("x".repeat(200)).join("y\n\u{0}"), "odd-folder", "");
    codex(&machine, project, "--flag", "");
    let huge = claude(&machine, project, "huge", "");
    fs::File::options().write(true).open(&huge).unwrap().set_len(50 << 30).unwrap();
    assert_eq!(machine.program("mkfifo").arg(huge.with_file_name("pipe.jsonl")).run().code, Some(0));
    enrol(&machine);
    session(&machine, "huge");
    assert_eq!(native_ids(&machine), ["huge", "newer", "odd-time", "saved-on-windows"]);

    // It was only half written.
    codex(&machine, project, "cut", "");
    session(&machine, "cut");
}

#[test]
fn a_name_for_a_project_and_a_task_outlast_reports_restarts_and_a_new_enrolment() {
    let machine = crate::board::board_with(&["ann"]);
    machine.ok(&["task", "new", "Ship it"]);
    let added =
        machine.ok(&["sessions", "add", " one\r\n", "--harness", "Claude", "--project", "by  hand"])["session"].take();
    assert_eq!([&added["id"], &added["project"], &added["device"]], [&json!("S-1"), &json!("by hand"), &Value::Null]);
    assert_eq!(machine.ok(&["task", "assign", "T-1", "--session", "s1"])["task"]["sessions"], json!(["S-1"]));
    assert_eq!(machine.refused(&["history", "capture", "S-1"]), "device_not_found");
    assert_eq!(machine.refused(&["sessions", "add", "a b", "--harness", "x", "--project", "p"]), "invalid_request");

    let one = claude(&machine, &machine.project, "one", "");
    let two = codex(&machine, &machine.project, "two", "");
    enrol(&machine);
    let id = session(&machine, "two")["id"].take();
    let adopted = session(&machine, "one");
    assert_eq!([&adopted["id"], &adopted["device"], &adopted["tasks"][0]["ref"]], ["S-1", "laptop", "T-1"]);
    machine.ok(&["sessions", "project", text(&id), "payments"]);
    append(&two, &lines(&[json!({})]));
    kill_daemon(&machine);
    fs::remove_file(one).unwrap();
    until("a deleted session to go", || native_ids(&machine) == ["two"]);
    assert_eq!(each(&machine.ok(&["sessions", "--project", "payments"])["sessions"], "id"), [text(&id)]);
    assert_eq!(machine.ok(&["sessions", "--all"])["sessions"].as_array().unwrap().len(), 2);

    machine.ok(&["device", "revoke"]);
    assert_eq!((native_ids(&machine).len(), machine.refused(&["device", "show"])), (0, "device_not_enrolled".into()));
    enrol(&machine);
    assert_eq!([&session(&machine, "two")["id"], &session(&machine, "two")["project"]], [&id, &json!("payments")]);
    assert_eq!(machine.ok(&["sessions", "project", text(&id), ""])["session"]["project"], json!(machine.project));
    assert_eq!(machine.ok(&["task", "assign", "T-1", "--without-session", "S-1"])["task"]["sessions"], json!([]));
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn the_service_starts_the_daemon_and_uninstall_takes_it_out() {
    let machine = Machine::named("aboard 50% ");
    machine.ok(&["device", "service", "ON"]);
    let wanted = machine.home.join(".config/systemd/user/default.target.wants");
    let link = wanted.read_dir().unwrap().next().unwrap().unwrap().path();
    let unit = fs::read_to_string(&link).unwrap().replace("%%", "%");
    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    assert_eq!(machine.program("sh").args(["-c", start]).run().code, Some(0));
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], true);
    enrol(&machine);
    assert_eq!(machine.ok(&["uninstall", "--data", "--yes"])["kept"], json!([]));
    assert!(!link.is_symlink() && !machine.aboard_home.exists());
}
