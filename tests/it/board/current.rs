//! Which board a command means when none is named.

use std::path::Path;

use super::board_with;
use crate::delivery::session::Session;
use crate::machine::{Machine, Run};

/// The board that a person's message goes to from a folder, or the code of the refusal.
fn board_meant(machine: &Machine, folder: &Path) -> String {
    let answer = machine.command(&["say", "--me", "Here.", "--json"]).current_dir(folder).run().json();
    answer["message"]["board"].as_str().or(answer["error"]["code"].as_str()).unwrap().to_owned()
}

#[test]
fn the_variable_comes_before_board_use_and_that_before_the_project() {
    let machine = board_with(&["ann"]);
    for board in ["docs", "ops"] {
        machine.ok(&["board", "new", board]);
    }
    let here_and_elsewhere = || [&machine.project, &machine.tmp].map(|folder| board_meant(&machine, folder));
    assert_eq!(here_and_elsewhere(), ["general", "board_not_selected"]);
    assert_eq!(machine.ok(&["board", "use"])["chosen_by"], "project");

    machine.ok(&["board", "use", " Docs "]);
    assert_eq!(machine.refused(&["board", "use", "dosc"]), "board_not_found");
    assert_eq!(here_and_elsewhere(), ["docs", "docs"]);
    assert_eq!(machine.ok(&["invite"])["join"]["board"], "docs");
    assert_eq!(machine.ok(&["say", "--as", "ann", "Still here."])["message"]["board"], "general");

    machine.set("ABOARD_BOARD", "ops");
    assert_eq!(here_and_elsewhere(), ["ops", "ops"]);
    assert_eq!(machine.ok(&["task", "new", "Named", "--board", "general"])["task"]["board"], "general");
    machine.set("ABOARD_BOARD", "opps");
    assert_eq!(here_and_elsewhere(), ["board_not_found"; 2]);
    machine.set("ABOARD_BOARD", "");

    machine.ok(&["board", "archive"]);
    assert_eq!(here_and_elsewhere(), ["general", "board_not_selected"]);
    assert_eq!(machine.refused(&["board", "use", "docs"]), "board_archived");
    machine.ok(&["board", "restore"]);
    machine.ok(&["board", "use", "--clear"]);
    assert_eq!(here_and_elsewhere(), ["general", "board_not_selected"]);
}

#[test]
fn a_project_and_its_worktrees_mean_the_board_of_its_pairing_or_its_swarm() {
    let machine = Machine::new();
    let git = |line: &str| {
        let finished = machine.program("git").args(line.split(' ')).run();
        assert_eq!(finished.code, Some(0), "{finished:#?}");
    };
    git("init");
    git("-c user.name=alex -c user.email=alex@example.com commit --allow-empty -m first");
    git("worktree add ../tmp/fix");
    machine.seat(&["ann"]);
    machine.ok(&["board", "new", "docs"]);
    let inside = machine.write(machine.tmp.join("fix/src/lib.rs"), "");
    assert_eq!(board_meant(&machine, inside.parent().unwrap()), "general");

    machine.install_script("claude", "echo '2.1.358 (Claude Code)'");
    machine.install_script("aboard-launcher-idle", r#"echo '{"protocol": 1, "handle": "one", "running": true}'"#);
    machine.ok(&["init", "--yes", "--harness", "claude-code"]);
    let swarm = "{board: crew, launcher: idle, agents: [{name: solo, harness: claude-code, worktree: true}]}";
    machine.write(machine.project.join("aboard.yaml"), swarm);
    let agents = machine.ok(&["swarm", "up", "--wait", "0"])["agents"].take();
    let folders = [&machine.project, inside.parent().unwrap(), Path::new(agents[0]["worktree"].as_str().unwrap())];
    assert_eq!(folders.map(|folder| board_meant(&machine, folder)), ["crew"; 3]);
    machine.ok(&["pair", "--board", "docs"]);
    assert_eq!(folders.map(|folder| board_meant(&machine, folder)), ["docs", "docs", "crew"]);
}

#[test]
fn a_persons_choice_never_moves_a_sessions_words_to_another_board() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["board", "new", "docs"]);
    machine.ok(&["board", "use", "docs"]);
    let say = || session.command(&["say", "Hello."]);
    assert_eq!(say().env("ABOARD_BOARD", "docs").ok()["message"]["board"], "general");
    assert_eq!(session.command(&["board", "use", "general"]).refused(), "human_command_in_session");

    session.command(&["join", "--board", "docs"]).ok();
    assert_eq!(say().refused(), "board_not_selected");
    assert_eq!(say().env("ABOARD_BOARD", "docs").ok()["message"]["board"], "docs");
    let script = || machine.command(&["say", "--as", "claude", "From a script."]);
    assert_eq!(script().refused(), "board_not_selected");
    assert_eq!(script().env("ABOARD_BOARD", "docs").ok()["message"]["board"], "docs");
}
