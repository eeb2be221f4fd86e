//! Messaging a session that is open in a terminal.

use std::time::Duration;

use super::{assert_ran_once, local_device};
use crate::devices::{reaches, session, text};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, poll, until};

played_by!(an_open_session_is_reached_over_its_live_channel: claude, codex, omp, pi);
fn an_open_session_is_reached_over_its_live_channel(machine: &Machine, kind: Kind) {
    let mut harness = local_device(machine, kind, &["--any-session"]);
    harness.start();
    harness.run("echo begun");
    let id = harness.model.latest().speaker.session;
    until("it to be idle", || session(machine, &id)["state"] == "idle");
    let source = match kind {
        Kind::Claude => "registry",
        Kind::Codex => "app_server",
        _ => "hooks",
    };
    assert_eq!(session(machine, &id)["state_source"], source);

    harness.model.when("How far are you?", [Step::say("Half way.")]);
    machine.ok(&["dispatch", "message", "S-1", "How far are you?"]);
    let replied = reaches(machine, "D-1", "replied");
    assert_eq!([&replied["reply"], &replied["route"]], ["Half way.", "attached"]);
    assert!(text(&replied["receipts"]["created"]["evidence"]).starts_with("attached"));
    assert_ran_once(&harness, &replied);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_message_that_claude_holds_or_refuses_is_reported_as_such() {
    let machine = Machine::new();
    let mut claude = local_device(&machine, Kind::Claude, &["--any-session"]);
    let settings = machine.project.join(".claude/settings.local.json");
    machine.write(&settings, r#"{"skipDangerousModePermissionPrompt": true}"#);
    // Without this, Claude Code does not let root bypass permissions.
    machine.set("IS_SANDBOX", "1");
    claude.start_with(&["--dangerously-skip-permissions"]);
    claude.run("echo begun");
    let id = claude.model.latest().speaker.session;
    until("it to be idle", || session(&machine, &id)["state"] == "idle");

    claude.model.when("How far are you?", [Step::say("Half way.")]);
    machine.ok(&["dispatch", "message", "S-1", "How far are you?"]);
    let held = reaches(&machine, "D-1", "uncertain");
    assert!(text(&held["problem"]).contains("must accept this one in its terminal on laptop"), "{held}");
    assert!(held["receipts"]["created"].is_null() && !claude.model.was_shown("How far are you?"));
    assert!(machine.run(&["attention"]).stdout.contains("bypasses permissions"));

    until("the choice to deliver", || {
        claude.terminal().press("Down");
        poll(Duration::from_secs(1), || claude.terminal().screen().contains("❯ Deliver this message"))
    });
    until("the dialog to close", || {
        claude.terminal().press("Enter");
        poll(Duration::from_secs(1), || claude.model.was_shown("How far are you?"))
    });
    let replied = reaches(&machine, "D-1", "replied");
    assert!(replied["reply"] == "Half way." && replied["problem"].is_null(), "{replied}");

    machine.write(&settings, r#"{"crossSessionInbound": "refuse"}"#);
    machine.ok(&["dispatch", "message", "S-1", "And now?"]);
    assert!(text(&reaches(&machine, "D-2", "failed")["problem"]).contains("crossSessionInbound"));
}
