//! What a real daemon starts, and will not. The harness is a script that notes its start and ends.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::transcripts::claude;
use super::{allow, enrol, reaches, session, text};
use crate::board::{board_with, each};
use crate::machine::{Machine, Run, until};
use crate::team::Team;

fn install(machine: &Machine) {
    for program in ["claude", "codex"] {
        machine.install_script(program, r#"echo "$PWD $WHOSE $*" >> "$HOME/starts"; echo 'Not logged in' >&2"#);
    }
}

fn starts(machine: &Machine) -> Vec<String> {
    fs::read_to_string(machine.home.join("starts")).unwrap_or_default().lines().map(String::from).collect()
}

#[track_caller]
fn ask(machine: &Machine, harness: &str, project: &str) -> Value {
    let place = ["--device", "laptop", "--harness", harness, "--project", project];
    let finished = machine.run(&[&["dispatch", "new", "--json", "--wait", "30", "--yolo"], &place[..]].concat());
    assert_eq!(finished.code, Some(3), "{finished:#?}");
    finished.json()["dispatch"].take()
}

#[test]
fn nothing_starts_before_allow_or_outside_the_list() {
    let machine = board_with(&["ann"]);
    install(&machine);
    let [allowed, other, below] = ["pay", "other", "pay/vendor"].map(|name| machine.project.join(name));
    for folder in [&allowed, &other, &below] {
        fs::create_dir(folder).unwrap();
    }
    symlink(&other, allowed.join("link")).unwrap();
    let pay = allowed.to_str().unwrap();
    assert_eq!(machine.refused(&["device", "allow", "--project", pay, "--harness", "codex"]), "device_not_enrolled");
    enrol(&machine);
    assert_eq!(ask(&machine, "claude", pay)["state"], "refused");
    assert_eq!(machine.refused(&["device", "allow", "--project", "..", "--harness", "codex"]), "project_not_allowed");
    assert_eq!(machine.refused(&["device", "allow", "--project", pay, "--harness", "opencode"]), "harness_not_found");

    machine.command(&["device", "allow", "--project", "pay/", "--harness", "Claude Code"]).env("WHOSE", "owner").ok();
    assert_eq!(ask(&machine, "codex", pay)["state"], "refused");
    // With no --wait, a person sees the refusal at once, or else in `attention`.
    let shown = machine.run(&["dispatch", "new", "--device", "laptop", "--harness", "codex", "--project", "pay", "Go"]);
    if !shown.stdout.contains("does not allow codex") {
        until("the refusal", || machine.run(&["attention"]).stdout.contains("D-3 (codex) was refused"));
    }
    for project in ["/../other", "/link", "/vendor", "/link/..", "-two"].map(|end| format!("{pay}{end}")) {
        let refused = ask(&machine, "claude", &project);
        assert_eq!(
            (&refused["state"], &refused["receipts"]["created"]),
            (&json!("refused"), &Value::Null),
            "{project}"
        );
    }
    assert_eq!(starts(&machine), [""; 0]);

    // A session's variables reach the daemon that it starts, and go no further.
    machine.ok(&["down"]);
    machine.command(&["daemon", "start"]).env("WHOSE", "a-session").ok();
    for project in [pay, "pay", &format!("{pay}/vendor/..")] {
        let failed = ask(&machine, "claude", project);
        assert_eq!((&failed["state"], &failed["prompt"]), (&json!("failed"), &json!("--yolo")));
        assert!(text(&failed["problem"]).contains("Not logged in"), "{failed:#}");
    }
    let started = starts(&machine);
    assert!(
        started.len() == 3 && started.iter().all(|it| it.starts_with(&format!("{pay} owner ")) && !it.contains("yolo"))
    );

    fs::rename(&allowed, machine.project.join("moved")).unwrap();
    symlink(&other, &allowed).unwrap();
    assert_eq!(["pay", pay].map(|project| ask(&machine, "claude", project)["state"].take()), ["refused"; 2]);
    machine.ok(&["device", "disallow", "--project", "pay"]);
    allow(&machine, "claude", &["--max", "3"]);
    assert!(text(&ask(&machine, "claude", ".")["problem"]).contains("has had its 3 starts"));
    assert_eq!(starts(&machine).len(), 3);
    assert_eq!(each(&machine.ok(&["agents"])["agents"], "name"), ["ann"]);
    assert_eq!(each(&machine.ok(&["attention"])["items"], "kind"), ["dispatch"; 3]);
}

#[test]
fn a_session_that_no_dispatch_started_is_messaged_only_by_a_further_opt_in() {
    let machine = board_with(&["ann"]);
    install(&machine);
    claude(&machine, &machine.project, "mine", "");
    enrol(&machine);
    session(&machine, "mine");
    allow(&machine, "claude", &[]);
    machine.ok(&["dispatch", "message", "S-1", "Hello"]);
    assert!(text(&reaches(&machine, "D-1", "refused")["problem"]).contains("--any-session"));
    allow(&machine, "claude", &["--any-session"]);
    machine.ok(&["dispatch", "message", "S-1", "Hello"]);
    reaches(&machine, "D-2", "failed");
    assert!(matches!(&starts(&machine)[..], [only] if only.contains("--resume mine")));
}

#[test]
fn a_device_that_is_offline_or_revoked_starts_nothing() {
    let team = Team::new();
    let (machine, cable) = team.behind_a_cable();
    install(&machine);
    enrol(&machine);
    allow(&machine, "codex", &[]);
    team.alex.ok(&["task", "new", "Ship it"]);
    let send = |rest: &[&str]| {
        let place = ["dispatch", "new", "--device", "laptop", "--harness", "codex", "--project", "project", "Go"];
        team.alex.ok(&[&place, rest].concat())["dispatch"].take()
    };
    cable.cut();
    assert_eq!(send(&["--ttl", "1", "--task", "T-1"])["state"], "accepted");
    send(&[]);
    assert_eq!(team.alex.ok(&["dispatch", "cancel", "D-2"])["dispatch"]["state"], "cancelled");
    reaches(&team.alex, "D-1", "expired");
    until("the task to be free again", || team.alex.ok(&["task", "show", "T-1"])["task"]["assignees"] == json!([]));
    send(&[]);
    cable.restore();
    reaches(&team.alex, "D-3", "failed");
    assert_eq!(starts(&machine).len(), 1);

    cable.cut();
    send(&[]);
    team.alex.ok(&["device", "revoke", "laptop"]);
    cable.restore();
    let log = machine.aboard_home.join("state/daemon.log");
    until("the device to learn of it", || fs::read_to_string(&log).unwrap().contains("has been revoked"));
    assert_eq!((reaches(&team.alex, "D-4", "cancelled")["native_id"].take(), starts(&machine).len()), (Value::Null, 1));
    enrol(&machine);
    assert_eq!(machine.ok(&["device", "show"])["device"]["projects"], json!([]));
    assert_eq!(team.alex.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn an_agent_cannot_have_an_order_of_its_own_writing_carried_out() {
    let machine = board_with(&["ann"]);
    install(&machine);
    let order = json!({
        "seat": {"server": "local", "board": "general", "agent": "ann"}, "harness": "codex", "variables": {},
        "start": {"program": machine.bin.join("codex"), "dir": "/", "args": []}, "is_headless": false,
        "opening": {"introduction": "", "note": ""},
    });
    let path = machine.write(machine.project.join("mine.order"), order.to_string());
    let mut command = machine.command(&["background", "seat", path.to_str().unwrap()]);
    assert!(command.env("CODEX_THREAD_ID", "one").run().stdout.contains("human_command_in_session"));
    assert_eq!(starts(&machine), [""; 0]);
}
