//! What is particular to pi.

use super::harness::{Harness, Kind};
use super::long_command;
use super::model::Step;
use crate::machine::Machine;

/// pi has no subagents of its own. Extensions make them by running another pi.
#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_pi_that_runs_below_with_no_extension_is_a_subagent() {
    let machine = Machine::new();
    let pi = Harness::seated(&machine, Kind::Pi);
    machine.ok(&["delivery", "off", "--as", "pi"]);
    let seq = pi.hear(&["--to", "pi", "Only for the parent"]);
    machine.install_script(long_command::PROGRAM, "pi --no-extensions --print 'Do the small part' < /dev/null");
    pi.model.when("Do the small part", ["aboard say 'From below'", "aboard inbox", "aboard read"].map(Step::shell));
    pi.run(long_command::PROGRAM);

    let read = pi.model.wait_for("Only for the parent");
    assert_eq!(read.roles_showing("subagent_without_seat").len(), 2, "{read:?}");
    assert_eq!(pi.receipt(seq).as_deref(), Some("waiting"));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn the_seat_outlasts_a_reload_and_stays_behind_after_new() {
    let machine = Machine::new();
    let pi = Harness::seated(&machine, Kind::Pi);
    pi.prompt("/reload");
    pi.terminal().wait_for("Reloaded");
    pi.assert_wakes_for("After the reload");
    pi.wait_idle();

    pi.prompt("/new");
    pi.wait_presence("no_session");
    assert!(pi.run("aboard say hello").contains("agent_not_selected"));
    assert!(pi.model.latest().shows("aboard resume pi"));
}
