//! `aboard setup`, as an agent runs it when a colleague pastes the invite's prompt.

use std::fs;

use super::Team;
use crate::board::each;
use crate::delivery::session::Session;
use crate::machine::Run;

#[test]
fn setup_connects_installs_seats_and_says_that_it_adds_the_allow_rule() {
    let team = Team::new();
    let sam = team.machine_of("sam");
    let invited = team.alex.ok(&["invite", "--person", "--board", "general"]);
    let link = invited["link"].as_str().unwrap();
    let prompt = invited["prompt"].as_str().unwrap();
    assert!(prompt.contains(&format!("aboard setup '{link}'")) && prompt.contains("without asking me"), "{prompt}");
    let session = Session::open(&sam, "first");

    // A file that cannot be changed is found before the invite is spent.
    let settings = sam.write(".claude/settings.json", "{}");
    let hooks = sam.write(".codex/hooks.json", "{,}");
    assert_eq!(session.command(&["setup", link]).refused(), "settings_invalid");
    fs::write(hooks, "{}").unwrap();

    let output = session.command(&["setup", link, "--handle", "samira"]).run().stdout;
    assert!(output.contains("without asking") && output.contains("You are @claude on general"), "{output}");
    assert!(fs::read_to_string(settings).unwrap().contains("Bash(aboard"));
    assert_eq!(each(&team.alex.ok(&["agents"])["agents"], "owner"), ["samira"]);
}

#[test]
fn where_nobody_was_asked_setup_contacts_no_new_server_and_installs_nothing() {
    for scope in ["global", "project"] {
        let team = Team::new();
        let sam = team.machine_of("sam");
        let link = team.link();
        sam.ok(&["init", "--yes", "--allow-commands", "--harness", "claude-code", "--scope", scope]);
        sam.write(".codex/config.toml", "");
        let session = Session::open(&sam, "first");

        let refusal = session.command(&["setup", &link, "--json"]).run().json()["error"].take();
        assert_eq!(refusal["code"], "server_not_trusted");
        assert!(refusal["hint"].as_str().unwrap().ends_with(&format!("aboard connect '{link}'")), "{refusal}");
        assert_eq!(session.command(&["connect", &link]).refused(), "human_command_in_session");

        sam.ok(&["connect", &link]);
        let done = session.command(&["setup", &link]).ok();
        assert_eq!(
            (done["changes"].to_string(), done["seat"]["agent"]["name"].as_str()),
            ("[]".into(), Some("claude"))
        );
    }
}
