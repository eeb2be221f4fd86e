//! What is particular to Copilot CLI.

use std::fs;

use super::agent::init;
use super::harness::{Harness, Kind};
use crate::machine::{Machine, Run};

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn installed_in_both_scopes_it_delivers_once_and_uninstall_leaves_nothing() {
    let machine = Machine::new();
    let copilot = Harness::install(&machine, Kind::Copilot);
    machine.program("git").arg("init").run();
    machine.ok(&["init", "--yes", "--scope", "project"]);
    let copilot = copilot.take_seat();
    copilot.assert_wakes_for("Once only");
    copilot.wait_idle();
    copilot.assert_wakes_for("And once more");
    copilot.assert_delivered_once("Once only");

    machine.ok(&["uninstall"]);
    for folder in [machine.home.join(".copilot"), machine.project.join(".github")] {
        for file in ["hooks/aboard.json", "extensions/aboard", "skills/aboard"] {
            assert!(!folder.join(file).exists(), "{file} is left in {folder:?}");
        }
    }
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn one_that_aboard_starts_is_woken_and_the_persons_settings_stay_as_they_were() {
    let machine = Machine::new();
    super::tools::link(&machine, "tmux", "tmux");
    machine.set("TMUX_TMPDIR", &machine.tmp);
    let copilot = Harness::install(&machine, Kind::Copilot);
    init(&machine);
    machine.ok(&["start", "--here"]);
    copilot.wait_idle();
    copilot.assert_wakes_for("Are you there?");
    machine.ok(&["stop", "copilot"]);
    let settings = fs::read_to_string(machine.home.join(".copilot/settings.json")).unwrap_or_default();
    assert!(!settings.contains("experimental"), "{settings}");
}
