//! Messaging a session that is open in a terminal.

use super::{assert_ran_once, local_device};
use crate::devices::{reaches, session, text};
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, until};

played_by!(an_open_session_is_reached_over_its_live_channel_or_refused: claude, codex, omp);
fn an_open_session_is_reached_over_its_live_channel_or_refused(machine: &Machine, kind: Kind) {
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
    let mut last = "D-1";
    if kind == Kind::Omp {
        assert!(text(&reaches(machine, "D-1", "refused")["problem"]).contains("is open on laptop"));
        harness.quit();
        until("it to be closed", || session(machine, &id)["state"] == "closed");
        machine.ok(&["dispatch", "message", "S-1", "How far are you?"]);
        last = "D-2";
    }
    let replied = reaches(machine, last, "replied");
    let route = if kind == Kind::Omp { "resumed" } else { "attached" };
    assert_eq!([&replied["reply"], &replied["route"]], ["Half way.", route]);
    assert!(text(&replied["receipts"]["created"]["evidence"]).starts_with(route));
    assert_ran_once(&harness, &replied);
}
