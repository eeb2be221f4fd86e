//! A harness with several profiles, or with its sessions in another folder than its settings.

use std::fs;

use super::transcripts::{claude, omp};
use super::{enrol, reaches, session, text};
use crate::machine::{Machine, Run};

/// Writes a session of Claude Code in the profile with this folder, under the home.
fn session_in(machine: &Machine, profile: &str, id: &str) {
    let written = claude(machine, &machine.project, id, "Hello");
    let inside = written.strip_prefix(machine.home.join(".claude")).unwrap();
    machine.write(machine.home.join(profile).join(inside), fs::read(&written).unwrap());
    fs::remove_file(written).unwrap();
}

fn in_profile(machine: &Machine, profile: &str, args: &[&str]) {
    machine.command(args).env("CLAUDE_CONFIG_DIR", machine.home.join(profile)).ok();
}

#[test]
fn every_profile_that_is_set_up_is_listed_and_only_the_allowed_one_is_messaged() {
    let machine = Machine::new();
    machine.install_script("claude", "echo '2.1.358 (Claude Code)'");
    machine.seat(&["peer"]);
    for profile in ["earlier", "later", "allowed", "unknown"] {
        session_in(&machine, profile, profile);
    }
    let init = ["init", "--yes", "--harness", "claude-code"];

    in_profile(&machine, "earlier", &init);
    enrol(&machine);
    let preview = machine.command(&["init"]).env("CLAUDE_CONFIG_DIR", machine.home.join("later")).run().stdout;
    assert!(preview.contains("will also list the sessions in ~/later"), "{preview}");
    in_profile(&machine, "later", &init);
    in_profile(
        &machine,
        "allowed",
        &["device", "allow", "--project", ".", "--harness", "claude-code", "--any-session"],
    );
    enrol(&machine);

    let [earlier, ..] = ["earlier", "later", "allowed"].map(|id| session(&machine, id));
    assert_eq!(super::sessions(&machine).len(), 3);
    machine.ok(&["dispatch", "message", text(&earlier["id"]), "How far are you?"]);
    assert!(text(&reaches(&machine, "D-1", "refused")["problem"]).contains("another profile"));
}

#[test]
fn omps_sessions_are_found_where_xdg_has_moved_them() {
    let machine = Machine::new();
    machine.seat(&["peer"]);
    omp(&machine, &machine.project, "moved", "Hello");
    let data = machine.home.join("data");
    fs::create_dir(&data).unwrap();
    fs::rename(machine.home.join(".omp/agent"), data.join("omp")).unwrap();
    machine.set("XDG_DATA_HOME", data);

    enrol(&machine);

    assert_eq!(session(&machine, "moved")["harness"], "omp");
}
