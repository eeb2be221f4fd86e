//! Launchers that are not built in.

use std::os::unix::fs::symlink;

use super::{describe, down, herdr, install, standings, up};
use crate::live::harness::Kind;
use crate::machine::Machine;

played_by!(a_launcher_that_misbehaves_is_named_and_its_agent_can_start_later: claude);
fn a_launcher_that_misbehaves_is_named_and_its_agent_can_start_later(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    describe("mine", &agents, "");
    assert_eq!(machine.refused(&["swarm", "up"]), "launcher_not_found");
    let at_start = r#"grep -q '"info"' && echo '{"protocol":1}' || echo '{"error":{"message":"No room."}}'"#;
    for (script, said) in [
        ("echo Out of order >&2; exit 1", "Out of order"),
        ("echo Hello", "cannot be read"),
        (r#"echo '{"protocol":2}'"#, "protocol 2"),
        (at_start, "No room."),
    ] {
        machine.install_script("aboard-launcher-mine", script);
        let error = machine.run(&["swarm", "up", "--json"]).json()["error"].clone();
        assert!(error["code"] == "launcher_failed" && error["message"].as_str().unwrap().contains(said), "{error}");
    }
    up(machine, &["--launcher", "Headless"]);
    agents[0].assert_wakes_for("At last");
}

played_by!(herdr_runs_an_agent_in_a_session_of_the_swarms_own: claude);
fn herdr_runs_an_agent_in_a_session_of_the_swarms_own(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    describe("herdr", &agents, "");
    symlink(env!("CARGO_BIN_EXE_aboard-launcher-herdr"), machine.bin.join("aboard-launcher-herdr")).unwrap();
    assert_eq!(machine.refused(&["swarm", "up"]), "launcher_failed");

    let methods = herdr::standing_in(machine, || {
        up(machine, &[]);
        agents[0].wait_idle();
        agents[0].assert_wakes_for("Inside herdr");
        assert!(standings(machine)[0]["attach"].as_str().unwrap().starts_with("herdr session attach aboard-crew-"));
        down(machine);
    });
    let times = |method: &str| methods.iter().filter(|it| *it == method).count();
    assert_eq!(["layout.apply", "workspace.close", "server.stop"].map(times), [1, 1, 1], "{methods:?}");
}
